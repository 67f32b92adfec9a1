//! Plain text for a terminal.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Width, presets};
use textwrap::{Options, WordSplitter};

use crate::{Block, Document, Table, Tone, printable};

const BOLD: Style = Style::new().bold();
/// A page of fewer columns cannot be laid out, and one of more cannot be read.
const NARROWEST_PAGE: usize = 40;
const WIDEST_PAGE: usize = 400;
/// The spaces before each column of a table.
const PADDING: u16 = 2;

/// Styles are put on text that is already laid out, so they take no room.
#[derive(Clone, Copy)]
struct Page {
    width: usize,
    coloured: bool,
}

impl Page {
    fn new(width: usize, coloured: bool) -> Self {
        Self { width: width.clamp(NARROWEST_PAGE, WIDEST_PAGE), coloured }
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.coloured { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    /// Colours the first mention of a tone.
    fn with_tone(self, tone: Tone, text: &str) -> String {
        let colour = match tone {
            Tone::Good => AnsiColor::Green,
            Tone::Neutral => AnsiColor::Cyan,
            Tone::Caution => AnsiColor::Yellow,
            Tone::Bad => AnsiColor::Red,
        };
        text.replacen(tone.label(), &self.paint(colour.on_default().bold(), tone.label()), 1)
    }
}

impl Document {
    /// The report as plain text of at most `width` columns.
    pub fn to_text(&self, width: usize) -> String {
        self.lay_out(Page::new(width, false))
    }

    /// The same with ANSI colours, for a terminal.
    pub fn to_coloured_text(&self, width: usize) -> String {
        self.lay_out(Page::new(width, true))
    }

    fn lay_out(&self, page: Page) -> String {
        let mut parts = vec![underlined(&self.title, '=', page)];
        for section in &self.sections {
            let mut blocks: Vec<String> =
                section.blocks.iter().filter_map(|block| render(block, page)).collect();
            if !section.heading.is_empty()
                && let Some(first) = blocks.first_mut()
            {
                *first = format!("{}\n{first}", underlined(&section.heading, '-', page));
            }
            parts.extend(blocks);
        }
        parts.join("\n\n") + "\n"
    }
}

fn underlined(heading: &str, rule: char, page: Page) -> String {
    let heading = wrap(heading, "", page.width);
    let length = heading.lines().map(textwrap::core::display_width).max().unwrap_or(0);
    format!("{}\n{}", page.paint(BOLD, &heading), rule.to_string().repeat(length))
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

fn render(block: &Block, page: Page) -> Option<String> {
    let width = page.width;
    Some(match block {
        Block::Verdict(tone, text) => {
            page.with_tone(*tone, &wrap(text, &format!("{}: ", tone.label()), width))
        }
        Block::Paragraph(text) => wrap(text, "", width),
        Block::Table(table) => render_table(table, page),
        Block::List { title, ranked, items } => {
            let mut lines = vec![page.paint(BOLD, &wrap(title, "", width))];
            for (index, item) in items.iter().enumerate() {
                let lead = if *ranked { format!("  {}. ", index + 1) } else { "  - ".into() };
                lines.push(wrap(item, &lead, width));
            }
            lines.join("\n")
        }
        Block::Chart(_) | Block::Detail(_) => return None,
    })
}

fn render_table(table: &Table, page: Page) -> String {
    let mut grid = aligned(table, page.width);
    if grid.lines().any(|line| textwrap::core::display_width(line) > page.width) {
        grid = stacked(table, page.width);
    }
    let mut lines: Vec<String> = grid.lines().map(|line| painted(line, table, page)).collect();
    if let Some(note) = &table.omitted {
        lines.push(wrap(note, "  ", page.width));
    }
    lines.join("\n")
}

/// A line of a table, with its verdict and the filled part of its bar in colour.
fn painted(line: &str, table: &Table, page: Page) -> String {
    let tone = line.split("  ").find_map(|cell| {
        table.columns.iter().find_map(|(heading, _)| Tone::in_cell(heading, cell.trim()))
    });
    let line = match tone {
        Some(tone) => page.with_tone(tone, line),
        None => line.to_owned(),
    };
    let Some(start) = line.find('█') else { return line };
    let after = line[start..].trim_start_matches('█');
    let filled = page.paint(AnsiColor::Blue.on_default(), &line[start..line.len() - after.len()]);
    format!("{}{filled}{after}", &line[..start])
}

fn aligned(table: &Table, width: usize) -> String {
    /// A column of text that is narrower than this is hard to read.
    const NARROWEST: u16 = 12;
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width as u16);
    grid.set_header(table.columns.iter().map(|(heading, _)| printable(heading)));
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    let widths = grid.column_max_content_widths();
    let of_numbers: usize = widths
        .iter()
        .zip(&table.columns)
        .filter(|(_, column)| column.1)
        .map(|(&width, _)| usize::from(width) + usize::from(PADDING))
        .sum();
    for (column, (heading, numeric)) in grid.column_iter_mut().zip(&table.columns) {
        // Numbers, bars and short names must not break, so the other columns give way.
        let own = widths[column.index];
        let is_whole = *numeric
            || heading.is_empty()
            || own <= NARROWEST
            || (column.index == 0 && usize::from(own) < (width - of_numbers.min(width)) * 2 / 3);
        column.set_constraint(if is_whole {
            ColumnConstraint::ContentWidth
        } else {
            ColumnConstraint::LowerBoundary(Width::Fixed(NARROWEST + PADDING))
        });
        let alignment = if *numeric { CellAlignment::Right } else { CellAlignment::Left };
        column.set_padding((PADDING, 0)).set_cell_alignment(alignment);
    }
    grid.trim_fmt()
}

/// For a table that is too wide: each row as a sentence of headings and values.
fn stacked(table: &Table, width: usize) -> String {
    let mut lines = Vec::new();
    for cells in &table.rows {
        let mut parts = Vec::new();
        for ((heading, _), cell) in table.columns.iter().zip(cells) {
            if !heading.is_empty() && !cell.is_empty() {
                parts.push(format!("{heading}: {cell}"));
            }
        }
        lines.push(wrap(&parts.join("; "), "  - ", width));
    }
    lines.join("\n")
}
