use ai_report::format::{count, fixed, percent};
use ai_report::{Axis, Chart, Mark, Plot, Point, Series};

use super::Agreement;
use crate::present::Words;
use crate::present::words::{capitalised, score_label};

pub(super) fn all(found: &Agreement, words: &Words) -> Vec<Chart> {
    let one = words.one(&found.repeats_column);
    let (shown, all) = (found.reliability.profile.raters.len(), found.reliability.by_rater.len());
    let busiest = if all > shown {
        format!(" Showing the {shown} of {} with most scores.", count(all))
    } else {
        String::new()
    };
    let mut charts = vec![use_of_the_scale(found, &one, &busiest)];
    charts.extend(pairs(found, &one, &busiest));
    charts.push(errors(found, words));
    charts
}

fn use_of_the_scale(found: &Agreement, one: &str, busiest: &str) -> Chart {
    let profile = &found.reliability.profile;
    let largest = profile.shares.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let scores = profile.classes.iter().map(|&score| score_label(&found.labels, score));
    let row =
        |shares: &Vec<f64>| shares.iter().map(|&share| (share / largest, percent(share))).collect();
    let plot = Plot::Grid {
        columns: (if profile.binned { "Score, in bins" } else { "Score" }.into(), scores.collect()),
        rows: (capitalised(one), profile.raters.clone()),
        cells: profile.shares.iter().map(row).collect(),
    };
    let caption = format!("The share of a {one}'s scores at each value.{busiest}");
    Chart::new(format!("How each {one} uses the scale"), caption, plot)
}

/// With two raters, their one pair is alpha itself.
fn pairs(found: &Agreement, one: &str, busiest: &str) -> Option<Chart> {
    let profile = &found.reliability.profile;
    if profile.raters.len() <= 2 || profile.agreement.iter().flatten().all(Option::is_none) {
        return None;
    }
    let cell = |pair: &Option<f64>| match *pair {
        Some(agreement) => (agreement, fixed(agreement, 2).replace("0.", ".")),
        None => (0.0, String::new()),
    };
    let raters = (capitalised(one), profile.raters.clone());
    let cells = profile.agreement.iter().map(|row| row.iter().map(cell).collect()).collect();
    Some(Chart::new(
        format!("Agreement of each two {one}s"),
        format!(
            "1 is perfect and 0 is chance. A pair with under three shared cases is blank.{busiest}"
        ),
        Plot::Grid { columns: raters.clone(), rows: raters, cells },
    ))
}

fn errors(found: &Agreement, words: &Words) -> Chart {
    let bins = found.reliability.conditional_sem.iter();
    let points =
        bins.map(|bin| Point::of(bin.low.midpoint(bin.high), &bin.sem).noted(count(bin.cases)));
    let plot = Plot::Plane {
        x: Axis::new("A case's mean score"),
        y: Axis::new("Typical error of one score").including(0.0),
        series: vec![Series::new("", Mark::Line, points)],
        diagonal: None,
    };
    let caption = "The conditional standard error of measurement, with the number of cases.";
    Chart::new("Error along the scale", format!("{caption} {}", words.whiskers()), plot)
}
