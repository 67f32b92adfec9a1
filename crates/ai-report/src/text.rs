//! Plain text for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};
use textwrap::{Options, WordSplitter};

use crate::{Block, Document, Table, printable};

impl Document {
    /// The report as plain text of at most `width` columns.
    pub fn to_text(&self, width: usize) -> String {
        let width = width.clamp(40, 400);
        let mut parts = vec![underlined(&self.title, '=', width)];
        for section in &self.sections {
            let mut blocks: Vec<String> =
                section.blocks.iter().map(|block| render(block, width)).collect();
            if let Some(first) = blocks.first_mut().filter(|_| !section.heading.is_empty()) {
                *first = format!("{}\n{first}", underlined(&section.heading, '-', width));
            }
            parts.extend(blocks);
        }
        parts.join("\n\n") + "\n"
    }
}

fn underlined(heading: &str, rule: char, width: usize) -> String {
    let heading = wrap(heading, "", width);
    let length = heading.lines().map(textwrap::core::display_width).max().unwrap_or(0);
    format!("{heading}\n{}", rule.to_string().repeat(length))
}

/// Wraps `text` under a hanging `lead`.
fn wrap(text: &str, lead: &str, width: usize) -> String {
    let hang = " ".repeat(lead.len());
    let options = Options::new(width)
        .initial_indent(lead)
        .subsequent_indent(&hang)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}

fn render(block: &Block, width: usize) -> String {
    match block {
        Block::Verdict(tone, text) => wrap(text, &format!("{}: ", tone.label()), width),
        Block::Paragraph(text) => wrap(text, "", width),
        Block::Table(table) => render_table(table, width),
        Block::List { title, ranked, items } => {
            let lead =
                |index: usize| if *ranked { format!("  {}. ", index + 1) } else { "  - ".into() };
            let items =
                items.iter().enumerate().map(|(index, item)| wrap(item, &lead(index), width));
            std::iter::once(wrap(title, "", width)).chain(items).collect::<Vec<_>>().join("\n")
        }
    }
}

fn render_table(table: &Table, width: usize) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width as u16);
    grid.set_header(table.columns.iter().map(|(heading, _)| printable(heading)));
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    let widths = grid.column_max_content_widths();
    for (column, &(_, numeric)) in grid.column_iter_mut().zip(&table.columns) {
        // Numbers and short names must not break, so the other columns give way.
        if numeric || (column.index == 0 && usize::from(widths[0]) < width / 2) {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
        column.set_padding((2, 0)).set_cell_alignment(if numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    let omitted = table.omitted.iter().map(|note| wrap(note, "  ", width));
    std::iter::once(grid.trim_fmt()).chain(omitted).collect::<Vec<_>>().join("\n")
}
