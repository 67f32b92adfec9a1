//! The ratio metric, ((a − b)/(a + b))², summed over all pairs without visiting them.
//!
//! It equals tanh² of half the distance between the logarithms, which is so smooth that each
//! value can be replaced by weights on a few points of a grid, to within rounding.

use ai_core::Factor;

/// The grid points that stand for one value.
const POINTS: usize = 10;
/// The widest grid step, in natural logarithms, that keeps the error near 1e-13.
const WIDEST_STEP: f64 = 0.08;
const FEWEST_STEPS: f64 = 16.0;

/// The metric summed over the ordered pairs of one case's sorted scores.
pub(super) fn within(unit: &[u32], values: &[f64]) -> f64 {
    let runs: Vec<(f64, f64)> =
        unit.chunk_by(u32::eq).map(|same| (values[same[0] as usize], same.len() as f64)).collect();
    let with_lower = |(index, &(a, times)): (usize, &(f64, f64))| {
        times
            * runs[..index]
                .iter()
                .map(|(b, count)| count * ((a - b) / (a + b)).powi(2))
                .sum::<f64>()
    };
    2.0 * runs.iter().enumerate().map(with_lower).sum::<f64>()
}

pub(super) struct RatioMetric {
    /// 1 if the first value is zero, which is at distance 1 from every other.
    zeros: usize,
    /// For each positive value, its first point among those in use and its weights from there on.
    shares: Vec<(usize, [f64; POINTS])>,
    /// The grid position of each point in use.
    positions: Vec<usize>,
    /// The metric between two points this many steps apart.
    by_distance: Vec<f64>,
}

impl RatioMetric {
    /// `values` ascend from zero or more.
    pub fn new(values: &[f64]) -> Self {
        let zeros = usize::from(values[0] == 0.0);
        let positive = &values[zeros..];
        let log = |value: &f64| {
            let excess = (value - positive[0]) / positive[0];
            if excess < 1.0 { excess.ln_1p() } else { value.ln() - positive[0].ln() }
        };
        let step =
            (positive.last().map_or(0.0, log) / FEWEST_STEPS).clamp(f64::MIN_POSITIVE, WIDEST_STEP);
        let places: Vec<f64> = positive.iter().map(|value| log(value) / step).collect();
        let wanted: Vec<u64> = places
            .iter()
            .flat_map(|&place| (0..POINTS as u64).map(move |point| place as u64 + point))
            .collect();
        let used = Factor::from_keys(wanted.iter().copied());
        let positions: Vec<usize> = used.arrange(wanted.iter().map(|&position| position as usize));
        let shares = places
            .iter()
            .zip(used.codes().iter().step_by(POINTS))
            .map(|(place, &first)| (first as usize, lagrange(place.fract())));
        let by_distance = (0..=positions.last().copied().unwrap_or(0))
            .map(|steps| (steps as f64 * step / 2.0).tanh().powi(2));
        Self { zeros, shares: shares.collect(), by_distance: by_distance.collect(), positions }
    }

    /// The metric summed over all ordered pairs, given how often each value occurs.
    pub fn over_all_pairs(&self, totals: &[f64]) -> f64 {
        let (zero, positive) = totals.split_at(self.zeros);
        let mut masses = vec![0.0; self.positions.len()];
        for ((first, weights), total) in self.shares.iter().zip(positive) {
            for (mass, weight) in masses[*first..].iter_mut().zip(weights) {
                *mass += total * weight;
            }
        }
        let with_lower = |(index, mass): (usize, &f64)| {
            let lower = masses[..index].iter().zip(&self.positions);
            mass * lower
                .map(|(other, position)| other * self.by_distance[self.positions[index] - position])
                .sum::<f64>()
        };
        2.0 * (masses.iter().enumerate().map(with_lower).sum::<f64>()
            + zero.iter().sum::<f64>() * positive.iter().sum::<f64>())
    }
}

/// Interpolation weights for a value this far between the middle two points.
fn lagrange(fraction: f64) -> [f64; POINTS] {
    let at = fraction + (POINTS / 2 - 1) as f64;
    std::array::from_fn(|point| {
        let others = (0..POINTS).filter(|&other| other != point);
        others.map(|other| (at - other as f64) / (point as f64 - other as f64)).product()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_matches_the_sum_over_all_pairs() {
        let spread = |start: f64, rate: f64| {
            (0..200)
                .map(|step| start * (rate * f64::from(step).powf(1.3)).exp())
                .collect::<Vec<_>>()
        };
        for values in
            [spread(1.0, 0.003), spread(1e-9, 0.05), spread(1e9, 1e-11), vec![0.0, 1.0, 2.0, 7.5]]
        {
            let unit: Vec<u32> = (0..values.len() as u32)
                .flat_map(|code| vec![code; 1 + code as usize % 3])
                .collect();
            let totals: Vec<f64> = unit.chunk_by(u32::eq).map(|same| same.len() as f64).collect();
            let ratio = RatioMetric::new(&values).over_all_pairs(&totals) / within(&unit, &values);
            assert!((ratio - 1.0).abs() < 1e-11, "{ratio}");
        }
    }
}
