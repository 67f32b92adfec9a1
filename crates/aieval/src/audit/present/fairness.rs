use ai_core::Estimate;
use ai_dif::{Gap, GroupRates};
use ai_report::format::{
    coefficient, count, estimate, interval, p_value, percent, quantity, value,
};
use ai_report::{Section, Table, Tone};

use super::Presented;
use super::words::{Words, brief};
use crate::Disparity;

/// A gap in a rate that matters in practice.
const NOTABLE: f64 = 0.1;
/// The least ratio of two rates that is usually accepted.
const FOUR_FIFTHS: f64 = 0.8;
const MOST_GROUPS: usize = 14;

struct Measure<'a> {
    name: &'static str,
    heading: &'static str,
    gap: &'a Gap,
    rate: fn(&GroupRates) -> &Estimate,
}

pub(super) fn present<'a>(found: &'a Disparity, words: &Words) -> Presented<'a> {
    let gaps = &found.fairness;
    let mut measures = vec![
        Measure {
            name: "mean outcome",
            heading: "Outcome",
            gap: &gaps.outcome_gap,
            rate: |group| &group.outcome,
        },
        Measure {
            name: "rate of positive decisions",
            heading: "Selected",
            gap: &gaps.selection_gap,
            rate: |group| &group.selection,
        },
        Measure {
            name: "true-positive rate",
            heading: "True pos.",
            gap: &gaps.tpr_gap,
            rate: |group| &group.tpr,
        },
        Measure {
            name: "false-positive rate",
            heading: "False pos.",
            gap: &gaps.fpr_gap,
            rate: |group| &group.fpr,
        },
    ];
    measures.retain(|measure| measure.gap.size.value.is_some());
    // Outcomes are judged only when there are no decisions to judge.
    let judged =
        &measures[usize::from(measures.len() > 1 && gaps.outcome_gap.size.value.is_some())..];
    let real = |measure: &&Measure| measure.gap.p_adjusted.is_some_and(|p| p < words.significance);
    let is_rate = |measure: &Measure| gaps.binary || measure.heading != "Outcome";
    let worst = judged
        .iter()
        .filter(real)
        .max_by(|a, b| a.gap.size.lower.unwrap_or(0.0).total_cmp(&b.gap.size.lower.unwrap_or(0.0)));
    let (tone, figure, answer) = match worst {
        Some(measure) => finding(found, measure, is_rate(measure), words),
None if judged.iter().any(|measure| is_rate(measure) && measure.gap.size.upper.is_none_or(|upper| upper > NOTABLE)) => {
            (Tone::Caution, "too little data".into(), "No gap between groups is beyond chance, but there is too little data to rule one out.".into())
        }
        None => (Tone::Good, "no gap beyond chance".into(), "No gap between groups is beyond chance.".into()),
    };
    let fix = match (tone, worst) {
        (Tone::Good, _) => None,
        (_, Some(measure)) => Some(format!(
            "Find out why the {} differs: read cases from the groups at each end. A disparity is not proof of bias.",
            measure.name
        )),
        (_, None) => Some("Collect more rows for the smallest groups.".into()),
    };
    let note = "A gap is the highest group less the lowest. Even equal groups show one, which is given under Chance. The test weights groups by their size.";
    Presented {
        question: "Do outcomes and errors differ between groups?".into(),
        tone,
        answer,
        headline: Some(("Disparity between groups".into(), figure)),
        body: Section::new("")
            .table(gap_table(&measures, words))
            .table(group_table(found, &measures))
            .paragraph(note),
        fixes: fix.into_iter().map(|fix| (tone, fix)).collect(),
        caveats: &gaps.caveats,
    }
}

/// The tone, headline and answer for a real gap. It names the groups that are surely highest and
/// lowest, which a tiny group is not by luck alone.
fn finding(
    found: &Disparity,
    measure: &Measure,
    is_rate: bool,
    words: &Words,
) -> (Tone, String, String) {
    let defined = || {
        found
            .groups
            .iter()
            .map(|(name, group)| (name, (measure.rate)(group)))
            .filter(|(_, rate)| rate.value.is_some())
    };
    let high = defined()
        .max_by(|a, b| a.1.lower.unwrap_or(f64::MIN).total_cmp(&b.1.lower.unwrap_or(f64::MIN)));
    let others = defined().filter(|(name, _)| Some(*name) != high.map(|high| high.0));
    let low = others
        .min_by(|a, b| a.1.upper.unwrap_or(f64::MAX).total_cmp(&b.1.upper.unwrap_or(f64::MAX)));
    let end = |end: Option<(&String, &Estimate)>| {
        end.map_or(String::new(), |(name, rate)| {
            format!("{} for `{name}`", value(rate, if is_rate { percent } else { quantity }))
        })
    };
    let ratio = |part: fn(&Estimate) -> Option<f64>, whole: fn(&Estimate) -> Option<f64>| {
        Some(part(low?.1)? / whole(high?.1)?).filter(|&ratio| is_rate && ratio < FOUR_FIFTHS)
    };
    let (size, selection) = (&measure.gap.size, measure.heading == "Selected");
    let low_ratio = ratio(|low| low.value, |high| high.value);
    let surely_low = selection && ratio(|low| low.upper, |high| high.lower).is_some();
    let tone = match is_rate {
        true if size.lower >= Some(NOTABLE) || surely_low => Tone::Bad,
        true if low_ratio.is_none() && size.upper.is_some_and(|upper| upper < NOTABLE / 2.0) => {
            Tone::Good
        }
        _ => Tone::Caution,
    };
    let (high, low, name) = (end(high), end(low), measure.name);
    let mut answer = format!(
        "The {name} differs between groups: {high} and {low} ({}).",
        test(measure.gap, words)
    );
    if let Some(ratio) = low_ratio.filter(|_| selection) {
        answer += &format!(" Their ratio is {}, below the usual bar of four fifths.", brief(ratio));
    }
    (tone, format!("{name} differs"), answer)
}

/// A permutation test cannot see below one in its number of draws.
fn test(gap: &Gap, words: &Words) -> String {
    let text = gap.p_adjusted.map(p_value).unwrap_or_default();
    if gap.p.is_some_and(|p| p * words.resamples as f64 <= 1.0) {
        text.replace('=', "≤")
    } else {
        text
    }
}

fn gap_table(measures: &[Measure], words: &Words) -> Table {
    let row = |Measure { name, gap, .. }: &Measure| {
        [
            name.to_string(),
            value(&gap.size, quantity),
            interval(&gap.size, quantity),
            gap.by_chance.map(quantity).unwrap_or_default(),
            test(gap, words),
        ]
    };
    Table::new(["Gap in"])
        .numeric("Size")
        .numeric(&words.interval)
        .numeric("Chance")
        .text("Test")
        .rows(measures.iter().map(row))
}

fn group_table(found: &Disparity, measures: &[Measure]) -> Table {
    let calibrated = found.groups.values().any(|group| group.calibration.is_some());
    let mut table =
        measures.iter().fold(Table::new(["Group"]).numeric("Rows"), |table, measure| {
            table.numeric(measure.heading)
        });
    table = if calibrated { table.numeric("ECE (chance)") } else { table };
    let mut groups: Vec<_> = found.groups.iter().collect();
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.n));
    let cell = |measure: &Measure, group: &GroupRates| match (
        (measure.rate)(group),
        found.fairness.binary || measure.heading != "Outcome",
    ) {
        (rate, false) => estimate(rate, quantity),
        (rate, true) => rate.interval().map_or_else(
            || value(rate, percent),
            |(lower, upper)| {
                format!("{} ({:.0}-{:.0})", value(rate, percent), 100.0 * lower, 100.0 * upper)
            },
        ),
    };
    let row = |(name, group): (&String, &GroupRates)| {
        let ece = group.calibration.as_ref().map_or("undefined".into(), |found| {
            format!("{} ({})", value(&found.ece, coefficient), coefficient(found.ece_if_calibrated))
        });
        [name.clone(), count(group.n)]
            .into_iter()
            .chain(measures.iter().map(|measure| cell(measure, group)))
            .chain(calibrated.then_some(ece))
            .collect::<Vec<_>>()
    };
    table.first_rows(groups.into_iter().map(row), MOST_GROUPS, "groups, largest first")
}
