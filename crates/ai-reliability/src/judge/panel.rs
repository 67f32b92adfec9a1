//! Judges' and people's scores, output by output.

use std::collections::HashMap;

use ai_core::{Factor, UnknownLabel, same_lengths};

use crate::{Error, Level, Ratings};

/// The handicap that Calderon, Reichart and Dror suggest against experts.
const USUAL_EPSILON: f64 = 0.2;
/// With more, a judge that is clearly worse than the people would pass.
const MOST_EPSILON: f64 = 0.5;

/// Ratings in which some raters are people and the rest are LLM judges.
#[derive(Clone, Debug)]
pub struct Panel<'a> {
    pub(super) ratings: &'a Ratings,
    humans: &'a [&'a str],
    pub(super) level: Level,
    pub(super) model: Option<&'a Factor>,
    pub(super) group: Option<&'a Factor>,
    pub(super) epsilon: f64,
    pub(super) width: Option<f64>,
}

/// One person's score on one case.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub rater: u32,
    /// The index of the score among the distinct scores.
    pub code: u32,
}

/// One case that a judge scored.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    pub case: usize,
    pub cluster: u32,
    /// The index of the judge's score among the distinct scores.
    pub code: u32,
    /// The people who scored it too.
    pub humans: &'a [Label],
}

/// The people's ratings, gathered once for all judges.
pub(super) struct Labels {
    /// For each rater, whether it is a person.
    pub is_human: Vec<bool>,
    all: Vec<Label>,
    ends: Vec<usize>,
    /// The distinct scores in standard units.
    pub values: Vec<f64>,
    pub has_distances: bool,
}

impl<'a> Panel<'a> {
    /// `humans` holds the exact labels of the raters who are people.
    pub fn new(ratings: &'a Ratings, humans: &'a [&'a str], level: Level) -> Self {
        Self {
            ratings,
            humans,
            level,
            model: None,
            group: None,
            epsilon: USUAL_EPSILON,
            width: None,
        }
    }

    /// The model that wrote each case, in the order of the cases' levels. Its labels name the
    /// results.
    #[must_use]
    pub fn models(self, model: &'a Factor) -> Self {
        Self { model: Some(model), ..self }
    }

    /// The group of each case, likewise. Give an empty label to a case that has none.
    #[must_use]
    pub fn groups(self, group: &'a Factor) -> Self {
        Self { group: Some(group), ..self }
    }

    /// The handicap that a judge gets for being cheaper than people. Calderon, Reichart and Dror
    /// suggest 0.2 against experts, the default, and 0.1 against crowd workers.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// The width of interval to count the labels needed for. The default is a tenth of the range
    /// of the people's scores.
    #[must_use]
    pub fn width(self, width: f64) -> Self {
        Self { width: Some(width), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        same_lengths(
            self.ratings.cases(),
            self.model.into_iter().chain(self.group).map(Factor::len),
        )?;
        if !(0.0..=MOST_EPSILON).contains(&self.epsilon) {
            return Err(Error::Invalid("epsilon must be from 0 to 0.5, such as 0.2"));
        }
        if self.width.is_some_and(|width| !(width > 0.0 && width.is_finite())) {
            return Err(Error::Invalid("the width must be above zero, in the units of the scores"));
        }
        Ok(())
    }

    fn is_human(&self) -> Result<Vec<bool>, Error> {
        // A crowd has too many people to search the raters for each.
        let level_of: HashMap<_, usize> = self.ratings.rater.labels().zip(0..).collect();
        let mut is_human = vec![false; self.ratings.raters()];
        for &human in self.humans {
            let level = level_of.get(human).ok_or_else(|| UnknownLabel(human.to_owned()))?;
            is_human[*level] = true;
        }
        if !is_human.contains(&true) || !is_human.contains(&false) {
            return Err(Error::Invalid("the raters must include a person and a judge"));
        }
        Ok(is_human)
    }

    pub(super) fn labels(&self) -> Result<Labels, Error> {
        let (ratings, is_human) = (self.ratings, self.is_human()?);
        let (mut all, mut ends) = (Vec::new(), Vec::with_capacity(ratings.cases()));
        for span in &ratings.spans {
            for (rater, code) in ratings.rated(span) {
                if is_human[rater as usize] {
                    all.push(Label { rater, code });
                }
            }
            ends.push(all.len());
        }
        Ok(Labels {
            is_human,
            all,
            ends,
            values: ratings.standard_values(),
            has_distances: ratings.has_distances(self.level),
        })
    }

    /// Each rater's cases, with those of a cluster adjacent. A person's list is empty.
    pub(super) fn by_judge<'b>(&self, labels: &'b Labels) -> Vec<Vec<Scored<'b>>> {
        let (ratings, mut all) = (self.ratings, vec![Vec::new(); self.ratings.raters()]);
        for (cluster, case) in ratings.cases_by_cluster() {
            let case = case as usize;
            for row in ratings.spans[case].clone() {
                let rater = ratings.rater.codes()[row] as usize;
                if !labels.is_human[rater] {
                    all[rater].push(Scored {
                        case,
                        cluster,
                        code: ratings.value[row],
                        humans: labels.of_case(case),
                    });
                }
            }
        }
        all
    }
}

impl Labels {
    pub fn of_case(&self, case: usize) -> &[Label] {
        &self.all[case.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[case]]
    }

    /// The indices of the scores that people gave, ascending.
    pub fn used(&self) -> Vec<u32> {
        let mut used = vec![false; self.values.len()];
        for label in &self.all {
            used[label.code as usize] = true;
        }
        (0..).zip(used).filter_map(|(code, used)| used.then_some(code)).collect()
    }

    pub fn value(&self, code: u32) -> f64 {
        self.values[code as usize]
    }

    pub fn mean(&self, humans: &[Label]) -> f64 {
        humans.iter().map(|label| self.value(label.code)).sum::<f64>() / humans.len() as f64
    }

    /// How far one score is from another: the squared difference, or whether they differ.
    pub fn distance(&self, a: u32, b: u32) -> f64 {
        if self.has_distances { (self.value(a) - self.value(b)).powi(2) } else { f64::from(a != b) }
    }

    /// The mean distance of an answer from the people's.
    pub fn loss(&self, answer: u32, humans: &[Label]) -> f64 {
        humans.iter().map(|label| self.distance(answer, label.code)).sum::<f64>()
            / humans.len() as f64
    }
}
