//! For each graded dimension, its figures and the items behind it.

use ai_benchmark::{Flag, Graded, Health, Item};
use ai_report::format::{coefficient, estimate, fixed, listed, quantity};
use ai_report::{Section, Table};

use super::present::in_score_units;
use crate::present::words::capitalised;

const MOST_ITEMS: usize = 15;
/// A figure from this size up is a count, not a coefficient.
const SMALLEST_COUNT: f64 = 10.0;

pub(super) fn of_dimensions(found: &Health) -> Vec<Section> {
    let dimensions = found.dimensions.iter();
    dimensions
        .filter_map(|(name, dimension)| Some(section(name, dimension.graded.as_ref()?, found)))
        .collect()
}

fn section(name: &str, graded: &Graded, found: &Health) -> Section {
    let in_words = |name: &str| capitalised(&name.replace('_', " "));
    let style = |value: f64| {
        if value.abs() < SMALLEST_COUNT { coefficient(value) } else { quantity(value) }
    };
    let figures = graded.figures.iter().map(|(name, figure)| {
        [in_words(name), estimate(&in_score_units(found, name, figure), style)]
    });
    let behind: Vec<&Item> = found.by_item.iter().filter(|item| is_behind(name, item)).collect();
    let items = Table::new(["Item"]).numeric("Difficulty").numeric("Discrimination").text("Fault");
    let items = items.first_rows(behind.into_iter().map(row), MOST_ITEMS, "items");
    Section::new(format!("{} in detail: grade {}", in_words(name), graded.grade))
        .table(Table::new(["Figure"]).numeric("Value").rows(figures))
        .table(items.with_rest("--items writes them all"))
}

fn is_behind(dimension: &str, item: &Item) -> bool {
    let has = |flags: &[Flag]| item.flags.iter().any(|flag| flags.contains(flag));
    match dimension {
        "redundancy" => has(&[Flag::Duplicate, Flag::ConflictingGold]),
        "contamination_risk" => has(&[Flag::Leaked]),
        "difficulty_spread" => has(&[Flag::Saturated, Flag::Impossible, Flag::SuspectGold]),
        "discrimination" => item.item_rest.is_some_and(|correlation| correlation < 0.0),
        _ => false,
    }
}

fn row(item: &Item) -> [String; 4] {
    let mut faults = listed(item.flags.iter().map(|flag| flag.describe().1));
    if faults.is_empty() {
        faults += "weak systems do better";
    }
    if let Some(original) = item.cluster.as_ref().filter(|first| **first != item.id) {
        faults += &format!(" ({original})");
    }
    let number = |value: Option<f64>| value.map(|value| fixed(value, 2)).unwrap_or_default();
    [item.id.clone(), number(item.difficulty), number(item.item_rest), faults]
}
