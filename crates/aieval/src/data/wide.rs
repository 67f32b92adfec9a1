//! A column for each rater, model or run.

use ai_io::{Column, NumberFault, Table, Want};

use super::Columns;
use crate::error::quoted;
use crate::{Error, Role, Spec};

/// From this many rows, whole numbers that never repeat are likelier ids than scores.
const ENOUGH_FOR_IDS: usize = 10;
/// From this many, words that never repeat are likelier names than labels.
const ENOUGH_FOR_NAMES: usize = 5;

/// A column whose numbers are this many times the typical one's measures something else.
const MOST_UNLIKE: f64 = 20.0;
const TOTALS: [&str; 8] =
    ["total", "totals", "grand total", "sum", "mean", "average", "avg", "overall"];

/// The table with a row for each score. Without a case column, each wide row is a case.
pub(super) fn lengthened(table: &Table, role: Role, spec: &mut Spec) -> Result<Table, Error> {
    if let Some(taken) = [role, Role::Score].into_iter().find(|role| spec.roles.contains_key(role))
    {
        let remedy = format!("leave out --{taken}, and pick the columns with --columns");
        let message = format!("--wide {role} makes the {taken} column itself; {remedy}");
        return Err(Error::usage(message).blaming("wide"));
    }
    let columns = Columns::new(table, spec)?;
    let mut levels: Vec<usize> = match &spec.wide.columns[..] {
        // A header such as `judge` or `rating` is then the name of one level.
        [] => columns
            .unused(spec)
            .chain([role, Role::Score].into_iter().flat_map(|role| columns.candidates(role)))
            .collect(),
        names => {
            names.iter().map(|name| columns.by_header(name, "columns")).collect::<Result<_, _>>()?
        }
    };
    levels.sort_unstable();
    levels.dedup();
    if levels.is_empty() {
        let problem =
            format!("every column of {table} has a role; pick the {role}s with --columns");
        return Err(Error::of_option("wide", problem));
    }
    let is_own = |&column: &usize| {
        [role.name(), Role::Score.name()].contains(&&*table.names()[column].to_lowercase())
    };
    if let Some(own) = (0..table.names().len())
        .filter(is_own)
        .find(|column| spec.wide.columns.is_empty() || !levels.contains(column))
    {
        let header = quoted(&table.names()[own]);
        let remedy = "leave out --wide if it has a row for each score, or rename that column";
        let problem = format!("{table} already has a column {header}; {remedy}");
        return Err(Error::of_option("wide", problem));
    }
    if spec.wide.columns.is_empty() {
        require_alike(table, &levels, role, spec)?;
    }
    refuse_totals(table, &columns.candidates(Role::Case))?;
    let has_case = role == Role::Case
        || columns.candidates(Role::Case).iter().any(|column| !levels.contains(column));
    let keyed = Role::IDENTIFYING.iter().any(|&other| other != role && columns.has(other));
    Ok(table.lengthened(&levels, role.name(), (!has_case && !keyed).then_some(Role::Case.name())))
}

/// What a column seems to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Numbers,
    Words,
    Ids,
    Names,
    FarLarger,
}

impl Content {
    /// The content, and the size of its largest number.
    fn of(column: Column, table: &Table, spec: &Spec) -> (Self, f64) {
        let numbers = match column {
            Column::Numbers(numbers) => numbers,
            Column::Labels(labels) => match labels.numbers(spec.decimal, table.likely_decimal()) {
                Err(NumberFault::Words(_)) => {
                    let (distinct, rows) = (labels.factor().levels(), labels.factor().len());
                    let are_names = distinct == rows && rows >= ENOUGH_FOR_NAMES;
                    return (if are_names { Self::Names } else { Self::Words }, 0.0);
                }
                numbers => numbers.unwrap_or_default(),
            },
        };
        let are_ids = numbers.len() >= ENOUGH_FOR_IDS
            && numbers.iter().all(|number| number.fract() == 0.0)
            && ai_core::Factor::from_numbers(&numbers).0.levels() == numbers.len();
        let size = numbers.iter().map(|number| number.abs()).fold(0.0, f64::max);
        (if are_ids { Self::Ids } else { Self::Numbers }, size)
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Words => "words",
            Self::Ids => "whole numbers that never repeat",
            Self::Names => "names that never repeat",
            Self::FarLarger => "far larger numbers",
        }
    }
}

/// Refuses to take a column of names, notes or row numbers for one more level.
fn require_alike(table: &Table, levels: &[usize], role: Role, spec: &Spec) -> Result<(), Error> {
    let loaded = table.load(&Vec::from_iter(levels.iter().copied().map(Want::Numbers)))?;
    let (mut contents, sizes): (Vec<Content>, Vec<f64>) =
        loaded.into_iter().map(|column| Content::of(column, table, spec)).unzip();
    let typical = ai_core::summary::quantile(&mut sizes.clone(), 0.5);
    for (content, size) in contents.iter_mut().zip(sizes) {
        if *content == Content::Numbers && typical > 0.0 && size > MOST_UNLIKE * typical {
            *content = Content::FarLarger;
        }
    }
    let usual = [Content::Numbers, Content::Words].into_iter().find(|kind| contents.contains(kind));
    let Some(odd) = usual.and_then(|usual| contents.iter().position(|&kind| kind != usual)) else {
        return Ok(());
    };
    let name = &table.names()[levels[odd]];
    let problem = format!(
        "{} in {table} holds {}, unlike the others, so it may not be a {role}; give it a role, as \
         in --case '{name}', or list the {role}s with --columns",
        quoted(name),
        contents[odd].in_words()
    );
    Err(Error::of_option("wide", problem))
}

/// A spreadsheet often ends in a row of totals, which is no case.
fn refuse_totals(table: &Table, case: &[usize]) -> Result<(), Error> {
    for column in table.load(&Vec::from_iter(case.iter().copied().map(Want::Labels)))? {
        let (Column::Labels(labels), Some(last)) = (&column, column.len().checked_sub(1)) else {
            continue;
        };
        if TOTALS.contains(&&*labels.of_row(last).trim_end_matches(':').to_lowercase()) {
            let problem = format!(
                "the last row is {}, which is no case; remove it",
                quoted(labels.of_row(last))
            );
            return Err(Error::data(table.place(last), problem));
        }
    }
    Ok(())
}
