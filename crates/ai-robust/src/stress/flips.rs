//! How often conclusions flip, from every pair of runs.

use ai_core::control;

use crate::Outputs;
use crate::outputs::{Row, cells, runs_under};

/// One case under one perturbation.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub cluster: u32,
    pub flip_rate: f64,
    pub reruns: Option<Reruns>,
}

/// What happens between the baseline runs of one case.
#[derive(Clone, Copy)]
pub(super) struct Reruns {
    /// The mean size of a change, in standard units.
    pub change: f64,
    pub flip_rate: f64,
}

/// A case that flips, with its means over the perturbations.
pub(super) struct Flipped {
    pub case: usize,
    pub flip_rate: f64,
    pub mean_abs_change: f64,
}

pub(super) struct Flips {
    /// For each condition, with the cases of a cluster adjacent.
    pub pairs: Vec<Vec<Pair>>,
    pub flipped: Vec<Flipped>,
}

impl Flips {
    pub fn count(
        outputs: &Outputs,
        cases: &[&[Row]],
        baseline: usize,
        flips: impl Fn(f64, f64) -> bool,
    ) -> Self {
        let unit = outputs.scale.unit;
        let mut found =
            Self { pairs: vec![Vec::new(); outputs.condition.levels()], flipped: Vec::new() };
        for &case in outputs.cluster.groups().rows() {
            control::checkpoint();
            let (case, cluster) = (case as usize, outputs.cluster.codes()[case as usize]);
            let Some(before) = runs_under(cases[case], baseline) else { continue };
            let reruns = (before.len() > 1).then(|| Reruns {
                change: within(before, |a, b| (a - b).abs()) / unit,
                flip_rate: within(before, |a, b| flips(a, b).into()),
            });
            let (mut count, mut flipped, mut moved) = (0.0, 0.0, 0.0);
            for after in cells(cases[case]).filter(|runs| runs[0].condition as usize != baseline) {
                let flip_rate = across(before, after, &flips);
                // Means over several runs differ less than single runs do.
                let of_means =
                    (((before.len() as f64).recip() + (after.len() as f64).recip()) / 2.0).sqrt();
                let reruns =
                    reruns.map(|reruns| Reruns { change: reruns.change * of_means, ..reruns });
                found.pairs[after[0].condition as usize].push(Pair { cluster, flip_rate, reruns });
                count += 1.0;
                flipped += flip_rate;
                moved += (outputs.mean(after) - outputs.mean(before)).abs();
            }
            if flipped > 0.0 {
                let (flip_rate, mean_abs_change) = (flipped / count, unit * moved / count);
                found.flipped.push(Flipped { case, flip_rate, mean_abs_change });
            }
        }
        found
    }
}

/// The share of pairs of one run from each side that flip.
fn across(before: &[Row], after: &[Row], flips: impl Fn(f64, f64) -> bool) -> f64 {
    let mut flipped = 0;
    for a in before {
        flipped += after.iter().filter(|b| flips(a.output, b.output)).count();
    }
    flipped as f64 / (before.len() * after.len()) as f64
}

/// The mean of `value` over ordered pairs of different runs.
fn within(runs: &[Row], value: impl Fn(f64, f64) -> f64) -> f64 {
    let mut total = 0.0;
    for (index, a) in runs.iter().enumerate() {
        for b in runs[..index].iter().chain(&runs[index + 1..]) {
            total += value(a.output, b.output);
        }
    }
    total / (runs.len() * (runs.len() - 1)) as f64
}
