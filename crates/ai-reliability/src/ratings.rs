use std::ops::Range;

use ai_core::{Factor, Scale};

use crate::{Error, Level};

/// Scores that raters gave to cases, with any gaps. A "rater" can as well be a run or a prompt.
#[derive(Clone, Debug)]
pub struct Ratings {
    /// The case, rater and value of each rating, sorted by case and then by rater.
    pub(crate) case: Factor,
    pub(crate) rater: Factor,
    pub(crate) value: Vec<u32>,
    /// The distinct scores, ascending.
    pub(crate) values: Vec<f64>,
    pub(crate) scale: Scale,
    /// Each case's ratings.
    pub(crate) spans: Vec<Range<usize>>,
    /// Each case's cluster.
    pub(crate) cluster: Option<Factor>,
}

impl Ratings {
    /// Ratings from three parallel columns. Leave missing scores out.
    ///
    /// # Errors
    ///
    /// Fails if a score is not finite, if a rater scored a case twice, or if fewer than two cases
    /// were scored more than once.
    pub fn new(case: &Factor, rater: &Factor, scores: &[f64]) -> Result<Self, Error> {
        if let Some(rows) = [case.len(), rater.len()].into_iter().find(|&rows| rows != scores.len())
        {
            return Err(Error::Length(rows, scores.len()));
        }
        let scale = Scale::of(scores)?;
        let (cell, (value, values)) =
            rayon::join(|| case.cross(rater), || Factor::from_numbers(scores));
        if let Some((first, second)) = cell.first_repeat() {
            return Err(Error::DuplicateCell { first, second });
        }
        let mut end = 0;
        let span = |count: u32| {
            end += count as usize;
            end - count as usize..end
        };
        let spans: Vec<_> = case.counts().into_iter().map(span).collect();
        let comparable = spans.iter().filter(|span| span.len() > 1).count();
        if comparable < 2 {
            return Err(Error::TooFewCases(comparable));
        }
        let sorted = |factor: &Factor| cell.arrange(factor.codes().iter().copied());
        let ((case, rater), value) = rayon::join(
            || {
                rayon::join(
                    || Factor::from_codes(sorted(case)),
                    || Factor::from_codes(sorted(rater)),
                )
            },
            || sorted(&value),
        );
        Ok(Self { case, rater, value, values, scale, spans, cluster: None })
    }

    /// Like [`Ratings::new`], for cases that were sampled in clusters, such as summaries of one
    /// document. Intervals then treat the clusters as the independent units.
    ///
    /// # Errors
    ///
    /// Also fails if a case lies in two clusters.
    pub fn clustered(
        case: &Factor,
        rater: &Factor,
        scores: &[f64],
        cluster: &Factor,
    ) -> Result<Self, Error> {
        if cluster.len() != scores.len() {
            return Err(Error::Length(cluster.len(), scores.len()));
        }
        let ratings = Self::new(case, rater, scores)?;
        let cluster = case
            .parents_in(cluster)
            .map_err(|(first, second)| Error::SplitCase { first, second })?;
        let cluster =
            Some(Factor::from_codes(cluster)).filter(|cluster| cluster.levels() < cluster.len());
        Ok(Self { cluster, ..ratings })
    }

    /// Ratings from a row for each case and a column for each rater, with NaN for a gap.
    ///
    /// # Errors
    ///
    /// As for [`Ratings::new`].
    pub fn from_rows<R: AsRef<[f64]>>(rows: &[R]) -> Result<Self, Error> {
        let (mut cases, mut raters, mut scores) = (Vec::new(), Vec::new(), Vec::new());
        for (row, case) in rows.iter().zip(0..) {
            for (&score, rater) in row.as_ref().iter().zip(0..).filter(|(score, _)| !score.is_nan())
            {
                cases.push(case);
                raters.push(rater);
                scores.push(score);
            }
        }
        Self::new(&Factor::from_codes(cases), &Factor::from_codes(raters), &scores)
    }

    /// The number of cases.
    pub fn cases(&self) -> usize {
        self.case.levels()
    }

    /// The number of raters.
    pub fn raters(&self) -> usize {
        self.rater.levels()
    }

    /// Whether every rater scored every case.
    pub fn is_complete(&self) -> bool {
        self.value.len() == self.cases() * self.raters()
    }

    /// Whether scores can be subtracted. With two categories, any coding gives the same answers.
    pub(crate) fn has_distances(&self, level: Level) -> bool {
        level != Level::Nominal || self.values.len() <= 2
    }

    /// Every case after its cluster, with the cases of a cluster adjacent.
    pub(crate) fn cases_by_cluster(&self) -> Vec<(u32, u32)> {
        match &self.cluster {
            Some(cluster) => cluster
                .groups()
                .rows()
                .iter()
                .map(|&case| (cluster.codes()[case as usize], case))
                .collect(),
            None => (0..self.cases() as u32).map(|case| (case, case)).collect(),
        }
    }

    /// The distinct scores in standard units.
    pub(crate) fn standard_values(&self) -> Vec<f64> {
        self.values.iter().map(|&value| self.scale.standardise(value)).collect()
    }

    /// Groups the cases by their part of `codes`, which has an entry for each rating. Returns
    /// each case's pattern, and the codes of each pattern.
    pub(crate) fn patterns<'a>(&self, codes: &'a [u32]) -> (Factor, Vec<&'a [u32]>) {
        let of_case = |span: &Range<usize>| &codes[span.clone()];
        // Short rows of few values fit in one number, which is far quicker to rank than to hash.
        let (base, longest) =
            (self.values.len() as u64 + 1, self.spans.iter().map(Range::len).max().unwrap_or(0));
        let pattern = match base.checked_pow(longest as u32) {
            Some(_) => {
                let key = |span: &Range<usize>| {
                    of_case(span).iter().fold(0, |key, &code| key * base + u64::from(code) + 1)
                };
                Factor::from_keys(self.spans.iter().map(key).collect::<Vec<u64>>().into_iter())
            }
            None => Factor::from_labels(self.spans.iter().map(of_case)),
        };
        let distinct =
            pattern.first_rows().iter().map(|&case| of_case(&self.spans[case as usize])).collect();
        (pattern, distinct)
    }
}
