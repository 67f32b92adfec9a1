//! From rows to one score of each rater for each output.

use ai_core::{Caveat, Factor};
use ai_reliability::Ratings;
use ai_report::format::listed;

use super::JUDGES_OWN;
use crate::Error;
use crate::data::{Key, Scored, mean_of_repeats};
use crate::engine::Context;
use crate::error::quoted;

/// The things that were scored.
pub(super) struct Outputs<'a> {
    pub data: &'a Scored<'a>,
    /// The output of each row.
    output: Factor,
    /// Its output and rater.
    cell: Factor,
    /// The keys that only the judges' rows vary in.
    judges_own: Vec<&'a Key>,
}

impl<'a> Outputs<'a> {
    /// `humans` are levels of `rater`, in order.
    pub fn new(
        data: &'a Scored<'a>,
        rater_key: &Key,
        rater: &Factor,
        humans: &[usize],
        cx: &'a Context,
    ) -> Result<Self, Error> {
        let frame = &data.frame;
        let human_rows =
            || frame.rows_where(|row| humans.binary_search(&(rater.codes()[row] as usize)).is_ok());
        let is_judges_own = |key: &&Key| {
            key.has_any(JUDGES_OWN) && frame.factor(&key.columns).take(&human_rows()).levels() < 2
        };
        let others = cx.identity.keys.iter().filter(|key| *key != rater_key);
        let (judges_own, parts): (Vec<&Key>, Vec<&Key>) = others.partition(is_judges_own);
        let columns: Vec<usize> =
            parts.iter().flat_map(|key| key.columns.iter().copied()).collect();
        let output = frame.factor(&columns).into_owned();
        let outputs = Self { data, cell: output.cross(rater), output, judges_own };
        if outputs.has_repeats() {
            data.require_one_per_cell(&cx.identity.cell())?;
        }
        Ok(outputs)
    }

    /// Whether some judge scored an output several times.
    pub fn has_repeats(&self) -> bool {
        self.cell.levels() < self.cell.len()
    }

    pub fn ratings(&self, rater: &Factor, cx: &Context) -> Result<Ratings, ai_reliability::Error> {
        let combine = |rows: &[u32]| {
            let scores = rows.iter().map(|&row| self.data.scores()[row as usize]);
            if self.data.is_unordered() {
                commonest(scores.collect())
            } else {
                mean_of_repeats(scores)
            }
        };
        let scores: Vec<f64> = self.cell.groups().iter().map(combine).collect();
        let rows = self.cell.first_rows();
        let sampled = cx.identity.sampled_units(&self.data.frame).map(|unit| unit.take(&rows));
        Ratings::new(&self.output.take(&rows), &rater.take(&rows), &scores)?
            .clusters(sampled.as_ref())
    }

    /// The label of each output under a key, unless the rows of one differ in it.
    pub fn classed_by(&self, key: &Key) -> Option<Factor> {
        let class = self.data.frame.labelled(&key.columns);
        self.output.parents_in(&class).ok()?;
        Some(class.take(&self.output.first_rows()))
    }

    pub fn repeats_combined(&self) -> Option<Caveat> {
        let over = listed(self.judges_own.iter().map(|key| quoted(&key.name)));
        let message = format!(
            "Each judge's scores were combined over {over}, so the verdicts are for that combination. \
             For a single call, leave the others out with --where."
        );
        self.has_repeats().then(|| Caveat::new("judge_repeats_combined", message))
    }
}

/// Of equally common labels, the last.
fn commonest(mut scores: Vec<f64>) -> f64 {
    scores.sort_unstable_by(f64::total_cmp);
    scores.chunk_by(f64::eq).max_by_key(|same| same.len()).map_or(f64::NAN, |same| same[0])
}
