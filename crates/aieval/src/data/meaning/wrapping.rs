//! Scores in wrapping: `**PASS**`, `Score: 4`, `4/5`, `4 - Good`.

use std::collections::{BTreeMap, BTreeSet};

use ai_io::Labels;
use ai_reliability::Level;

use super::words::{has_any, words_of};
use super::{Meaning, Rewriting, codes, verdicts};
use crate::LabelCase;

/// The marks that may stand on both sides of a value, the longer first.
const PAIRS: [(&str, &str); 9] = [
    ("**", "**"),
    ("__", "__"),
    ("[[", "]]"),
    ("*", "*"),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("(", ")"),
    ("“", "”"),
];
/// What a judge writes before the colon.
const LEADS: [&str; 14] = [
    "score",
    "rating",
    "grade",
    "verdict",
    "answer",
    "label",
    "result",
    "decision",
    "judgment",
    "judgement",
    "final",
    "overall",
    "my",
    "total",
];
/// Words that make numbered labels a scale, where they could be a list of topics.
const DEGREES: [&str; 36] = [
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
/// More labels than this that all start with a verdict are verdicts with their reasons.
const MOST_SHADES: usize = 12;

pub(super) fn is_number(text: &str) -> bool {
    let digits = text.trim_end_matches('%').trim_end().replace(',', ".").replace('−', "-");
    digits.parse().is_ok_and(f64::is_finite)
}

pub(super) fn holds_a_number(name: &str) -> bool {
    Numbered::of(core(name, true)).is_some()
}

pub(super) fn unwrapped(meaning: &Meaning, labels: &Labels) -> Option<Rewriting> {
    let drops_stop = meaning.spec.label_case != Some(LabelCase::Keep);
    let cores: Vec<&str> = labels
        .names()
        .map(|name| if codes::is_blank(name) { name } else { core(name, drops_stop) })
        .collect();
    let is_a_scale = meaning.spec.level.is_some_and(|level| level != Level::Nominal);
    let bare = || cores.iter().map(|&core| core.to_owned()).collect();
    let by_level =
        numbers(&cores, is_a_scale).or_else(|| leading_verdicts(&cores)).unwrap_or_else(bare);
    Rewriting::by_example(labels, by_level)
}

/// A value without its markup, its lead and any closing full stop.
fn core(name: &str, drops_stop: bool) -> &str {
    let mut text = name;
    while let Some(inner) =
        peeled(text, drops_stop).map(str::trim).filter(|inner| !inner.is_empty())
    {
        text = inner;
    }
    text
}

fn peeled(text: &str, drops_stop: bool) -> Option<&str> {
    let in_pair = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(open))
    };
    let in_tags = || {
        let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
        rest.strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")
    };
    let after_lead = || {
        let text = text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text);
        let (lead, rest) = text.split_once([':', '='])?;
        let words = words_of(lead);
        let is_lead = !words.is_empty() && words.iter().all(|word| LEADS.contains(&word.as_str()));
        // In `**Score:** 4` the marks close after the colon.
        is_lead.then(|| rest.strip_prefix("**").unwrap_or(rest))
    };
    let before_stop = || text.strip_suffix('.').filter(|inner| drops_stop && !inner.contains('.'));
    PAIRS.into_iter().find_map(in_pair).or_else(in_tags).or_else(after_lead).or_else(before_stop)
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
        bare.or_else(leading).or_else(in_brackets)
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
        if let Some(wording) = text.strip_prefix(['-', '–', '—', ':', '=', '.', ')', '(']) {
            // A range or a date goes on in digits.
            let wording = wording.trim().trim_end_matches(')');
            return wording.starts_with(char::is_alphabetic).then_some(Self::Wording(wording));
        }
        let is_apart = text.len() < rest.len() && text.starts_with(char::is_alphabetic);
        match rest {
            _ if !is_apart => None,
            _ if rest.starts_with(['\n', '\r']) || text.contains(' ') => Some(Self::Wording(text)),
            _ => {
                Some(Self::Unit(text.strip_suffix('s').filter(|one| one.len() > 1).unwrap_or(text)))
            }
        }
    }
}

/// Each label's number, if most have one and they are all on one scale.
fn numbers(cores: &[&str], is_a_scale: bool) -> Option<Vec<String>> {
    let parsed: Vec<Option<Numbered>> = cores.iter().map(|core| Numbered::of(core)).collect();
    let all: Vec<Numbered> = parsed.iter().flatten().copied().collect();
    // A stray word among them is left for the error that names it.
    if 2 * all.len() <= cores.iter().filter(|core| !codes::is_blank(core)).count() {
        return None;
    }
    let besides: BTreeSet<Beside> = all.iter().map(|one| one.beside).collect();
    let has_bare = besides.contains(&Beside::Nothing);
    let tops = besides.iter().filter(|beside| matches!(beside, Beside::OutOf(_))).count();
    let as_shares = tops > 1 && tops == besides.len();
    let is_uniform = besides.len() == 1 + usize::from(has_bare);
    if !as_shares && !is_uniform && (tops > 1 || !are_steps(&all, has_bare || is_a_scale)) {
        return None;
    }
    let value = |text: &str| text.replace(',', ".").parse().unwrap_or(f64::NAN);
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
fn are_steps(all: &[Numbered], is_known: bool) -> bool {
    let (mut wordings, mut numbers_of_unit) =
        (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, usize>::new());
    for one in all {
        if let Beside::Unit(text) | Beside::Wording(text) = one.beside {
            wordings.entry(one.number).or_default().insert(text.to_lowercase());
        }
        if let Beside::Unit(unit) = one.beside {
            *numbers_of_unit.entry(unit).or_default() += 1;
        }
    }
    // `900 ms` beside `2 s` is no wording.
    if numbers_of_unit.values().any(|&numbers| numbers > 1) {
        return false;
    }
    let gives_reasons = wordings.values().any(|own| own.len() > 2);
    is_known
        || gives_reasons
        || wordings.values().flatten().any(|wording| has_any(wording, &DEGREES))
}

/// `PASS: the answer cites its source`. A few labels such as `Yes, mostly` are shades, and stay.
fn leading_verdicts(cores: &[&str]) -> Option<Vec<String>> {
    let verdict = |text: &&str| {
        let first =
            core(text.split([':', ',', '.', '-', '–', '—', '(', '\n']).next()?.trim(), false);
        match verdicts::side_of(first) {
            Some(_) => Some(first.to_lowercase()),
            None => codes::is_blank(text).then(|| (*text).to_owned()),
        }
    };
    cores.iter().map(verdict).collect::<Option<_>>().filter(|_| cores.len() > MOST_SHADES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(labels: &[&str]) -> Option<String> {
        let cores: Vec<&str> = labels.iter().map(|label| core(label, true)).collect();
        numbers(&cores, false).map(|numbers| numbers.join(" "))
    }

    #[test]
    fn a_number_comes_out_of_any_usual_wrapping() {
        let wrapped = [
            "**Score:** 4",
            "Rating: [[3]]",
            "<score>2</score>",
            r#"{"score": 1}"#,
            "Final score = 4.5",
            "5.",
        ];
        assert_eq!(read(&wrapped).unwrap(), "4 3 2 1 4.5 5");
        assert_eq!(read(&["4/5", "Score: 3 / 5", "2 out of 5", "1"]).unwrap(), "4 3 2 1");
        assert_eq!(read(&["3/4", "1/2"]).unwrap(), "0.75 0.5");
        assert_eq!(read(&["1 star", "4 stars"]).unwrap(), "1 4");
        assert_eq!(read(&["$0.20", "$3"]).unwrap(), "0.20 3");
        assert_eq!(
            read(&["1 - Very poor", "3: Fair", "Good (4)", "-2 = awful"]).unwrap(),
            "1 3 4 -2"
        );
        assert_eq!(read(&["1 (schlecht)", "2", "3 (gut)"]).unwrap(), "1 2 3");
    }

    #[test]
    fn numbered_categories_ranges_and_mixed_units_stay_as_they_are() {
        let kept: [&[&str]; 6] = [
            &["1_full_compliance", "2_full_refusal"],
            &["1 - Billing", "2 - Login"],
            &["1-2", "3-5"],
            &["2024-03-01", "2024-03-02"],
            &["900 ms", "800 ms", "2 s"],
            &["3/4", "1/2", "2"],
        ];
        for labels in kept {
            assert_eq!(read(labels), None, "{labels:?}");
        }
    }

    #[test]
    fn markup_comes_off_words_only_where_it_is_whole() {
        let cores = ["**PASS**", "Verdict: `fail`.", "(a) or (b)", "n.b.", "type: other"]
            .map(|label| core(label, true));
        assert_eq!(cores, ["PASS", "fail", "(a) or (b)", "n.b.", "type: other"]);
    }
}
