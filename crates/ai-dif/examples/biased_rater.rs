//! Finds the rater who gives one group an extra point.

use ai_dif::{Error, Factor, Inference, Panel, dif};

fn main() -> Result<(), Error> {
    let rows = || (0..200).flat_map(|case| (0..3).map(move |rater| (case, rater)));
    let score = |(case, rater): (usize, usize)| {
        let (quality, noise) = (case / 2 % 4, (case * 7 + rater * 3) % 5 / 4);
        (quality + noise + if rater == 0 { case % 2 } else { 0 }) as f64
    };
    let scores: Vec<f64> = rows().map(score).collect();
    let case = Factor::from_labels(rows().map(|(case, _)| case));
    let rater = Factor::from_labels(rows().map(|(_, rater)| ["al", "bo", "cy"][rater]));
    let group = Factor::from_labels(rows().map(|(case, _)| ["even", "odd"][case % 2]));
    let panel = Panel::new(&case, &group, &scores).raters(&rater).reference("even");
    for (rater, test) in &dif(&panel, &Inference::default())?.contrasts[0].raters {
        println!("{rater}: {}", if test.flagged { "biased" } else { "no bias found" });
    }
    Ok(())
}
