//! Which files, columns and rows are read.

use serde::Deserialize;

use super::parse::variant;
use super::{Opt, Setter, add, put};
use crate::{Error, Role, Spec};

/// How a table with a column for each rater or model is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WideSpec {
    /// What the columns are. Without it, the table has a row for each score.
    pub role: Option<Role>,
    /// Which they are. The default is every column without a role.
    pub columns: Vec<String>,
}

/// A condition on rows. A row is kept if it equals one of the values wanted for each column, and
/// none of those unwanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// The column or role.
    pub column: String,
    /// The value, as text.
    pub value: String,
    /// Whether the value is wanted.
    pub keep: bool,
}

/// What to do with several rows for one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Duplicates {
    /// Keep the earliest.
    First,
    /// Keep the latest.
    Last,
    /// Average their scores.
    Mean,
}

/// What to do with labels that differ only in case, spacing, Unicode form or a closing full stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LabelCase {
    /// They are different labels.
    Keep,
    /// They are one label.
    Ignore,
}

/// A family of the rules that look for values which are not what they seem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AsIs {
    /// Scores such as `4/5` or `**PASS**`, and sets of labels.
    Wrapping,
    /// Values such as -1, 99 or `ERROR` that may stand for no score.
    Codes,
    /// Totals, means and counts of votes.
    Summaries,
    /// Raters or models on different scales.
    Scales,
    /// One id with two questions.
    Ids,
}

/// Every command on a table takes these.
pub(crate) const ALL: &[Opt] = &[
    FILES,
    WIDE,
    COLUMNS,
    SHEET,
    BY,
    WHERE,
    DUPLICATES,
    ORDER,
    DECIMAL,
    LABEL_CASE,
    MISSING_CODES,
    AS_IS,
];

const FILES: Opt = Opt {
    name: "files",
    heading: "Reading",
    placeholder: "FILE",
    help: "A table (CSV, JSON, Excel, Parquet), a log of lm-eval, Inspect or promptfoo, or a folder \
        of them; - is standard input",
    default: None,
    repeats: true,
    setter: Setter::Path(
        |spec, path| add(&mut spec.files, [path.to_owned()]),
        |spec| spec.files.clear(),
    ),
};

const WIDE: Opt = Opt {
    name: "wide",
    heading: "Reading",
    placeholder: "ROLE",
    help: "Each column without a role is one rater, model, prompt or run",
    default: None,
    repeats: false,
    setter: Setter::Choice(
        &["rater", "model", "prompt", "run", "perturbation", "case", "item"],
        |spec, word| put(&mut spec.wide.role, Role::named(word)),
    ),
};

const COLUMNS: Opt = Opt {
    name: "columns",
    heading: "Reading",
    placeholder: "COLUMNS",
    help: "With --wide, the columns that are",
    default: None,
    repeats: true,
    setter: Setter::Columns(|spec| &mut spec.wide.columns),
};

const SHEET: Opt = Opt {
    name: "sheet",
    heading: "Reading",
    placeholder: "NAME",
    help: "The sheet of a workbook, by name or number",
    default: Some("the only one with data"),
    repeats: false,
    setter: Setter::Text(|spec, text| put(&mut spec.sheet, Some(text.to_owned()))),
};

const BY: Opt = Opt {
    name: "by",
    heading: "Rows",
    placeholder: "COLUMNS",
    help: "Give one result for each value",
    default: None,
    repeats: true,
    setter: Setter::Columns(|spec| &mut spec.by),
};

const WHERE: Opt = Opt {
    name: "where",
    heading: "Rows",
    placeholder: "COL=VALUE",
    help: "Keep matching rows; != leaves them out",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| add(&mut spec.filters, [filter(text)?]),
        |spec| spec.filters.clear(),
    ),
};

const DUPLICATES: Opt = Opt {
    name: "duplicates",
    heading: "Rows",
    placeholder: "",
    help: "What to do with several rows for one cell",
    default: Some("refuse"),
    repeats: false,
    setter: Setter::Choice(&["first", "last", "mean"], |spec, word| {
        put(&mut spec.duplicates, Some(variant(word)?))
    }),
};

const ORDER: Opt = Opt {
    name: "order",
    heading: "Rows",
    placeholder: "A,B,C",
    help: "The order of word labels, lowest first",
    default: None,
    repeats: false,
    setter: Setter::Labels(|spec| &mut spec.order),
};

const DECIMAL: Opt = Opt {
    name: "decimal",
    heading: "Rows",
    placeholder: "",
    help: "The decimal mark, where a number such as 1,234 could have either",
    default: None,
    repeats: false,
    setter: Setter::Choice(&["point", "comma"], |spec, word| {
        put(&mut spec.decimal, Some(variant(word)?))
    }),
};

const MISSING_CODES: Opt = Opt {
    name: "missing-codes",
    heading: "Rows",
    placeholder: "A,B",
    help: "Values that stand for no score, such as 99 or ERROR",
    default: None,
    repeats: true,
    setter: Setter::Labels(|spec| &mut spec.missing_codes),
};

const AS_IS: Opt = Opt {
    name: "as-is",
    heading: "Rows",
    placeholder: "KINDS",
    help: "Take these as they stand, though they look suspect: wrapping, codes, summaries, scales or ids",
    default: None,
    repeats: true,
    setter: Setter::Entries(add_as_is, |spec| spec.as_is.clear()),
};

fn add_as_is(spec: &mut Spec, text: &str) -> Result<(), Error> {
    for kind in text.split(',') {
        spec.as_is.push(variant(kind.trim())?);
    }
    Ok(())
}

const LABEL_CASE: Opt = Opt {
    name: "label-case",
    heading: "Rows",
    placeholder: "",
    help: "Whether labels that differ only in case, spacing, Unicode form or a closing full stop differ",
    default: Some("refuse"),
    repeats: false,
    setter: Setter::Choice(&["keep", "ignore"], |spec, word| {
        put(&mut spec.label_case, Some(variant(word)?))
    }),
};

fn filter(text: &str) -> Result<Filter, Error> {
    let Some((column, value)) = text.split_once('=') else {
        return Err(Error::usage("write it as COLUMN=VALUE or COLUMN!=VALUE"));
    };
    if column.ends_with(['<', '>']) {
        return Err(Error::usage("only = and != can be tested"));
    }
    let (column, keep) = column.strip_suffix('!').map_or((column, true), |column| (column, false));
    Ok(Filter { column: column.trim().to_owned(), value: value.trim().to_owned(), keep })
}
