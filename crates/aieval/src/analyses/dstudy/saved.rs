//! A D-study from a saved JSON report, without the data.

use ai_io::TextFile;

use super::Request;
use crate::analyses::gstudy::Variance;
use crate::outcome::{Results, SavedReport};
use crate::spec::split_names;
use crate::{Analysis, Command, DesignSpec, Error, Outcome, Role, Skipped, Spec};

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
    let mut results = Results::default();
    for (slice, variance) in studies {
        let request =
            Request { variance: &variance, roles: &report.input.roles, spec, in_audit: false };
        results.found.push((slice, request.run()?));
    }
    // A slice without a G-study has no plan either, and a gate must know.
    for skipped in &report.skipped {
        if skipped.analysis == Command::GStudy && !skipped.slice.is_empty() {
            results.skipped.push(Skipped { analysis: Command::DStudy, ..skipped.clone() });
        }
    }
    Ok(Outcome::new(Command::DStudy, report.input, spec.inference, results))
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
