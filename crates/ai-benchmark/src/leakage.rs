//! Whether an item gives away its answer.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::tokens::{is_unspaced, normalised};

const CUES: [&str; 12] = [
    "answer:",
    "answer is",
    "answer is:",
    "answer =",
    "solution:",
    "solution is",
    "result:",
    "result is",
    "correct:",
    "hint:",
    "答案:",
    "答案是",
];
const LISTS: [&str; 6] = ["options:", "choices:", "one of", "choose from", "选项", "candidates:"];
/// With this few different golds, they are a set of classes that a prompt may list.
const MOST_CLASSES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    None,
    /// The gold is there, but is so short that it may be by chance.
    Short,
    Clear,
}

/// Whether each text holds its gold, other than as a listed choice or by chance.
///
/// A short number, a letter or a yes or no counts after a cue such as `Answer:`, or if items hold
/// their own golds far more often than each other's.
pub fn leaks(texts: &[&str], golds: &[&str]) -> Vec<bool> {
    let golds: Vec<String> = golds
        .par_iter()
        .map(|gold| normalised(gold).trim().trim_end_matches('.').to_owned())
        .collect();
    let mut classes = BTreeSet::new();
    let few = golds
        .iter()
        .filter(|gold| !gold.is_empty())
        .all(|gold| !classes.insert(gold.as_str()) || classes.len() <= MOST_CLASSES);
    if !few || 2 * classes.len() > golds.len() {
        classes.clear();
    }
    let short: Vec<&str> = golds.iter().map(String::as_str).filter(|gold| is_short(gold)).collect();
    let examine = |(item, (text, gold)): (usize, (&&str, &String))| {
        let text = normalised(text);
        let stranger = is_short(gold).then(|| short[(item * 7919 + short.len() / 2) % short.len()]);
        let by_chance = stranger
            .filter(|other| other != gold)
            .map(|other| sign(&text, other, &classes) > Sign::None);
        (sign(&text, gold, &classes), by_chance)
    };
    let signs: Vec<(Sign, Option<bool>)> =
        texts.par_iter().zip(&golds).enumerate().map(examine).collect();
    let count = |holds: fn(&(Sign, Option<bool>)) -> bool| {
        signs.iter().filter(|sign| holds(sign)).count() as f64
    };
    let own = count(|sign| sign.0 == Sign::Short);
    let chance = count(|sign| sign.1 == Some(true)) / count(|sign| sign.1.is_some()).max(1.0);
    let beyond_chance = own >= 4.0
        && own / short.len() as f64 > (3.0 * chance + 0.1).min((1.0 + chance) / 2.0 + 0.1);
    signs
        .iter()
        .map(|&(sign, _)| sign == Sign::Clear || (sign == Sign::Short && beyond_chance))
        .collect()
}

fn is_short(gold: &str) -> bool {
    let is_number = !gold.chars().any(char::is_alphabetic);
    let digits = gold.trim_matches(['0', ',', '.']).bytes().filter(u8::is_ascii_digit).count();
    let is_letter = gold.trim_matches(['(', ')']).chars().count() == 1;
    !gold.is_empty()
        && ((is_number && digits < 4)
            || is_letter
            || ["yes", "no", "true", "false"].contains(&gold))
}

/// The text before and after each place where `gold` stands as whole words.
fn places<'a>(text: &'a str, gold: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let runs_on = |edge: Option<char>, next: Option<char>, beyond: Option<char>| {
        let in_word = |letter: Option<char>| {
            letter.is_some_and(|letter| letter.is_alphanumeric() && !is_unspaced(letter))
        };
        let is_digit = |letter: Option<char>| letter.is_some_and(|letter| letter.is_ascii_digit());
        (in_word(edge) && in_word(next))
            || (is_digit(edge) && matches!(next, Some('.' | ',')) && is_digit(beyond))
    };
    // `contains` is the much faster search, and most texts fail it.
    let found = (!gold.is_empty() && text.contains(gold)).then(|| text.match_indices(gold));
    found.into_iter().flatten().map(move |(at, _)| (&text[..at], &text[at + gold.len()..])).filter(
        move |(before, after)| {
            let (mut left, mut right) = (before.chars().rev(), after.chars());
            !runs_on(gold.chars().next(), left.next(), left.next())
                && !runs_on(gold.chars().next_back(), right.next(), right.next())
        },
    )
}

fn sign(text: &str, gold: &str, classes: &BTreeSet<&str>) -> Sign {
    let has_options = || {
        text.match_indices(char::is_whitespace)
            .filter(|&(at, _)| ends_in_a_marker(&text[..at]))
            .nth(1)
            .is_some()
    };
    let of_place = |(before, after): (&str, &str)| {
        let lead = before.trim_end_matches([' ', '\t', '"', '\'', '(', '[', '*', '$']);
        if is_an_alternative(lead, after) {
            Sign::None
        } else if CUES.iter().any(|cue| lead.trim_end().ends_with(cue))
            && !(gold == "a" && after.starts_with(' '))
        {
            Sign::Clear
        } else if ((ends_in_a_marker(lead)
            || (gold.len() == 1
                && after.starts_with([')', '.', ':'])
                && ends_in_a_marker(&text[..=text.len() - after.len()])))
            && has_options())
            || LISTS.iter().any(|list| lead.contains(list))
            || (!is_short(gold)
                && classes
                    .iter()
                    .any(|class| *class != gold && places(text, class).next().is_some()))
        {
            Sign::None
        } else if is_short(gold) {
            Sign::Short
        } else {
            Sign::Clear
        }
    };
    places(text, gold).take(50).map(of_place).max().unwrap_or(Sign::None)
}

/// As in `red or blue`, `yes/no` and `red, green or blue`.
fn is_an_alternative(lead: &str, after: &str) -> bool {
    let after = after.trim_start_matches(['"', '\'', ')']);
    let clause = after.split(['.', '?', '\n']).next().unwrap_or(after);
    let lead =
        [" the", " a", " an"].iter().find_map(|article| lead.strip_suffix(article)).unwrap_or(lead);
    lead.ends_with(" or")
        || lead.ends_with('/')
        || after.starts_with('/')
        || after.starts_with(" or ")
        || (after.starts_with(',') && clause.contains(" or "))
}

/// As in `B)`, `(b)`, `2.` and a bullet.
fn ends_in_a_marker(lead: &str) -> bool {
    let word = lead.rsplit(char::is_whitespace).next().unwrap_or(lead);
    let name = word.trim_start_matches(['(', '[']).strip_suffix([')', '.', ':', ']']);
    let starts_a_line = lead[..lead.len() - word.len()].trim_end_matches(' ').ends_with('\n');
    match name.map(str::as_bytes) {
        Some([b'a'..=b'j']) => true,
        Some([b'0'..=b'9']) => starts_a_line || word.ends_with(')'),
        _ => starts_a_line && ["-", "•"].contains(&word),
    }
}
