use ai_benchmark::{Dimension, FEWEST_ITEMS, Graded, Health};
use ai_report::format::{bar, count, counted, percent};
use ai_report::{Section, Table, Tone};

use super::words::{Words, brief};
use super::{BAR_WIDTH, Presented};

fn tone_of(grade: char) -> Tone {
    match grade {
        'A' | 'B' => Tone::Good,
        'F' => Tone::Bad,
        _ => Tone::Caution,
    }
}

pub(super) fn present<'a>(found: &'a Health, words: &Words) -> Presented<'a> {
    let graded = |(name, dimension): (&&str, &'a Dimension)| {
        Some((name.replace('_', " "), dimension.score.value?, dimension.graded.as_ref()?))
    };
    let mut ranked: Vec<(String, f64, &Graded)> =
        found.dimensions.iter().filter_map(graded).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let figure = format!("grade {} ({})", found.grade, brief(found.score));
    let mut answer = format!("Over {}, the benchmark gets {figure}.", counted(found.items, "item"));
    // A good mean must not hide a failing dimension.
    let mut tone = ranked.first().map_or(Tone::Neutral, |weakest| tone_of(weakest.2.grade));
    if let Some((name, _, weakest)) = ranked.first().filter(|_| tone != Tone::Good) {
        answer += &format!(" Its weakest dimension is {name}, with grade {}.", weakest.grade);
    } else if found.items < FEWEST_ITEMS || found.saturated_items.is_none() {
        tone = Tone::Caution;
        answer +=
            &format!(" To clear it takes {FEWEST_ITEMS} items, with two systems' scores on them.");
    }
    let row = |(name, score, graded): &(String, f64, &Graded)| {
        [name.clone(), brief(*score), bar(*score, BAR_WIDTH), graded.grade.to_string()]
    };
    let skipped = found.dimensions.iter().filter_map(|(name, dimension)| {
        Some(format!("{}: {}.", name.replace('_', " "), dimension.score.undefined.as_ref()?))
    });
    let body = Section::new("")
        .table(
            Table::new(["Dimension"])
                .numeric("Score")
                .text("")
                .text("Grade")
                .rows(ranked.iter().map(row)),
        )
        .table(figures(found, words))
        .paragraph(planning(found))
        .bullets("Warnings", ranked.iter().flat_map(|(.., graded)| graded.warnings.clone()))
        .bullets("Not graded, and not counted", skipped);
    let fixes = ranked.iter().flat_map(|(.., graded)| {
        graded.fixes.iter().map(|fix| (tone_of(graded.grade).max(Tone::Neutral), fix.clone()))
    });
    Presented {
        question: "Is the benchmark itself any good?".into(),
        tone,
        answer,
        headline: Some(("Benchmark health".into(), figure)),
        body,
        fixes: fixes.collect(),
        caveats: &found.caveats,
    }
}

fn figure<'a>(found: &'a Health, key: &str) -> Option<&'a ai_core::Estimate> {
    found
        .dimensions
        .values()
        .find_map(|dimension| dimension.graded.as_ref()?.figures.get(key))
        .filter(|figure| figure.value.is_some())
}

fn figures(found: &Health, words: &Words) -> Table {
    let rows = [
        ("gap", "Gap", "the best system's mean less the worst's"),
        ("cohens_d", "Cohen's d", "the same in standard deviations"),
        ("reliability", "Reliability", "of the ranking of systems; 1 is perfect"),
        ("detectable_difference", "Detectable difference", "smaller ones will often be missed"),
        ("correlation", "Judge's correlation", "with the human labels"),
        ("bias", "Judge's bias", "its mean score less theirs"),
    ];
    words.measures(rows.into_iter().filter_map(|(key, name, meaning)| {
        Some((name.to_owned(), figure(found, key)?, meaning.to_owned()))
    }))
}

fn planning(found: &Health) -> String {
    let value = |key| figure(found, key)?.value;
    let needed = value("difference").zip(value("items_needed")).map(|(difference, items)| {
        format!(
            "Detecting a difference of {} takes about {} items.",
            difference,
            count(items as usize)
        )
    });
    let cut = found.cut.as_ref().map(|cut| {
        format!(
            "Cutting items by half of the systems keeps about {}, which order {} of the other systems' pairs as the whole does; as many at random order {}.",
            count(cut.kept.round() as usize), percent(cut.agreement), percent(cut.random_agreement)
        )
    });
    needed.into_iter().chain(cut).collect::<Vec<_>>().join(" ")
}
