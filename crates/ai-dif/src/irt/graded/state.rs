//! The marginal likelihood at one set of item parameters, and the steps from there.

use ai_core::control;
use ai_core::newton::{Direction, Point};
use ai_core::vector::{add, add_scaled};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use crate::linear::Information;
use crate::ordinal::{self, Model, Row};

/// The trait is integrated over this many points, as in mirt,
const NODES: usize = 61;
/// out to this many standard deviations.
const REACH: f64 = 6.0;
/// A slope beyond this is on its way to infinity.
const STEEPEST: f64 = 25.0;
/// A node whose log posterior is this far below the peak is lost in the peak's rounding.
const VANISHING: f64 = 40.0;
/// A node with less posterior weight than this adds nothing to the information.
const NEGLIGIBLE: f64 = 1e-10;
/// An M step need only go uphill, since Newton's method finishes the fit.
const M_STEP_TOLERANCE: f64 = 1e-2;
/// Enough columns for a matrix product to pay off.
const BATCH: usize = 512;

/// One person's category on one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Answer {
    pub item: usize,
    pub category: usize,
}

/// What some people answered, and how many they are.
pub(super) struct Pattern<'a> {
    pub answers: &'a [Answer],
    pub count: f64,
}

fn node(index: usize) -> f64 {
    2.0 * REACH * index as f64 / (NODES - 1) as f64 - REACH
}

fn log_prior() -> [f64; NODES] {
    let logs: [f64; NODES] = std::array::from_fn(|index| -node(index).powi(2) / 2.0);
    let log_total = logs.iter().map(|log| log.exp()).sum::<f64>().ln();
    logs.map(|log| log - log_total)
}

/// One category of one item, at each node.
struct Table {
    log_probabilities: [f64; NODES],
    /// Their gradients in the item's parameters, node after node.
    scores: Vec<f64>,
}

impl Table {
    fn new(model: &Model, category: usize) -> Self {
        let width = model.parameters.len();
        let mut scores = vec![0.0; NODES * width];
        let log_probabilities = std::array::from_fn(|index| {
            let row = Row { predictors: [node(index)], category, weight: 1.0 };
            model.add_score(&row, &mut scores[index * width..][..width])
        });
        Self { log_probabilities, scores }
    }
}

/// What the standard errors are made from.
pub(super) struct Curvature {
    /// Each pattern's score, as a column.
    pub scores: Mat<f64>,
    pub information: Information,
}

/// The items at one set of parameters, with what the likelihood needs of them at each node.
pub(super) struct State<'a> {
    pub items: Vec<Model>,
    patterns: &'a [Pattern<'a>],
    /// For each item and category.
    tables: Vec<Vec<Table>>,
    /// Each pattern's posterior over the nodes.
    posteriors: Vec<[f64; NODES]>,
    log_likelihood: f64,
}

impl<'a> State<'a> {
    pub fn new(items: Vec<Model>, patterns: &'a [Pattern<'a>]) -> Self {
        let tables: Vec<Vec<Table>> = items
            .iter()
            .map(|model| (0..=model.cuts).map(|category| Table::new(model, category)).collect())
            .collect();
        let prior = log_prior();
        let (mut posteriors, mut log_likelihood) = (Vec::with_capacity(patterns.len()), 0.0);
        for pattern in patterns {
            control::checkpoint();
            let mut logs = prior;
            for answer in pattern.answers {
                add(&mut logs, &tables[answer.item][answer.category].log_probabilities);
            }
            let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let weights =
                logs.map(|log| if log < peak - VANISHING { 0.0 } else { (log - peak).exp() });
            let total: f64 = weights.iter().sum();
            log_likelihood += pattern.count * (peak + total.ln());
            posteriors.push(weights.map(|weight| weight / total));
        }
        Self { items, patterns, tables, posteriors, log_likelihood }
    }

    fn steepness(&self, item: usize) -> f64 {
        self.items[item].slopes()[0].abs()
    }

    pub fn steepest_item(&self) -> usize {
        (0..self.items.len())
            .max_by(|&a, &b| self.steepness(a).total_cmp(&self.steepness(b)))
            .unwrap_or(0)
    }

    pub fn is_too_steep(&self) -> bool {
        self.steepness(self.steepest_item()) > STEEPEST
    }

    /// Where each item's parameters start, and where the last end.
    pub fn starts(&self) -> Vec<usize> {
        let mut starts = vec![0];
        for model in &self.items {
            starts.push(starts[starts.len() - 1] + model.parameters.len());
        }
        starts
    }

    /// For each item, the expected number of people at each node in each category.
    fn expected_rows(&self) -> Vec<Vec<Row<1>>> {
        let mut counts: Vec<Vec<[f64; NODES]>> =
            self.items.iter().map(|model| vec![[0.0; NODES]; model.cuts + 1]).collect();
        for (pattern, posterior) in self.patterns.iter().zip(&self.posteriors) {
            control::checkpoint();
            for answer in pattern.answers {
                add_scaled(&mut counts[answer.item][answer.category], pattern.count, posterior);
            }
        }
        let rows_of_item = |counts: &Vec<[f64; NODES]>| {
            let mut rows = Vec::with_capacity(counts.len() * NODES);
            for (category, counts) in counts.iter().enumerate() {
                for (index, &weight) in counts.iter().enumerate() {
                    if weight > 0.0 {
                        rows.push(Row { predictors: [node(index)], category, weight });
                    }
                }
            }
            rows
        };
        counts.iter().map(rows_of_item).collect()
    }

    /// `None` if an item cannot be refitted.
    pub fn em_step(&self) -> Option<Self> {
        let mut items = Vec::with_capacity(self.items.len());
        for (model, rows) in self.items.iter().zip(self.expected_rows()) {
            items.push(ordinal::fit(model.clone(), &rows, M_STEP_TOLERANCE)?.model);
        }
        Some(Self::new(items, self.patterns))
    }

    /// The information that there would be if each person's trait were known.
    fn complete_information(&self, starts: &[usize]) -> Mat<f64> {
        let order = starts[self.items.len()];
        let mut information = Mat::zeros(order, order);
        for ((model, rows), &start) in self.items.iter().zip(self.expected_rows()).zip(starts) {
            let block = model.derivatives(&rows).information;
            information.submatrix_mut(start, start, block.nrows(), block.ncols()).copy_from(&block);
        }
        information
    }

    /// `None` unless the observed information is positive definite.
    fn curvature(&self) -> Option<Curvature> {
        let starts = self.starts();
        let mut information = self.complete_information(&starts);
        let order = information.nrows();
        // What is lost by not knowing the trait is the posterior variance of the score.
        let mut scores = Mat::zeros(order, self.patterns.len());
        let (mut spread, mut kept) = (Vec::new(), Vec::new());
        for (index, (pattern, posterior)) in self.patterns.iter().zip(&self.posteriors).enumerate()
        {
            control::checkpoint();
            let (mean, first) = (scores.col_as_slice_mut(index), spread.len());
            kept.clear();
            kept.extend((0..NODES).filter(|&at| posterior[at] > NEGLIGIBLE));
            spread.resize(first + kept.len() * order, 0.0);
            for (&at, column) in kept.iter().zip(spread[first..].chunks_exact_mut(order)) {
                for &Answer { item, category } in pattern.answers {
                    let own = &mut column[starts[item]..starts[item + 1]];
                    let width = own.len();
                    own.copy_from_slice(&self.tables[item][category].scores[at * width..][..width]);
                }
                add_scaled(mean, posterior[at], column);
            }
            for (&at, column) in kept.iter().zip(spread[first..].chunks_exact_mut(order)) {
                let root = (pattern.count * posterior[at]).sqrt();
                for (score, mean) in column.iter_mut().zip(&*mean) {
                    *score = root * (*score - mean);
                }
            }
            if spread.len() >= BATCH * order || index + 1 == self.patterns.len() {
                let columns = MatRef::from_column_major_slice(&spread, order, spread.len() / order);
                matmul(&mut information, Accum::Add, columns, columns.transpose(), -1.0, Par::Seq);
                spread.clear();
            }
        }
        Some(Curvature { scores, information: Information::exact(information.as_ref())? })
    }
}

impl Point for State<'_> {
    type Derivatives = Curvature;

    fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    fn direction(&self) -> Option<Direction<Curvature>> {
        if self.is_too_steep() {
            return None;
        }
        let curvature = self.curvature()?;
        let mut gradient = vec![0.0; curvature.scores.nrows()];
        for (index, pattern) in self.patterns.iter().enumerate() {
            add_scaled(&mut gradient, pattern.count, curvature.scores.col_as_slice(index));
        }
        Some(Direction::new(curvature.information.solve(&gradient), &gradient, curvature))
    }

    fn moved(&self, step: &[f64], share: f64) -> Self {
        let items = self.items.iter().zip(self.starts());
        Self::new(
            items.map(|(model, start)| model.moved(&step[start..], share)).collect(),
            self.patterns,
        )
    }
}
