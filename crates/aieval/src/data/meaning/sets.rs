//! Cells that hold several labels.

use std::collections::BTreeSet;

use ai_io::{Labels, is_missing};
use serde_json::Value;

use super::{Meaning, Rewriting, Values};
use crate::Error;

/// In order of how surely they part labels.
const SEPARATORS: [char; 4] = [';', '|', ',', '+'];
/// Real decimals could avoid every telltale by chance among fewer different pairs than this.
const FEWEST_PAIRS: usize = 6;
/// Halves and quarters use fewer different digits after the comma.
const FEWEST_SECOND_CODES: usize = 3;

/// The items of a list as JSON, Python or NumPy writes it, perhaps as the only member of an object.
pub(crate) fn list_items(cell: &str) -> Option<Vec<String>> {
    if !cell.starts_with(['[', '{']) {
        return None;
    }
    let text = |item: &Value| match item {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Null => Some(String::new()),
        Value::Array(_) | Value::Object(_) => None,
        plain => Some(plain.to_string()),
    };
    match serde_json::from_str(cell) {
        Ok(Value::Array(items)) => items.iter().map(text).collect(),
        Ok(Value::Object(members)) if members.len() == 1 => {
            members.values().next()?.as_array()?.iter().map(text).collect()
        }
        Ok(_) => None,
        Err(_) => {
            let inner = cell[1..]
                .strip_suffix([']', '}'])
                .filter(|inner| !inner.contains(['[', '{', ':']))?;
            let items: Vec<&str> = if inner.contains(',') {
                inner.split(',').collect()
            } else {
                inner.split_whitespace().collect()
            };
            Some(
                items
                    .into_iter()
                    .map(|item| item.trim().trim_matches(['\'', '"']).to_owned())
                    .collect(),
            )
        }
    }
}

/// Labels are saved in the order that they were clicked. Lists of one length are likelier rankings,
/// whose order counts.
pub(super) fn in_one_order(_: &Meaning, labels: &Labels) -> Option<Rewriting> {
    let plain = labels.names().filter(|name| list_items(name).is_none());
    let separator =
        SEPARATORS.into_iter().find(|&mark| plain.clone().any(|name| name.contains(mark)));
    let members = |name: &str| -> BTreeSet<String> {
        let parted = || {
            name.split(|letter| Some(letter) == separator)
                .map(|part| part.trim().to_owned())
                .collect()
        };
        list_items(name).unwrap_or_else(parted).into_iter().collect()
    };
    let sets: Vec<BTreeSet<String>> =
        labels.names().filter(|name| !is_missing(name)).map(members).collect();
    let are_of_one_size = sets.iter().all(|set| set.len() == sets[0].len());
    if are_of_one_size || BTreeSet::from_iter(&sets).len() == sets.len() {
        return None;
    }
    let written = |name: &str| match Vec::from_iter(members(name)).join("; ") {
        nothing if nothing.is_empty() => name.to_owned(),
        joined => joined,
    };
    let note = "each cell was read as a set of labels in any order, and two agree only if the whole sets do";
    Some(Rewriting { by_level: labels.names().map(written).collect(), note: note.into() })
}

/// `1,3` is a decimal number, unless the digits after the comma are just the codes that stand before
/// it, with never a zero and never the same one twice.
pub(super) fn refuse_lists_of_codes(
    meaning: &Meaning,
    values: Values,
    labels: &Labels,
) -> Result<(), Error> {
    let (mut firsts, mut seconds, mut pairs) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (level, name) in labels.names().enumerate().filter(|(_, name)| !is_missing(name)) {
        match *name.as_bytes() {
            [code @ b'1'..=b'9'] => drop(firsts.insert(code)),
            [first @ b'1'..=b'9', b',', second @ b'1'..=b'9'] if first != second => {
                firsts.insert(first);
                seconds.insert(second);
                pairs.push(level);
            }
            _ => return Ok(()),
        }
    }
    let are_codes = pairs.len() >= FEWEST_PAIRS
        && seconds.len() >= FEWEST_SECOND_CODES
        && seconds.is_subset(&firsts)
        && labels.factor().len() >= 2 * labels.names().len();
    if !are_codes || meaning.spec.decimal.is_some() || !meaning.spec.order.is_empty() {
        return Ok(());
    }
    let problem = "where the comma seems to part two codes; write a set of codes with semicolons, as in \
                   1;3, or pass --decimal comma if these are numbers";
    Err(values.fault(labels.first_row(pairs[0]), labels.name(pairs[0]), problem).blaming("decimal"))
}
