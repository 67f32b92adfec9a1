//! Do outcomes and errors differ between groups?

mod assess;
mod present;
mod rates;
mod tables;

use ai_core::{Caveat, joined_label};
use ai_dif::{Fairness, GroupRates, Outcomes};
use ai_report::format::counted;
use serde::{Deserialize, Serialize};

use super::dif::explain;
use crate::data::{FilesAre, Frame, Key, Scored, rows_with_a_group};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, Subject, one};
use crate::error::{quoted, sample_of};
use crate::spec::options::outcomes::{BINNING, BINS, POSITIVE, THRESHOLD};
use crate::{Analysis, Error, Role, Spec};

pub(super) const INFO: Info = Info {
    name: "fairness",
    question: "Do outcomes and errors differ between groups?",
    example: "loans.csv --group sex,race --predicted risk --threshold 0.5",
    roles: &[Role::Outcome, Role::Confidence, Role::Predicted],
    options: &[&[POSITIVE, THRESHOLD, BINS, BINNING]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

const SMALL_GROUP: usize = 30;
const MOST_GROUPS: usize = 2000;
/// The most combinations of the group columns that are searched for empty ones.
const MOST_COMBINATIONS: usize = 20_000;

/// How outcomes and errors differ between groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Disparity {
    /// The gaps, and each group's rates.
    #[serde(flatten)]
    pub fairness: Fairness,
    /// With several group columns, the combinations that have no rows.
    pub empty_groups: Vec<String>,
}

struct Columns {
    group: Key,
    outcome: Option<usize>,
    predicted: Option<usize>,
    confidence: Option<usize>,
    /// The outcome, or else the decision.
    subject: usize,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let columns = cx.columns;
    let group = columns.required(Role::Group)?;
    let mut outcome = columns.single(Role::Outcome)?;
    let confidence = columns.single(Role::Confidence)?;
    let mut predicted = columns.single(Role::Predicted)?;
    if cx.spec.outcomes.threshold.is_some() {
        predicted = predicted.or(confidence);
    }
    // An audit has `dif` for scores.
    if outcome.is_none() && !cx.in_audit() {
        outcome = columns.single(Role::Score)?;
    }
    let subject =
        outcome.or(predicted).ok_or_else(|| columns.missing(&[Role::Outcome, Role::Predicted]))?;
    Ok(one(Columns { group, outcome, predicted, confidence, subject }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let labels = self.group.columns.clone();
        Needs { labels, values: self.values().collect(), ..Needs::of(Subject::Rows(self.subject)) }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (read, spec) = (self.read(slice.frame, cx)?, cx.spec);
        let of = |column: Option<usize>| read.iter().find(|read| Some(read.column) == column);
        let frame = &read[0].frame;
        let predicted = of(self.predicted).map(|read| decisions(read, spec)).transpose()?;
        let (group, cluster) =
            (frame.labelled(&self.group.columns), cx.identity.sampled_units(frame));
        if group.levels() > MOST_GROUPS {
            let (name, groups) = (quoted(&self.group.name), group.levels());
            let problem =
                format!("{name} has {groups} groups and the limit is {MOST_GROUPS}; merge some");
            return Err(Error::unsupported(problem));
        }

        let mut data = Outcomes::new(&group).clusters(cluster.as_deref());
        let mut caveats: Vec<Caveat> = read[1..].iter().filter_map(missing_values).collect();
        if let Some(outcome) = of(self.outcome) {
            data = data.outcome(outcome.scores());
        }
        if let Some(predicted) = &predicted {
            data = data.predicted(predicted);
        }
        if let Some(stated) = of(self.confidence) {
            if of(self.predicted).is_some_and(|decisions| stated.backs_either(decisions)) {
                let message = "The confidence is in the decision, not in a positive outcome. For each \
                               group's calibration, run `calibration` with --by.";
                caveats.push(Caveat::new("no_group_calibration", message));
            } else {
                data = data.confidence(cx.probabilities(stated)?, spec.outcomes.binning);
            }
        }
        let mut fairness = ai_dif::fairness(&data, &spec.inference).map_err(explain)?;
        let mut empty_groups = combinations(frame, &self.group);
        empty_groups.retain(|name| !fairness.groups.contains_key(name));
        caveats.extend(about_groups(&fairness, &empty_groups));
        if self.group.role != Some(Role::Model) {
            caveats.extend(cx.identity.pooled_models(frame));
        }
        fairness.caveats.extend(caveats);
        Ok(Disparity { fairness, empty_groups }.into())
    }
}

impl Columns {
    fn values(&self) -> impl Iterator<Item = usize> {
        [self.predicted, self.outcome, self.confidence].into_iter().flatten()
    }

    /// Each of [`Columns::values`], on the rows that have a group and the first of them. A decision
    /// counts even if its outcome is unknown, as that of a refusal often is.
    fn read<'a>(&self, frame: &Frame<'a>, cx: &Context) -> Result<Vec<Scored<'a>>, Error> {
        let frame = &frame.take(&rows_with_a_group(frame, &self.group, cx.ledger));
        let read = |column: usize| {
            if Some(column) == self.confidence {
                Scored::read_numbers(frame, column, cx.spec)
            } else {
                Scored::read_outcome(frame, column, cx.spec)
            }
        };
        let columns = self.values().map(read).collect::<Result<_, _>>()?;
        cx.identity.complete_rows(columns, 1, cx.spec.duplicates, cx.ledger)
    }
}

fn decisions(read: &Scored, spec: &Spec) -> Result<Vec<bool>, Error> {
    match spec.outcomes.threshold {
        Some(threshold) => Ok(read.scores().iter().map(|&value| value >= threshold).collect()),
        None => read.booleans("a probability or a score becomes a decision with --threshold X"),
    }
}

fn missing_values(read: &Scored) -> Option<Caveat> {
    let gaps = read.scores().iter().filter(|value| value.is_nan()).count();
    let message = format!(
        "{} is missing on {}, left out only of the figures that need it. Those mislead if it is missing \
         more for one decision.",
        quoted(read.header()),
        counted(gaps, "row")
    );
    (gaps > 0).then(|| Caveat::new("missing_values", message))
}

/// The label of every group that the columns could make.
fn combinations(frame: &Frame, group: &Key) -> Vec<String> {
    let mut all: Vec<Vec<&str>> = vec![Vec::new()];
    for &column in &group.columns {
        let names = frame.labels(column).names();
        let longer = all
            .iter()
            .flat_map(|parts| names.clone().map(move |name| [&parts[..], &[name]].concat()));
        all = longer.take(MOST_COMBINATIONS).collect();
    }
    all.iter().map(|parts| joined_label(parts)).collect()
}

fn about_groups(fairness: &Fairness, empty: &[String]) -> Vec<Caveat> {
    let names_where = |holds: fn(&GroupRates) -> bool| -> Vec<&String> {
        fairness.groups.iter().filter(|(_, rates)| holds(rates)).map(|(name, _)| name).collect()
    };
    let caveat = |code: &str, text: &str, names: Vec<&String>| {
        (!names.is_empty())
            .then(|| Caveat::new(code, format!("{text}: {}.", sample_of(names.iter()))))
    };
    let caveats = [
        caveat(
            "empty_groups",
            "These combinations have no rows, so nothing is known of them",
            empty.iter().collect(),
        ),
        caveat(
            "small_groups",
            &format!("These groups have under {SMALL_GROUP} rows, so they can set a gap by chance"),
            names_where(|rates| rates.n < SMALL_GROUP),
        ),
        caveat(
            "undefined_rates",
            "In these groups every outcome is the same, so one error rate is undefined and is left out of \
             its gap",
            names_where(|rates| rates.tpr.value.is_some() != rates.fpr.value.is_some()),
        ),
    ];
    caveats.into_iter().flatten().collect()
}
