use ai_core::distribution::{chi_square_tail, normal_quantile};
use ai_core::summary::quantile_bins;
use ai_core::{Confidence, Estimate, Factor};
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Pair};
use super::screen::Class;

/// The ETS delta is minus this times the log odds ratio.
const DELTA_SCALE: f64 = 2.35;
/// The ETS bounds on the size of delta.
const MODERATE_DELTA: f64 = 1.0;
const LARGE_DELTA: f64 = 1.5;
/// The ETS classes are defined at this level, whatever the confidence of the intervals.
const ETS_LEVEL: f64 = 0.05;
/// Yates's correction.
const CONTINUITY: f64 = 0.5;

/// The Mantel-Haenszel test for scores of two values. It treats ratings as independent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MantelHaenszel {
    /// The reference group's odds of the higher score over the focal group's, at equal quality.
    pub odds_ratio: Estimate,
    /// The same on the ETS scale, where a negative value is against the focal group.
    pub delta: Estimate,
    /// The ETS class; `None` if there is no test.
    pub class: Option<Class>,
    /// The statistic, on one degree of freedom, corrected for continuity as in R.
    pub chi2: Option<f64>,
    /// Its p-value.
    pub p: Option<f64>,
    /// The strata that hold both groups and both scores.
    pub strata: usize,
}

/// With raters alone, it matches on the case's total, the rating under study included.
pub(super) fn test(
    all: &Cases,
    pair: &Pair,
    bins: Option<usize>,
    confidence: Confidence,
) -> MantelHaenszel {
    let (mut matching, mut cells) = (Vec::new(), Vec::new());
    for &(case, focal) in pair {
        let passed: u32 = all.category[case.ratings.clone()].iter().sum();
        for rating in case.ratings.clone().filter(|&rating| all.quality[rating].is_finite()) {
            matching.push(if all.conditioners.is_empty() {
                f64::from(passed) / case.ratings.len() as f64
            } else {
                all.quality[rating]
            });
            cells.push(2 * usize::from(focal) + usize::from(all.category[rating] == 0));
        }
    }
    let (level, _) = Factor::from_numbers(&matching);
    let stratum = match bins {
        Some(bins) => quantile_bins(&level.counts(), bins),
        None => (0..level.levels() as u32).collect(),
    };
    let mut tables = vec![[0.0; 4]; stratum.last().map_or(0, |&last| last as usize + 1)];
    for (&level, cell) in level.codes().iter().zip(cells) {
        tables[stratum[level as usize] as usize][cell] += 1.0;
    }
    from_tables(&tables, confidence)
}

/// Each table is the reference group's passes and fails, then the focal group's.
fn from_tables(tables: &[[f64; 4]], confidence: Confidence) -> MantelHaenszel {
    let informative: Vec<&[f64; 4]> =
        tables.iter().filter(|[a, b, c, d]| (a + b) * (c + d) * (a + c) * (b + d) > 0.0).collect();
    let total = |term: &dyn Fn(f64, f64, f64, f64, f64) -> f64| {
        informative.iter().map(|&&[a, b, c, d]| term(a, b, c, d, a + b + c + d)).sum::<f64>()
    };
    let deviation = total(&|a, b, c, _, n| a - (a + b) * (a + c) / n).abs();
    let variance =
        total(&|a, b, c, d, n| (a + b) * (c + d) * (a + c) * (b + d) / (n * n * (n - 1.0)));
    let corrected = if deviation >= CONTINUITY { deviation - CONTINUITY } else { deviation };
    let chi2 = Some(corrected.powi(2) / variance).filter(|chi2| chi2.is_finite());
    let p = chi2.map(|chi2| chi_square_tail(chi2, 1.0));

    // The variance of the log odds ratio is that of Robins, Breslow and Greenland.
    let (agreeing, crossing) =
        (total(&|a, _, _, d, n| a * d / n), total(&|_, b, c, _, n| b * c / n));
    let mixed = |a, b, c, d, n: f64| {
        ((a + d) / agreeing + (b + c) / crossing) * (a * d / agreeing + b * c / crossing)
            / (2.0 * n * n)
    };
    let (log_odds, se) = ((agreeing / crossing).ln(), total(&mixed).sqrt());
    let margin = normal_quantile(1.0 - confidence.tail()) * se;
    let reason = if chi2.is_some() {
        "in every stratum the same group is ahead, so the pooled ratio is zero or infinite"
    } else {
        "no stratum holds both groups and both scores; match on bins"
    };
    let with_limits = |value: f64| {
        Estimate::or_undefined(value, reason)
            .with_interval((value - margin, value + margin), "Robins-Breslow-Greenland")
    };

    MantelHaenszel {
        odds_ratio: with_limits(log_odds).map(f64::exp),
        delta: with_limits(-log_odds).map(|value| DELTA_SCALE * value).with_se(DELTA_SCALE * se),
        class: p.map(|p| ets_class(DELTA_SCALE * log_odds.abs(), DELTA_SCALE * se, p)),
        chi2,
        p,
        strata: informative.len(),
    }
}

fn ets_class(size: f64, se: f64, p: f64) -> Class {
    let is_surely_moderate =
        size.is_infinite() || (size - MODERATE_DELTA) / se > normal_quantile(1.0 - ETS_LEVEL);
    if size < MODERATE_DELTA || p >= ETS_LEVEL {
        Class::A
    } else if size >= LARGE_DELTA && is_surely_moderate {
        Class::C
    } else {
        Class::B
    }
}
