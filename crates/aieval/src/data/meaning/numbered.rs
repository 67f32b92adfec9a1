//! A number with something beside it: `4/5`, `4 stars`, `4 - Good`.

use std::collections::{BTreeMap, BTreeSet};

use super::codes;
use super::words::{has_any, words_of};

/// Words that make numbered labels a scale, where they could be a list of topics.
const DEGREES: [&str; 42] = [
    "average",
    "acceptable",
    "outstanding",
    "highly",
    "sometimes",
    "adequate",
    "very",
    "not",
    "somewhat",
    "slightly",
    "moderately",
    "extremely",
    "strongly",
    "mostly",
    "partially",
    "completely",
    "poor",
    "bad",
    "fair",
    "good",
    "excellent",
    "terrible",
    "agree",
    "disagree",
    "neutral",
    "never",
    "rarely",
    "often",
    "always",
    "low",
    "medium",
    "high",
    "worst",
    "best",
    "worse",
    "better",
    "perfect",
    "satisfied",
    "likely",
    "minor",
    "major",
    "severe",
];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// The words that mark a score in the middle of a text.
pub(super) const MARKS: [&str; 3] = ["score", "rating", "grade"];
/// A wording with one of these is an answer that has no place on the scale.
const NO_ANSWERS: [&str; 14] = [
    "applicable",
    "know",
    "unsure",
    "not sure",
    "cannot",
    "can t",
    "no opinion",
    "no answer",
    "prefer not",
    "n a",
    "skip",
    "skipped",
    "timeout",
    "unavailable",
];
/// Units that only say that a number is a score, which bare numbers then are too.
const POINTS: [&str; 3] = ["star", "point", "pt"];
/// A larger number with a wording is some code, such as a server's.
const HIGHEST_STEP: f64 = 100.0;
/// After `1.` or a mere space, more words than this are a list or a sentence.
const LONGEST_ANCHOR: usize = 4;
/// A scale with bare steps words only its ends and its middle.
const MOST_ANCHORS: usize = 3;

pub(super) fn is_number(text: &str) -> bool {
    let digits = text.trim_end_matches('%').trim_end().replace(',', ".").replace('−', "-");
    digits.parse().is_ok_and(f64::is_finite)
}

pub(super) fn has_one(text: &str) -> bool {
    Numbered::of(text).is_some()
}

/// Whether most of the labels have a number.
pub(super) fn are_most(labels: &[impl AsRef<str>]) -> bool {
    let known = labels.iter().map(AsRef::as_ref).filter(|label| !codes::is_blank(label));
    2 * known.clone().filter(|label| has_one(label)).count() > known.count()
}

fn value(number: &str) -> f64 {
    number.replace(',', ".").parse().unwrap_or(f64::NAN)
}

/// A number, and what stands beside it.
#[derive(Clone, Copy)]
struct Numbered<'a> {
    number: &'a str,
    beside: Beside<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Beside<'a> {
    Nothing,
    OutOf(&'a str),
    Unit(&'a str),
    Wording(&'a str),
}

impl<'a> Numbered<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let numbered = |number: &'a str, beside| {
            is_number(number.trim()).then(|| Self { number: number.trim(), beside })
        };
        if let Some(amount) = text.strip_prefix(CURRENCIES) {
            return numbered(amount, Beside::Unit(&text[..text.len() - amount.len()]));
        }
        let bare = numbered(text, Beside::Nothing);
        let in_brackets = || {
            let (wording, number) = text.strip_suffix(')')?.rsplit_once('(')?;
            numbered(number, Beside::Wording(wording.trim()))
        };
        let leading = || {
            let is_of_a_number = |at: usize, letter: char| {
                letter.is_ascii_digit()
                    || (at == 0 && matches!(letter, '-' | '+'))
                    || (matches!(letter, '.' | ',')
                        && text[at + 1..].starts_with(|next: char| next.is_ascii_digit()))
            };
            let (end, _) = text.char_indices().find(|&(at, letter)| !is_of_a_number(at, letter))?;
            numbered(&text[..end], Beside::of(&text[end..])?)
        };
        bare.or_else(leading).or_else(in_brackets).filter(|found| match found.beside {
            Beside::Wording(wording) => is_a_step(found.number, wording),
            _ => true,
        })
    }
}

impl<'a> Beside<'a> {
    /// From what follows a number.
    fn of(rest: &'a str) -> Option<Self> {
        let text = rest.trim_start();
        if let Some(top) =
            ["/", "out of ", "of "].into_iter().find_map(|mark| text.strip_prefix(mark))
        {
            return is_number(top.trim()).then(|| Self::OutOf(top.trim()));
        }
        let is_short = text.split_whitespace().count() <= LONGEST_ANCHOR;
        let after_a_mark = text.strip_prefix(['-', '–', '—', ':', '=', '(']);
        if let Some(wording) = after_a_mark.or(text.strip_prefix(['.', ')']).filter(|_| is_short)) {
            // A range or a date goes on in digits.
            let wording = wording.trim().trim_end_matches(')');
            return wording.starts_with(char::is_alphabetic).then_some(Self::Wording(wording));
        }
        let is_apart = text.len() < rest.len() && text.starts_with(char::is_alphabetic);
        match rest {
            _ if !is_apart => None,
            _ if rest.starts_with(['\n', '\r']) => Some(Self::Wording(text)),
            _ if text.contains(' ') => is_short.then_some(Self::Wording(text)),
            _ => {
                Some(Self::Unit(text.strip_suffix('s').filter(|one| one.len() > 1).unwrap_or(text)))
            }
        }
    }
}

fn is_a_step(number: &str, wording: &str) -> bool {
    let words = words_of(wording);
    let phrases = format!(" {} ", words.join(" "));
    let is_no_answer = words.len() <= 2 * LONGEST_ANCHOR
        && NO_ANSWERS.iter().any(|phrase| phrases.contains(&format!(" {phrase} ")));
    let may_hold_another =
        has_any(wording, &MARKS) && wording.contains(|letter: char| letter.is_ascii_digit());
    value(number).abs() <= HIGHEST_STEP && !words.is_empty() && !is_no_answer && !may_hold_another
}

/// Each label's number, if most have one and they are all on one scale. A stray label stays, for the
/// error that names it.
pub(super) fn numbers(cores: &[&str], is_a_scale: bool) -> Option<Vec<String>> {
    if !are_most(cores) {
        return None;
    }
    let parsed: Vec<Option<Numbered>> = cores.iter().map(|core| Numbered::of(core)).collect();
    let all: Vec<Numbered> = parsed.iter().flatten().copied().collect();
    let mut besides: BTreeSet<Beside> = all.iter().map(|one| one.beside).collect();
    let has_bare = besides.remove(&Beside::Nothing);
    let tops = besides.iter().filter(|beside| matches!(beside, Beside::OutOf(_))).count();
    let as_shares = tops > 1 && tops == besides.len() && !has_bare;
    let is_uniform = match Vec::from_iter(besides)[..] {
        [] | [Beside::OutOf(_)] => true,
        [Beside::Unit(unit)] => !has_bare || POINTS.contains(&unit) || unit.starts_with(CURRENCIES),
        _ => false,
    };
    if !as_shares && !is_uniform && (tops > 1 || !are_steps(&all, is_a_scale)) {
        return None;
    }
    let read = |(core, parsed): (&&str, Option<Numbered>)| match parsed {
        Some(Numbered { number, beside: Beside::OutOf(top) }) if as_shares => {
            (value(number) / value(top)).to_string()
        }
        Some(Numbered { number, .. }) => number.to_owned(),
        None => (*core).to_owned(),
    };
    Some(cores.iter().zip(parsed).map(read).collect())
}

/// Whether numbers with wordings are the steps of a scale, and not the numbers of categories.
fn are_steps(all: &[Numbered], is_a_scale: bool) -> bool {
    let (mut wordings, mut bare) = (BTreeMap::<&str, BTreeSet<String>>::new(), BTreeSet::new());
    let (mut numbers_of_unit, mut has_units) = (BTreeMap::<&str, usize>::new(), false);
    for one in all {
        if let Beside::Unit(text) | Beside::Wording(text) = one.beside {
            wordings.entry(one.number).or_default().insert(text.to_lowercase());
        } else {
            bare.insert(one.number);
        }
        if let Beside::Unit(unit) = one.beside {
            *numbers_of_unit.entry(unit).or_default() += 1;
            has_units = true;
        }
    }
    // `900 ms` beside `2 s` is no wording.
    if numbers_of_unit.values().any(|&numbers| numbers > 1) {
        return false;
    }
    let gives_reasons = wordings.values().any(|own| own.len() > 2);
    let is_anchored = !has_units
        && !bare.is_empty()
        && (2..=MOST_ANCHORS).contains(&wordings.len())
        && wordings.keys().all(|number| !bare.contains(number));
    (is_a_scale && (bare.is_empty() || !has_units))
        || gives_reasons
        || is_anchored
        || are_degrees(wordings.values().flatten())
}

/// The steps of a scale differ in degree. Categories each have a subject of their own.
fn are_degrees<'a>(wordings: impl Iterator<Item = &'a String>) -> bool {
    // What follows a colon or a bracket only explains the step.
    let name =
        |wording: &String| words_of(wording.split([':', '(', ',', '–']).next().unwrap_or_default());
    let names: BTreeSet<Vec<String>> = wordings.map(name).collect();
    let is_degree = |word: &String| DEGREES.contains(&word.as_str());
    let is_own = |word: &String| names.iter().filter(|other| other.contains(word)).count() == 1;
    let has_a_subject =
        |name: &&Vec<String>| name.last().is_some_and(|last| !is_degree(last) && is_own(last));
    names.iter().flatten().any(is_degree)
        && 2 * names.iter().filter(has_a_subject).count() <= names.len()
}
