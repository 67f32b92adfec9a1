//! Reads a JSON report back.

use ai_core::Inference;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use super::{Assessment, Finding, Input, Outcome, Results, SCHEMA_VERSION, SCORE_KEY, Skipped};
use crate::{Analysis, Command, Error, ErrorKind, Role};

/// A report whose results are not read yet.
#[derive(Deserialize)]
pub(crate) struct SavedReport {
    command: Command,
    /// The first release wrote none.
    assessment: Option<Assessment>,
    pub input: Input,
    settings: Inference,
    results: Vec<Box<RawValue>>,
    skipped: Vec<Skipped>,
}

/// The keys that every result has.
#[derive(Deserialize)]
pub(crate) struct SavedResult {
    analysis: Command,
    pub slice: IndexMap<String, String>,
    assessment: Option<Assessment>,
}

fn damaged(fault: serde_json::Error) -> Error {
    let message = format!("the report is damaged ({fault}); save it again");
    Error::new(ErrorKind::Read, message).caused_by(fault)
}

impl SavedReport {
    pub fn parse(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            schema_version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        if serde_json::from_str::<Header>(json).map_err(damaged)?.schema_version > SCHEMA_VERSION {
            let message = "a later aieval wrote this report; upgrade to read it";
            return Err(Error::new(ErrorKind::Read, message));
        }
        serde_json::from_str(json).map_err(damaged)
    }

    /// Each slice of a column of scores that has a result or was skipped, once.
    pub fn scored_slices(&self) -> Result<Vec<IndexMap<String, String>>, Error> {
        let mut slices = Vec::new();
        for json in &self.results {
            slices.push(serde_json::from_str::<SavedResult>(json.get()).map_err(damaged)?.slice);
        }
        slices.extend(self.skipped.iter().map(|skipped| skipped.slice.clone()));
        let scores = self.input.roles.get(&Role::Score).map_or(&[][..], Vec::as_slice);
        let is_scored = |slice: &&IndexMap<_, _>| {
            slice.get(SCORE_KEY).is_some_and(|score| scores.contains(score))
        };
        let distinct: IndexMap<_, _> =
            slices.iter().filter(is_scored).map(|slice| (slice.as_slice(), slice)).collect();
        Ok(distinct.into_values().cloned().collect())
    }

    /// The results of the analyses that are `wanted`.
    pub fn results(
        &self,
        wanted: impl Fn(Command) -> bool,
    ) -> Result<Vec<(SavedResult, Analysis)>, Error> {
        let mut results = Vec::new();
        for json in &self.results {
            let head: SavedResult = serde_json::from_str(json.get()).map_err(damaged)?;
            if wanted(head.analysis) {
                let figures = Analysis::from_json(head.analysis, json.get()).map_err(damaged)?;
                results.push((head, figures));
            }
        }
        Ok(results)
    }
}

impl Outcome {
    /// Reads what [`Outcome::to_json`] wrote, in this release or an earlier one. The assessments
    /// stay as they were saved; a report that has none is assessed now.
    ///
    /// ```
    /// use aieval::{Demo, Outcome, Spec};
    ///
    /// let outcome = Demo::ALL[2].audit(Spec::default())?;
    /// assert_eq!(Outcome::from_json(&outcome.to_json())?, outcome);
    /// # Ok::<(), aieval::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the text is no report, is damaged, or is from a later version of the layout.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let saved = SavedReport::parse(json)?;
        let results = saved.results(|_| true)?;
        let SavedReport { command, assessment, input, settings, skipped, .. } = saved;
        let own: Option<Vec<Assessment>> =
            results.iter().map(|(head, _)| head.assessment.clone()).collect();
        let found = results.into_iter().map(|(head, figures)| (head.slice, figures));
        let Some((assessment, own)) = assessment.zip(own) else {
            let results = Results { found: found.collect(), skipped };
            return Ok(Self::new(command, input, settings, results));
        };
        let finding = |((slice, analysis), assessment)| Finding { slice, assessment, analysis };
        let results = found.zip(own).map(finding).collect();
        Ok(Self {
            schema_version: SCHEMA_VERSION,
            command,
            assessment,
            input,
            settings,
            results,
            skipped,
        })
    }
}

/// It works with `serde_json` alone; see [`Outcome::from_json`].
impl<'de> Deserialize<'de> for Outcome {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        Self::from_json(json.get()).map_err(de::Error::custom)
    }
}
