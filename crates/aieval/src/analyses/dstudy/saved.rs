//! A D-study from a saved JSON report, without the data.

use std::collections::HashSet;

use ai_io::TextFile;
use indexmap::{IndexMap, IndexSet};

use super::Request;
use crate::analyses::gstudy::Variance;
use crate::error::quoted;
use crate::outcome::{Results, SavedReport};
use crate::spec::split_names;
use crate::{Analysis, Command, DesignSpec, Error, Outcome, Role, Skipped, Spec};

type Slice = IndexMap<String, String>;

pub(super) fn project(file: &TextFile, spec: &Spec) -> Result<Outcome, Error> {
    let in_file = |error: Error| error.reworded(|problem| format!("{}: {problem}", file.name()));
    let report = SavedReport::parse(file.text()).map_err(in_file)?;
    if reshapes(spec) {
        return Err(in_file(Error::usage(
            "a saved G-study has its columns, rows and design settled; to change them, run `dstudy` \
             on the data",
        )));
    }
    let mut studies = Vec::new();
    for (head, analysis) in
        report.results(|analysis| analysis == Command::GStudy).map_err(in_file)?
    {
        if let Analysis::GStudy(variance) = analysis {
            studies.push((head.slice, variance));
        }
    }
    // A saved audit can measure both cases and models. Naming one as the object picks it, and so
    // does giving the other a size.
    let is_sized = |study: &Variance| spec.plan.facets().any(|name| is_object(study, name));
    if studies.iter().any(|(_, study)| !is_sized(study)) {
        studies.retain(|(_, study)| !is_sized(study));
    }
    let objects = split_names(&spec.design.object, studies.iter().map(|(_, study)| &study.object));
    studies.retain(|(_, study)| objects.iter().all(|name| is_object(study, name)));
    if studies.is_empty() {
        return Err(in_file(Error::usage(
            "the report holds no G-study of that object; save one with `aieval gstudy FILE -o study.json`",
        )));
    }
    let skipped = unplanned(&report, &studies).map_err(in_file)?;
    let mut results = Results { found: Vec::new(), skipped };
    for (slice, variance) in studies {
        let request =
            Request { variance: &variance, roles: &report.input.roles, spec, in_audit: false };
        results.found.push((slice, request.run()?));
    }
    Ok(Outcome::new(Command::DStudy, report.input, spec.inference, results))
}

/// A slice that lacks a G-study which another has gets no plan either, and a gate must know.
fn unplanned(
    report: &SavedReport,
    studies: &[(Slice, Box<Variance>)],
) -> Result<Vec<Skipped>, Error> {
    let objects: IndexSet<&String> = studies.iter().map(|(_, study)| &study.object).collect();
    let studied: HashSet<_> =
        studies.iter().map(|(slice, study)| (slice.as_slice(), &study.object)).collect();
    let mut skipped = Vec::new();
    for slice in report.scored_slices()? {
        if let Some(object) =
            objects.iter().find(|&&object| !studied.contains(&(slice.as_slice(), object)))
        {
            let cause = Error::unsupported(format!(
                "the report has no G-study of {} for it",
                quoted(object)
            ));
            skipped.push(Skipped::new(Command::DStudy, slice, &cause));
        }
    }
    Ok(skipped)
}

fn is_object(study: &Variance, name: &str) -> bool {
    study.object.eq_ignore_ascii_case(name)
        || Role::named(name).is_some_and(|role| study.object_role == Some(role))
}

fn reshapes(spec: &Spec) -> bool {
    let only_the_object =
        DesignSpec { object: spec.design.object.clone(), ..DesignSpec::default() };
    !spec.roles.is_empty()
        || spec.selecting_columns().next().is_some()
        || spec.duplicates.is_some()
        || spec.wide.role.is_some()
        || spec.design != only_the_object
}
