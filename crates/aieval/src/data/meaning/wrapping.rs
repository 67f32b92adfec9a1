//! Values in wrapping: `**PASS**`, `Score: 4`, or a judge's reasons around `[[4]]`.

use std::collections::BTreeSet;

use ai_io::Labels;
use ai_reliability::Level;

use super::numbered::{self, MARKS, is_number};
use super::words::words_of;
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
/// More words than this after a lead are reasons.
const LONGEST_VALUE: usize = 5;
/// More labels than this that all start with a verdict are verdicts with their reasons.
const MOST_SHADES: usize = 12;

pub(super) fn holds_a_number(name: &str) -> bool {
    numbered::has_one(core(name, true))
}

pub(super) fn unwrapped(meaning: &Meaning, labels: &Labels) -> Option<Rewriting> {
    let drops_stop = meaning.spec.label_case != Some(LabelCase::Keep);
    let cores: Vec<&str> = labels
        .names()
        .map(|name| if codes::is_blank(name) { name } else { core(name, drops_stop) })
        .collect();
    let is_a_scale = meaning.spec.level.is_some_and(|level| level != Level::Nominal);
    let bare = || cores.iter().map(|&core| core.to_owned()).collect();
    let by_level = numbered::numbers(&cores, is_a_scale)
        .or_else(|| leading_verdicts(&cores))
        .unwrap_or_else(bare);
    if numbered::are_most(&by_level) && !by_level.iter().any(|name| is_number(name)) {
        let note = "Labels that are numbered, but may be no scale, were read as categories. With --level \
                    ordinal, their numbers count.";
        meaning.ledger.note(note.into());
    }
    let is_prose = |name: &&String| name.split_whitespace().count() > 2 * LONGEST_VALUE;
    if 2 * by_level.iter().filter(is_prose).count() > by_level.len().max(MOST_SHADES) {
        let note = "Some scores are whole texts in which no one score is marked. Two agree only if they \
                    are the very same.";
        meaning.ledger.note(note.into());
    }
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
    // A lead that was taken off marked all that is left, and not just its first number.
    let is_whole = is_number(text)
        || (text.len() < name.len()
            && !name.contains('{')
            && text.split_whitespace().count() <= LONGEST_VALUE);
    if is_whole { text } else { marked_number(name).unwrap_or(text) }
}

fn peeled(text: &str, drops_stop: bool) -> Option<&str> {
    // Label Studio saves a rating as a list of one object.
    if text.starts_with("[{") && text.ends_with("}]") && text.matches('{').count() == 1 {
        return peeled(&text[1..text.len() - 1], drops_stop);
    }
    let in_pair = |(open, close): (&str, &str)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        // In accounts, (4) is less than nothing.
        (!inner.contains(open) && (open != "(" || !is_number(inner))).then_some(inner)
    };
    let in_tags = || {
        let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
        rest.strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")
    };
    let after_lead = || {
        let text = text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text);
        let (lead, rest) = text.split_once([':', '='])?;
        let words = words_of(lead);
        let is_lead = !words.is_empty()
            && !lead.contains(['[', '{', '(', '<'])
            && words.iter().all(|word| LEADS.contains(&word.as_str()));
        // With more members, the first is not all that an object says.
        let is_alone = !rest.contains("\":");
        // In `**Score:** 4` the marks close after the colon.
        (is_lead && is_alone).then(|| rest.strip_prefix("**").unwrap_or(rest))
    };
    let before_stop = || text.strip_suffix('.').filter(|inner| drops_stop && !inner.contains('.'));
    PAIRS.into_iter().find_map(in_pair).or_else(in_tags).or_else(after_lead).or_else(before_stop)
}

/// The number that a longer text marks as its score, if it marks just one.
fn marked_number(text: &str) -> Option<&str> {
    let in_brackets =
        text.split("[[").skip(1).filter_map(|rest| Some(rest.split_once("]]")?.0.trim()));
    let after_lead = |(colon, _): (usize, &str)| {
        let lead = text[..colon]
            .trim_end_matches(['*', '"'])
            .rsplit(|letter: char| !letter.is_alphabetic())
            .next()?;
        let rest = text[colon + 1..].trim_start_matches(['*', ' ']);
        let end = rest.find(|letter: char| !letter.is_ascii_digit() && !"./".contains(letter));
        let (number, after) = rest.split_at(end.unwrap_or(rest.len()));
        // In `Score: 4-5` or `Score: 4,5` the number goes on.
        let goes_on = after.starts_with(['-', ',', '%']) && !after[1..].starts_with([' ', '\n']);
        let is_of_a_score = MARKS.contains(&&*lead.to_lowercase());
        (is_of_a_score && !goes_on).then_some(number.trim_end_matches('.'))
    };
    let marked = in_brackets.chain(text.match_indices(':').filter_map(after_lead));
    let mut numbers: BTreeSet<&str> = marked.filter(|number| numbered::has_one(number)).collect();
    numbers.pop_first().filter(|_| numbers.is_empty())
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
    // No shade of a verdict runs to a second line, or follows a `True`.
    let has_a_reason = |text: &&str| {
        let words = words_of(text);
        text.contains('\n')
            || words.len() > 2 * LONGEST_VALUE
            || (words.len() > 1 && ["true", "false"].contains(&words[0].as_str()))
    };
    let are_reasons = cores.len() > MOST_SHADES || cores.iter().any(has_a_reason);
    cores.iter().map(verdict).collect::<Option<_>>().filter(|_| are_reasons)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(labels: &[&str]) -> Option<String> {
        let cores: Vec<&str> = labels.iter().map(|label| core(label, true)).collect();
        numbered::numbers(&cores, false).map(|numbers| numbers.join(" "))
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
        let reasoned = [
            "1. Accuracy: high\n2. Clarity: low\nRating: [[7]]",
            "1. It is right. Score: 5",
            r#"{"score": 2, "why": "3 slips"}"#,
        ];
        assert_eq!(read(&reasoned).unwrap(), "7 5 2");
        assert_eq!(read(&[r#"[{"rating":1}]"#, r#"[{"rating": 2, "id": "x"}]"#]).unwrap(), "1 2");
        assert_eq!(read(&["3/4", "1/2"]).unwrap(), "0.75 0.5");
        assert_eq!(read(&["1 star", "4 stars"]).unwrap(), "1 4");
        assert_eq!(read(&["$0.20", "$3"]).unwrap(), "0.20 3");
        assert_eq!(
            read(&["1 - Very poor", "3: Fair", "Good (4)", "-2 = terrible"]).unwrap(),
            "1 3 4 -2"
        );
        assert_eq!(read(&["1 (schlecht)", "2", "3 (gut)"]).unwrap(), "1 2 3");
    }

    #[test]
    fn numbered_categories_ranges_and_mixed_units_stay_as_they_are() {
        let kept: [&[&str]; 13] = [
            &["1_full_compliance", "2_full_refusal"],
            &["1 - Billing", "2 - Login"],
            &["entailment (0)", "neutral (1)", "contradiction (2)"],
            &["1: Bad grammar", "2: Poor style", "3: Wrong fact", "4: Good"],
            &["1 - Billing", "2 - Login", "2", "3"],
            &["200 OK", "404 Not Found"],
            &["2 errors found, so it gets 4", "1 error found, so it gets 5"],
            &["Score: 2 at first, and then later Score: 4", "1. Fine. Score: 4-5"],
            &["30", "45", "2 min"],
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
    fn an_error_or_no_answer_among_steps_is_left_to_be_refused() {
        for stray in [
            "503 Service Unavailable",
            "429: Too Many Requests",
            "6 - Don't know",
            "0 - Not applicable",
            "(4)",
        ] {
            assert_eq!(read(&["1 - Poor", "5 - Good", stray]).unwrap(), format!("1 5 {stray}"));
        }
    }

    #[test]
    fn a_verdict_is_parted_from_its_reason_but_not_from_its_shade() {
        let reasoned = ["True\n\n# Reason: it compiles", "false", "False: it does not"];
        assert_eq!(leading_verdicts(&reasoned).unwrap(), ["true", "false", "false"]);
        assert_eq!(leading_verdicts(&["Yes, to a great extent", "Yes, a little", "No"]), None);
    }

    #[test]
    fn markup_comes_off_words_only_where_it_is_whole() {
        let cores = ["**PASS**", "Verdict: `fail`.", "(a) or (b)", "n.b.", "type: other"]
            .map(|label| core(label, true));
        assert_eq!(cores, ["PASS", "fail", "(a) or (b)", "n.b.", "type: other"]);
    }
}
