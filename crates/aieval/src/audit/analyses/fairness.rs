use std::collections::BTreeSet;

use ai_core::Caveat;
use ai_dif::{Fairness, GroupRates, Outcomes};
use ai_report::format::counted;
use indexmap::IndexMap;
use serde::Serialize;

use super::Identity;
use super::groups::{explain, rows_with_a_group};
use crate::audit::data::{Columns, Frame, Key, Ledger, Scored};
use crate::audit::error::{quoted, sample_of};
use crate::{Command, Error, Role, Spec};

const SMALL_GROUP: usize = 30;
const MOST_GROUPS: usize = 2000;

/// How outcomes and errors differ between groups.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Disparity {
    /// The gaps.
    #[serde(flatten)]
    pub fairness: Fairness,
    /// Each group's rates.
    pub groups: IndexMap<String, GroupRates>,
    /// With several group columns, the combinations that have no rows.
    pub empty_groups: Vec<String>,
}

pub(crate) struct FairnessColumns {
    pub group: Key,
    outcome: Option<usize>,
    predicted: Option<usize>,
    confidence: Option<usize>,
}

impl FairnessColumns {
    pub fn new(command: Command, columns: &Columns, spec: &Spec) -> Result<Self, Error> {
        let group = columns.required(Role::Group)?;
        let (mut outcome, confidence) =
            (columns.single(Role::Outcome)?, columns.single(Role::Confidence)?);
        let predicted = columns
            .single(Role::Predicted)?
            .or(confidence.filter(|_| spec.outcomes.threshold.is_some()));
        // An audit has `dif` for scores.
        if outcome.is_none() && command == Command::Fairness {
            outcome = columns.single(Role::Score)?;
        }
        outcome.or(predicted).ok_or_else(|| columns.missing(&[Role::Outcome, Role::Predicted]))?;
        Ok(Self { group, outcome, predicted, confidence })
    }

    pub fn values(&self) -> Vec<usize> {
        [self.outcome, self.predicted, self.confidence].into_iter().flatten().collect()
    }

    pub fn run(
        &self,
        frame: &Frame,
        identity: &Identity,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<Disparity, Error> {
        let frame = &frame.take(&rows_with_a_group(frame, &self.group, ledger));
        let read = |column: usize| {
            if Some(column) == self.confidence {
                Scored::read_numbers(frame, column, spec)
            } else {
                Scored::read_outcome(frame, column, spec)
            }
        };
        // A decision counts even if its outcome is unknown, as that of a refusal often is.
        let read = identity.complete_rows(
            [self.predicted, self.outcome, self.confidence]
                .into_iter()
                .flatten()
                .map(read)
                .collect::<Result<_, _>>()?,
            1,
            spec.duplicates,
            ledger,
        )?;
        let of = |column: Option<usize>| read.iter().find(|read| Some(read.column) == column);
        let decisions = |read: &Scored| match spec.outcomes.threshold {
            Some(threshold) => Ok(read.scores().iter().map(|&value| value >= threshold).collect()),
            None => read.booleans("a probability or a score becomes a decision with --threshold X"),
        };
        let (frame, predicted) = (&read[0].frame, of(self.predicted).map(decisions).transpose()?);
        let (group, cluster) = (
            frame.factor(&self.group.columns),
            identity.sampled().map(|unit| frame.factor(&unit.columns)),
        );
        if group.levels() > MOST_GROUPS {
            return Err(Error::Unsupported(format!(
                "{} has {} groups and the limit is {MOST_GROUPS}; merge some",
                quoted(&self.group.name),
                group.levels()
            )));
        }

        let mut data = of(self.outcome)
            .into_iter()
            .fold(Outcomes::new(&group), |data, outcome| data.outcome(outcome.scores()));
        data = predicted.iter().fold(data, |data, predicted| data.predicted(predicted));
        data = cluster.iter().fold(data, |data, cluster| data.clusters(cluster));
        let in_the_decision = of(self.confidence)
            .zip(of(self.predicted))
            .is_some_and(|(stated, decisions)| stated.backs_either(decisions));
        data = of(self.confidence)
            .filter(|_| !in_the_decision)
            .map(Scored::probabilities)
            .transpose()?
            .into_iter()
            .fold(data, |data, stated| data.confidence(stated, spec.outcomes.binning));
        let mut fairness = ai_dif::fairness(&data, &spec.inference).map_err(explain)?;
        let groups: IndexMap<String, GroupRates> = frame
            .level_names(&self.group.columns)
            .into_iter()
            .zip(std::mem::take(&mut fairness.groups))
            .collect();

        for read in &read[1..] {
            let gaps = read.scores().iter().filter(|value| value.is_nan()).count();
            let message = format!(
                "{} is missing on {}, left out only of the figures that need it. Those mislead if it is missing more for one decision.",
                quoted(read.header()),
                counted(gaps, "row")
            );
            fairness.caveats.extend((gaps > 0).then(|| Caveat::new("missing_values", message)));
        }
        let message = "The confidence is in the decision, not in a positive outcome. For each group's calibration, run `calibration` with --by.";
        fairness
            .caveats
            .extend(in_the_decision.then(|| Caveat::new("no_group_calibration", message)));

        let present: BTreeSet<&String> = groups.keys().collect();
        let extend = |names: Vec<String>, &column: &usize| {
            let longer =
                |name: &String| {
                    frame
                        .labels(column)
                        .names()
                        .map(|next| {
                            if name.is_empty() {
                                next.to_owned()
                            } else {
                                format!("{name} / {next}")
                            }
                        })
                        .collect::<Vec<_>>()
                };
            names.iter().flat_map(longer).take(10 * MOST_GROUPS).collect()
        };
        let mut empty_groups = self.group.columns.iter().fold(vec![String::new()], extend);
        empty_groups.retain(|name| !present.contains(name));
        let names_where = |holds: fn(&GroupRates) -> bool| {
            groups
                .iter()
                .filter(|(_, rates)| holds(rates))
                .map(|(name, _)| name.as_str())
                .collect::<Vec<_>>()
        };
        let lists = [
            (
                "empty_groups",
                empty_groups.iter().map(String::as_str).collect(),
                "These combinations have no rows, so nothing is known of them",
            ),
            (
                "small_groups",
                names_where(|rates| rates.n < SMALL_GROUP),
                "These groups have under 30 rows, so they can set a gap by chance",
            ),
            (
                "undefined_rates",
                names_where(|rates| rates.tpr.value.is_some() != rates.fpr.value.is_some()),
                "In these groups every outcome is the same, so one error rate is undefined and is left out of its gap",
            ),
        ];
        for (code, names, text) in lists.into_iter().filter(|(_, names, _)| !names.is_empty()) {
            fairness
                .caveats
                .push(Caveat::new(code, format!("{text}: {}.", sample_of(names.into_iter()))));
        }
        fairness
            .caveats
            .extend(identity.pooled_models(frame).filter(|_| self.group.role != Some(Role::Model)));
        Ok(Disparity { fairness, groups, empty_groups })
    }
}
