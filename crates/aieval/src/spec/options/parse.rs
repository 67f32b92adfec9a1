//! Values from text. Each error says what was expected instead.

use serde::de::DeserializeOwned;
use serde::de::value::{self, StrDeserializer};

use crate::Error;
use crate::error::quoted;

/// One more than the most designs that a D-study projects, so that it can refuse the rest.
const LONGEST_RANGE: usize = 10_001;

/// One or more names, kept as one entry until the data says which commas part them.
pub(super) fn names(text: &str) -> Result<String, Error> {
    if text.split(',').any(|name| name.trim().is_empty()) {
        return Err(Error::usage("give one or more names, separated by commas"));
    }
    Ok(text.to_owned())
}

pub(super) fn one_of(choices: &[&'static str], text: &str) -> Result<&'static str, Error> {
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(text.trim())).ok_or_else(
        || {
            let choices: Vec<String> = choices.iter().map(|choice| quoted(choice)).collect();
            Error::usage(format!("give one of {}", choices.join(", ")))
        },
    )
}

/// The variant of an enum that serde knows by this word.
pub(super) fn variant<T: DeserializeOwned>(word: &str) -> Result<T, Error> {
    T::deserialize(StrDeserializer::<value::Error>::new(&word.to_lowercase()))
        .map_err(|error| Error::usage(error.to_string().replace("unknown variant", "there is no")))
}

pub(super) fn number(text: &str) -> Result<f64, Error> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(Error::usage(format!("{} is not a number", quoted(text)))),
    }
}

pub(super) fn whole(text: &str) -> Result<u64, Error> {
    text.trim().parse().map_err(|error: std::num::ParseIntError| {
        Error::usage(format!("{} is not a whole number of zero or more", quoted(text)))
            .caused_by(error)
    })
}

/// `a=1` or `a=1,b=2`. Values are numbers, so a comma is in a value if a number follows it, and
/// otherwise before or in a name.
pub(super) fn assignments<T>(
    text: &str,
    example: &str,
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Vec<(String, T)>, Error> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    let mut name_so_far = String::new();
    for part in text.split(',') {
        let is_numeric = part.trim().starts_with(|first: char| first.is_ascii_digit());
        match (part.rsplit_once('='), pairs.last_mut()) {
            (Some((name, value)), _) => {
                let name = std::mem::take(&mut name_so_far) + name;
                pairs.push((name.trim().to_owned(), value.to_owned()));
            }
            (None, Some((_, value))) if is_numeric && name_so_far.is_empty() => {
                *value += &format!(",{part}");
            }
            (None, _) => name_so_far += &format!("{part},"),
        }
    }
    if !name_so_far.is_empty() {
        let stray = quoted(name_so_far.trim_end_matches(','));
        return Err(Error::usage(format!("{stray} is out of place; write it as {example}")));
    }
    pairs.into_iter().map(|(name, value)| Ok((name, parse(&value)?))).collect()
}

/// `8`, `1..10` or `2,4,8`.
pub(super) fn sizes(text: &str) -> Result<Vec<u64>, Error> {
    let mut sizes = Vec::new();
    for part in text.split(',') {
        let (first, last) = part.split_once("..").unwrap_or((part, part));
        let (first, last) = (whole(first)?, whole(last)?);
        if first > last {
            return Err(Error::usage("a range must run upwards, as in 1..10"));
        }
        sizes.extend((first..=last).take(LONGEST_RANGE));
    }
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_an_assignment_may_hold_a_comma() {
        let found = assignments("judge, senior=2,4,run=1..2,a,b=3", "", sizes).unwrap();
        let wanted = [("judge, senior", vec![2, 4]), ("run", vec![1, 2]), ("a,b", vec![3])];
        assert_eq!(found, wanted.map(|(name, sizes)| (name.to_owned(), sizes)));
        assert!(assignments("judge=2,x", "", sizes).is_err());
        assert!(assignments("5", "", sizes).is_err());
    }
}
