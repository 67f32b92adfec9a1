//! Item parameters with their covariance.

use std::collections::HashSet;

use ai_core::same_lengths;
use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::quoted;

/// An item under the model logit P(X ≥ j) = slope · trait + interceptⱼ. One intercept makes it a
/// 2PL item, and several a graded one. A larger intercept means an easier item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// How sharply it tells high from low.
    pub slope: f64,
    /// One for each step of its scale.
    pub intercepts: Vec<f64>,
}

impl Item {
    fn parameters(&self) -> usize {
        1 + self.intercepts.len()
    }

    fn is_sound(&self) -> bool {
        self.slope.is_normal()
            && !self.intercepts.is_empty()
            && self.intercepts.iter().all(|value| value.is_finite())
    }
}

/// Items fitted to one group under one scorer, on that group's own N(0, 1) scale. It can be saved
/// and read back with serde, covariance included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct Calibration {
    pub(super) items: Vec<Item>,
    pub(super) names: Vec<String>,
    pub(super) covariance: Mat<f64>,
    pub(super) record: Option<FitRecord>,
}

/// How a fit reached its maximum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FitRecord {
    /// The marginal log-likelihood there.
    pub log_likelihood: f64,
    /// The steps of EM taken.
    pub em_steps: usize,
    /// The steps of Newton's method tried.
    pub newton_steps: usize,
}

/// A step of an item, and where its slope and intercept stand among the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub item: usize,
    pub step: usize,
    pub slope: usize,
    pub intercept: usize,
}

impl Calibration {
    /// `covariance(i, j)` is that of two estimates, numbered item by item with the slope first.
    /// The items are called by their numbers, from 0, until they are [`named`](Self::named).
    ///
    /// # Errors
    ///
    /// Fails if a number is not finite, a slope is zero, an item has no intercept, or a variance
    /// is not positive.
    ///
    /// # Example
    ///
    /// ```
    /// use ai_dif::{Calibration, Item};
    ///
    /// let items = vec![Item { slope: 1.2, intercepts: vec![0.3] }];
    /// let calibration = Calibration::new(items, |i, j| if i == j { 0.25 } else { 0.0 })?;
    /// assert_eq!(calibration.standard_errors(), [0.5, 0.5]);
    /// assert_eq!(calibration.named(vec!["essay".into()])?.names(), ["essay"]);
    /// # Ok::<(), ai_dif::Error>(())
    /// ```
    pub fn new(items: Vec<Item>, covariance: impl Fn(usize, usize) -> f64) -> Result<Self, Error> {
        let order = items.iter().map(Item::parameters).sum();
        let covariance = Mat::from_fn(order, order, |row: usize, column: usize| {
            covariance(row.max(column), row.min(column))
        });
        Self::numbered(items, covariance).checked()
    }

    pub(super) fn numbered(items: Vec<Item>, covariance: Mat<f64>) -> Self {
        let names = (0..items.len()).map(|item| item.to_string()).collect();
        Self { items, names, covariance, record: None }
    }

    fn checked(self) -> Result<Self, Error> {
        if let Some(index) = self.items.iter().position(|item| !item.is_sound()) {
            return Err(Error::Invalid(format!(
                "item {} needs a slope other than zero and finite intercepts",
                index + 1
            )));
        }
        let variance = |index: usize| self.covariance[(index, index)];
        for row in 0..self.covariance.nrows() {
            let is_bounded = |column: usize| {
                self.covariance[(row, column)].powi(2) <= variance(row) * variance(column)
            };
            if !(variance(row).is_normal() && variance(row) > 0.0 && (0..row).all(is_bounded)) {
                let message = "every standard error must be positive, and no covariance can \
                               exceed the product of two";
                return Err(Error::Invalid(message.into()));
            }
        }
        Ok(self)
    }

    /// Names the items, in their order. Results are keyed by these names.
    ///
    /// # Errors
    ///
    /// Fails unless there is one name for each item, and they all differ.
    pub fn named(self, names: Vec<String>) -> Result<Self, Error> {
        same_lengths(self.items.len(), [names.len()])?;
        let mut seen = HashSet::new();
        for name in &names {
            if !seen.insert(name) {
                let name = quoted(name);
                return Err(Error::Invalid(format!("two items are called {name}; rename one")));
            }
        }
        Ok(Self { names, ..self })
    }

    /// The items.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Their names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How they were fitted; `None` if they were given.
    pub fn record(&self) -> Option<FitRecord> {
        self.record
    }

    /// The standard error of each estimate, item by item with the slope first.
    pub fn standard_errors(&self) -> Vec<f64> {
        (0..self.covariance.nrows()).map(|index| self.covariance[(index, index)].sqrt()).collect()
    }

    /// Items are compared by position, so any other difference would pair the wrong ones.
    pub(super) fn require_same_items(&self, other: &Self) -> Result<(), Error> {
        if self.steps() != other.steps() {
            let message = "both scorers and both groups need the same items, with the same number \
                           of intercepts";
            return Err(Error::Invalid(message.into()));
        }
        match self.names.iter().zip(&other.names).find(|(own, other)| own != other) {
            Some((own, other)) => Err(Error::Invalid(format!(
                "one calibration has item {} where another has {}; give each the same items in \
                 the same order",
                quoted(own),
                quoted(other)
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        let (mut steps, mut slope) = (Vec::new(), 0);
        for (index, item) in self.items.iter().enumerate() {
            for step in 0..item.intercepts.len() {
                steps.push(Step { item: index, step, slope, intercept: slope + 1 + step });
            }
            slope += item.parameters();
        }
        steps
    }

    pub(super) fn slope(&self, step: Step) -> f64 {
        self.items[step.item].slope
    }

    pub(super) fn intercept(&self, step: Step) -> f64 {
        self.items[step.item].intercepts[step.step]
    }
}

/// A calibration as it is written, and before it is checked.
#[derive(Serialize, Deserialize)]
struct Saved {
    items: Vec<Item>,
    names: Vec<String>,
    covariance: Vec<Vec<f64>>,
    record: Option<FitRecord>,
}

impl From<Calibration> for Saved {
    fn from(Calibration { items, names, covariance, record }: Calibration) -> Self {
        let covariance = covariance.row_iter().map(|row| row.iter().copied().collect()).collect();
        Self { items, names, covariance, record }
    }
}

impl TryFrom<Saved> for Calibration {
    type Error = Error;

    fn try_from(Saved { items, names, covariance, record }: Saved) -> Result<Self, Error> {
        let order = items.iter().map(Item::parameters).sum();
        same_lengths(order, covariance.iter().map(Vec::len).chain([covariance.len()]))?;
        let covariance = Mat::from_fn(order, order, |row, column| covariance[row][column]);
        Self { record, ..Self::numbered(items, covariance) }.checked()?.named(names)
    }
}
