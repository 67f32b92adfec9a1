//! Whether an item gives away its answer.

use std::collections::BTreeSet;

use ai_core::control;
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
/// A number with fewer significant digits can be in a text by chance.
const TELLING_DIGITS: usize = 4;
/// Fewer short golds in their own texts are no pattern.
const FEWEST_SHORT_LEAKS: usize = 4;
/// Short golds leak if they are this many times as common in their own texts as in others, and
/// more common by that share besides.
const CHANCE_RATIO: f64 = 3.0;
const CHANCE_MARGIN: f64 = 0.1;
/// A prime, which pairs each item with the gold of a distant one.
const STRIDE: usize = 7919;
/// Each place is checked against the whole text, so only the first few are.
const MOST_PLACES: usize = 50;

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
///
/// ```
/// let texts = ["What is 6 times 7? Answer: 42", "Is it red, green or blue?"];
/// assert_eq!(ai_benchmark::leaks(&texts, &["42", "red"]), [true, false]);
/// ```
pub fn leaks(texts: &[&str], golds: &[&str]) -> Vec<bool> {
    let golds: Vec<String> = golds
        .par_iter()
        .map(|gold| normalised(gold).trim().trim_end_matches('.').to_owned())
        .collect();
    let classes = classes(&golds);
    let short: Vec<&str> = golds.iter().map(String::as_str).filter(|gold| is_short(gold)).collect();
    let examine = |(item, (text, gold)): (usize, (&&str, &String))| {
        control::checkpoint();
        let text = normalised(text);
        let stranger =
            is_short(gold).then(|| short[(item * STRIDE + short.len() / 2) % short.len()]);
        let holds_stranger = stranger
            .filter(|other| other != gold)
            .map(|other| sign(&text, other, &classes) > Sign::None);
        Signs { own: sign(&text, gold, &classes), holds_stranger }
    };
    let signs: Vec<Signs> = texts.par_iter().zip(&golds).enumerate().map(examine).collect();
    let least = if is_beyond_chance(&signs, short.len()) { Sign::Short } else { Sign::Clear };
    signs.iter().map(|signs| signs.own >= least).collect()
}

/// What one text shows.
struct Signs {
    own: Sign,
    /// If its gold is short, whether it holds another item's short gold.
    holds_stranger: Option<bool>,
}

/// The different golds, if they are few and recur.
fn classes(golds: &[String]) -> BTreeSet<&str> {
    let mut classes = BTreeSet::new();
    for gold in golds.iter().filter(|gold| !gold.is_empty()) {
        classes.insert(gold.as_str());
        if classes.len() > MOST_CLASSES || 2 * classes.len() > golds.len() {
            return BTreeSet::new();
        }
    }
    classes
}

/// Whether texts hold their own short golds far more often than each other's.
fn is_beyond_chance(signs: &[Signs], short_golds: usize) -> bool {
    let own = signs.iter().filter(|signs| signs.own == Sign::Short).count();
    let strangers = signs.iter().filter_map(|signs| signs.holds_stranger);
    let chance =
        strangers.clone().filter(|&holds| holds).count() as f64 / strangers.count().max(1) as f64;
    // Where chance is high no ratio can be reached, so halfway to certainty will do.
    let bar = (CHANCE_RATIO * chance).min((1.0 + chance) / 2.0) + CHANCE_MARGIN;
    own >= FEWEST_SHORT_LEAKS && own as f64 / short_golds as f64 > bar
}

fn is_short(gold: &str) -> bool {
    let is_number = !gold.chars().any(char::is_alphabetic);
    let digits = gold.trim_matches(['0', ',', '.']).bytes().filter(u8::is_ascii_digit).count();
    let is_letter = gold.trim_matches(['(', ')']).chars().count() == 1;
    !gold.is_empty()
        && ((is_number && digits < TELLING_DIGITS)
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
    let is_among_classes = || {
        !is_short(gold)
            && classes.iter().any(|class| *class != gold && places(text, class).next().is_some())
    };
    let of_place = |(before, after): (&str, &str)| {
        let lead = before.trim_end_matches([' ', '\t', '"', '\'', '(', '[', '*', '$']);
        // As in `Answer: a bird`.
        let is_article = gold == "a" && after.starts_with(' ');
        let is_a_marker = || {
            gold.len() == 1
                && after.starts_with([')', '.', ':'])
                && ends_in_a_marker(&text[..=text.len() - after.len()])
        };
        let is_an_option = || (ends_in_a_marker(lead) || is_a_marker()) && has_options();
        let is_in_a_list = || LISTS.iter().any(|list| lead.contains(list));
        if is_an_alternative(lead, after) {
            Sign::None
        } else if CUES.iter().any(|cue| lead.trim_end().ends_with(cue)) && !is_article {
            Sign::Clear
        } else if is_an_option() || is_in_a_list() || is_among_classes() {
            Sign::None
        } else if is_short(gold) {
            Sign::Short
        } else {
            Sign::Clear
        }
    };
    places(text, gold).take(MOST_PLACES).map(of_place).max().unwrap_or(Sign::None)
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
