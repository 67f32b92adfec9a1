use ai_calibration::{Calibration, Direction};
use ai_core::Estimate;
use ai_report::format::{
    coefficient, counted, estimate, fixed, interval, p_value, percent, quantity, value,
};
use ai_report::{Section, Table, Tone};

use super::Presented;
use super::words::{Words, brief};
use crate::OutputSpread;

/// An ECE from here up changes decisions, and from twice this misleads.
const NOTABLE: f64 = 0.05;
const MOST_ROWS: usize = 12;

pub(super) fn present<'a>(found: &'a Calibration, words: &Words) -> Presented<'a> {
    let (ece, beyond) =
        (&found.binned.ece, found.binned.ece.value.unwrap_or(0.0) - found.binned.ece_if_calibrated);
    let figure = format!(
        "ECE is {}, where chance alone gives {}",
        estimate(ece, brief),
        brief(found.binned.ece_if_calibrated)
    );
    let stated =
        percent(found.accuracy.value.unwrap_or(0.0) + found.overconfidence.value.unwrap_or(0.0));
    let versus =
        format!("it averages {stated} against an accuracy of {}", value(&found.accuracy, percent));
    let tone = match found.direction {
        Direction::None if ece.upper.is_none_or(|upper| upper > 2.0 * NOTABLE) => Tone::Caution,
        Direction::None => Tone::Good,
        _ => [Tone::Good, Tone::Caution, Tone::Bad]
            [usize::from(ece.value >= Some(NOTABLE)) + usize::from(beyond >= 2.0 * NOTABLE)],
    };
    let answer = match (found.direction, tone) {
        (Direction::None, Tone::Good) => format!("Confidence matches outcomes: {figure}."),
        (Direction::None, _) => format!(
            "No miscalibration was found, but there is too little data to rule it out: {figure}."
        ),
        (_, Tone::Good) => format!("Confidence is off, but only slightly: {figure}."),
        (Direction::Overconfident, _) => format!("Confidence is too high: {versus}. {figure}."),
        (Direction::Underconfident, _) => format!("Confidence is too low: {versus}. {figure}."),
        (Direction::Mixed, _) => {
            format!("Confidence is too high in some ranges and too low in others: {figure}.")
        }
    };
    let basis = format!(
        "From {}. Against perfect calibration, {}.",
        counted(found.n, "prediction"),
        p_value(found.binned.p)
    );
    Presented {
        question: "Does stated confidence match outcomes?".into(),
        tone,
        answer,
        headline: Some(("Calibration".into(), format!("ECE {}", estimate(ece, brief)))),
        body: Section::new("")
            .table(figures(found, words))
            .table(curve(found, words))
            .paragraph(basis),
        fixes: fixes(found, tone),
        caveats: &found.caveats,
    }
}

fn figures(found: &Calibration, words: &Words) -> Table {
    let rows = [
        ("ECE", &found.binned.ece, "mean gap between confidence and accuracy"),
        ("Largest gap", &found.binned.max_error, "the same in the worst bin"),
        ("Brier score", &found.brier, "mean squared error; 0 is perfect"),
        ("Log loss", &found.log_loss, "punishes confident mistakes; 0 is perfect"),
        ("AUROC", &found.auroc, "right answers are surer; 0.5 is chance, 1 always"),
    ];
    words.measures(rows.map(|(name, estimate, meaning): (&str, &Estimate, &str)| {
        (name.to_owned(), estimate, meaning.to_owned())
    }))
}

fn curve(found: &Calibration, words: &Words) -> Table {
    let row = |bin: &ai_calibration::Bin| {
        let range = format!("{} to {}", fixed(bin.low, 2), fixed(bin.high, 2));
        [
            range,
            ai_report::format::count(bin.n),
            percent(bin.confidence),
            value(&bin.accuracy, percent),
            interval(&bin.accuracy, percent),
        ]
    };
    let table = Table::new(["Confidence"])
        .numeric("Count")
        .numeric("Stated")
        .numeric("Right")
        .numeric(&words.interval);
    table.first_rows(found.binned.curve.iter().map(row), MOST_ROWS, "bins")
}

fn fixes(found: &Calibration, tone: Tone) -> Vec<(Tone, String)> {
    let mut fixes = Vec::new();
    match found.direction {
        _ if tone == Tone::Good => {}
        Direction::None => fixes
            .push((tone, "Collect more predictions before trusting the stated confidence.".into())),
        _ => {
            let gain = coefficient(found.corp.miscalibration);
            fixes.push((tone, format!("Do not read stated confidence as a probability. Recalibrating it on held-out data could take up to {gain} off the Brier score.")));
        }
    }
    let helps = |kept: &&ai_calibration::Threshold| {
        kept.coverage < 1.0 && kept.accuracy.lower > found.accuracy.value
    };
    match found
        .coverage
        .iter()
        .filter(helps)
        .min_by(|a, b| (a.coverage - 0.7).abs().total_cmp(&(b.coverage - 0.7).abs()))
    {
        Some(kept) => {
            let (from, to) = (value(&found.accuracy, percent), value(&kept.accuracy, percent));
            fixes.push((Tone::Neutral, format!("Abstaining below a confidence of {} answers {} of cases, and lifts accuracy from {from} to {to}.", quantity(kept.threshold), percent(kept.coverage))));
        }
        None if found.auroc.upper.is_some_and(|upper| upper < 0.6) => fixes.push((
            Tone::Caution,
            "Confidence hardly tells right answers from wrong ones, so do not abstain by it."
                .into(),
        )),
        None => {}
    }
    fixes
}

pub(super) fn present_spread(found: &OutputSpread) -> Presented<'_> {
    let middle = &found.outputs[found.outputs.len() / 2].interval;
    let typical = quantity(middle.upper - middle.lower);
    let row = |case: &crate::CaseOutputs| {
        [case.case.clone(), case.interval.n.to_string()]
            .into_iter()
            .chain([case.interval.lower, case.interval.median, case.interval.upper].map(quantity))
    };
    let table =
        Table::new(["Case"]).numeric("Runs").numeric("Lower").numeric("Median").numeric("Upper");
    let note = "There is no confidence column, so this is the spread of the outputs themselves. It says nothing about where the true answer lies.";
    Presented {
        question: "How much do repeated outputs vary?".into(),
        tone: Tone::Neutral,
        answer: format!(
            "In a typical case, the central {} of the outputs span {typical}.",
            percent(found.central)
        ),
        headline: Some(("Spread of outputs".into(), typical)),
        body: Section::new("")
            .table(table.first_rows(
                found.outputs.iter().map(row),
                MOST_ROWS,
                "cases, widest first",
            ))
            .paragraph(note),
        fixes: Vec::new(),
        caveats: &found.caveats,
    }
}
