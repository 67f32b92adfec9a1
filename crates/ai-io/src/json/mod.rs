//! JSON, as tables and as streams.

pub(crate) mod chat;
mod frame;
mod records;
pub(crate) mod stream;

use std::borrow::Cow;

use jiter::Jiter;

use self::records::Json;
use crate::{Error, FileInfo, Format, Table};

pub(crate) fn read(name: &str, mut text: String, expected: &[String]) -> Result<Table, Error> {
    for at in lone_surrogates(text.as_bytes()) {
        text.replace_range(at..at + ESCAPE, REPLACEMENT);
    }
    if let Some(frame) = frame::read(name, &text, expected) {
        let is_array = text.trim_start().starts_with('[');
        let format = if is_array { Format::JsonArray } else { Format::JsonObject };
        return Ok(Table::new(FileInfo::new(name, format), frame.table)?.with_notes(frame.notes));
    }
    let json = Json::new(name, text)?;
    let format = if json.is_array { Format::JsonArray } else { Format::JsonLines };
    let notes = json.notes();
    Ok(Table::new(FileInfo::new(name, format), json)?.with_notes(notes))
}

/// A parser that also takes the bare `NaN` and `Infinity` that Python writes.
pub(crate) fn parser(bytes: &[u8]) -> Jiter<'_> {
    Jiter::new(bytes).with_allow_inf_nan()
}

/// A value as a cell: a string without its quotes, nothing for null, and others as they are written.
#[inline]
fn decode(raw: &[u8]) -> Cow<'_, [u8]> {
    match raw {
        b"null" => Cow::Borrowed(b""),
        [b'"', inner @ .., b'"'] if memchr::memchr(b'\\', inner).is_none() => inner.into(),
        [b'"', ..] => {
            parser(raw).next_str().map_or(raw.into(), |text| text.as_bytes().to_vec().into())
        }
        _ => raw.into(),
    }
}

const REPLACEMENT: &str = "\\ufffd";
/// The length of any such escape.
const ESCAPE: usize = REPLACEMENT.len();

/// Where half of an emoji is escaped without its other half, as when an output is cut short.
/// Python and JavaScript write that, and the parser refuses it.
fn lone_surrogates(json: &[u8]) -> Vec<usize> {
    let is_escape =
        |at: usize| json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let is_lone = |&at: &usize| match half_at(json, at) {
        Some(Half::First) => {
            // At the end of a buffer, the other half may be yet to come.
            let rest = &json[at + ESCAPE..];
            let is_cut =
                rest.len() < ESCAPE && rest.iter().zip(b"\\u").all(|(own, mark)| own == mark);
            !is_cut && half_at(json, at + ESCAPE) != Some(Half::Second)
        }
        Some(Half::Second) => !at
            .checked_sub(ESCAPE)
            .is_some_and(|before| half_at(json, before) == Some(Half::First) && is_escape(before)),
        None => false,
    };
    let starts =
        [b"\\ud", b"\\uD"].into_iter().flat_map(|start| memchr::memmem::find_iter(json, start));
    starts.filter(is_lone).filter(|&at| is_escape(at)).collect()
}

/// Replaces each such half, and says whether there was any.
pub(crate) fn mend_surrogates(json: &mut [u8]) -> bool {
    let halves = lone_surrogates(json);
    for &at in &halves {
        json[at..at + ESCAPE].copy_from_slice(REPLACEMENT.as_bytes());
    }
    !halves.is_empty()
}

/// Of a UTF-16 surrogate pair.
#[derive(PartialEq)]
enum Half {
    First,
    Second,
}

fn half_at(json: &[u8], at: usize) -> Option<Half> {
    let digits = json.get(at..at + ESCAPE)?.strip_prefix(b"\\u")?;
    match u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()? {
        0xd800..0xdc00 => Some(Half::First),
        0xdc00..0xe000 => Some(Half::Second),
        _ => None,
    }
}
