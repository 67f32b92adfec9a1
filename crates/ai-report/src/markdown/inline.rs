//! Text within a line, written so that none of it is markup, links anywhere or notifies anyone.

use crate::escape::{Span, spans};
use crate::printable;

/// GitHub takes no longer run of backticks for the fence of a code span.
const LONGEST_FENCE: usize = 80;
/// Keeps the fences of two code spans from running together, and shows as nothing.
const SEAM: &str = "<!-- -->";

/// A sentence or a heading, whose names in backticks stay code.
pub(super) fn inline(text: &str) -> String {
    let mut line = Line::default();
    for span in spans(text) {
        match span {
            Span::Name(name) => line.code(&printable(name)),
            Span::Words(words) => line.words(words),
        }
    }
    line.text
}

/// A cell of a table.
pub(super) fn cell(text: &str) -> String {
    let mut line = Line { is_cell: true, ..Line::default() };
    line.words(text);
    line.text
}

#[derive(Default)]
struct Line {
    text: String,
    is_cell: bool,
}

impl Line {
    /// GitHub finds mentions and links after it has taken backslashes away, but never in code.
    fn words(&mut self, words: &str) {
        for piece in printable(words).split_inclusive(' ') {
            if !links(piece) {
                self.escaped(piece);
                continue;
            }
            let rest = piece.trim_start_matches('(');
            let word = rest.trim_end_matches([' ', '.', ',', ';', ':', ')']);
            self.escaped(&piece[..piece.len() - rest.len()]);
            self.code(word);
            self.escaped(&rest[word.len()..]);
        }
    }

    fn escaped(&mut self, text: &str) {
        for letter in text.chars() {
            if "\\`*_[]<>|&~#$!@".contains(letter) {
                self.text.push('\\');
            }
            self.text.push(letter);
        }
    }

    fn code(&mut self, text: &str) {
        if !self.is_cell {
            return self.fenced(text);
        }
        // A bar ends a cell even in code, and parsers differ on one that follows two backslashes.
        for (index, part) in text.split("\\|").enumerate() {
            if index > 0 {
                self.escaped("\\|");
            }
            self.fenced(&part.replace('|', "\\|"));
        }
    }

    fn fenced(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        if longest >= LONGEST_FENCE {
            return self.fenced(&text.replace('`', "'"));
        }
        if self.text.ends_with('`') {
            self.text += SEAM;
        }
        let fence = "`".repeat(longest + 1);
        let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
        self.text.extend([&fence, pad, text, pad, &fence]);
    }
}

/// Whether GitHub would see a mention, an issue or an address in a word.
fn links(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric();
    let is_numbered =
        |mark| word.split(mark).skip(1).any(|rest| rest.starts_with(char::is_numeric));
    // `pass@1` is neither a mention nor an address.
    let has_at = word.match_indices('@').any(|(at, _)| {
        let after = word[at + 1..].trim_end_matches(|letter| !is_plain(letter));
        !after.is_empty() && (!word[..at].ends_with(is_plain) || after.contains('.'))
    });
    let has_short_form = word.match_indices("gh-").any(|(at, mark)| {
        !word[..at].ends_with(is_plain) && word[at + mark.len()..].starts_with(char::is_numeric)
    });
    has_at || has_short_form || is_numbered('#') || word.contains("://") || word.contains("www.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_would_notify_or_link_is_code() {
        for word in [
            "@team",
            "@org/team",
            "#12",
            "org/repo#12",
            "GH-12",
            "https://e.example/a_b",
            "WWW.e.example",
            "a@e.example",
            "x_@team",
        ] {
            assert_eq!(inline(&format!("Ask ({word}).")), format!("Ask (`{word}`)."));
            assert_eq!(cell(word), format!("`{word}`"));
        }
        assert_eq!(inline("pass@1, high-5 and C#."), r"pass\@1, high-5 and C\#.");
    }

    #[test]
    fn a_backtick_stays_inside_its_name() {
        assert_eq!(inline("`a`b @x` beats `c`."), "``a`b @x`` beats `c`.");
        assert_eq!(inline("``a`` wins"), "`` `a` `` wins");
        assert_eq!(inline("`a` @x <b>` wins"), r"`a` `@x` \<b\>\` wins");
        assert_eq!(inline("`a`@x"), "`a`<!-- -->`@x`");
        assert_eq!(cell("@a`b"), "``@a`b``");
    }

    #[test]
    fn a_bar_in_code_ends_no_cell() {
        assert_eq!(cell("@a|b"), r"`@a\|b`");
        assert_eq!(cell(r"@a\|@b"), r"`@a`\\\|`@b`");
        assert_eq!(inline("`a|b`"), "`a|b`");
    }
}
