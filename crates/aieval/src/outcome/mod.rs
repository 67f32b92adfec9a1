//! What a command found, as data.

mod assessment;
mod data_table;
mod input;
mod items;
mod overall;
mod saved;

use ai_core::Inference;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::ser::Serializer;
use serde::{Deserialize, Serialize};

pub(crate) use self::assessment::{Assess, Fix, Judgement, ModuleEvidence, Standing};
pub use self::assessment::{Assessment, Headline, Verdict};
pub use self::data_table::{DataTable, Values};
pub(crate) use self::data_table::{TableOf, Tabulate};
pub use self::input::{Dropped, Input};
pub(crate) use self::saved::SavedReport;
use crate::present::{Present, Words};
use crate::{Analysis, Command, Error, ErrorKind};

/// The version of the JSON that [`Outcome::to_json`] writes.
const SCHEMA_VERSION: u32 = 1;
/// The key of a slice that names its column of scores.
const SCORE_KEY: &str = "score";
/// Fewer results than this are assessed sooner than another thread wakes.
const LEAST_FOR_A_THREAD: usize = 64;

/// All that the result of an analysis must be able to do.
pub(crate) trait Report: Assess + Present + Tabulate {}

impl<T: Assess + Present + Tabulate> Report for T {}

/// Everything that a command found. It serialises to the JSON report, and reads back from it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The version of this layout.
    pub schema_version: u32,
    /// The command that was run.
    pub command: Command,
    /// The answer of the whole report.
    pub assessment: Assessment,
    /// What was read.
    pub input: Input,
    /// How the intervals were computed.
    pub settings: Inference,
    /// One result for each analysis, score and slice.
    pub results: Vec<Finding>,
    /// What could not be run, and why.
    pub skipped: Vec<Skipped>,
}

/// One analysis of one slice of the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The score column, under `score`, and the value of each `--by` column under its header. A
    /// `--by` column that is itself called `score` is under `score column`.
    pub slice: IndexMap<String, String>,
    /// What the figures come to.
    pub assessment: Assessment,
    /// The figures.
    pub analysis: Analysis,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Named<'a> {
            slice: &'a IndexMap<String, String>,
            analysis: Command,
            assessment: &'a Assessment,
            #[serde(flatten)]
            figures: &'a Analysis,
        }
        let Self { slice, assessment, analysis: figures } = self;
        Named { slice, analysis: figures.command(), assessment, figures }.serialize(serializer)
    }
}

/// An analysis that the data could not support.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Which.
    pub analysis: Command,
    /// For which slice; empty if it is for the table as a whole.
    pub slice: IndexMap<String, String>,
    /// Why, and what would let it run.
    pub reason: String,
    /// Whether the reason is only that a column is absent, or has a single value.
    #[serde(default)]
    pub lacks_column: bool,
}

impl Skipped {
    pub(crate) fn new(analysis: Command, slice: IndexMap<String, String>, error: &Error) -> Self {
        let lacks_column = error.kind() == ErrorKind::Missing;
        Self { analysis, slice, reason: error.reason().to_owned(), lacks_column }
    }
}

/// The results of a command, before they are assessed.
#[derive(Default)]
pub(crate) struct Results {
    /// Each with its slice.
    pub found: Vec<(IndexMap<String, String>, Analysis)>,
    pub skipped: Vec<Skipped>,
}

impl Results {
    /// One result, of no slice.
    pub fn of(analysis: Analysis) -> Self {
        Self { found: vec![(IndexMap::new(), analysis)], skipped: Vec::new() }
    }
}

/// The slice of a result about a column, with each `--by` column's header and value.
pub(crate) fn slice_of(score: &str, values: &[(String, String)]) -> IndexMap<String, String> {
    let mut slice = IndexMap::from([(SCORE_KEY.to_owned(), score.to_owned())]);
    for (header, value) in values {
        let mut key = header.clone();
        if key == SCORE_KEY {
            while values.iter().any(|(other, _)| *other == key) {
                key += " column";
            }
        }
        slice.insert(key, value.clone());
    }
    slice
}

impl Outcome {
    /// Assesses each result, and then the whole.
    pub(crate) fn new(
        command: Command,
        input: Input,
        settings: Inference,
        results: Results,
    ) -> Self {
        let Results { found, skipped } = results;
        let words = Words::new(command, &input, settings);
        let judgements: Vec<Judgement> = found
            .par_iter()
            .with_min_len(LEAST_FOR_A_THREAD)
            .map(|(_, analysis)| assessment::judge(analysis.report(), &words))
            .collect();
        let finding = |((slice, analysis), judgement): (_, &Judgement)| Finding {
            slice,
            assessment: judgement.to_assessment(),
            analysis,
        };
        let mut outcome = Self {
            schema_version: SCHEMA_VERSION,
            command,
            assessment: Judgement::new(Verdict::Info, "").to_assessment(),
            results: found.into_iter().zip(&judgements).map(finding).collect(),
            input,
            settings,
            skipped,
        };
        outcome.assessment = overall::assess(&outcome, &judgements);
        outcome
    }

    /// The worst verdict of any regression gate. A slice that could not be compared is inconclusive,
    /// and so is a log that is incomplete.
    pub fn verdict(&self) -> Option<ai_benchmark::Verdict> {
        let of_finding = |finding: &Finding| finding.analysis.report().gate();
        let worst = self.results.iter().filter_map(of_finding).max()?;
        let is_whole = self.skipped.is_empty() && self.input.incomplete().next().is_none();
        Some(if is_whole { worst } else { worst.max(ai_benchmark::Verdict::Inconclusive) })
    }

    /// The JSON report, indented. It never holds NaN.
    pub fn to_json(&self) -> String {
        // Serialising fails only on keys that are not text, and there are none.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// The results that stand on their own, which an audit's summary of them does not.
    pub(crate) fn is_detail(&self, finding: &Finding) -> bool {
        self.command != Command::Audit || finding.analysis.command().reads_data()
    }

    /// What sets a slice apart from the others; empty if there is only one.
    pub(crate) fn slice_label(&self, slice: &IndexMap<String, String>) -> String {
        let scores = self.input.roles.get(&crate::Role::Score);
        let mut parts = Vec::new();
        for (column, value) in slice {
            if column != SCORE_KEY {
                parts.push(format!("{column} = {value}"));
            } else if scores.is_some_and(|scores| scores.len() > 1) {
                parts.push(value.clone());
            }
        }
        parts.join(", ")
    }
}
