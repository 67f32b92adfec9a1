//! How much more the mean squares vary than they would with normal effects, as they do with skewed
//! or 0/1 scores. Their degrees of freedom shrink by as much.

use ai_core::{Factor, control};

use crate::reml::Fit;
use crate::structure::{Census, Layout, Mask};

/// About this many scores are examined, in whole units.
const AMPLE_CELLS: usize = 30_000;
/// That is, unless it would leave fewer units than this.
const AMPLE_UNITS: usize = 300;
/// Fewer units say too little about their own tails.
const FEWEST_UNITS: usize = 10;
/// Conditions with fewer scores each would take a score's own noise out with their mean.
const FEWEST_A_CONDITION: usize = 3;

/// The squared relative standard errors of the sums of squares between and within units, and of
/// their ratio.
#[derive(Clone, Copy, Default)]
struct RelativeVariances {
    between: f64,
    within: f64,
    ratio: f64,
}

/// A share of the two sums of squares, less the share that was to be expected.
#[derive(Clone, Copy, Default)]
struct Excess {
    between: f64,
    within: f64,
}

/// For each term, the factor that its degrees of freedom are divided by. It is never below 1.
pub(crate) fn inflation(layout: &Layout, census: &Census, terms: &[Mask], fit: &Fit) -> Vec<f64> {
    let factors_of = |set: Mask| set.axes().map(|axis| layout.closure(Mask::of(axis)));
    let levels = |set: Mask| census.partition(set).levels;
    // The unit is the factor with most levels, which is mostly the case.
    let unit = factors_of(layout.active)
        .filter(|&unit| unit != layout.active)
        .max_by_key(|&unit| levels(unit))
        .filter(|&unit| levels(unit) >= FEWEST_UNITS);
    let Some(unit) = unit else { return vec![1.0; terms.len()] };
    let mut found = relative_variances(layout, unit, unit, census);
    // Units that share a cluster can share the size of their errors too.
    let clusters: Vec<Mask> =
        factors_of(unit).filter(|&outer| outer != unit && levels(outer) >= FEWEST_UNITS).collect();
    for &outer in &clusters {
        found.within = found.within.max(relative_variances(layout, unit, outer, census).within);
    }
    let is_within = |term: Mask| {
        !unit.contains(term) && clusters.iter().chain([&unit]).any(|&outer| term.contains(outer))
    };
    let squares =
        |term: usize| fit.strata.df[term] * fit.mean_square(term) / census.levels(terms[term]);
    let inner = || (0..terms.len()).filter(|&term| is_within(terms[term]));
    let normal_within =
        inner().map(|term| 2.0 * squares(term).powi(2) / fit.strata.df[term]).sum::<f64>()
            / inner().map(squares).sum::<f64>().powi(2);
    let normal_between = 2.0 / (census.levels(unit) - 1.0);
    let of_ratio = found.ratio / (normal_between + normal_within);
    let of_term = |&term: &Mask| {
        let inflation = if term == unit {
            of_ratio.max(found.between / normal_between)
        } else if is_within(term) {
            of_ratio.max(found.within / normal_within)
        } else if clusters.contains(&term) {
            relative_variances(layout, term, term, census).between * (census.levels(term) - 1.0)
                / 2.0
        } else {
            1.0
        };
        if inflation > 1.0 && inflation.is_finite() { inflation } else { 1.0 }
    };
    terms.iter().map(of_term).collect()
}

/// Estimates them from the part that each level of `sampled` has in the sums of squares. `sampled`
/// is or holds the unit.
fn relative_variances(
    layout: &Layout,
    unit: Mask,
    sampled: Mask,
    census: &Census,
) -> RelativeVariances {
    control::checkpoint();
    let all_levels = census.partition(sampled).levels;
    let (keys, mut scores) = ample_cells(layout, sampled, all_levels);
    let factor = |set: Mask| {
        let bits = layout.bits(set);
        Factor::from_keys(keys.iter().map(|key| key & bits))
    };
    let mut condition = factor(layout.closure(layout.active - unit));
    if FEWEST_A_CONDITION * condition.levels() > keys.len() {
        condition = Factor::constant(keys.len());
    }
    let offsets = means(&condition, &scores);
    for (score, &level) in scores.iter_mut().zip(condition.codes()) {
        *score -= offsets[level as usize];
    }

    let (unit, sampled) = (factor(unit), factor(sampled));
    let mut totals = vec![Excess::default(); sampled.levels()];
    for (excess, row) in excesses(&unit, &scores).into_iter().zip(unit.first_rows()) {
        let total = &mut totals[sampled.codes()[row as usize] as usize];
        total.between += excess.between;
        total.within += excess.within;
    }
    let mut sums = RelativeVariances::default();
    for &Excess { between, within } in &totals {
        sums.between += between * between;
        sums.within += within * within;
        sums.ratio += (between - within).powi(2);
    }
    // Fourth moments come out too small in a small sample.
    let n = totals.len() as f64;
    let corrected = |sum: f64| sum * (n + 4.0) / (n - 1.0) * n / all_levels as f64;
    RelativeVariances {
        between: corrected(sums.between),
        within: corrected(sums.within),
        ratio: corrected(sums.ratio),
    }
}

/// The keys and scores of enough of the `levels` of `sampled`, chosen by a hash.
fn ample_cells(layout: &Layout, sampled: Mask, levels: usize) -> (Vec<u64>, Vec<f64>) {
    // 2^64 over the golden ratio, which spreads neighbouring keys evenly.
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = |key: u64| key.wrapping_mul(MIXER).rotate_left(29).wrapping_mul(MIXER);
    let one_in = (layout.keys.len() / AMPLE_CELLS).min(levels / AMPLE_UNITS).max(1) as u64;
    let (bits, limit) = (layout.bits(sampled), u64::MAX / one_in);
    layout.keys.iter().zip(&layout.scores).filter(|(key, _)| hash(*key & bits) <= limit).unzip()
}

fn means(factor: &Factor, scores: &[f64]) -> Vec<f64> {
    let mut totals = vec![0.0; factor.levels()];
    for (&level, score) in factor.codes().iter().zip(scores) {
        totals[level as usize] += score;
    }
    totals.into_iter().zip(factor.counts()).map(|(total, count)| total / f64::from(count)).collect()
}

/// One for each unit, from centred scores.
fn excesses(unit: &Factor, scores: &[f64]) -> Vec<Excess> {
    let (centres, sizes) = (means(unit, scores), unit.counts());
    let mut within = vec![0.0; unit.levels()];
    for (&level, score) in unit.codes().iter().zip(scores) {
        within[level as usize] += (score - centres[level as usize]).powi(2);
    }
    let (units, df) = (unit.levels() as f64, (scores.len() - unit.levels()) as f64);
    let all_between: f64 = centres.iter().map(|centre| centre * centre).sum();
    let all_within: f64 = within.iter().sum();
    let excess = |level: usize| Excess {
        between: centres[level] * centres[level] / all_between - 1.0 / units,
        within: within[level] / all_within - f64::from(sizes[level] - 1) / df,
    };
    (0..unit.levels()).map(excess).collect()
}
