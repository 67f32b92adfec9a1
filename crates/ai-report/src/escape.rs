/// `text` with every control character written out, so that it cannot move the cursor, break a
/// line or reverse the text around it.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            out.extend(letter.escape_default());
        } else {
            out.push(letter);
        }
    }
    out
}

/// A part of a sentence.
pub(crate) enum Span<'a> {
    Words(&'a str),
    /// What stood between backticks.
    Name(&'a str),
}

/// A name may hold backticks itself, so only one at the edge of a word opens or closes it. However
/// they are paired, renderers keep both kinds of span from being markup.
pub(crate) fn spans(text: &str) -> Vec<Span<'_>> {
    let ticks = Vec::from_iter(text.match_indices('`').map(|(at, _)| at));
    let opens = |&at: &usize| !text[..at].ends_with(char::is_alphanumeric);
    let closes =
        |at: usize| !text[at + 1..].starts_with(|next: char| next.is_alphanumeric() || next == '`');
    let (mut spans, mut done, mut ticks) = (Vec::new(), 0, ticks.into_iter());
    while let Some(open) = ticks.find(opens)
        && let Some(close) = ticks.find(|&at| closes(at))
    {
        if close > open + 1 {
            spans.extend([Span::Words(&text[done..open]), Span::Name(&text[open + 1..close])]);
            done = close + 1;
        }
    }
    spans.push(Span::Words(&text[done..]));
    spans
}
