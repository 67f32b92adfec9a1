//! A mean or a difference in standard units, with the sources of its error.

use ai_core::Confidence;
use ai_core::distribution::{normal_quantile, t_quantile};
use ai_core::means::Mean;

use super::facet::{self, FacetVariance};
use super::grid::{Cell, Grid, case_means};

/// The chance of detecting a difference that counts as detectable.
const POWER: f64 = 0.8;

#[derive(Clone, Debug)]
pub(super) struct Spread {
    pub value: f64,
    /// The same as if the cases were independent and the facets fixed.
    pub naive: Mean,
    /// The cases on which the difference is positive, and negative.
    pub wins: f64,
    pub losses: f64,
    pub units: f64,
    /// The variance from sampling the cases or clusters.
    pub of_cases: f64,
    case_df: f64,
    pub facets: Vec<FacetVariance>,
}

impl Spread {
    /// Of one model's cells, or of one's less another's on the same cases.
    pub fn new(grid: &Grid, sides: &[&[Cell]]) -> Self {
        let mut subtracted = sides.get(1).into_iter().flat_map(|side| case_means(side));
        let (mut naive, mut wins, mut losses) = (Mean::default(), 0.0, 0.0);
        let sampled = Mean::of_runs(case_means(sides[0]).map(|(case, own)| {
            let value = own - subtracted.next().map_or(0.0, |other| other.1);
            naive.add(1.0, value);
            wins += f64::from(value > ROUNDING);
            losses += f64::from(value < -ROUNDING);
            (grid.unit(case), value)
        }));
        let of_facet = |(_, levels): &(String, _)| {
            facet::variance(grid, sides, levels, naive.cases(), sampled.units())
        };
        Self {
            naive,
            facets: grid.facets.iter().map(of_facet).collect(),
            ..Self::of_mean(sampled, wins, losses)
        }
    }

    fn of_mean(mean: Mean, wins: f64, losses: f64) -> Self {
        let (value, units, of_cases) = (mean.value(), mean.units(), mean.se().powi(2));
        Self {
            value,
            naive: mean,
            wins,
            losses,
            units,
            of_cases,
            case_df: mean.effective_units() - 1.0,
            facets: Vec::new(),
        }
    }

    /// As [`Spread::new`], for a plain grid's rows with NaN for a gap. It is many times as fast.
    pub fn of_rows(a: &[[f64; LANES]], b: &[[f64; LANES]]) -> Self {
        // Lanes and no branches let the compiler use vector instructions.
        let [mut cases, mut total, mut squares, mut wins, mut losses] = [[0.0; LANES]; 5];
        let one_if = |holds| if holds { 1.0 } else { 0.0 };
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                let difference = a[lane] - b[lane];
                let value = if difference.is_nan() { 0.0 } else { difference };
                cases[lane] += one_if(!difference.is_nan());
                total[lane] += value;
                squares[lane] += value * value;
                wins[lane] += one_if(difference > ROUNDING);
                losses[lane] += one_if(difference < -ROUNDING);
            }
        }
        let [cases, total, squares, wins, losses] =
            [cases, total, squares, wins, losses].map(|lanes| lanes.iter().sum());
        Self::of_mean(Mean::of_sums(cases, total, squares), wins, losses)
    }

    /// The difference of two means over different cases.
    pub fn unpaired(a: &Self, b: &Self) -> Self {
        let of_cases = a.of_cases + b.of_cases;
        let case_df =
            of_cases.powi(2) / (a.of_cases.powi(2) / a.case_df + b.of_cases.powi(2) / b.case_df);
        Self {
            value: a.value - b.value,
            naive: Mean::default(),
            wins: 0.0,
            losses: 0.0,
            units: a.units.min(b.units),
            of_cases,
            case_df: if of_cases > 0.0 { case_df } else { a.case_df.min(b.case_df) },
            facets: a.facets.iter().chain(&b.facets).copied().collect(),
        }
    }

    #[must_use]
    pub fn negated(self) -> Self {
        Self { value: -self.value, wins: self.losses, losses: self.wins, ..self }
    }

    pub fn of_facets(&self) -> f64 {
        self.facets.iter().map(|facet| facet.excess.max(0.0)).sum()
    }

    pub fn se(&self) -> f64 {
        (self.of_cases + self.of_facets()).sqrt()
    }

    /// Each source counts by its share of the variance, as in Cochran and Cox's test.
    /// Satterthwaite's squared shares trust two or three prompts too far.
    pub fn df(&self) -> f64 {
        let variance = self.se().powi(2);
        let (mut share, mut inverse) = (0.0, 0.0);
        for facet in &self.facets {
            if facet.df > 0.0 && variance > 0.0 {
                let own = facet.between / variance;
                share += own;
                inverse += own / facet.df;
            }
        }
        1.0 / (inverse / f64::max(share, 1.0) + (1.0 - share).max(0.0) / self.case_df)
    }

    pub fn critical(&self, confidence: Confidence) -> f64 {
        t_quantile(1.0 - confidence.tail(), self.df())
    }
}

pub(super) const LANES: usize = 4;
/// Differences this small, in standard units, come from the order of a sum.
pub(super) const ROUNDING: f64 = 1e-13;

/// The least difference that is found four times in five, as a multiple of an interval's half-width.
pub(super) fn detectable_per_margin(confidence: Confidence) -> f64 {
    1.0 + normal_quantile(POWER) / normal_quantile(1.0 - confidence.tail())
}
