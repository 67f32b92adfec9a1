use maud::{Markup, html};

use super::{badge, clipped, inline};
use crate::format::{count, share_of_bar};
use crate::{Table, Tone};

pub(super) fn render(table: &Table, in_full: bool) -> Markup {
    let further = if in_full { &table.further_rows[..] } else { &[] };
    let shown = table.rows.len() + further.len();
    let is_whole = shown == table.all_rows;
    let which = if is_whole { "other" } else { "next" };
    html! {
        (grid(table, &table.rows))
        @if !further.is_empty() {
            details.more {
                summary {
                    "The " (which) " " (count(further.len())) " of " (count(table.all_rows)) " rows"
                }
                (grid(table, further))
            }
            @if !is_whole { p.note { "The table stops at " (count(shown)) " rows." } }
        } @else if let Some(note) = &table.omitted {
            p.note { (inline(note)) }
        }
    }
}

fn grid(table: &Table, rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr {
                    @for (heading, numeric) in &table.columns {
                        th.n[*numeric] scope="col" { (clipped(heading)) }
                    }
                } }
                tbody { @for row in rows { tr {
                    @for (text, (heading, numeric)) in row.iter().zip(&table.columns) {
                        td.n[*numeric] { (cell(heading, text)) }
                    }
                } } }
            }
        }
    }
}

fn cell(heading: &str, text: &str) -> Markup {
    html! {
        @if let Some(tone) = Tone::in_cell(heading, text) {
            (badge(tone))
        } @else if let Some(share) = share_of_bar(text) {
            span.bar { span style=(format!("width:{:.0}%", 100.0 * share)) {} }
        } @else {
            (clipped(text))
        }
    }
}
