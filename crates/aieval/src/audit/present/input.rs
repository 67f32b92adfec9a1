use ai_report::Section;
use ai_report::format::{count, counted};

use crate::Outcome;

const MOST_SKIPPED: usize = 10;

/// What was read, which column took which role, and what was left out.
pub(super) fn present(outcome: &Outcome) -> Section {
    let input = &outcome.input;
    let used = match input.rows_used {
        all if all == input.rows_read => format!("All {} used.", counted(all, "row")),
        some => format!("{} of {} used.", count(some), counted(input.rows_read, "row")),
    };
    let roles: Vec<String> = input
        .roles
        .iter()
        .map(|(role, columns)| format!("{role} = `{}`", columns.join("`, `")))
        .collect();

    let mut notes: Vec<String> = input
        .dropped
        .iter()
        .map(|dropped| format!("{}: {}.", counted(dropped.rows, "row"), dropped.reason))
        .collect();
    if input.duplicates_averaged > 0 {
        notes.push(format!(
            "{}: averaged with another of the same cell.",
            counted(input.duplicates_averaged, "duplicate score")
        ));
    }
    for file in input.files.iter().filter(|file| file.title_rows > 0) {
        notes.push(format!(
            "{} above the header of {}: taken for a title.",
            counted(file.title_rows, "line"),
            file.name
        ));
    }
    let skipped = outcome.skipped.iter().take(MOST_SKIPPED).map(|skipped| {
        match outcome.slice_label(&skipped.slice) {
            slice if slice.is_empty() => format!("{}: {}.", skipped.analysis, skipped.reason),
            slice => format!("{} ({slice}): {}.", skipped.analysis, skipped.reason),
        }
    });
    let more = outcome
        .skipped
        .len()
        .checked_sub(MOST_SKIPPED + 1)
        .map(|more| format!("And {} more; the JSON report has them all.", more + 1));
    Section::new("Input")
        .paragraph(format!("{used} Roles: {}.", roles.join("; ")))
        .bullets("Set aside", notes)
        .bullets("Not run", skipped.chain(more))
}
