use ai_core::{Factor, same_lengths};

use crate::{Error, difference};

/// The most models. Their pairs grow with the square.
const MOST_MODELS: usize = 1000;

/// Models' scores, as parallel columns. Leave missing scores out. Rows that agree in model, case
/// and every facet are repeated runs, and are averaged.
#[derive(Clone, Debug)]
pub struct Trials<'a> {
    pub(super) model: &'a Factor,
    pub(super) case: &'a Factor,
    pub(super) scores: &'a [f64],

    pub(super) cluster: Option<&'a Factor>,
    pub(super) random: Vec<(&'a str, &'a Factor)>,
    pub(super) fixed: Vec<&'a Factor>,
    /// The baseline's label, and the margin.
    baseline: Option<(&'a str, f64)>,
    pub(super) difference: Option<f64>,
    unscored: Option<&'a Factor>,
    pub(super) forgives_gaps: bool,
    /// 1 if higher scores are better, and -1 if lower ones are.
    pub(super) sign: f64,
}

/// What the other models are held to.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    /// The baseline's level.
    pub baseline: usize,
    pub margin: f64,
}

impl<'a> Trials<'a> {
    /// Scores with their models and cases. Results name both by the labels of these factors.
    pub fn new(model: &'a Factor, case: &'a Factor, scores: &'a [f64]) -> Self {
        Self {
            model,
            case,
            scores,
            cluster: None,
            random: Vec::new(),
            fixed: Vec::new(),
            baseline: None,
            difference: None,
            unscored: None,
            forgives_gaps: false,
            sign: 1.0,
        }
    }

    /// The unit that cases were sampled in.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into(), ..self }
    }

    /// A facet whose levels are a sample, such as the prompt or the judge. A win must then hold
    /// beyond the levels that were tried.
    #[must_use]
    pub fn facet(mut self, name: &'a str, levels: &'a Factor) -> Self {
        self.random.push((name, levels));
        self
    }

    /// A facet whose observed levels are the only ones of interest.
    #[must_use]
    pub fn fixed(mut self, levels: &'a Factor) -> Self {
        self.fixed.push(levels);
        self
    }

    /// Asks whether every other model is within `margin` of the one with this label, or better.
    #[must_use]
    pub fn baseline(self, label: &'a str, margin: f64) -> Self {
        Self { baseline: Some((label, margin)), ..self }
    }

    /// The model of each attempt that has no score, as when it ended in an error. Models are matched
    /// by label, and one that has no scores at all is ignored.
    #[must_use]
    pub fn unscored(self, model: &'a Factor) -> Self {
        Self { unscored: Some(model), ..self }
    }

    /// Lets a gate pass on the shared cases alone. Otherwise it must pass even if every score that a
    /// candidate lacks had been the worst, since what breaks a model often breaks its scoring too.
    #[must_use]
    pub fn forgiving_gaps(self) -> Self {
        Self { forgives_gaps: true, ..self }
    }

    /// The difference to count the cases needed for, in the units of the scores. The default is 2% of
    /// their range.
    #[must_use]
    pub fn difference(self, difference: f64) -> Self {
        Self { difference: Some(difference), ..self }
    }

    /// Declares that the scores are costs, such as an error rate or a latency.
    #[must_use]
    pub fn lower_is_better(self) -> Self {
        Self { sign: -1.0, ..self }
    }

    pub(super) fn facets(&self) -> impl Iterator<Item = &'a Factor> {
        self.random.iter().map(|facet| facet.1).chain(self.fixed.iter().copied())
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let columns = self.facets().chain(self.cluster).chain([self.model, self.case]);
        same_lengths(self.scores.len(), columns.map(Factor::len))?;
        if self.scores.is_empty() {
            return Err(Error::Invalid("there are no scores".into()));
        }
        let models = self.model.levels();
        if models > MOST_MODELS {
            return Err(Error::Invalid(format!(
                "there are {models} models and the limit is {MOST_MODELS}; compare fewer at a time"
            )));
        }
        difference::check(self.difference)
    }

    pub(super) fn gate(&self) -> Result<Option<Gate>, Error> {
        let Some((label, margin)) = self.baseline else { return Ok(None) };
        let baseline = self.model.level_of(label)?;
        if self.model.levels() < 2 {
            return Err(Error::Invalid(
                "a regression gate needs the baseline and another model".into(),
            ));
        }
        if !(margin >= 0.0 && margin.is_finite()) {
            return Err(Error::Invalid(
                "the margin must be zero or more, in the units of the scores, such as 0.01".into(),
            ));
        }
        Ok(Some(Gate { baseline, margin }))
    }

    /// For each model, its attempts without a score.
    pub(super) fn unscored_counts(&self) -> Vec<u32> {
        let counts: foldhash::HashMap<String, u32> = match self.unscored {
            Some(model) => model.keyed(model.counts()),
            None => Default::default(),
        };
        self.model.labels().map(|label| counts.get(&*label).copied().unwrap_or(0)).collect()
    }
}
