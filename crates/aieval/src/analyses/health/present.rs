use ai_benchmark::Health;
use ai_core::Estimate;
use ai_report::format::{bar, count, counted, percent};
use ai_report::{Chart, Section, Table};

use super::assess::{Ranked, ranked};
use super::{charts, details};
use crate::present::methods::{BRENNAN, Source, bootstrap};
use crate::present::words::{BAR_WIDTH, Measure, brief, trimmed};
use crate::present::{Methods, Present, Words};

const XIAO: Source = Source {
    cited: "Xiao et al., 2008",
    rest: "Efficient similarity joins for near duplicate detection. Proceedings of the 17th \
        International Conference on World Wide Web, 131–140.",
};

/// The key, name and meaning of each figure that the report shows.
const MAIN_FIGURES: [(&str, &str, &str); 6] = [
    ("gap", "Gap", "the best system's mean less the worst's"),
    ("cohens_d", "Cohen's d", "the same in standard deviations"),
    ("reliability", "Reliability", "of the ranking of systems; 1 is perfect"),
    ("detectable_difference", "Detectable difference", "smaller ones will often be missed"),
    ("correlation", "Judge's correlation", "with the human labels"),
    ("bias", "Judge's bias", "its mean score less theirs"),
];

const SHARES_OF_THE_SCALE: [&str; 4] = ["gap", "half_width", "detectable_difference", "difference"];

impl Present for Health {
    fn question(&self, _: &Words) -> String {
        "Is the benchmark itself any good?".into()
    }

    fn body(&self, words: &Words) -> Section {
        let ranked = ranked(self);
        let row = |Ranked { name, score, graded }: &Ranked| {
            [name.clone(), brief(*score), bar(*score, BAR_WIDTH), graded.grade.to_string()]
        };
        let grades = Table::new(["Dimension"]).numeric("Score").text("").text("Grade");
        let figures: Vec<_> = MAIN_FIGURES
            .into_iter()
            .filter_map(|(key, name, meaning)| Some((name, figure(self, key)?, meaning)))
            .collect();
        let figures =
            figures.iter().map(|(name, figure, meaning)| Measure::new(*name, figure, *meaning));
        let skipped = self.dimensions.iter().filter_map(|(name, dimension)| {
            Some(format!("{}: {}.", name.replace('_', " "), dimension.score.undefined.as_ref()?))
        });
        let planning: Vec<String> =
            [items_needed(self), cutting(self)].into_iter().flatten().collect();
        Section::new("")
            .table(grades.rows(ranked.iter().map(row)))
            .table(words.measures(figures))
            .paragraph(planning.join(" "))
            .bullets(
                "Warnings",
                ranked.iter().flat_map(|dimension| dimension.graded.warnings.clone()),
            )
            .bullets("Not graded, and not counted", skipped)
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        vec![charts::items(self)]
    }

    fn details(&self) -> Vec<Section> {
        details::of_dimensions(self)
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let items = counted(self.items, "item");
        let graded = format!(
            "The benchmark's {items} were graded on each dimension that its columns support."
        );
        let duplicates = format!(
            "Near-duplicates have a token Jaccard similarity of at least 0.8 once shared templates are \
             removed, and were found by an exact prefix-filtered join {XIAO}."
        );
        let systems = format!(
            "Reliability for ranking systems is a generalizability coefficient {BRENNAN}. The gap \
             between systems has an interval from {}.",
            bootstrap(words)
        );
        let methods =
            Methods::new(graded, &[XIAO]).and_if(self.duplicate_items.is_some(), duplicates);
        Some(methods.and_if(self.saturated_items.is_some(), systems))
    }
}

/// A figure as people read it: one that is a share of the scale goes back into the scores' units.
pub(super) fn in_score_units(found: &Health, key: &str, figure: &Estimate) -> Estimate {
    match found.score_range {
        Some(range) if SHARES_OF_THE_SCALE.contains(&key) => figure.rescaled(0.0, range),
        _ => figure.clone(),
    }
}

fn figure(found: &Health, key: &str) -> Option<Estimate> {
    let mut dimensions = found.dimensions.values();
    let figure = dimensions.find_map(|dimension| dimension.graded.as_ref()?.figures.get(key))?;
    figure.value.map(|_| in_score_units(found, key, figure))
}

fn items_needed(found: &Health) -> Option<String> {
    let difference = trimmed(figure(found, "difference")?.value?);
    let items = count(figure(found, "items_needed")?.value? as usize);
    Some(format!("Detecting a difference of {difference} takes about {items} items."))
}

fn cutting(found: &Health) -> Option<String> {
    let cut = found.cut.as_ref()?;
    Some(format!(
        "Cutting items by half of the systems keeps about {}, which order {} of the other systems' \
         pairs as the whole does; as many at random order {}.",
        count(cut.kept.round() as usize),
        percent(cut.agreement),
        percent(cut.random_agreement)
    ))
}
