use ai_benchmark::{Comparison, Verdict};
use ai_report::{Axis, Chart};

use super::present::is_ranked;
use crate::present::Words;
use crate::present::charts::{Forest, Row};

const MOST_MODELS: usize = 200;

pub(super) fn leaderboard(found: &Comparison, words: &Words) -> Chart {
    let mut caption = words.whiskers();
    if found.models.len() > 1 {
        caption += " Models whose intervals overlap can still differ clearly, since they are compared case by case.";
    }
    let mut forest =
        Forest::new("Leaderboard", caption, Axis::new("Mean score")).limit(MOST_MODELS);
    if is_ranked(found) {
        forest = forest.legend("Clearly behind another", "Could be the best");
    }
    let models = found.models.iter();
    forest.chart(models.map(|(name, model)| {
        Row::new(name, &model.mean).standing_out(is_ranked(found) && model.best_rank == 1)
    }))
}

/// The candidates of a gate against its margin.
pub(super) fn changes(found: &Comparison) -> Option<Chart> {
    let (baseline, margin) = (found.baseline.as_ref()?, found.margin?);
    let limit = if found.lower_is_better { margin } else { -margin };
    let axis = Axis::new("Change in mean score").including(0.0).marking(limit, "Margin");
    let caption = "A candidate passes if its whole interval is on the good side of the margin.";
    let forest = Forest::new(format!("Change from `{baseline}`"), caption, axis);
    let candidates = found.candidates.iter();
    let rows = candidates
        .map(|(name, one)| Row::new(name, &one.change).standing_out(one.verdict != Verdict::Pass));
    Some(forest.legend("Passes", "Does not pass").limit(MOST_MODELS).chart(rows))
}
