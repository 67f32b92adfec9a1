//! Lines and cells as they stand, with no regard to quotes.

use crate::numbers::plain_number;

pub(super) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether a line has nothing but separators and spaces.
pub(super) fn is_blank(line: &[u8], separator: u8) -> bool {
    line.iter().all(|&byte| byte == separator || byte.is_ascii_whitespace())
}

/// What a cell holds, roughly. The cells of a column seldom differ in this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Missing,
    Number,
    Words,
}

impl Content {
    pub fn of(cell: &[u8]) -> Self {
        match plain_number(cell) {
            Some(number) if number.is_nan() => Self::Missing,
            Some(_) => Self::Number,
            None => Self::Words,
        }
    }
}
