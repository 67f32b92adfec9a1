//! Is the same quality scored differently for one group?

mod assess;
mod charts;
mod conditioner;
mod present;
mod tables;

use std::borrow::Cow;

use ai_core::Factor;
use ai_dif::{Contrast, Dif, Panel};
use serde::{Deserialize, Serialize};

use self::conditioner::Conditioner;
use crate::data::{FilesAre, Frame, Identity, Key, label_named, rows_with_a_group};
use crate::engine::{Bound, Cells, Context, Info, Method, Needs, Slice, Stage, one};
use crate::error::quoted;
use crate::present::words::clearest_first;
use crate::spec::options::groups::{CONDITIONER, FOCAL, REFERENCE, STRATA};
use crate::{Analysis, Error, ErrorKind, Role};

pub(super) const INFO: Info = Info {
    name: "dif",
    question: "Is the same quality scored differently for one group?",
    example: "ratings.csv --group dialect --reference standard",
    roles: &[],
    options: &[&[REFERENCE, FOCAL, CONDITIONER, STRATA]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Raters,
    bytes_per_row: 250.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// The most groups that may be compared.
const MOST_GROUPS: usize = 200;

/// Whether a group is scored differently at equal quality.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bias {
    /// The columns or file that quality came from; empty for rest scores.
    pub conditioner: Vec<String>,
    /// The column whose values were the independent units, if they were not the rows.
    pub tested_by: Option<String>,
    /// The tests.
    #[serde(flatten)]
    pub dif: Dif,
}

impl Bias {
    fn clearest_first(&self) -> Vec<&Contrast> {
        let mut contrasts: Vec<&Contrast> = self.dif.contrasts.iter().collect();
        contrasts.sort_by(|a, b| clearest_first(a.verdict.p_adjusted, b.verdict.p_adjusted));
        contrasts
    }
}

struct Columns {
    scores: Vec<usize>,
    group: Key,
    conditioner: Conditioner,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let (scores, group) = (cx.scores()?, cx.columns.required(Role::Group)?);
    let conditioner = Conditioner::new(cx)?;
    let has_raters = cx.identity.with_role(Role::Rater).is_some();
    if conditioner.is_absent() && !has_raters {
        let (lack, table) = ("no rater column or --conditioner", cx.columns.table);
        let message = format!(
            "groups can be compared only at equal quality, and {table} has {lack} to measure it by"
        );
        return Err(Error::missing(lack, message));
    }
    if has_raters && cx.identity.keys.len() == 1 {
        return Err(cx.columns.missing(&[Role::Case]));
    }
    Ok(one(Columns { scores, group, conditioner }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        // One case may stand in two groups, as a text and its counterfactual do.
        let also = self.group.columns.clone();
        Needs {
            labels: self.group.columns.clone(),
            values: self.conditioner.columns().to_vec(),
            cells: Cells { also, rows_can_be_cases: true, ..Cells::default() },
            ..Needs::of_scores(&self.scores)
        }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (data, identity, asked) = (slice.scores()?, &cx.identity, &cx.spec.groups);
        let data = data.take(&rows_with_a_group(&data.frame, &self.group, cx.ledger));
        let (frame, scores) = (&data.frame, data.quantities()?);
        let group = frame.labelled(&self.group.columns);
        if group.levels() > MOST_GROUPS && asked.focal.is_none() {
            let (name, groups) = (quoted(&self.group.name), group.levels());
            return Err(Error::unsupported(format!(
                "{name} has {groups} groups and the limit is {MOST_GROUPS}; choose one with --focal"
            )));
        }
        let rater =
            identity.with_role(Role::Rater).filter(|rater| rater.columns != self.group.columns);
        let case = self.cases(frame, identity, rater);
        let tested_by = independent_unit(frame, identity, &group);
        let raters = rater.map(|key| frame.labelled(&key.columns));
        let clusters = tested_by.map(|key| frame.factor(&key.columns));
        let qualities = self.conditioner.values(frame, cx.spec)?;
        let reference = label_named(&group, asked.reference.as_deref(), "reference")?;
        let focal = label_named(&group, asked.focal.as_deref(), "focal")?;

        let mut panel = Panel::new(&case, &group, scores).clusters(clusters.as_deref());
        for quality in &qualities {
            panel = panel.conditioner(quality);
        }
        if let Some(raters) = &raters {
            panel = panel.raters(raters);
        }
        if let Some(reference) = &reference {
            panel = panel.reference(reference);
        }
        if let Some(focal) = &focal {
            panel = panel.focal(focal);
        }
        if let Some(strata) = asked.strata {
            panel = panel.strata(strata);
        }
        let dif = ai_dif::dif(&panel, &cx.spec.inference).map_err(|error| match error {
            ai_dif::Error::DuplicateCell { first, second } => {
                data.duplicate_cell(&identity.cell(), first, second).caused_by(error)
            }
            other => explain(other),
        })?;
        let tested_by = tested_by.map(|key| key.name.clone());
        Ok(Bias { conditioner: self.conditioner.names(frame), tested_by, dif }.into())
    }
}

impl Columns {
    /// The things that were rated.
    fn cases<'a>(
        &self,
        frame: &'a Frame,
        identity: &Identity,
        rater: Option<&Key>,
    ) -> Cow<'a, Factor> {
        if identity.with_role(Role::Case).is_none() && identity.object.is_none() && rater.is_none()
        {
            return Cow::Owned(frame.each_row());
        }
        let keys = identity.keys.iter().filter(|key| Some(*key) != rater).chain([&self.group]);
        frame.factor(&Vec::from_iter(keys.flat_map(|key| key.columns.clone())))
    }
}

/// A test must be at the level where the group is assigned. If whole models belong to groups, each
/// model is one observation of its group, however many cases it has.
fn independent_unit<'a>(frame: &Frame, identity: &'a Identity, group: &Factor) -> Option<&'a Key> {
    let decides_group = |key: &&Key| {
        let factor = frame.factor(&key.columns);
        factor.levels() > group.levels() && factor.parents_in(group).is_ok()
    };
    let cluster = identity.cluster.as_ref();
    cluster
        .filter(decides_group)
        .or(identity.with_role(Role::Model).filter(decides_group))
        .or(cluster)
        .or(identity.with_role(Role::Case))
}

pub(super) fn explain(error: ai_dif::Error) -> Error {
    match &error {
        ai_dif::Error::TooLittleData(reason) => Error::unsupported(reason).caused_by(error),
        _ => Error::wrap(ErrorKind::Usage, error),
    }
}
