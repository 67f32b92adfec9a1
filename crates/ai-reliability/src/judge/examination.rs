//! One judge's figures against the people.

use ai_core::means::Mean;
use ai_core::{Estimate, Factor, Inference, control};
use indexmap::IndexMap;

use super::panel::{Labels, Panel, Scored};
use super::powered::{self, Precision};
use super::{Judge, ModelByJudge, confusion, ranking, replacement};
use crate::chance::NO_ORDER;
use crate::{Error, Ratings, alpha};

const UNSHARED: &str = "no person scored the same cases";
/// What stands for the model when there are none.
const ALL_CASES: &str = "all";

/// What the judges of one panel are examined with.
pub(super) struct Examination<'a> {
    pub panel: &'a Panel<'a>,
    pub labels: &'a Labels,
    pub precision: Precision,
    pub inference: &'a Inference,
}

/// The columns of a study of agreement.
#[derive(Default)]
struct Columns {
    cluster: Vec<u32>,
    case: Vec<u32>,
    rater: Vec<u32>,
    /// The index of each score among the distinct scores.
    code: Vec<u32>,
}

impl Columns {
    fn push(&mut self, cluster: u32, case: u32, rater: u32, code: u32) {
        self.cluster.push(cluster);
        self.case.push(case);
        self.rater.push(rater);
        self.code.push(code);
    }
}

impl Examination<'_> {
    pub fn human_alpha(&self) -> Result<Estimate, Error> {
        let mut columns = Columns::default();
        for (cluster, case) in self.panel.ratings.cases_by_cluster() {
            for label in self.labels.of_case(case as usize) {
                columns.push(cluster, case, label.rater, label.code);
            }
        }
        self.alpha(columns, "no two people scored the same cases")
    }

    /// The judge that scored `cases`.
    pub fn judge(&self, cases: &[Scored]) -> Result<Judge, Error> {
        control::checkpoint();
        let Self { panel, labels, .. } = *self;
        let (confidence, shared) = (self.inference.confidence(), labelled(cases));
        let alt_test = replacement::alt_test(panel, labels, &shared, confidence);
        let constant_baseline = replacement::constant_baseline(panel, labels, &shared, confidence);
        let can_replace = match (&alt_test, &constant_baseline) {
            (Some(test), Some(constant)) => Some(test.passed && constant.beaten),
            _ => None,
        };
        let scored_by_people =
            (0..panel.ratings.cases()).filter(|&case| !labels.of_case(case).is_empty()).count();
        let models = match panel.model {
            Some(model) => model.keyed(split(cases, model).iter().map(|cases| self.model(cases))),
            None => IndexMap::from([(ALL_CASES.to_owned(), self.model(cases))]),
        };
        let (ranking, reversed) = ranking::agreement(&models, confidence).unzip();
        Ok(Judge {
            cases: shared.len(),
            unscored: scored_by_people - shared.len(),
            can_replace,
            undecided: alt_test.is_none().then(|| replacement::what_is_missing(labels, &shared)),
            bias: self.bias(&shared),
            alpha: self.alpha_with_one_person(&shared)?,
            agreement: self.exact_matches(&shared),
            alt_test,
            constant_baseline,
            confusion: confusion::table(&panel.ratings.values, labels, &shared),
            groups: self.bias_by_group(&shared),
            models,
            ranking,
            reversed: reversed.unwrap_or_default(),
        })
    }

    fn model(&self, cases: &[Scored]) -> ModelByJudge {
        control::checkpoint();
        let Self { panel, labels, precision, inference } = *self;
        let (shared, origin) = (labelled(cases), panel.ratings.scale.origin);
        let is_partly_labelled = shared.len() < cases.len() && labels.has_distances;
        ModelByJudge {
            judge_mean: self.mean(cases, origin, |case| labels.value(case.code)),
            human_mean: self.mean(&shared, origin, |case| labels.mean(case.humans)),
            bias: self.bias(&shared),
            powered: is_partly_labelled.then(|| {
                powered::estimate(panel, labels, cases, precision, inference.confidence())
            }),
        }
    }

    fn bias_by_group(&self, shared: &[Scored]) -> IndexMap<String, Estimate> {
        let Some(group) = self.panel.group else { return IndexMap::new() };
        let mut biases: IndexMap<String, Estimate> =
            group.keyed(split(shared, group).iter().map(|cases| self.bias(cases)));
        biases.shift_remove("");
        biases
    }

    /// Each of a person's scores makes a case of its own, with the judge's beside it.
    fn alpha_with_one_person(&self, shared: &[Scored]) -> Result<Estimate, Error> {
        let (mut columns, mut pair) = (Columns::default(), 0);
        for case in shared {
            for label in case.humans {
                columns.push(case.cluster, pair, 0, label.code);
                columns.push(case.cluster, pair, 1, case.code);
                pair += 1;
            }
        }
        self.alpha(columns, UNSHARED)
    }

    /// Undefined for `reason` with too few cases.
    fn alpha(&self, columns: Columns, reason: &str) -> Result<Estimate, Error> {
        let values = &self.panel.ratings.values;
        let scores: Vec<f64> = columns.code.iter().map(|&code| values[code as usize]).collect();
        let [cluster, case, rater] =
            [columns.cluster, columns.case, columns.rater].map(Factor::from_codes);
        let ratings =
            Ratings::new(&case, &rater, &scores).and_then(|ratings| ratings.clusters(&cluster));
        alpha::if_enough(ratings, self.panel.level, reason, self.inference)
    }

    fn exact_matches(&self, shared: &[Scored]) -> Estimate {
        let matches = |case: &Scored| {
            let same = case.humans.iter().filter(|label| label.code == case.code).count();
            (case.cluster, same as f64 / case.humans.len() as f64)
        };
        Mean::of_runs(shared.iter().map(matches))
            .proportion(self.inference.confidence())
            .or_reason(UNSHARED)
    }

    fn bias(&self, shared: &[Scored]) -> Estimate {
        self.mean(shared, 0.0, |case| self.labels.value(case.code) - self.labels.mean(case.humans))
    }

    /// The mean of standardised values in the original units, measured from `origin`.
    fn mean(&self, cases: &[Scored], origin: f64, value: impl Fn(&Scored) -> f64) -> Estimate {
        if !self.labels.has_distances {
            return Estimate::undefined(NO_ORDER);
        }
        Mean::of_runs(cases.iter().map(|case| (case.cluster, value(case))))
            .estimate(self.inference.confidence())
            .rescaled(origin, self.panel.ratings.scale.unit)
            .or_reason(UNSHARED)
    }
}

fn labelled<'a>(cases: &[Scored<'a>]) -> Vec<Scored<'a>> {
    cases.iter().copied().filter(|case| !case.humans.is_empty()).collect()
}

fn split<'a>(cases: &[Scored<'a>], by: &Factor) -> Vec<Vec<Scored<'a>>> {
    let mut parts = vec![Vec::new(); by.levels()];
    for case in cases {
        parts[by.codes()[case.case] as usize].push(*case);
    }
    parts
}
