//! How much room text takes. The reader's font is unknown, so these are estimates.

use textwrap::core::display_width;

use crate::printable;

/// The width of a letter, in pixels.
const LETTER: f64 = 7.2;
/// How much wider a capital is, in letters.
const CAPITAL: f64 = 0.25;

pub(super) fn width_of(text: &str) -> i32 {
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    ((display_width(text) as f64 + CAPITAL * capitals as f64) * LETTER) as i32
}

/// The same in the small font, which is about four fifths as wide.
pub(super) fn small_width_of(text: &str) -> i32 {
    width_of(text) * 4 / 5
}

pub(super) fn widest<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> i32 {
    labels.into_iter().map(|label| width_of(label.as_ref())).max().unwrap_or(0)
}

/// A label in at most `room` pixels. It loses its middle, since names often differ only at the end.
pub(super) fn fitted(label: &str, room: i32) -> String {
    let letters: Vec<char> = printable(label).chars().collect();
    let most = (room.max(0) as f64 / LETTER) as usize + 1;
    for kept in (0..=most).rev() {
        let label = shortened(&letters, kept);
        if width_of(&label) <= room {
            return label;
        }
    }
    String::new()
}

fn shortened(letters: &[char], kept: usize) -> String {
    if letters.len() <= kept {
        return String::from_iter(letters);
    }
    let start = String::from_iter(&letters[..kept / 2]);
    let end = String::from_iter(&letters[letters.len() - kept.div_ceil(2)..]);
    format!("{start}…{end}")
}
