use std::borrow::Cow;

use ai_core::{Caveat, Factor};
use ai_dif::{Contrast, Dif, Panel, RaterBias};
use indexmap::IndexMap;
use serde::Serialize;

use super::Identity;
use super::conditioner::Conditioner;
use super::groups::{explain, level_named, rows_with_a_group};
use crate::audit::data::{Columns, Frame, Key, Ledger, Scored};
use crate::audit::error::quoted;
use crate::{Error, Role, Spec};

/// The most groups that may be compared.
const MOST_GROUPS: usize = 200;

/// Whether a group is scored differently at equal quality.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bias {
    /// The columns or file that quality came from; empty for rest scores.
    pub conditioner: Vec<String>,
    /// The column whose values were the independent units, if they were not the rows.
    pub tested_by: Option<String>,
    /// The verdict.
    #[serde(flatten)]
    pub dif: Dif,
    /// Each group against the reference.
    pub contrasts: Vec<GroupContrast>,
}

/// One group against the reference.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupContrast {
    /// The group under study.
    pub focal: String,
    /// The group that it is compared with.
    pub reference: String,
    /// The statistics.
    #[serde(flatten)]
    pub contrast: Contrast,
    /// Each rater against the others.
    pub raters: IndexMap<String, RaterBias>,
}

pub(crate) struct DifColumns {
    pub group: Key,
    pub conditioner: Conditioner,
}

impl DifColumns {
    pub fn new(columns: &Columns, identity: &Identity, spec: &Spec) -> Result<Self, Error> {
        let group = columns.required(Role::Group)?;
        let conditioner = Conditioner::new(columns, identity, spec)?;
        let has = |role: Role| identity.with_role(role).is_some();
        if conditioner.is_absent() && !has(Role::Rater) {
            let what = "no rater column or --conditioner".to_owned();
            let message = format!(
                "groups can be compared only at equal quality, and {} has {what} to measure it by",
                columns.table
            );
            return Err(Error::Missing { what, message });
        }
        if has(Role::Rater) && identity.keys.len() == 1 {
            return Err(columns.missing(&[Role::Case]));
        }
        Ok(Self { group, conditioner })
    }

    pub fn run(
        &self,
        data: &Scored,
        identity: &Identity,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<Bias, Error> {
        let data = data.take(&rows_with_a_group(&data.frame, &self.group, ledger));
        let (frame, scores) = (&data.frame, data.quantities()?);
        let (group, names) =
            (frame.factor(&self.group.columns), frame.level_names(&self.group.columns));
        if names.len() > MOST_GROUPS && spec.groups.focal.is_none() {
            return Err(Error::Unsupported(format!(
                "{} has {} groups and the limit is {MOST_GROUPS}; choose one with --focal",
                quoted(&self.group.name),
                names.len()
            )));
        }
        let rater =
            identity.with_role(Role::Rater).filter(|rater| rater.columns != self.group.columns);
        let unit: Vec<usize> = identity
            .keys
            .iter()
            .filter(|key| Some(*key) != rater)
            .chain([&self.group])
            .flat_map(|key| key.columns.clone())
            .collect();
        let by_row = identity.with_role(Role::Case).is_none()
            && identity.object.is_none()
            && rater.is_none();
        let case = if by_row {
            Cow::Owned(Factor::from_codes((0..frame.len() as u32).collect()))
        } else {
            frame.factor(&unit)
        };
        let tested_by = self.independent_unit(frame, identity, &group);
        let (raters, clusters) = (
            rater.map(|key| frame.factor(&key.columns)),
            tested_by.map(|key| frame.factor(&key.columns)),
        );
        let qualities = self.conditioner.values(frame, spec)?;

        let mut panel = qualities
            .iter()
            .fold(Panel::new(&case, &group, scores), |panel, quality| panel.conditioner(quality));
        panel = raters.iter().fold(panel, |panel, raters| panel.raters(raters));
        panel = clusters.iter().fold(panel, |panel, clusters| panel.clusters(clusters));
        panel = level_named(spec.groups.reference.as_ref(), &names, "reference")?
            .into_iter()
            .fold(panel, Panel::reference);
        panel = level_named(spec.groups.focal.as_ref(), &names, "focal")?
            .into_iter()
            .fold(panel, Panel::focal);
        panel = spec.groups.strata.into_iter().fold(panel, Panel::strata);
        let mut dif = ai_dif::dif(&panel, &spec.inference).map_err(|error| match error {
            ai_dif::Error::DuplicateCell { first, second } => {
                data.duplicate_cell(&identity.cell(), first, second)
            }
            other => explain(other),
        })?;

        for (group, reason) in std::mem::take(&mut dif.not_compared) {
            dif.caveats.push(Caveat::new(
                "group_not_compared",
                format!("{} was not compared: {reason}.", quoted(&names[group])),
            ));
        }
        let rater_names = rater.map(|key| frame.level_names(&key.columns)).unwrap_or_default();
        let named = |mut contrast: Contrast| GroupContrast {
            focal: names[contrast.focal].clone(),
            reference: names[dif.reference].clone(),
            raters: rater_names.iter().cloned().zip(std::mem::take(&mut contrast.raters)).collect(),
            contrast,
        };
        let contrasts = std::mem::take(&mut dif.contrasts).into_iter().map(named).collect();
        Ok(Bias {
            conditioner: self.conditioner.names(frame),
            tested_by: tested_by.map(|key| key.name.clone()),
            dif,
            contrasts,
        })
    }

    /// A test must be at the level where the group is assigned. If whole models belong to groups,
    /// each model is one observation of its group, however many cases it has.
    fn independent_unit<'a>(
        &self,
        frame: &Frame,
        identity: &'a Identity,
        group: &Factor,
    ) -> Option<&'a Key> {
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
}
