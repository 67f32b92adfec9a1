//! Explains each term of art where a report first uses it.

use std::collections::BTreeSet;

const TERMS: [(&str, &str); 8] = [
    ("alpha", "agreement beyond chance, where 1 is perfect"),
    ("G", "the reliability of a ranking, where 1 is perfect"),
    ("Phi", "the reliability of a score, where 1 is perfect"),
    ("ICC", "the share of a score that is real"),
    ("ECE", "the mean gap between confidence and accuracy"),
    ("index", "a summary where 1 is best"),
    ("p", "how often chance alone would show this much"),
    ("SD", "standard deviations"),
];

#[derive(Default)]
pub(super) struct Glossary {
    explained: BTreeSet<&'static str>,
}

/// Where a term first ends as a word of its own, outside any name in backticks.
fn end_of(term: &str, text: &str) -> Option<usize> {
    let is_ours = |&(at, _): &(usize, &str)| {
        let (before, after) = (&text[..at], &text[at + term.len()..]);
        (before.is_empty() || before.ends_with([' ', '(']))
            && after.starts_with([' ', '.', ','])
            && !after.starts_with(" (")
            && before.matches('`').count() % 2 == 0
    };
    text.match_indices(term).find(is_ours).map(|(at, _)| at + term.len())
}

impl Glossary {
    /// The sentence with the meaning of each new term in brackets. A p-value reads badly that way.
    pub fn inline(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for (term, meaning) in TERMS.into_iter().filter(|(term, _)| *term != "p") {
            if let Some(end) = end_of(term, &text)
                && self.explained.insert(term)
            {
                text.insert_str(end, &format!(" ({meaning})"));
            }
        }
        text
    }

    /// A line on the new terms in some texts; empty if there are none.
    pub fn note(&mut self, texts: &[&str]) -> String {
        let mut meanings = Vec::new();
        for (term, meaning) in TERMS {
            if texts.iter().any(|text| end_of(term, text).is_some()) && self.explained.insert(term)
            {
                meanings.push(format!("{term} is {meaning}"));
            }
        }
        if meanings.is_empty() { String::new() } else { format!("Here {}.", meanings.join("; ")) }
    }
}
