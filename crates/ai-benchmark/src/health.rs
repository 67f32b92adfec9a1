use std::collections::BTreeMap;

use ai_core::summary::{grade, mean};
use ai_core::{Caveat, Inference};
use serde::{Deserialize, Serialize};

use crate::item::{Evidence, Flagged};
use crate::scores::{SYSTEMS_FOR_WRONG_GOLDS, Scores};
use crate::systems::{NOT_CROSSED, Ranking};
use crate::tokens::token_sets;
use crate::{
    Benchmark, Cut, Dimension, Error, Item, content, cut, duplicates, leaks, semantic, systems,
};

/// Strong and weak mean nothing unless the G coefficient is clearly above this.
const RANKING_RELIABILITY: f64 = 0.5;

/// A benchmark's health. A count is `None` if the data cannot support it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// The number of items.
    pub items: usize,
    /// The mean of the dimensions that have a score.
    pub score: f64,
    /// From A to F.
    pub grade: char,
    /// The width that scores were divided by: 1 if they were not rescaled, and `None` without scores.
    /// Gaps, margins and differences among the dimensions' figures are shares of it.
    #[serde(default)]
    pub score_range: Option<f64>,
    /// The seven dimensions.
    pub dimensions: BTreeMap<String, Dimension>,
    /// The surplus copies.
    pub duplicate_items: Option<usize>,
    /// Those of them that only the embeddings show.
    pub semantic_duplicate_items: Option<usize>,
    /// The items that show their gold.
    pub leaked_items: Option<usize>,
    /// Those that every system passes.
    pub saturated_items: Option<usize>,
    /// Those that none passes.
    pub impossible_items: Option<usize>,
    /// Those that weak systems pass and strong ones fail.
    pub suspect_gold_items: Option<usize>,
    /// Whether cutting items would keep the ranking.
    pub cut: Option<Cut>,
    /// Each item, in the order given.
    #[serde(default)]
    pub by_item: Vec<Item>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// Grades a benchmark on each dimension that its columns support, and flags its items. The
/// [crate's documentation](crate) has an example.
///
/// # Errors
///
/// Fails if the columns differ in length, or support no dimension.
pub fn health(benchmark: &Benchmark, inference: &Inference) -> Result<Health, Error> {
    benchmark.check()?;
    let scores = Scores::new(benchmark);
    if let Some((difference, scores)) = benchmark.difference.zip(scores.as_ref())
        && difference > scores.range
    {
        return Err(Error::Invalid(format!(
            "the difference of {difference} is wider than the scale, which spans {}; give it in the \
             units of the scores",
            scores.range
        )));
    }
    let found = Findings::new(benchmark, scores.as_ref(), inference)?;
    let crossed = found.crossed;
    let evidence = Evidence {
        ids: benchmark.ids,
        roots: found.roots.as_deref(),
        golds: found.golds,
        leaked: found.leaked.as_deref(),
        scores: crossed,
        ranks_systems: found.ranks_systems,
    };
    let by_item = evidence.items();
    let flagged = Flagged::among(&by_item);
    let dimensions = found.dimensions(benchmark, &by_item, &flagged, inference);
    let graded: Vec<f64> =
        dimensions.values().filter_map(|dimension| dimension.score.value).collect();
    if graded.is_empty() {
        return Err(Error::TooLittleData);
    }

    let mut caveats = scores.as_ref().map_or_else(Vec::new, |scores| scores.caveats.clone());
    if let Some(&Scores { systems, .. }) = crossed
        && systems < SYSTEMS_FOR_WRONG_GOLDS
    {
        let message = format!(
            "With {systems} systems, many items are passed by all or by none through chance. \
             Wrong golds are looked for from {SYSTEMS_FOR_WRONG_GOLDS} systems up."
        );
        caveats.push(Caveat::new("few_systems", message));
    }
    let copies = flagged.duplicate.len();
    Ok(Health {
        items: by_item.len(),
        score: mean(&graded),
        grade: grade(mean(&graded)),
        score_range: scores.as_ref().map(|scores| scores.range),
        dimensions,
        duplicate_items: found.roots.is_some().then_some(copies),
        semantic_duplicate_items: benchmark.embeddings.map(|_| copies - found.lexical_copies),
        leaked_items: found.leaked.is_some().then_some(flagged.leaked.len()),
        saturated_items: crossed.is_some().then_some(flagged.saturated.len()),
        impossible_items: crossed.is_some().then_some(flagged.impossible.len()),
        suspect_gold_items: found.ranks_systems.then_some(flagged.suspect_gold.len()),
        cut: crossed.and_then(|scores| cut::check(scores, &flagged, inference)),
        by_item,
        caveats,
    })
}

/// The results of the slow work, which runs in parallel. Each is `None` without its columns.
struct Findings<'a> {
    /// The scores, if systems share items.
    crossed: Option<&'a Scores>,
    golds: Option<&'a [&'a str]>,
    /// The first item of each one's cluster of duplicates.
    roots: Option<Vec<u32>>,
    /// The surplus copies that the words alone show.
    lexical_copies: usize,
    leaked: Option<Vec<bool>>,
    ranks_systems: bool,
    discrimination: Option<Dimension>,
    power: Option<Dimension>,
    balance: Dimension,
}

impl<'a> Findings<'a> {
    fn new(
        benchmark: &Benchmark<'a>,
        scores: Option<&'a Scores>,
        inference: &Inference,
    ) -> Result<Self, Error> {
        let has_words = |column: &&[&str]| column.iter().any(|text| !text.is_empty());
        let (texts, golds) = (benchmark.texts.filter(has_words), benchmark.golds.filter(has_words));
        let crossed = scores.filter(|scores| scores.are_crossed());
        // The G-study's memory is free again by the time that the duplicates' index grows.
        let (sets, Ranking { reliability, detectable }) = rayon::join(
            || texts.map(token_sets),
            || match crossed {
                Some(scores) => Ranking::new(benchmark, scores, inference),
                None => Ranking::undefined(NOT_CROSSED),
            },
        );
        let (mut roots, mut found) = rayon::join(
            || sets.map(|sets| duplicates::join(&sets)),
            || Self {
                crossed,
                golds,
                roots: None,
                lexical_copies: 0,
                leaked: texts.zip(golds).map(|(texts, golds)| leaks(texts, golds)),
                ranks_systems: reliability.lower > Some(RANKING_RELIABILITY)
                    && crossed.is_some_and(|scores| scores.systems >= SYSTEMS_FOR_WRONG_GOLDS),
                discrimination: crossed.map(|scores| {
                    systems::discrimination(benchmark, scores, &reliability, inference)
                }),
                power: scores.map(|scores| {
                    systems::statistical_power(benchmark, scores, &detectable, inference)
                }),
                balance: content::label_balance(benchmark),
            },
        );
        if let Some(roots) = &roots {
            found.lexical_copies = (0..).zip(roots).filter(|&(item, &root)| item != root).count();
        }
        if let Some((vectors, cosine)) = benchmark.embeddings {
            let lexical = roots.unwrap_or_else(|| (0..benchmark.ids.len() as u32).collect());
            roots = Some(semantic::merge_by_meaning(lexical, vectors, cosine)?);
        }
        Ok(Self { roots, ..found })
    }

    fn dimensions(
        &self,
        benchmark: &Benchmark,
        items: &[Item],
        flagged: &Flagged,
        inference: &Inference,
    ) -> BTreeMap<String, Dimension> {
        let scored = items.iter().filter(|item| item.difficulty.is_some()).count();
        let spread = self
            .crossed
            .map(|scores| systems::difficulty_spread(benchmark, scores, scored, flagged));
        let redundancy = self.roots.is_some().then(|| content::redundancy(benchmark, flagged));
        let contamination = match (&self.leaked, self.golds) {
            (Some(_), Some(golds)) => {
                content::contamination_risk(benchmark, golds, &flagged.leaked)
            }
            _ => Dimension::skipped("it needs a text and a gold"),
        };
        let or_skip = |graded: Option<Dimension>, reason: &str| {
            graded.unwrap_or_else(|| Dimension::skipped(reason))
        };
        let dimensions = [
            ("discrimination", or_skip(self.discrimination.clone(), NOT_CROSSED)),
            ("difficulty_spread", or_skip(spread, NOT_CROSSED)),
            ("redundancy", or_skip(redundancy, "there is no text")),
            ("contamination_risk", contamination),
            ("label_balance", self.balance.clone()),
            ("statistical_power", or_skip(self.power.clone(), "there are no scores")),
            ("judge_calibration", content::judge_calibration(benchmark, inference.confidence())),
        ];
        dimensions.into_iter().map(|(name, dimension)| (name.to_owned(), dimension)).collect()
    }
}
