//! One page that needs no network and no script.

mod table;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::escape::{Span, spans};
use crate::{Block, Chart, Document, Section, Tone, printable, svg};

const STYLE: &str = include_str!("style.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// Once the page is this large, plots and further rows are left out.
const AMPLE_BYTES: usize = 1_300_000;
const WITHOUT_PLOTS: &str =
    "The plots are left out to keep this page small. Narrow the results with --where to see them.";
/// A longer name is cut short.
const LONGEST_NAME: usize = 200;

impl Document {
    /// The report as a self-contained HTML page, with its plots.
    ///
    /// ```
    /// use ai_report::{Axis, Chart, Document, Mark, Plot, Point, Section, Series};
    ///
    /// let series = vec![Series::new("", Mark::Bars, [Point::new(0.0, 0.8)])];
    /// let plot = Plot::Rows { labels: vec!["A & B".into()], axis: Axis::of_shares("Right"), series };
    /// let section = Section::new("Models").chart(Chart::new("Accuracy", "More is better.", plot));
    /// assert!(Document::new("Audit").section(section).to_html().contains("A &amp; B</text>"));
    /// ```
    pub fn to_html(&self) -> String {
        let analyses =
            || self.sections.iter().filter_map(|section| Some((section, verdict_of(section)?.0)));
        let worst = analyses().rev().max_by_key(|&(_, tone)| tone).map(|(section, _)| section);
        let mut sections = String::new();
        for section in &self.sections {
            let is_open = worst.is_some_and(|worst| std::ptr::eq(worst, section));
            sections += &render_section(section, is_open, sections.len() < AMPLE_BYTES).0;
        }
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (printable(&self.title)) }
                    style { (PreEscaped(STYLE)) }
                }
                body { main { h1 { (inline(&self.title)) } (PreEscaped(sections)) } }
            }
        };
        page.0 + "\n"
    }
}

/// The verdict that a headed section opens with. Such a section folds up to it.
fn verdict_of(section: &Section) -> Option<(Tone, &str)> {
    match section.blocks.first()? {
        Block::Verdict(tone, text) if !section.heading.is_empty() => Some((*tone, text)),
        _ => None,
    }
}

fn render_section(section: &Section, is_open: bool, in_full: bool) -> Markup {
    html! {
        @if let Some((tone, text)) = verdict_of(section) {
            details.analysis open[is_open] {
                summary {
                    h2 { (inline(&section.heading)) }
                    span.answer { (badge(tone)) " " (inline(text)) }
                }
                (blocks(&section.blocks[1..], in_full))
            }
        } @else {
            section {
                @if !section.heading.is_empty() { h2 { (inline(&section.heading)) } }
                (blocks(&section.blocks, in_full))
            }
        }
    }
}

fn blocks(all: &[Block], in_full: bool) -> Markup {
    let is_chart = |block: &Block| matches!(block, Block::Chart(_));
    html! {
        @for run in all.chunk_by(|a, b| is_chart(a) && is_chart(b)) {
            @if !is_chart(&run[0]) { (block(&run[0], in_full)) }
            @else if in_full { div.charts { @for chart in run { (block(chart, in_full)) } } }
            @else { p.note { (WITHOUT_PLOTS) } }
        }
    }
}

fn block(block: &Block, in_full: bool) -> Markup {
    html! {
        @match block {
            Block::Verdict(tone, text) => {
                p class={ "verdict " (class_of(*tone)) } { (badge(*tone)) " " (inline(text)) }
            },
            Block::Paragraph(text) => p { (inline(text)) },
            Block::Table(table) => (table::render(table, in_full)),
            Block::List { title, ranked, items } => {
                h3 { (inline(title)) }
                @let items = html! { @for item in items { li { (inline(item)) } } };
                @if *ranked { ol { (items) } } @else { ul { (items) } }
            },
            Block::Chart(chart) => (figure(chart)),
            Block::Detail(section) => details.more {
                summary { (inline(&section.heading)) }
                (blocks(&section.blocks, in_full))
            },
        }
    }
}

fn figure(chart: &Chart) -> Markup {
    html! {
        figure {
            h3 { (inline(&chart.title)) }
            (svg::draw(&chart.plot, &clipped(&chart.title)))
            figcaption { (inline(&chart.caption)) }
        }
    }
}

fn class_of(tone: Tone) -> String {
    tone.label().to_lowercase()
}

fn badge(tone: Tone) -> Markup {
    html! { strong class={ "badge " (class_of(tone)) } { (tone.label()) } }
}

fn clipped(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((cut, _)) => printable(&name[..cut]) + "…",
        None => printable(name),
    }
}

fn inline(text: &str) -> Markup {
    html! {
        @for span in spans(text) {
            @match span {
                Span::Name(name) => code { (clipped(name)) },
                Span::Words(words) => (printable(words)),
            }
        }
    }
}
