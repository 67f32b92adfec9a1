//! Values that are not what they seem. Each rule either reads a plain meaning and notes it, or
//! refuses one that is ambiguous. `--as-is` turns a family of them off.

mod codes;
mod failures;
mod headers;
mod numbered;
mod questions;
mod scales;
mod sets;
mod summaries;
mod verdicts;
mod words;
mod wrapping;

use ai_io::{Column, Labels};

pub(crate) use self::codes::is_usual_code;
pub(crate) use self::sets::list_items;
pub(crate) use self::summaries::names_a_summary;
pub(crate) use self::words::{has_any, words_of};
use super::{Columns, Frame, Identity, Key, Ledger};
use crate::error::quoted;
use crate::spec::split_names;
use crate::{AsIs, Error, Role, Spec};

/// What the rules go on, besides the rows.
pub(crate) struct Meaning<'a> {
    pub columns: &'a Columns<'a>,
    pub identity: &'a Identity,
    pub by: &'a Key,
    pub spec: &'a Spec,
    pub ledger: &'a Ledger,
}

/// One column of values.
#[derive(Clone, Copy)]
struct Values<'a> {
    frame: &'a Frame<'a>,
    column: usize,
}

impl Values<'_> {
    fn header(&self) -> String {
        quoted(self.frame.header(self.column))
    }

    /// An error about one cell. `problem` follows its value.
    fn fault(&self, row: usize, value: &str, problem: &str) -> Error {
        self.frame.fault(row, format!("{} is {}, {problem}", self.header(), quoted(value)))
    }
}

impl Meaning<'_> {
    /// The columns of text that the rules want loaded, if `values` are.
    pub fn witnesses(&self, values: &[usize]) -> Vec<usize> {
        let mut columns = Vec::from_iter(questions::column(self));
        if self.applies(AsIs::Codes) && values.iter().any(|&column| self.is_score(column)) {
            columns.extend(failures::flags(self));
        }
        columns
    }

    /// The rows that are data, with each of `values` as what it means.
    pub fn settle<'a>(&self, frame: Frame<'a>, values: &[usize]) -> Result<Frame<'a>, Error> {
        let mut frame = headers::without_repeats(self, frame, values)?;
        for &column in values {
            if self.is_score(column) {
                headers::refuse_pay(self, column)?;
                super::shape::refuse_lists(self.columns, &frame, column)?;
            }
        }
        if self.applies(AsIs::Summaries) {
            summaries::refuse(self, &frame)?;
        }
        questions::refuse_changed(self, &frame)?;
        for &column in values {
            if let Some(read) = self.reread(Values { frame: &frame, column })? {
                frame.replace_values(column, read);
            }
            if self.is_score(column) {
                self.examine_scores(Values { frame: &frame, column })?;
            }
        }
        Ok(frame)
    }

    /// `None` if the column stays as it is.
    fn reread(&self, values: Values) -> Result<Option<Column>, Error> {
        let mut labels = match &**values.frame.values(values.column) {
            Column::Numbers(numbers) => {
                return Ok(codes::blank_numbers(self, values, numbers).map(Column::Numbers));
            }
            Column::Labels(labels) => codes::blank_named(self, values, labels.clone()),
        };
        if self.applies(AsIs::Wrapping) {
            sets::refuse_lists_of_codes(self, values, &labels)?;
            labels = self.apply_text_rules(values, labels);
            // A code may have been wrapped too.
            labels = codes::blank_named(self, values, labels);
        }
        if self.applies(AsIs::Codes) {
            failures::refuse_words(self, values, &labels)?;
        }
        verdicts::note_those_that_count_as_no(self, values, &labels);
        Ok(Some(Column::Labels(labels)))
    }

    /// Applies each rule in turn, until the column reads as numbers.
    fn apply_text_rules(&self, values: Values, mut labels: Labels) -> Labels {
        if self.as_numbers(&labels).is_some() {
            return labels;
        }
        for rule in TEXT_RULES {
            if let Some(rewritten) = self.rewritten(rule, values, &labels) {
                labels = rewritten;
                if self.as_numbers(&labels).is_some() {
                    break;
                }
            }
        }
        labels
    }

    /// `None` if the rule changes nothing, or would take away a label that an option names.
    fn rewritten(&self, rule: Rule, values: Values, labels: &Labels) -> Option<Labels> {
        let Rewriting { by_level, note } = rule(self, labels)?;
        let listed = self.listed(labels);
        let loses_a_name =
            |(old, new): (&str, &String)| old != new && listed.contains(&old.to_lowercase());
        if labels.names().zip(&by_level).any(loses_a_name) {
            return None;
        }
        self.ledger.note(format!("In {}, {note}.", values.header()));
        Some(relabelled(labels, by_level))
    }

    fn examine_scores(&self, values: Values) -> Result<(), Error> {
        let parsed;
        let scores = match &**values.frame.values(values.column) {
            // Whatever `--order` lists is a step of the scale.
            _ if !self.spec.order.is_empty() => return Ok(()),
            Column::Numbers(numbers) => numbers,
            Column::Labels(labels) => {
                parsed = self.as_numbers(labels).unwrap_or_default();
                &parsed
            }
        };
        if self.applies(AsIs::Codes) && !scores.is_empty() {
            failures::refuse_flagged(self, values, scores)?;
            codes::refuse_off_the_scale(values, scores)?;
        }
        if self.applies(AsIs::Scales) && !scores.is_empty() {
            scales::refuse_unlike(self, values, scores)?;
        }
        Ok(())
    }

    fn applies(&self, rules: AsIs) -> bool {
        !self.spec.as_is.contains(&rules)
    }

    fn is_score(&self, column: usize) -> bool {
        self.columns.candidates(Role::Score).contains(&column)
    }

    fn as_numbers(&self, labels: &Labels) -> Option<Vec<f64>> {
        labels.numbers(self.spec.decimal, self.columns.table.likely_decimal()).ok()
    }

    /// The labels that `--order` and `--positive` name, in lower case.
    fn listed(&self, labels: &Labels) -> Vec<String> {
        let lists = [&self.spec.order, &self.spec.outcomes.positive];
        let names = lists.into_iter().flat_map(|list| split_names(list, labels.names()));
        names.map(|name| name.to_lowercase()).collect()
    }
}

/// Reads a column of text anew, or gives `None` if it has nothing to change.
type Rule = fn(&Meaning, &Labels) -> Option<Rewriting>;

const TEXT_RULES: [Rule; 4] =
    [wrapping::unwrapped, codes::blank_usual, verdicts::in_one_spelling, sets::in_one_order];

struct Rewriting {
    by_level: Vec<String>,
    /// What was done, as the end of a sentence.
    note: String,
}

impl Rewriting {
    /// With a note that shows the label that loses most.
    fn by_example(labels: &Labels, by_level: Vec<String>) -> Option<Self> {
        let changed = labels.names().zip(&by_level).filter(|(old, new)| old != new);
        let (old, new) = changed.max_by_key(|(old, new)| old.len().saturating_sub(new.len()))?;
        let note = format!("values such as {} were read as {}", quoted(old), quoted(new));
        Some(Self { by_level, note })
    }
}

fn relabelled(labels: &Labels, by_level: impl IntoIterator<Item = impl AsRef<str>>) -> Labels {
    Labels::from_iter(by_level).take(labels.factor().codes())
}

/// Whether a wide table's column reads as numbers, or as yes and no, once the rules have had it.
pub(crate) fn could_be_numbers(labels: &Labels) -> bool {
    let mut known = labels.names().filter(|name| !codes::is_blank(name));
    known.all(|name| wrapping::holds_a_number(name) || verdicts::side_of(name).is_some())
}
