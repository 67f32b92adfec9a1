use std::collections::BTreeSet;

use ai_gtheory::Projection;
use ai_report::format::listed;
use ai_report::{Axis, Chart, Mark, Plot, Point, Series};

use super::Plan;
use crate::present::Words;
use crate::present::charts::marked;
use crate::present::words::capitalised;

const MOST_CURVES: usize = 4;
const POINTS: u32 = 14;
/// A curve runs to at least this size.
const SHORTEST: u64 = 6;

/// For each facet, the coefficient at other sizes, with the others as planned.
pub(super) fn curves(found: &Plan, words: &Words) -> Vec<Chart> {
    let chosen = found.study.best.as_ref().unwrap_or(&found.study.current);
    let free = chosen.sizes.keys().filter(|facet| found.held.as_ref() != Some(facet));
    free.take(MOST_CURVES).filter_map(|facet| curve(found, chosen, facet, words)).collect()
}

/// Closer together at the start, where the curve bends.
fn sizes(found: &Plan, chosen: &Projection, facet: &str) -> Option<BTreeSet<u64>> {
    let study = &found.study;
    let (chosen, current) = (*chosen.sizes.get(facet)?, *study.current.sizes.get(facet)?);
    let asked = study.projections.iter().filter_map(|design| design.sizes.get(facet)).max();
    // One far-off size that was asked about must not squash the part that matters.
    let asked = asked.map_or(0, |&asked| asked.min(chosen.saturating_add(5).saturating_mul(4)));
    let largest = chosen.max(current).saturating_mul(2).max(asked).max(SHORTEST);
    let step = |index: u32| {
        let along = f64::from(index) / f64::from(POINTS);
        (((largest - 1) as f64 * along.powi(2)).round() as u64).saturating_add(1)
    };
    Some((0..=POINTS).map(step).chain([chosen, current]).collect())
}

fn curve(found: &Plan, chosen: &Projection, facet: &str, words: &Words) -> Option<Chart> {
    let (study, coefficient) = (&found.study, found.study.coefficient);
    let others = || chosen.sizes.iter().filter(|(other, _)| *other != facet);
    let mut plan = ai_gtheory::Plan::new().sizes(facet, sizes(found, chosen, facet)?);
    for (other, &size) in others() {
        plan = plan.sizes(other, [size]);
    }
    let projections =
        ai_gtheory::dstudy(found.model.as_ref()?, &plan, &words.settings).ok()?.projections;
    let point = |design: &Projection| {
        Some(Point::of(*design.sizes.get(facet)? as f64, design.coefficients.get(coefficient)))
    };
    let dot = |name, design: Option<&Projection>| {
        Series::new(
            name,
            Mark::Dots,
            design.and_then(point).map(|point| Point::new(point.x, point.y)),
        )
    };
    let shows_current = study.best.as_ref() != Some(&study.current)
        && others().all(|(other, size)| study.current.sizes.get(other) == Some(size));
    let series = vec![
        Series::new("", Mark::Band, projections.iter().filter_map(point)),
        dot("Chosen design", study.best.as_ref()),
        dot("Current design", shows_current.then_some(&study.current)),
    ];
    let y = Axis::new(format!("Reliability ({coefficient})")).including(0.0).including(1.0);
    let x = Axis::of_counts(capitalised(&words.many(facet)));
    let held = listed(others().map(|(other, &size)| words.count(size, other)));
    let held = if held.is_empty() { held } else { format!("With {held}. ") };
    Some(Chart::new(
        format!("What more {} would give", words.many(facet)),
        format!("{held}The band is a {}.", words.interval),
        Plot::Plane { x, y: marked(y, study.target, "Target"), series, diagonal: None },
    ))
}
