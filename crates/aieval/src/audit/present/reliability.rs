use ai_core::Estimate;
use ai_reliability::Estimator;
use ai_report::format::{coefficient, count, counted, estimate, fixed, interval, value};
use ai_report::{Section, Table, Tone};

use super::Presented;
use super::words::{Standing, Words, brief};
use crate::{Agreement, Role};

/// Krippendorff's bars for relying on data, and for tentative conclusions.
const RELIABLE: f64 = 0.8;
const TENTATIVE: f64 = 0.667;

pub(super) fn present<'a>(found: &'a Agreement, words: &Words) -> Presented<'a> {
    let (result, one) = (&found.reliability, found.repeats);
    let standing = Standing::of(&result.alpha, RELIABLE, TENTATIVE);
    let alpha = estimate(&result.alpha, brief);
    let answer = match standing {
        Standing::Reliable => {
            format!("The {one}s agree well enough to rely on one {one}'s score: alpha is {alpha}.")
        }
        Standing::Unproven => format!(
            "The {one}s seem to agree, but there are too few cases to be sure: alpha is {alpha}."
        ),
        Standing::Tentative => format!(
            "The {one}s agree only enough for tentative conclusions: alpha is {alpha}, and 0.8 is the usual bar."
        ),
        Standing::Unreliable => format!(
            "The {one}s disagree too often to rely on one {one}'s score: alpha is {alpha}, and 0.8 is the usual bar."
        ),
        Standing::Undefined => format!(
            "Agreement cannot be measured: {}.",
            result.alpha.undefined.as_deref().unwrap_or_default()
        ),
    };
    Presented {
        question: format!("Do the {one}s agree?"),
        tone: standing.tone(),
        answer,
        headline: Some((format!("Agreement between {one}s"), format!("alpha {alpha}"))),
        body: Section::new("").table(figures(found, words)).paragraph(basis(found)),
        fixes: fixes(found, standing),
        caveats: &result.caveats,
    }
}

fn figures(found: &Agreement, words: &Words) -> Table {
    let (result, one, icc) = (&found.reliability, found.repeats, &found.reliability.icc);
    let panel = fixed(icc.ratings_per_case, 1);
    let panel = panel.trim_end_matches(".0");
    let rows = [
        (
            format!("Krippendorff's alpha ({})", result.level),
            &result.alpha,
            "agreement beyond chance; 1 is perfect".to_owned(),
        ),
        ("ICC(2,1)".into(), &icc.single, format!("share of one {one}'s score that is real")),
        ("ICC(2,k)".into(), &icc.average, format!("the same for the mean of {panel} {one}s")),
        (
            "ICC(3,1)".into(),
            &icc.consistency.single,
            format!("one {one}, forgiving a steady offset"),
        ),
    ];
    let shown = |(index, (_, estimate, _)): &(usize, (String, &Estimate, String))| {
        *index == 0 || estimate.value.is_some()
    };
    let row = |(_, (name, estimate, meaning)): (usize, (String, &Estimate, String))| {
        [name, value(estimate, coefficient), interval(estimate, coefficient), meaning]
    };
    Table::new(["Measure"])
        .numeric("Value")
        .numeric(&words.interval)
        .text("Meaning")
        .rows(rows.into_iter().enumerate().filter(shown).map(row))
}

fn basis(found: &Agreement) -> String {
    let result = &found.reliability;
    let mut text =
        format!("From {} of {}", counted(result.ratings, "score"), counted(result.cases, "case"));
    if found.unit.len() > 1 {
        text += &format!(" (each `{}`)", found.unit.join("` × `"));
    }
    text += &format!(" by {} {}s.", count(result.raters), found.repeats);
    if result.icc.estimator == Estimator::Reml && result.icc.single.value.is_some() {
        text += " The panel has gaps, so the ICCs come from REML variance components and no case is dropped.";
    }
    if found.repeats == Role::Rater && result.alpha.value >= Some(TENTATIVE) {
        text += " Agreement is not validity: raters can share a mistake.";
    }
    text
}

fn fixes(found: &Agreement, standing: Standing) -> Vec<(Tone, String)> {
    let (one, icc, tone) = (found.repeats, &found.reliability.icc, standing.tone());
    let mut fixes = Vec::new();
    match standing {
        Standing::Reliable => {}
        Standing::Undefined => fixes.push((
            tone,
            "Add cases that differ in quality, so that there is something to agree on.".into(),
        )),
        Standing::Unproven => fixes.push((
            tone,
            "Score more cases: four times as many halves the width of the interval.".into(),
        )),
        Standing::Tentative | Standing::Unreliable => {
            if let Some(average) = icc.average.value.filter(|&average| average >= RELIABLE) {
                fixes.push((tone, format!("Report the mean of all {one}s, never one {one}'s score: the mean's reliability is {}.", brief(average))));
            }
            let remedy = match one {
                Role::Run => {
                    "Make runs repeatable (a lower temperature, a fixed seed), or average more of them."
                }
                Role::Prompt => {
                    "The wording changes the scores, so average over several prompts and report their spread."
                }
                _ => {
                    "Sharpen the rubric, with an example for each score, and read the cases where the raters differ."
                }
            };
            fixes.push((tone, remedy.into()));
        }
    }
    if let Some((single, consistent)) = icc
        .single
        .value
        .zip(icc.consistency.single.value)
        .filter(|(single, consistent)| consistent - single >= 0.05)
    {
        let (from, to) = (brief(single), brief(consistent));
        let fix = format!(
            "Some {one}s score higher throughout. Use the same ones for every case, or align them: that lifts the ICC from {from} to {to}."
        );
        fixes.push((tone.min(Tone::Caution), fix));
    }
    fixes
}
