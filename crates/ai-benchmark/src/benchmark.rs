use ai_core::{Estimate, Factor, same_lengths};

use crate::{Error, difference};

/// The squares of larger scores would overflow.
const LARGEST_SCORE: f64 = 1e100;
/// The most items that a warning names.
const NAMED_ITEMS: usize = 4;

/// A benchmark's items, as parallel columns. An empty text or a NaN is missing.
#[derive(Clone, Debug)]
pub struct Benchmark<'a> {
    pub(crate) ids: &'a [&'a str],
    pub(crate) texts: Option<&'a [&'a str]>,
    pub(crate) golds: Option<&'a [&'a str]>,
    pub(crate) labels: Vec<(&'a str, &'a [&'a str])>,
    pub(crate) systems: Vec<(&'a str, &'a [f64])>,
    pub(crate) judged: Option<[&'a [f64]; 2]>,
    pub(crate) embeddings: Option<(&'a [Vec<f32>], f64)>,
    cluster: Option<&'a Factor>,
    pub(crate) difference: Option<f64>,
    /// The G coefficient and the detectable difference.
    pub(crate) ranking: Option<(&'a Estimate, &'a Estimate)>,
}

impl<'a> Benchmark<'a> {
    /// Items with these names. Add whichever columns you have.
    pub fn new(ids: &'a [&'a str]) -> Self {
        Self {
            ids,
            texts: None,
            golds: None,
            labels: Vec::new(),
            systems: Vec::new(),
            judged: None,
            embeddings: None,
            cluster: None,
            difference: None,
            ranking: None,
        }
    }

    /// What each item asks.
    #[must_use]
    pub fn texts(self, texts: &'a [&'a str]) -> Self {
        Self { texts: Some(texts), ..self }
    }

    /// Each item's right answer.
    #[must_use]
    pub fn golds(self, golds: &'a [&'a str]) -> Self {
        Self { golds: Some(golds), ..self }
    }

    /// One way of classing the items. The one named `canary` holds a marker instead.
    #[must_use]
    pub fn label(mut self, name: &'a str, classes: &'a [&'a str]) -> Self {
        self.labels.push((name, classes));
        self
    }

    /// One system's scores. Unless all are from 0 to 1, their range is rescaled to that.
    #[must_use]
    pub fn system(mut self, name: &'a str, scores: &'a [f64]) -> Self {
        self.systems.push((name, scores));
        self
    }

    /// What people and a judge gave the same outputs.
    #[must_use]
    pub fn judged(self, human: &'a [f64], judge: &'a [f64]) -> Self {
        Self { judged: Some([human, judge]), ..self }
    }

    /// Vectors of the texts' meaning, and the cosine from which two are duplicates.
    #[must_use]
    pub fn embeddings(self, vectors: &'a [Vec<f32>], cosine: f64) -> Self {
        Self { embeddings: Some((vectors, cosine)), ..self }
    }

    /// The unit that items were sampled in.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into(), ..self }
    }

    /// The difference between systems to count the items needed for, in the units of the scores.
    /// The default is 2% of [`Health::score_range`](crate::Health::score_range).
    #[must_use]
    pub fn difference(self, difference: f64) -> Self {
        Self { difference: Some(difference), ..self }
    }

    /// The G coefficient and the detectable difference, in the units of the scores, of a G-study
    /// that is already fitted, so that it is not fitted again. Its objects must be the systems, and
    /// its facets the items and any clusters.
    #[must_use]
    pub fn ranking(self, g: &'a Estimate, detectable_difference: &'a Estimate) -> Self {
        Self { ranking: Some((g, detectable_difference)), ..self }
    }

    /// The clusters, unless there is just one, or one for each item.
    pub(crate) fn cluster(&self) -> Option<&'a Factor> {
        self.cluster.filter(|cluster| (2..cluster.len()).contains(&cluster.levels()))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let items = self.ids.len();
        let words =
            self.texts.into_iter().chain(self.golds).chain(self.labels.iter().map(|label| label.1));
        let numbers =
            self.systems.iter().map(|system| system.1).chain(self.judged.into_iter().flatten());
        same_lengths(items, words.map(<[_]>::len))?;
        same_lengths(items, numbers.clone().map(<[_]>::len))?;
        same_lengths(items, self.embeddings.map(|(vectors, _)| vectors.len()))?;
        same_lengths(items, self.cluster.map(Factor::len))?;
        if numbers.flatten().any(|score| score.abs() > LARGEST_SCORE) {
            return Err(Error::Invalid(
                "a score is beyond 1e100; correct it, or leave it out".into(),
            ));
        }
        difference::check(self.difference)
    }

    /// How many of the items there are, with the first few by name.
    pub(crate) fn name_some(&self, items: &[usize]) -> String {
        let names: Vec<String> = items
            .iter()
            .take(NAMED_ITEMS)
            .map(|&item| format!("`{:.40}`", self.ids[item]))
            .collect();
        let more = if items.len() > names.len() { ", …" } else { "" };
        format!("{} of {} items ({}{more})", items.len(), self.ids.len(), names.join(", "))
    }
}
