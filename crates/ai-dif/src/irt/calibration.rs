use faer::Mat;
use serde::Serialize;

use crate::Error;

/// An item under the model logit P(X ≥ j) = slope · trait + interceptⱼ. One intercept makes it a
/// 2PL item, and several a graded one. A larger intercept means an easier item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    /// How sharply it tells high from low.
    pub slope: f64,
    /// One for each step of its scale.
    pub intercepts: Vec<f64>,
}

/// Items fitted to one group under one scorer, on that group's own N(0, 1) scale.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibration {
    pub(super) items: Vec<Item>,
    #[serde(skip)]
    pub(super) covariance: Mat<f64>,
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
    ///
    /// # Errors
    ///
    /// Fails if a number is not finite, a slope is zero, an item has no intercept, or a variance
    /// is not positive.
    pub fn new(items: Vec<Item>, covariance: impl Fn(usize, usize) -> f64) -> Result<Self, Error> {
        let order = items.iter().map(|item| 1 + item.intercepts.len()).sum();
        let covariance = Mat::from_fn(order, order, |row: usize, column: usize| {
            covariance(row.max(column), row.min(column))
        });
        let sound = |item: &Item| {
            item.slope.is_normal()
                && !item.intercepts.is_empty()
                && item.intercepts.iter().all(|value| value.is_finite())
        };
        if let Some(index) = items.iter().position(|item| !sound(item)) {
            return Err(Error::Invalid(format!(
                "item {} needs a slope other than zero and finite intercepts",
                index + 1
            )));
        }
        let bounded = |row: usize, column: usize| {
            covariance[(row, column)].powi(2)
                <= covariance[(row, row)] * covariance[(column, column)]
        };
        if !(0..order).all(|row| {
            covariance[(row, row)].is_normal()
                && covariance[(row, row)] > 0.0
                && (0..row).all(|column| bounded(row, column))
        }) {
            return Err(Error::Invalid("every standard error must be positive, and no covariance can exceed the product of two".into()));
        }
        Ok(Self { items, covariance })
    }

    /// The items.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The standard error of each estimate, item by item with the slope first.
    pub fn standard_errors(&self) -> Vec<f64> {
        (0..self.covariance.nrows()).map(|index| self.covariance[(index, index)].sqrt()).collect()
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        let (mut steps, mut slope) = (Vec::new(), 0);
        for (item, Item { intercepts, .. }) in self.items.iter().enumerate() {
            steps.extend((0..intercepts.len()).map(|step| Step {
                item,
                step,
                slope,
                intercept: slope + 1 + step,
            }));
            slope += 1 + intercepts.len();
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
