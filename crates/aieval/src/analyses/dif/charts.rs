use ai_dif::Contrast;
use ai_report::{Axis, Chart, Mark, Plot, Point, Series};

use super::Bias;
use super::present::RaterTest;
use crate::Role;
use crate::present::Words;
use crate::present::charts::{Forest, Row, cut_short};

const MOST_CURVES: usize = 6;

pub(super) fn all(found: &Bias, words: &Words) -> Vec<Chart> {
    let contrasts = found.clearest_first();
    let Some(first) = contrasts.first() else { return Vec::new() };
    vec![curves(found, &first.reference, &contrasts, words), raters(found, first, words)]
}

fn curves(found: &Bias, reference: &String, contrasts: &[&Contrast], words: &Words) -> Chart {
    let groups = [reference].into_iter().chain(contrasts.iter().map(|contrast| &contrast.focal));
    let curve = |name: &String| {
        let bins = found.dif.curves.get(name)?.iter();
        Some(Series::new(name, Mark::Line, bins.map(|bin| Point::of(bin.quality, &bin.score))))
    };
    let (x, reading) = if found.conditioner.is_empty() {
        let x = format!("Quality: the other {}s' mean", words.of_role(Role::Rater));
        (x, "Noise in that quality parts the lines a little even without bias.")
    } else {
        ("Quality".into(), "Without bias, the lines coincide.")
    };
    let plot = Plot::Plane {
        x: Axis::new(x),
        y: Axis::new("Mean score"),
        series: groups.take(MOST_CURVES).filter_map(curve).collect(),
        diagonal: None,
    };
    let caption =
        format!("{reading} {}{}", words.whiskers(), cut_short(MOST_CURVES, contrasts.len() + 1));
    Chart::new("Score against quality, by group", caption, plot)
}

fn raters(found: &Bias, first: &Contrast, words: &Words) -> Chart {
    let (one, has_several) = (words.of_role(Role::Rater), found.dif.contrasts.len() > 1);
    let row = |RaterTest { rater, contrast, test }| {
        let label =
            if has_several { format!("{rater}, {}", contrast.focal) } else { rater.clone() };
        Row::new(label, &test.bias.estimate).standing_out(test.flagged)
    };
    let group = if has_several { "the group".into() } else { format!("`{}`", first.focal) };
    let caption = format!(
        "How much higher a {one} scores {group} than `{}`, where the others see equal quality. {}",
        first.reference,
        words.whiskers()
    );
    Forest::new(
        format!("Bias of each {one}"),
        caption,
        Axis::new("Extra score").marking(0.0, "No bias"),
    )
    .of_flags()
    .chart(found.rater_tests().into_iter().map(row))
}
