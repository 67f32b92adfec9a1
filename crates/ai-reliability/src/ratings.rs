use std::ops::Range;

use ai_core::{Factor, Scale, same_lengths};

use crate::{Error, Level};

/// Scores that raters gave to cases, with any gaps. A "rater" can as well be a run or a prompt.
#[derive(Clone, Debug)]
pub struct Ratings {
    /// The case, rater and value of each rating, sorted by case and then by rater.
    pub(crate) case: Factor,
    pub(crate) rater: Factor,
    pub(crate) value: Vec<u32>,
    /// The row that each rating was given in.
    given_row: Vec<u32>,
    /// The distinct scores, ascending.
    pub(crate) values: Vec<f64>,
    pub(crate) scale: Scale,
    /// Each case's ratings.
    pub(crate) spans: Vec<Range<usize>>,
    /// Each case's cluster.
    pub(crate) cluster: Option<Factor>,
}

impl Ratings {
    /// Ratings from three parallel columns. Leave missing scores out. Results name cases and raters
    /// by the labels of these factors.
    ///
    /// # Errors
    ///
    /// Fails if the columns differ in length, if a score is not finite, if a rater scored a case
    /// twice, or if fewer than two cases were scored more than once.
    pub fn new(case: &Factor, rater: &Factor, scores: &[f64]) -> Result<Self, Error> {
        same_lengths(scores.len(), [case.len(), rater.len()])?;

        let (cell, (value, values)) =
            rayon::join(|| case.cross(rater), || Factor::from_numbers(scores));
        // The distinct scores are fewer to scan, but only the scores themselves give a fault its index.
        let scale = Scale::of(&values).or_else(|_| Scale::of(scores))?;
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
        let (given_row, value) =
            rayon::join(|| cell.first_rows(), || cell.arrange(value.codes().iter().copied()));
        let (case, rater) = rayon::join(|| case.take(&given_row), || rater.take(&given_row));
        Ok(Self { case, rater, value, given_row, values, scale, spans, cluster: None })
    }

    /// The unit that each score's case was sampled in, such as the document that was summarised.
    /// Intervals then treat the clusters as the independent units.
    ///
    /// ```
    /// use ai_reliability::{Factor, Ratings};
    ///
    /// let summary = Factor::from_labels(["a1", "a1", "a2", "a2", "b1", "b1"]);
    /// let rater = Factor::from_labels(["al", "bo", "al", "bo", "al", "bo"]);
    /// let document = Factor::from_labels(["a", "a", "a", "a", "b", "b"]);
    /// let ratings = Ratings::new(&summary, &rater, &[1., 2., 2., 2., 5., 4.])?.clusters(&document)?;
    /// assert_eq!(ratings.cases(), 3);
    /// # Ok::<(), ai_reliability::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails unless there is one for each score, or if a case lies in two clusters.
    pub fn clusters<'a>(self, cluster: impl Into<Option<&'a Factor>>) -> Result<Self, Error> {
        let Some(cluster) = cluster.into() else { return Ok(Self { cluster: None, ..self }) };
        same_lengths(self.value.len(), [cluster.len()])?;
        let of_row = |row: u32| cluster.codes()[row as usize];
        let mut of_case = Vec::with_capacity(self.cases());
        for span in &self.spans {
            let rows = &self.given_row[span.clone()];
            let own = of_row(rows[0]);
            if let Some(&other) = rows[1..].iter().find(|&&row| of_row(row) != own) {
                let (first, second) = (rows[0].min(other) as usize, rows[0].max(other) as usize);
                return Err(Error::SplitCase { first, second });
            }
            of_case.push(own);
        }
        let groups_cases = cluster.levels() < self.cases();
        Ok(Self { cluster: groups_cases.then(|| Factor::from_codes(of_case)), ..self })
    }

    /// Ratings from a row for each case and a column for each rater, with NaN for a gap. Both are
    /// labelled by their positions, from `0`.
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
        Self::new(&by_position(cases), &by_position(raters), &scores)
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

    /// The same ratings as 1 from `cutpoint` up, and 0 below it. The scale stays that of the scores.
    pub(crate) fn decisions(&self, cutpoint: f64) -> Self {
        let failing = self.values.partition_point(|&value| value < cutpoint) as u32;
        Self {
            case: self.case.clone(),
            rater: self.rater.clone(),
            value: self.value.iter().map(|&code| u32::from(code >= failing)).collect(),
            given_row: self.given_row.clone(),
            values: vec![0.0, 1.0],
            scale: self.scale,
            spans: self.spans.clone(),
            cluster: self.cluster.clone(),
        }
    }

    /// The rater and the value of each rating in a span.
    #[inline]
    pub(crate) fn rated(&self, span: &Range<usize>) -> impl Iterator<Item = (u32, u32)> {
        self.rater.codes()[span.clone()]
            .iter()
            .copied()
            .zip(self.value[span.clone()].iter().copied())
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
            None => Factor::from_values(self.spans.iter().map(of_case)),
        };
        let distinct =
            pattern.first_rows().iter().map(|&case| of_case(&self.spans[case as usize])).collect();
        (pattern, distinct)
    }
}

/// A factor labelled by `positions`, even if an empty row or column leaves one out.
fn by_position(positions: Vec<u32>) -> Factor {
    let numbered = Factor::from_codes(positions.clone());
    if numbered.codes() == positions { numbered } else { Factor::from_labels(positions) }
}
