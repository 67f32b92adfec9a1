//! An exact search over whole-number designs. Cost and value both rise with every size, so a
//! region's corners bound everything in it.

use ai_core::control;

use super::space::Region;

/// Far more than any realistic plan needs; past it, the best design so far is returned.
const MOST_REGIONS: usize = 300_000;
/// Costs and values that differ by less than this share are equal but for rounding.
pub(super) const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The least cost that reaches this value; among equals, the most value.
    Cheapest(f64),
    /// The most value within this cost; among equals, the least cost.
    Best(f64),
}

pub(super) struct Search<'a> {
    pub value: &'a dyn Fn(&[u64]) -> f64,
    pub cost: &'a dyn Fn(&[u64]) -> f64,
}

pub(super) struct Found {
    pub sizes: Vec<u64>,
    /// Whether every other design was ruled out.
    pub proven: bool,
}

/// The best design so far.
struct Leader {
    sizes: Vec<u64>,
    cost: f64,
    value: f64,
}

/// The smallest size from `low` to `high` that passes a test which `high` passes.
pub(super) fn first_passing(
    mut low: u64,
    mut high: u64,
    mut passes: impl FnMut(u64) -> bool,
) -> u64 {
    while low < high {
        let middle = low + (high - low) / 2;
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    high
}

impl Search<'_> {
    pub fn run(&self, whole: &Region, goal: Goal) -> Option<Found> {
        let (mut least_value, mut most_cost) = match goal {
            Goal::Cheapest(target) => (target, f64::INFINITY),
            Goal::Best(budget) => (f64::NEG_INFINITY, budget),
        };
        let mut best: Option<Leader> = None;
        let mut open = vec![whole.clone()];
        for _ in 0..MOST_REGIONS {
            control::checkpoint();
            let Some(mut region) = open.pop() else { break };
            if !self.tighten(
                &mut region,
                least_value * (1.0 - ROUNDING),
                most_cost * (1.0 + ROUNDING),
            ) {
                continue;
            }
            let (cost, value) = ((self.cost)(&region.low), (self.value)(&region.high));
            if let Some(best) = &best
                && cost >= best.cost * (1.0 - ROUNDING)
                && value <= best.value * (1.0 + ROUNDING)
            {
                continue;
            }
            let spread = |facet: &usize| region.high[*facet] as f64 / region.low[*facet] as f64;
            let widest = (0..region.low.len())
                .filter(|facet| spread(facet) > 1.0)
                .max_by(|a, b| spread(a).total_cmp(&spread(b)));
            let Some(facet) = widest else {
                match goal {
                    Goal::Cheapest(_) => most_cost = cost,
                    Goal::Best(_) => least_value = value,
                }
                best = Some(Leader { sizes: region.low, cost, value });
                continue;
            };
            let middle = (region.low[facet] * region.high[facet]).isqrt();
            let mut upper = region.clone();
            (region.high[facet], upper.low[facet]) = (middle, middle + 1);
            let promise = |half: &Region| self.promise(half, goal);
            open.extend(if promise(&region) >= promise(&upper) {
                [upper, region]
            } else {
                [region, upper]
            });
        }
        best.map(|best| Found { sizes: best.sizes, proven: open.is_empty() })
    }

    /// How good the region looks, from its design nearest the constraint along its diagonal.
    /// Looking in the better half first finds a tight bound early.
    fn promise(&self, region: &Region, goal: Goal) -> f64 {
        const STEPS: u64 = 1024;
        let along = |step: u64| -> Vec<u64> {
            let share = step as f64 / STEPS as f64;
            let size = |(&low, &high): (&u64, &u64)| {
                (low as f64 * (high as f64 / low as f64).powf(share)).round() as u64
            };
            region.low.iter().zip(&region.high).map(size).collect()
        };
        match goal {
            Goal::Cheapest(target) => {
                let enough = first_passing(0, STEPS, |step| (self.value)(&along(step)) >= target);
                -(self.cost)(&along(enough))
            }
            Goal::Best(budget) => {
                let too_dear = first_passing(1, STEPS, |step| (self.cost)(&along(step)) > budget);
                (self.value)(&along(too_dear - 1))
            }
        }
    }

    /// Cuts off sizes that are too small for the value or too large for the cost whatever the
    /// other facets do. False if nothing is left.
    fn tighten(&self, region: &mut Region, least_value: f64, most_cost: f64) -> bool {
        let feasible = |region: &Region| {
            (self.value)(&region.high) >= least_value && (self.cost)(&region.low) <= most_cost
        };
        for facet in 0..region.low.len() {
            if !feasible(region) {
                return false;
            }
            let (low, high) = (region.low[facet], region.high[facet]);
            let (mut smallest, mut largest) = (region.low.clone(), region.high.clone());
            region.low[facet] = first_passing(low, high, |size| {
                largest[facet] = size;
                (self.value)(&largest) >= least_value
            });
            region.high[facet] = first_passing(low, high, |size| {
                smallest[facet] = size + 1;
                (self.cost)(&smallest) > most_cost
            });
            if region.low[facet] > region.high[facet] {
                return false;
            }
        }
        feasible(region)
    }
}
