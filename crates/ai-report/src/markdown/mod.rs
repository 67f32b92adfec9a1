//! Markdown as GitHub renders it.

mod inline;

use self::inline::{cell, inline};
use crate::{Block, Document, Table};

impl Document {
    /// The report as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut parts = vec![format!("# {}", inline(&self.title))];
        for section in &self.sections {
            if !section.heading.is_empty() {
                parts.push(format!("## {}", inline(&section.heading)));
            }
            parts.extend(section.blocks.iter().filter_map(render));
        }
        parts.join("\n\n") + "\n"
    }
}

fn render(block: &Block) -> Option<String> {
    Some(match block {
        Block::Chart(_) | Block::Detail(_) => return None,
        Block::Verdict(tone, text) => format!("**{}:** {}", tone.label(), inline(text)),
        Block::Paragraph(text) => line(text),
        Block::Table(table) => render_table(table),
        Block::List { title, ranked, items } => {
            let lead = |index: usize| if *ranked { format!("{}.", index + 1) } else { "-".into() };
            let items: Vec<String> = items
                .iter()
                .enumerate()
                .map(|(index, item)| format!("{} {}", lead(index), line(item)))
                .collect();
            format!("**{}**\n\n{}", inline(title), items.join("\n"))
        }
    })
}

fn render_table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let headings = table.columns.iter().map(|(heading, _)| cell(heading));
    let rules =
        table.columns.iter().map(|&(_, numeric)| if numeric { "---:" } else { "---" }.into());
    let mut lines = vec![row(headings.collect()), row(rules.collect())];
    for cells in &table.rows {
        lines.push(row(cells.iter().map(|text| cell(text)).collect()));
    }
    if let Some(note) = &table.omitted {
        lines.push(format!("\n{}", line(note)));
    }
    lines.join("\n")
}

/// Text that starts a line, where a leading mark could open a list, a heading or a quote.
fn line(text: &str) -> String {
    let mut text = inline(text.trim_start());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if text.starts_with(['-', '+', '=']) {
        text.insert(0, '\\');
    } else if digits > 0 && [". ", ") "].iter().any(|mark| text[digits..].starts_with(mark)) {
        text.insert(digits, '\\');
    }
    text
}

#[cfg(test)]
mod tests {
    use crate::{Document, Section, Table};

    #[test]
    fn labels_stay_text() {
        let label = "<b>A & B</b>|\u{1b}[31m\n# [x](http://e.example)";
        let section = Section::new("")
            .paragraph(format!("1. `a_b` and {label}"))
            .paragraph("`` `<i>")
            .table(Table::new(["x"]).row([label]));
        let document = Document::new("t").section(section);
        let escaped = r"\<b\>A \& B\</b\>\|\\u{1b}\[31m\\n\# `[x](http://e.example`)";
        assert_eq!(
            document.to_markdown(),
            format!(
                "# t\n\n1\\. `a_b` and {escaped}\n\n\\`\\` \\`\\<i\\>\n\n| x |\n| --- |\n| {escaped} |\n"
            )
        );
        assert!(!document.to_text(100).contains('\u{1b}'));
    }
}
