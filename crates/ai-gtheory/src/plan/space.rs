//! The designs that a plan allows.

use ai_core::Caveat;

use super::costs::Costs;
use super::facets::{default_sizes, random_facets, resizable};
use super::request::MOST_PROJECTIONS;
use crate::{Error, Facet, FacetKind, Model, Plan};

/// The largest size of any facet.
pub(super) const LARGEST_SIZE: u64 = 10_000_000;

/// Every design between two corners. A design has a size for each facet of the model.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub low: Vec<u64>,
    pub high: Vec<u64>,
}

fn checked(name: &str, size: u64) -> Result<u64, Error> {
    if !(1..=LARGEST_SIZE).contains(&size) {
        return Err(Error::Invalid(format!(
            "`{name}` cannot have {size} levels; give a size from 1 to {LARGEST_SIZE}"
        )));
    }
    Ok(size)
}

/// The facets that the plan sizes, each with its sizes. Asking a facet that cannot be resized for
/// the size that it has is no projection, and is let through.
fn requested<'a>(model: &Model, plan: &'a Plan) -> Result<Vec<(usize, &'a [u64])>, Error> {
    let mut requested: Vec<(usize, &[u64])> = Vec::new();
    for (name, sizes) in &plan.sizes {
        let unchanged = |facet: &Facet| {
            facet.name == *name && facet.kind != FacetKind::Random && sizes == &[facet.default_size]
        };
        if model.facets.iter().any(unchanged) {
            continue;
        }
        let facet = resizable(model, name)?;
        if sizes.is_empty() || requested.iter().any(|&(earlier, _)| earlier == facet) {
            return Err(Error::Invalid(format!(
                "give `{name}` one list of sizes, with at least one in it"
            )));
        }
        for &size in sizes {
            checked(name, size)?;
        }
        requested.push((facet, sizes));
    }
    Ok(requested)
}

/// The designs to project: the grid asked for, else the observed design and steps away from it.
pub(super) fn designs(model: &Model, plan: &Plan) -> Result<Vec<Vec<u64>>, Error> {
    let observed = default_sizes(model);
    let resized = |sizes: &[u64], facet: usize, size: u64| {
        let mut sizes = sizes.to_vec();
        sizes[facet] = size;
        sizes
    };
    let mut designs = vec![observed.clone()];
    if plan.sizes.is_empty() {
        for facet in random_facets(model) {
            for size in [observed[facet] / 2, observed[facet].saturating_mul(2)] {
                if size > 0 {
                    designs.push(resized(&observed, facet, size));
                }
            }
        }
    }
    for (facet, sizes) in requested(model, plan)? {
        if designs.len() * sizes.len() > MOST_PROJECTIONS {
            return Err(Error::TooLarge(format!(
                "the sizes make more than {MOST_PROJECTIONS} designs; ask for fewer, or give a \
                 target and let the planner search"
            )));
        }
        designs = designs
            .iter()
            .flat_map(|design| sizes.iter().map(|&size| resized(design, facet, size)))
            .collect();
    }
    Ok(designs)
}

/// The designs that a search may choose from.
pub(super) fn region(
    model: &Model,
    plan: &Plan,
    costs: &Costs,
    caveats: &mut Vec<Caveat>,
) -> Result<Region, Error> {
    let mut region = Region { low: default_sizes(model), high: default_sizes(model) };
    for facet in random_facets(model) {
        (region.low[facet], region.high[facet]) = (1, LARGEST_SIZE);
    }
    for (facet, sizes) in requested(model, plan)? {
        region.low[facet] = sizes.iter().copied().min().unwrap_or(1);
        region.high[facet] = sizes.iter().copied().max().unwrap_or(1);
    }
    for (name, size) in &plan.minimums {
        let facet = resizable(model, name)?;
        region.low[facet] = region.low[facet].max(checked(name, *size)?);
    }
    for (name, size) in &plan.maximums {
        let facet = resizable(model, name)?;
        region.high[facet] = region.high[facet].min(checked(name, *size)?);
    }
    for facet in random_facets(model) {
        let (name, low, high) = (&model.facets[facet].name, region.low[facet], region.high[facet]);
        if low > high {
            return Err(Error::Invalid(format!(
                "`{name}` must be at least {low} and at most {high}; loosen one bound"
            )));
        }
        if costs.is_free(facet) && high == LARGEST_SIZE {
            region.high[facet] = model.facets[facet].default_size.max(low);
            let message = format!(
                "`{name}` has no cost and no upper bound, so the search kept it at {} or fewer. \
                 Give it either to let it grow.",
                region.high[facet]
            );
            caveats.push(Caveat::new("free_facet", message));
        }
    }
    Ok(region)
}
