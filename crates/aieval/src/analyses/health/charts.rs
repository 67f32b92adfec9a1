use std::collections::BTreeMap;

use ai_benchmark::{Flag, Health, Item};
use ai_report::{Axis, Chart, Mark, Plot, Point, Series};

/// Items are pooled in a grid of this many steps each way.
const STEPS: f64 = 24.0;
/// A mark of the largest size holds at least this many, so that single items stay small.
const FEWEST_IN_LARGEST_MARK: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Ordinary,
    SuspectGold,
    Uninformative,
}

impl Kind {
    fn of(item: &Item) -> Self {
        match item.item_rest {
            _ if item.flags.contains(&Flag::SuspectGold) => Self::SuspectGold,
            Some(_) => Self::Ordinary,
            None => Self::Uninformative,
        }
    }
}

/// The items in one square of the grid, and the sums of their coordinates.
#[derive(Default)]
struct Pool {
    items: f64,
    x: f64,
    y: f64,
}

pub(super) fn items(found: &Health) -> Chart {
    let mut pools: BTreeMap<(Kind, i32, i32), Pool> = BTreeMap::new();
    for item in &found.by_item {
        let Some(x) = item.difficulty else { continue };
        let y = item.item_rest.unwrap_or(0.0);
        let square = (Kind::of(item), (x * STEPS).round() as i32, (y * STEPS / 2.0).round() as i32);
        let pool = pools.entry(square).or_default();
        pool.items += 1.0;
        pool.x += x;
        pool.y += y;
    }
    let largest = pools.values().map(|pool| pool.items).fold(FEWEST_IN_LARGEST_MARK, f64::max);
    let series = |kind: Kind, name: &str| {
        let own = pools.iter().filter(|(square, _)| square.0 == kind);
        let points = own.map(|(_, Pool { items, x, y })| {
            Point::new(x / items, y / items).weighing(items / largest)
        });
        Series::new(name, Mark::Dots, points)
    };
    let plot = Plot::Plane {
        x: Axis::of_shares("Difficulty: the share of the score that is missed").including(1.0),
        y: Axis::new("Discrimination").including(-1.0).including(1.0),
        series: vec![
            series(Kind::Ordinary, "Items"),
            series(Kind::SuspectGold, "Suspect gold"),
            series(Kind::Uninformative, "Tells no systems apart"),
        ],
        diagonal: None,
    };
    let caption = "Discrimination is how an item's scores correlate with the systems' scores on the \
                   rest; below zero, weak systems do better on it. Larger marks hold more items.";
    Chart::new("Difficulty against discrimination", caption, plot)
}
