//! The graded response model, and so the 2PL, by marginal maximum likelihood.
//!
//! Given the trait, an item is a proportional-odds model. So EM's M step is a fit of that model,
//! and Louis's identity turns its derivatives into the observed information for Newton's method.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::calibration::{Calibration, Item};
use crate::linear::{Information, dot};
use crate::ordinal::{Model, Row};

/// The trait is integrated over this many points from −6 to 6, as in mirt.
const NODES: usize = 61;
const MOST_ROUNDS: usize = 60;
const EM_STEPS_A_ROUND: usize = 8;
/// A slope beyond this is on its way to infinity.
const STEEPEST: f64 = 25.0;
/// A node with less posterior weight than this adds nothing to the information.
const NEGLIGIBLE: f64 = 1e-10;

/// The items that some people answered, each with its category, and how many such people there are.
pub(super) struct Pattern {
    pub answers: Vec<(usize, usize)>,
    pub count: f64,
}

pub(super) struct Fitted {
    pub calibration: Calibration,
    /// For each pattern, as a column, how one such person moves the estimates.
    pub influence: Mat<f64>,
}

fn node(index: usize) -> f64 {
    12.0 * index as f64 / (NODES - 1) as f64 - 6.0
}

/// The items at one set of parameters, with what the likelihood needs of them at each node.
struct State {
    items: Vec<Model>,
    /// For each item and category, the log probability at each node, and the score at each node.
    tables: Vec<Vec<([f64; NODES], Vec<f64>)>>,
    /// Each pattern's posterior over the nodes.
    posteriors: Vec<[f64; NODES]>,
    log_likelihood: f64,
}

impl State {
    fn new(items: Vec<Model>, patterns: &[Pattern]) -> Self {
        let tabulate = |model: &Model, category: usize| {
            let width = model.parameters.len();
            let mut scores = vec![0.0; NODES * width];
            let row =
                |index: usize| Row { quality: node(index), focal: false, category, weight: 1.0 };
            (
                std::array::from_fn(|index| {
                    model.add_score(&row(index), &mut scores[index * width..][..width])
                }),
                scores,
            )
        };
        let tables: Vec<Vec<_>> = items
            .iter()
            .map(|model| (0..=model.cuts).map(|category| tabulate(model, category)).collect())
            .collect();
        let log_total =
            (0..NODES).map(|index| (-node(index).powi(2) / 2.0).exp()).sum::<f64>().ln();
        let prior: [f64; NODES] =
            std::array::from_fn(|index| -node(index).powi(2) / 2.0 - log_total);
        let mut log_likelihood = 0.0;
        let posterior = |pattern: &Pattern| {
            let mut logs = prior;
            for &(item, category) in &pattern.answers {
                logs.iter_mut()
                    .zip(&tables[item][category].0)
                    .for_each(|(log, more): (_, &f64)| *log += more);
            }
            let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let weights = logs.map(|log| if log < peak - 40.0 { 0.0 } else { (log - peak).exp() });
            let total: f64 = weights.iter().sum();
            log_likelihood += pattern.count * (peak + total.ln());
            weights.map(|weight| weight / total)
        };
        let posteriors = patterns.iter().map(posterior).collect();
        Self { items, tables, posteriors, log_likelihood }
    }

    /// For each item, the expected number of people at each node in each category.
    fn expected_rows(&self, patterns: &[Pattern]) -> Vec<Vec<Row>> {
        let mut counts: Vec<Vec<[f64; NODES]>> =
            self.items.iter().map(|model| vec![[0.0; NODES]; model.cuts + 1]).collect();
        for (pattern, posterior) in patterns.iter().zip(&self.posteriors) {
            for &(item, category) in &pattern.answers {
                counts[item][category]
                    .iter_mut()
                    .zip(posterior)
                    .for_each(|(count, weight)| *count += pattern.count * weight);
            }
        }
        let rows = |(category, counts): (usize, [f64; NODES])| {
            (0..NODES).map(move |index| Row {
                quality: node(index),
                focal: false,
                category,
                weight: counts[index],
            })
        };
        counts
            .into_iter()
            .map(|counts| {
                counts
                    .into_iter()
                    .enumerate()
                    .flat_map(rows)
                    .filter(|row| row.weight > 0.0)
                    .collect()
            })
            .collect()
    }

    fn em_step(&self, patterns: &[Pattern]) -> Option<Self> {
        let refit =
            |(model, rows): (&Model, Vec<Row>)| model.clone().fit(&rows, 1e-2).map(|fit| fit.model);
        Some(Self::new(
            self.items
                .iter()
                .zip(self.expected_rows(patterns))
                .map(refit)
                .collect::<Option<_>>()?,
            patterns,
        ))
    }

    /// Where each item's parameters start, and where the last end.
    fn starts(&self) -> Vec<usize> {
        let mut starts = vec![0];
        self.items
            .iter()
            .for_each(|model| starts.push(starts[starts.len() - 1] + model.parameters.len()));
        starts
    }

    /// Each pattern's score as a column, and the observed information.
    fn derivatives(&self, patterns: &[Pattern]) -> (Mat<f64>, Mat<f64>) {
        let starts = self.starts();
        let order = starts[self.items.len()];
        let mut information = Mat::zeros(order, order);
        for ((model, rows), &start) in
            self.items.iter().zip(self.expected_rows(patterns)).zip(&starts)
        {
            let block = model.derivatives(&rows).information;
            information.submatrix_mut(start, start, block.nrows(), block.ncols()).copy_from(&block);
        }
        // What is lost by not knowing the trait is the posterior variance of the score.
        let (mut scores, mut spread, mut kept) =
            (Mat::zeros(order, patterns.len()), Vec::new(), Vec::new());
        for (index, (pattern, posterior)) in patterns.iter().zip(&self.posteriors).enumerate() {
            let (mean, first) = (scores.col_as_slice_mut(index), spread.len());
            kept.clear();
            kept.extend((0..NODES).filter(|&at| posterior[at] > NEGLIGIBLE));
            spread.resize(first + kept.len() * order, 0.0);
            for (&at, column) in kept.iter().zip(spread[first..].chunks_exact_mut(order)) {
                for &(item, category) in &pattern.answers {
                    let span = starts[item]..starts[item + 1];
                    column[span.clone()].copy_from_slice(
                        &self.tables[item][category].1[at * span.len()..][..span.len()],
                    );
                }
                mean.iter_mut()
                    .zip(&*column)
                    .for_each(|(mean, score)| *mean += posterior[at] * score);
            }
            for (&at, column) in kept.iter().zip(spread[first..].chunks_exact_mut(order)) {
                let root = (pattern.count * posterior[at]).sqrt();
                column
                    .iter_mut()
                    .zip(&*mean)
                    .for_each(|(score, mean)| *score = root * (*score - mean));
            }
            if spread.len() >= 512 * order || index + 1 == patterns.len() {
                let columns = MatRef::from_column_major_slice(&spread, order, spread.len() / order);
                matmul(&mut information, Accum::Add, columns, columns.transpose(), -1.0, Par::Seq);
                spread.clear();
            }
        }
        (scores, information)
    }

    fn newton_step(&self, step: &[f64], patterns: &[Pattern]) -> Option<Self> {
        let starts = self.starts();
        let moved = |share: f64| {
            self.items
                .iter()
                .zip(&starts)
                .map(|(model, &start)| model.moved(&step[start..], share))
                .collect()
        };
        let least = self.log_likelihood - 1e-13 * self.log_likelihood.abs();
        (0..5)
            .map(|halvings| Self::new(moved(0.5f64.powi(halvings)), patterns))
            .find(|next| next.log_likelihood >= least)
    }
}

/// `totals` holds each item's count in each category, and none may be zero. If the fit fails,
/// the error is the item with the steepest slope, which is the usual cause.
pub(super) fn fit(patterns: &[Pattern], totals: &[Vec<f64>]) -> Result<Fitted, usize> {
    let start = |totals: &Vec<f64>| {
        let mut model = Model::null(totals);
        model.parameters.push(1.0);
        model
    };
    let counts: Vec<f64> = patterns.iter().map(|pattern| pattern.count).collect();
    let mut state = State::new(totals.iter().map(start).collect(), patterns);
    let steepest = |state: &State| {
        state
            .items
            .iter()
            .map(|model| model.slopes()[0].abs())
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    };
    let mut use_em = true;
    for _ in 0..MOST_ROUNDS {
        for _ in (0..EM_STEPS_A_ROUND).filter(|_| use_em) {
            state = state.em_step(patterns).ok_or(steepest(&state).0)?;
        }
        if steepest(&state).1 > STEEPEST {
            break;
        }
        use_em = true;
        let (scores, information) = state.derivatives(patterns);
        let Some(information) = Information::exact(information.as_ref()) else { continue };
        let mut gradient = vec![0.0; scores.nrows()];
        for (pattern, count) in counts.iter().enumerate() {
            gradient
                .iter_mut()
                .zip(scores.col_as_slice(pattern))
                .for_each(|(total, score)| *total += count * score);
        }
        let step = information.solve(&gradient);
        if dot(&step, &gradient) < 1e-10 {
            // Under separation the likelihood is flat, but the steps stay long.
            if step.iter().any(|step| step.abs() > 0.01) {
                break;
            }
            return Ok(in_item_order(&state, &information.inverse(), &scores));
        }
        if let Some(next) = state.newton_step(&step, patterns) {
            (state, use_em) = (next, false);
        }
    }
    Err(steepest(&state).0)
}

/// From thresholds and then the slope, to the slope and then intercepts, which are their negatives.
fn in_item_order(state: &State, covariance: &Mat<f64>, scores: &Mat<f64>) -> Fitted {
    let of_item = |(model, start): (&Model, usize)| {
        [(start + model.cuts, 1.0)]
            .into_iter()
            .chain((start..start + model.cuts).map(|at| (at, -1.0)))
    };
    let source: Vec<(usize, f64)> =
        state.items.iter().zip(state.starts()).flat_map(of_item).collect();
    let item = |model: &Model| Item {
        slope: model.slopes()[0],
        intercepts: model.parameters[..model.cuts].iter().map(|threshold| -threshold).collect(),
    };
    let rows = Mat::from_fn(source.len(), source.len(), |row, column| {
        source[row].1 * covariance[(source[row].0, column)]
    });
    let covariance = Mat::from_fn(source.len(), source.len(), |row, column| {
        source[column].1 * rows[(row, source[column].0)]
    });
    let mut influence = Mat::zeros(source.len(), scores.ncols());
    matmul(&mut influence, Accum::Replace, &rows, scores, 1.0, Par::Seq);
    Fitted {
        calibration: Calibration::numbered(state.items.iter().map(item).collect(), covariance),
        influence,
    }
}
