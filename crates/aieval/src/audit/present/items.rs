use std::fmt::Write;

use crate::{Analysis, Outcome};

impl Outcome {
    /// Every item's figures and flags, as CSV that is safe to open in a spreadsheet. It is `None`
    /// without a result of `health`.
    pub fn items_csv(&self) -> Option<String> {
        // A spreadsheet runs a cell that starts like a formula, even in quotes.
        let text = |text: &str| {
            let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        };
        let number =
            |value: Option<f64>| value.map(|value| format!("{value:.4}")).unwrap_or_default();
        let mut rows = String::new();
        for finding in &self.results {
            let Analysis::Health(found) = &finding.analysis else { continue };
            let slice = text(&finding.slice.values().cloned().collect::<Vec<_>>().join(" / "));
            for (id, item) in found.ids.iter().zip(&found.health.by_item) {
                let (flags, reasons): (Vec<_>, Vec<_>) =
                    item.flags.iter().map(|flag| flag.describe()).unzip();
                let cluster = item.cluster.map(|first| text(&found.ids[first])).unwrap_or_default();
                let cells = [
                    text(id),
                    number(item.difficulty),
                    number(item.item_rest),
                    cluster,
                    flags.join(" "),
                    text(&reasons.join("; ")),
                ];
                let _ = writeln!(rows, "{},{slice}", cells.join(","));
            }
        }
        (!rows.is_empty()).then(|| {
            format!(
                "\u{feff}item,difficulty,item_rest,duplicate_cluster,flags,reason,slice\n{rows}"
            )
        })
    }
}
