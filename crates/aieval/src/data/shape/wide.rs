//! A column for each rater, model or run.

use ai_io::{Column, Labels, NumberFault, Table, Want};

use super::{FilesAre, totals};
use crate::data::{Columns, meaning};
use crate::error::quoted;
use crate::{AsIs, Command, Error, Role, Spec};

/// From this many rows, whole numbers that never repeat are likelier ids than scores.
const ENOUGH_FOR_IDS: usize = 10;
/// From this many, words that never repeat are likelier names than labels.
const ENOUGH_FOR_NAMES: usize = 5;

/// A column whose numbers are this many times the typical one's measures something else.
const MOST_UNLIKE: f64 = 20.0;

/// The table with a row for each score. Without a case column, each wide row is a case.
pub(super) fn lengthened(
    command: Command,
    table: &Table,
    role: Role,
    spec: &mut Spec,
) -> Result<Table, Error> {
    if let Some(taken) = [role, Role::Score].into_iter().find(|role| spec.roles.contains_key(role))
    {
        let remedy = format!("leave out --{taken}, and pick the columns with --columns");
        let message = format!("--wide {role} makes the {taken} column itself; {remedy}");
        return Err(Error::usage(message).blaming("wide"));
    }
    let columns = Columns::new(table, spec)?;
    // Each row is then of one metric, which no figure may pool with another.
    for metric in columns.candidates(Role::Metric).into_iter().map(|column| columns.header(column))
    {
        let has_a_use = spec
            .selecting_columns()
            .chain(&spec.wide.columns)
            .any(|name| name.eq_ignore_ascii_case(metric));
        if !has_a_use {
            spec.by.push(metric.to_owned());
        }
    }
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
    if spec.wide.columns.is_empty() {
        levels.extend(scores_under_a_synonym(&columns, spec)?);
    }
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
    require_levels(table, &levels, role, spec)?;
    Ok(table.lengthened(
        &levels,
        role.name(),
        role_of_rows(command, &columns, &levels, role).map(Role::name),
    ))
}

/// A task may be called `paraphrase` or `trial`. Fractions show that its column holds scores.
fn scores_under_a_synonym(columns: &Columns, spec: &Spec) -> Result<Vec<usize>, Error> {
    let mut suspects = Vec::new();
    for &role in Role::IDENTIFYING
        .iter()
        .filter(|&role| *role != Role::Case && !spec.roles.contains_key(role))
    {
        let is_a_synonym =
            |column: &usize| !columns.header(*column).eq_ignore_ascii_case(role.name());
        suspects.extend(columns.candidates(role).into_iter().filter(is_a_synonym));
    }
    if suspects.is_empty() {
        return Ok(suspects);
    }
    let loaded =
        columns.table.load(&Vec::from_iter(suspects.iter().copied().map(Want::Numbers)))?;
    let has_fractions = |loaded: &Column| match loaded {
        Column::Numbers(numbers) => numbers.iter().any(|number| number.fract().abs() > 0.0),
        Column::Labels(_) => false,
    };
    Ok(suspects
        .into_iter()
        .zip(&loaded)
        .filter(|(_, loaded)| has_fractions(loaded))
        .map(|(column, _)| column)
        .collect())
}

/// What each row is, if no column says.
fn role_of_rows(command: Command, columns: &Columns, levels: &[usize], role: Role) -> Option<Role> {
    let is_named =
        |other: Role| columns.candidates(other).iter().any(|column| !levels.contains(column));
    if Role::IDENTIFYING.iter().any(|&other| other != role && is_named(other)) {
        return None;
    }
    match (role, command.info().files_are) {
        // With several files, each may be one rater or model with a single row.
        (Role::Case, _) if columns.table.approximate_rows() <= columns.table.files().count() => {
            None
        }
        (Role::Case, FilesAre::Rivals) => Some(Role::Model),
        (Role::Case, _) => Some(Role::Rater),
        _ => (!is_named(Role::Case)).then_some(Role::Case),
    }
}

/// Refuses to take ids, notes, means or counts of votes for raters or models.
fn require_levels(table: &Table, levels: &[usize], role: Role, spec: &Spec) -> Result<(), Error> {
    let (are_listed, minds_summaries) =
        (!spec.wide.columns.is_empty(), !spec.as_is.contains(&AsIs::Summaries));
    if are_listed && !(minds_summaries && role == Role::Rater) {
        return Ok(());
    }
    let loaded = table.load(&Vec::from_iter(levels.iter().copied().map(Want::Numbers)))?;
    let read: Vec<Read> = loaded.into_iter().map(|column| Read::of(column, table, spec)).collect();
    let headers: Vec<&str> = levels.iter().map(|&column| table.names()[column].as_str()).collect();
    let values: Option<Vec<&[f64]>> = read.iter().map(|read| read.numbers.as_deref()).collect();
    let values = values.unwrap_or_default();
    let refuse = |problem: String| Err(Error::of_option("wide", problem));
    if let Some(votes) = totals::votes(&values).filter(|_| minds_summaries && role == Role::Rater) {
        return refuse(format!(
            "every row of {table} adds up to {votes}, so its columns seem to be counts of votes, and not \
             raters; write a row for each vote, or pass --as-is summaries"
        ));
    }
    if minds_summaries && role != Role::Case && totals::end_in_a_summary(&values) {
        let problem = "the last row holds the sums or the means of the others, and so is no case; remove \
                       it, or pass --as-is summaries";
        return Err(Error::data(table.place(values[0].len() - 1), problem).blaming("as-is"));
    }
    if are_listed {
        return Ok(());
    }
    if let Some(odd) =
        totals::summary(&headers, &values, role == Role::Rater).filter(|_| minds_summaries)
    {
        return refuse(format!(
            "{} in {table} looks like a summary of the other columns, and so is no {role}; remove it, or \
             list the {role}s with --columns",
            quoted(headers[odd])
        ));
    }
    let Some((odd, content)) = odd_one_out(&read) else { return Ok(()) };
    let name = headers[odd];
    refuse(format!(
        "{} in {table} holds {}, unlike the others, so it may not be a {role}; give it a role, as \
         in --case '{name}', or list the {role}s with --columns",
        quoted(name),
        content.in_words()
    ))
}

/// What a column seems to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Numbers,
    Words,
    /// Words that stand for numbers, or for yes and no.
    Either,
    Ids,
    Names,
    FarLarger,
}

/// One column of a wide table.
struct Read {
    content: Content,
    numbers: Option<Vec<f64>>,
}

impl Read {
    fn of(column: Column, table: &Table, spec: &Spec) -> Self {
        let numbers = match column {
            Column::Numbers(numbers) => numbers,
            Column::Labels(labels) => match labels.numbers(spec.decimal, table.likely_decimal()) {
                Ok(numbers) => numbers,
                Err(NumberFault::Words(_)) => return Self::of_words(&labels),
                Err(_) => return Self { content: Content::Numbers, numbers: None },
            },
        };
        let are_ids = numbers.len() >= ENOUGH_FOR_IDS
            && numbers.iter().all(|number| number.fract() == 0.0)
            && ai_core::Factor::from_numbers(&numbers).0.levels() == numbers.len();
        Self {
            content: if are_ids { Content::Ids } else { Content::Numbers },
            numbers: Some(numbers),
        }
    }

    fn of_words(labels: &Labels) -> Self {
        let (distinct, rows) = (labels.factor().levels(), labels.factor().len());
        let content = if distinct == rows && rows >= ENOUGH_FOR_NAMES {
            Content::Names
        } else if meaning::could_be_numbers(labels) {
            Content::Either
        } else {
            Content::Words
        };
        Self { content, numbers: None }
    }

    /// The size of its largest number. Codes for no score have a rule of their own.
    fn size(&self) -> f64 {
        let is_large_code =
            |number: f64| number.abs() > MOST_UNLIKE && meaning::is_usual_code(number);
        let numbers = self.numbers.iter().flatten().filter(|&&number| !is_large_code(number));
        numbers.map(|number| number.abs()).fold(0.0, f64::max)
    }
}

impl Content {
    fn in_words(self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Words | Self::Either => "words",
            Self::Ids => "whole numbers that never repeat",
            Self::Names => "names that never repeat",
            Self::FarLarger => "far larger numbers",
        }
    }
}

fn odd_one_out(read: &[Read]) -> Option<(usize, Content)> {
    let typical = ai_core::summary::quantile(&mut Vec::from_iter(read.iter().map(Read::size)), 0.5);
    let content = |read: &Read| match read.content {
        Content::Numbers if typical > 0.0 && read.size() > MOST_UNLIKE * typical => {
            Content::FarLarger
        }
        // Beside ratings, a column of yes and no is some flag.
        Content::Either if typical > 1.0 => Content::Words,
        content => content,
    };
    let contents: Vec<Content> = read.iter().map(content).collect();
    let count = |kind: &Content| contents.iter().filter(|content| *content == kind).count();
    // Of equally many, the last is taken.
    let kinds = [Content::Either, Content::Words, Content::Numbers];
    let usual = kinds
        .into_iter()
        .filter(|kind| count(kind) > 0)
        .max_by_key(|kind| (*kind != Content::Either, count(kind)))?;
    contents.into_iter().enumerate().find(|&(_, kind)| kind != usual && kind != Content::Either)
}
