//! The closing section, on what was read.

use std::path::Path;

use ai_report::Section;
use ai_report::format::{count, counted, listed};
use indexmap::{IndexMap, IndexSet};

use crate::{Command, Input, Outcome};

const MOST_LISTED: usize = 10;

/// What was read, which column took which role, and what was left out.
pub(super) fn present(outcome: &Outcome) -> Section {
    let input = &outcome.input;
    let used = match input.rows_used {
        all if all == input.rows_read => format!("All {} used.", counted(all, "row")),
        some => format!("{} of {} used.", count(some), counted(input.rows_read, "row")),
    };
    let columns = |name: String, columns: &[String]| format!("{name} = `{}`", columns.join("`, `"));
    let mut roles: Vec<String> =
        input.roles.iter().map(|(role, names)| columns(role.to_string(), names)).collect();
    if outcome.command != Command::Audit
        && let Some(first) = outcome.results.first()
    {
        for (name, own) in first.analysis.report().own_roles() {
            roles.push(columns(name.to_owned(), &own));
        }
    }
    if roles.is_empty() {
        roles.push("none".into());
    }
    Section::new("Input")
        .paragraph(format!("{used} Roles: {}.", roles.join("; ")))
        .bullets("Set aside", set_aside(input))
        .bullets("Not run", not_run(outcome))
}

fn set_aside(input: &Input) -> Vec<String> {
    let mut notes = Vec::new();
    for dropped in &input.dropped {
        notes.push(format!("{}: {}.", counted(dropped.rows, "row"), dropped.reason));
    }
    if input.duplicates_averaged > 0 {
        let scores = counted(input.duplicates_averaged, "duplicate score");
        notes.push(format!("{scores}: averaged with another of the same cell."));
    }
    for file in input.files.iter().filter(|file| file.title_rows > 0) {
        let lines = counted(file.title_rows, "line");
        notes.push(format!("{lines} above the header of {}: taken for a title.", file.name));
    }
    notes.extend(first_few(input.notes.clone()));
    notes
}

/// The analyses that lack columns in one line, and then each slice and reason in a line.
fn not_run(outcome: &Outcome) -> Vec<String> {
    let mut lacking: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    let mut others: IndexMap<(String, &str), IndexSet<&str>> = IndexMap::new();
    for skipped in &outcome.skipped {
        let slice = outcome.slice_label(&skipped.slice);
        let analyses = if skipped.lacks_column && slice.is_empty() {
            lacking.entry(&skipped.reason).or_default()
        } else {
            others.entry((slice, &skipped.reason)).or_default()
        };
        analyses.insert(skipped.analysis.name());
    }
    let mut lines = Vec::new();
    if !lacking.is_empty() {
        let each =
            lacking.iter().map(|(reason, analyses)| format!("{} ({reason})", listed(analyses)));
        lines.push(each.collect::<Vec<_>>().join(", ") + ".");
    }
    let line = |((slice, reason), analyses): ((String, &str), IndexSet<&str>)| {
        let within = if slice.is_empty() { slice } else { format!(" ({slice})") };
        format!("{}{within}: {reason}.", listed(analyses))
    };
    lines.extend(first_few(others.into_iter().map(line).collect()));
    lines
}

fn first_few(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LISTED {
        let more = lines.drain(MOST_LISTED..).len();
        lines.push(format!("And {more} more; the JSON report has them all."));
    }
    lines
}

/// The file or two, or the folder that holds more.
pub(super) fn name(input: &Input) -> String {
    let names = input.file_names();
    let [first, _, _, ..] = names[..] else { return listed(names) };
    let holds_all = |folder: &&Path| {
        !folder.as_os_str().is_empty()
            && names.iter().all(|name| Path::new(name).starts_with(folder))
    };
    let folder = Path::new(first).ancestors().skip(1).find(holds_all);
    let within = folder.map(|folder| format!(" in {}", folder.display()));
    counted(names.len(), "file") + &within.unwrap_or_default()
}
