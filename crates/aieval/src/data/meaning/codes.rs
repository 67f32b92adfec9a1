//! Values that stand for no score.

use ai_io::{Labels, is_missing};
use ai_report::format::counted;

use super::scales::{FEWEST_SCORES, FIVE_POINTS, PERCENT, TEN_POINTS};
use super::words::{has_any, is_an_amount};
use super::{Meaning, Rewriting, Values, numbered, relabelled, verdicts};
use crate::Error;
use crate::error::{quoted, sample_of};
use crate::spec::split_names;

/// What other programs write for no value. Among words, some of these could be labels.
const USUAL_BLANKS: [&str; 14] = [
    "none",
    "<na>",
    "nil",
    "undefined",
    "missing",
    "n.a.",
    "\\n",
    "#null!",
    "-",
    "--",
    "–",
    "—",
    ".",
    "?",
];
/// The codes of surveys and of scripts.
const HIGH_CODES: [f64; 10] = [9.0, 77.0, 88.0, 97.0, 98.0, 99.0, 888.0, 999.0, 9999.0, 99999.0];
const LOW_CODES: [f64; 11] =
    [-1.0, -2.0, -7.0, -8.0, -9.0, -88.0, -98.0, -99.0, -100.0, -999.0, -9999.0];
/// Below this top, -1 can be a step of a scale that is nearly centred on zero.
const LOWEST_TOP: f64 = 4.0;
/// The headers of what can well be negative.
const SIGNED: [&str; 10] = [
    "reward",
    "return",
    "net",
    "delta",
    "diff",
    "difference",
    "change",
    "gain",
    "profit",
    "advantage",
];
/// The bottom of a scale of agreement that is centred on zero.
const LOWEST_STEP: f64 = -3.0;

pub(super) fn is_blank(name: &str) -> bool {
    is_missing(name) || USUAL_BLANKS.contains(&&*name.to_lowercase())
}

pub(crate) fn is_usual_code(value: f64) -> bool {
    HIGH_CODES.contains(&value) || LOW_CODES.contains(&value)
}

/// Those of `--missing-codes`. Zero and one are values of any outcome, so they hold for scores only.
fn named<'a>(
    meaning: &Meaning,
    values: Values,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Vec<String> {
    let mut codes = split_names(&meaning.spec.missing_codes, known);
    if !meaning.is_score(values.column) {
        codes.retain(|code| !matches!(code.parse(), Ok(0.0 | 1.0)));
    }
    codes
}

fn note(meaning: &Meaning, values: Values, cells: usize) {
    let (header, cells) = (values.header(), counted(cells, "value"));
    meaning.ledger.note(format!("In {header}, --missing-codes made {cells} missing."));
}

pub(super) fn blank_numbers(
    meaning: &Meaning,
    values: Values,
    numbers: &[f64],
) -> Option<Vec<f64>> {
    let codes = named(meaning, values, std::iter::empty());
    let codes: Vec<f64> = codes.iter().filter_map(|code| code.parse().ok()).collect();
    if codes.is_empty() {
        return None;
    }
    let cells = numbers.iter().filter(|number| codes.contains(number)).count();
    if cells > 0 {
        note(meaning, values, cells);
    }
    Some(
        numbers
            .iter()
            .map(|number| if codes.contains(number) { f64::NAN } else { *number })
            .collect(),
    )
}

pub(super) fn blank_named(meaning: &Meaning, values: Values, labels: Labels) -> Labels {
    let codes = named(meaning, values, labels.names());
    let is_code = |name: &str| {
        let is_same = |code: &String| match (code.parse::<f64>(), name.parse::<f64>()) {
            (Ok(code), Ok(number)) => code == number,
            _ => code.to_lowercase() == name.to_lowercase(),
        };
        codes.iter().any(is_same)
    };
    if !labels.names().any(is_code) {
        return labels;
    }
    let levels = labels.names().zip(labels.factor().counts());
    note(
        meaning,
        values,
        levels.filter(|(name, _)| is_code(name)).map(|(_, rows)| rows as usize).sum(),
    );
    relabelled(&labels, labels.names().map(|name| if is_code(name) { "" } else { name }))
}

/// Among numbers, or among yes and no, `None` and a dash can only mean that there is no value.
pub(super) fn blank_usual(_: &Meaning, labels: &Labels) -> Option<Rewriting> {
    let (blanks, rest): (Vec<&str>, Vec<&str>) =
        labels.names().filter(|name| !is_missing(name)).partition(|name| is_blank(name));
    let are_numbers = rest.iter().all(|name| numbered::is_number(name));
    let has_side = |side| rest.iter().any(|name| verdicts::side_of(name) == Some(side));
    let are_verdicts = rest.iter().all(|name| verdicts::side_of(name).is_some())
        && has_side(true)
        && has_side(false);
    if blanks.is_empty() || rest.is_empty() || !(are_numbers || are_verdicts) {
        return None;
    }
    let by_level =
        labels.names().map(|name| if is_blank(name) { String::new() } else { name.to_owned() });
    Some(Rewriting {
        by_level: by_level.collect(),
        note: format!("{} stood for no value", sample_of(blanks.iter())),
    })
}

/// The scores that are not under suspicion.
struct Scale {
    scores: usize,
    least: f64,
    most: f64,
    is_whole: bool,
}

impl Scale {
    fn of(scores: impl Iterator<Item = f64>) -> Self {
        let mut scale = Self { scores: 0, least: f64::MAX, most: f64::MIN, is_whole: true };
        for score in scores.filter(|score| !score.is_nan()) {
            scale.scores += 1;
            (scale.least, scale.most) = (scale.least.min(score), scale.most.max(score));
            scale.is_whole &= score.fract() == 0.0;
        }
        scale
    }

    /// Whether a usual code that occurs so many times lies where no score of this scale would.
    fn excludes(&self, code: f64, times: usize) -> bool {
        let Self { least, most, is_whole, .. } = *self;
        if self.scores < FEWEST_SCORES || least == most {
            return false;
        }
        match code {
            9.0 => is_whole && least == 1.0 && most <= FIVE_POINTS && times > 1,
            // It is a real step of -1, 0 and 1, and a real value beside other negative ones.
            -1.0 => {
                let is_share = !is_whole && most <= 1.0;
                let is_rating =
                    most >= LOWEST_TOP && (times > 1 || most == TEN_POINTS || most == PERCENT);
                least >= 0.0 && most <= PERCENT && (least >= 1.0 || is_rating || is_share)
            }
            // A scale from -2 to 2 may lack a zero.
            -2.0 => is_whole && least >= 1.0 && (LOWEST_TOP..=TEN_POINTS).contains(&most),
            -9.0..=-7.0 => is_whole && least >= 0.0 && most <= TEN_POINTS,
            ..0.0 => {
                least >= LOWEST_STEP && most <= PERCENT && (least >= 0.0 || most <= TEN_POINTS)
            }
            ..PERCENT => most <= TEN_POINTS,
            _ => most <= PERCENT,
        }
    }
}

pub(super) fn refuse_off_the_scale(values: Values, scores: &[f64]) -> Result<(), Error> {
    let (least, most) = ai_core::summary::extremes(scores);
    let header = values.frame.header(values.column);
    let (has_top, has_bottom) = (!is_an_amount(header), !has_any(header, &SIGNED));
    // The other codes at that end go with the outermost, as 98 does with 99.
    let is_high = |score: f64| {
        has_top
            && HIGH_CODES.contains(&most)
            && HIGH_CODES.contains(&score)
            && (score > TEN_POINTS || score == most)
    };
    let is_low =
        |score: f64| has_bottom && LOW_CODES.contains(&least) && LOW_CODES.contains(&score);
    for code in [most, least].into_iter().filter(|&code| is_high(code) || is_low(code)) {
        // A top score of 9 or 99 is no code to the rule for the bottom, if it is none to its own.
        let is_suspect =
            |score: f64| if code > 0.0 { is_high(score) || is_low(score) } else { is_low(score) };
        let scale = Scale::of(scores.iter().copied().filter(|&score| !is_suspect(score)));
        let mut rows = (0..scores.len()).filter(|&row| scores[row] == code).peekable();
        let Some(&row) = rows.peek() else { continue };
        if scale.excludes(code, rows.count()) {
            let problem = format!(
                "while the other scores run from {} to {}, so it may stand for no score; if it does, pass \
                 --missing-codes={code}, and if it is a score, pass --as-is codes",
                scale.least, scale.most
            );
            return Err(values.fault(row, &code.to_string(), &problem).blaming("missing-codes"));
        }
    }
    Ok(())
}

/// The remedy for a value that is taken for a code.
pub(super) fn remedy(code: &str) -> String {
    format!(
        "if it stands for no score, give --missing-codes {}, and if not, pass --as-is codes",
        quoted(code)
    )
}
