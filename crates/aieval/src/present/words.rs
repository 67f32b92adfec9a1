//! Phrases that several analyses share.

use std::collections::BTreeMap;

use ai_core::{Estimate, Inference};
use ai_report::Table;
use ai_report::format::{coefficient, count, fixed, interval, listed, value};

use crate::{Command, Input, Role};

/// The width of a bar that shows a score.
pub(crate) const BAR_WIDTH: usize = 20;

/// What a report knows besides a result's own figures, and the words that follow from it.
pub(crate) struct Words<'a> {
    pub input: &'a Input,
    pub settings: Inference,
    /// The heading of a column of intervals.
    pub interval: String,
    /// An audit has a D-study, which makes pointing to one needless.
    pub in_audit: bool,
    /// The role of each factor that has one.
    roles: BTreeMap<String, Role>,
}

/// A row of [`Words::measures`].
pub(crate) struct Measure<'a> {
    name: String,
    estimate: &'a Estimate,
    meaning: String,
}

impl<'a> Measure<'a> {
    pub fn new(
        name: impl Into<String>,
        estimate: &'a Estimate,
        meaning: impl Into<String>,
    ) -> Self {
        Self { name: name.into(), estimate, meaning: meaning.into() }
    }
}

impl<'a> Words<'a> {
    pub fn new(command: Command, input: &'a Input, settings: Inference) -> Self {
        let level = fixed(100.0 * settings.confidence().level(), 1);
        // Of the roles that share a column, the first names it.
        let roles = input.roles.iter().rev().map(|(&role, columns)| (columns.join(":"), role));
        Self {
            input,
            settings,
            interval: format!("{}% interval", level.trim_end_matches(".0")),
            in_audit: command == Command::Audit,
            roles: roles.collect(),
        }
    }

    /// Whether a test with this p-value finds something.
    pub fn is_significant(&self, p: f64) -> bool {
        p < 2.0 * self.settings.confidence().tail()
    }

    /// The end of the caption of a plot with intervals.
    pub fn whiskers(&self) -> String {
        format!("Whiskers are {}s.", self.interval)
    }

    /// A table of coefficients, each with its meaning or the reason why it has no value.
    pub fn measures<'b>(&self, rows: impl IntoIterator<Item = Measure<'b>>) -> Table {
        let row = |Measure { name, estimate, meaning }| {
            [
                name,
                value(estimate, coefficient),
                interval(estimate, coefficient),
                estimate.undefined.clone().unwrap_or(meaning),
            ]
        };
        Table::new(["Measure"])
            .numeric("Value")
            .numeric(&self.interval)
            .text("Meaning")
            .rows(rows.into_iter().map(row))
    }

    pub fn role(&self, factor: &str) -> Option<Role> {
        self.roles.get(factor).copied()
    }

    /// A factor as a singular noun: its header if that is an English word, else its role.
    pub fn one(&self, factor: &str) -> String {
        match self.role(factor) {
            _ if is_noun(factor) => factor.to_lowercase(),
            Some(role) if Role::IDENTIFYING.contains(&role) => role.to_string(),
            _ => format!("`{factor}` value"),
        }
    }

    /// The noun for whatever column has a role.
    pub fn of_role(&self, role: Role) -> String {
        self.roles
            .iter()
            .find(|(_, known)| **known == role)
            .map_or_else(|| role.to_string(), |(factor, _)| self.one(factor))
    }

    pub fn many(&self, factor: &str) -> String {
        self.one(factor) + "s"
    }

    pub fn count(&self, number: u64, factor: &str) -> String {
        format!(
            "{} {}",
            count(number as usize),
            if number == 1 { self.one(factor) } else { self.many(factor) }
        )
    }

    /// A facet's size, as in `3 raters for each task`. A size that is nearly whole is rounded.
    pub fn size(&self, size: f64, facet: &str, parents: &[String]) -> String {
        const NEARLY_WHOLE: f64 = 0.05;
        let number = if (size - size.round()).abs() < NEARLY_WHOLE {
            self.count(size.round() as u64, facet)
        } else {
            format!("{} {}", fixed(size, 1), self.many(facet))
        };
        if parents.is_empty() {
            number
        } else {
            format!("{number} for each {}", listed(parents.iter().map(|parent| self.one(parent))))
        }
    }
}

/// Headers that are known to take a plain plural.
fn is_noun(header: &str) -> bool {
    const OTHERS: [&str; 9] = [
        "task", "document", "question", "subject", "topic", "student", "grader", "reviewer",
        "article",
    ];
    let header = header.to_lowercase();
    let of_role = Role::ALL.iter().flat_map(|role| role.headers()).any(|known| *known == header);
    (of_role && !header.ends_with("id")) || OTHERS.contains(&header.as_str())
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map_or(String::new(), |first| first.to_uppercase().chain(letters).collect())
}

/// A coefficient in a sentence. One just short of the bar, or of 1, is not rounded up to it.
pub(crate) fn brief(value: f64) -> String {
    match value {
        _ if (0.99..1.0).contains(&value) => format!("{}", (value * 1e4).floor() / 1e4),
        _ if (0.795..0.8).contains(&value) => "0.79".into(),
        _ => fixed(value, 2),
    }
}

/// The decimals that show two digits of a typical interval's width.
pub(crate) fn decimals_for<'a>(estimates: impl Iterator<Item = &'a Estimate>) -> usize {
    let widths = estimates.filter_map(Estimate::interval).map(|(lower, upper)| upper - lower);
    let width =
        ai_core::summary::quantile(&mut Vec::from_iter(widths.filter(|&width| width > 0.0)), 0.5);
    // 1.3 is log10(20): a width under 2 in its leading digit gets a third digit.
    if width.is_nan() { 3 } else { (1.3 - width.log10()).ceil().clamp(0.0, 15.0) as usize }
}

/// A setting to three digits, without zeros that would pass for precision.
pub(crate) fn trimmed(value: f64) -> String {
    ai_report::format::quantity(value).parse().unwrap_or(value).to_string()
}

/// A score as it was written: the word that it stands for, or the number.
pub(crate) fn score_label(words: &[String], score: f64) -> String {
    match words.get((score as usize).wrapping_sub(1)) {
        Some(word) if score.fract() == 0.0 => word.clone(),
        _ if score.fract() == 0.0 && score.abs() < 1e15 => fixed(score, 0),
        _ if score.abs() < 1e-4 => ai_report::format::quantity(score),
        _ => trimmed(score),
    }
}

/// Names from the data, as a sentence lists them.
pub(crate) fn named(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    listed(names.into_iter().map(|name| format!("`{name}`")))
}

/// Sorts the smallest p-value first, and what was not tested last.
pub(crate) fn clearest_first(a: Option<f64>, b: Option<f64>) -> std::cmp::Ordering {
    a.unwrap_or(f64::INFINITY).total_cmp(&b.unwrap_or(f64::INFINITY))
}

/// A column of a table that is shown only if some row has a value in it.
pub(crate) struct Optional<'a, Row>(pub &'a str, pub &'a dyn Fn(Row) -> Option<String>);

/// A table of named rows, with those of `columns` that have a value in the rows shown.
pub(crate) fn sparse_table<Row: Copy>(
    heading: &str,
    columns: &[Optional<Row>],
    rows: &[(&String, Row)],
    limit: usize,
    things: &str,
) -> Table {
    let has_values = |Optional(_, cell): &&Optional<Row>| {
        rows.iter().take(limit).any(|&(_, row)| cell(row).is_some())
    };
    let shown: Vec<&Optional<Row>> = columns.iter().filter(has_values).collect();
    let mut table = Table::new([heading]);
    for Optional(heading, _) in &shown {
        table = table.numeric(*heading);
    }
    let cells = |&(name, row): &(&String, Row)| {
        let mut cells = vec![name.clone()];
        cells.extend(shown.iter().map(|Optional(_, cell)| cell(row).unwrap_or_else(|| "-".into())));
        cells
    };
    table.first_rows(rows.iter().map(cells), limit, things)
}

/// A test's p-value, marked if it sets a flag.
pub(crate) fn test_result(p: f64, flagged: bool) -> String {
    ai_report::format::p_value(p) + if flagged { ", FLAGGED" } else { "" }
}
