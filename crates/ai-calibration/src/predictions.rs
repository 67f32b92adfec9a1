use ai_core::means::Mean;
use ai_core::{Factor, control, same_lengths};
use rayon::prelude::*;

use crate::Error;

/// The predictions that state one confidence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub confidence: f64,
    /// The number that were wrong, and that were right.
    pub counts: [u32; 2],
}

impl Point {
    pub fn count(&self) -> f64 {
        f64::from(self.counts[0] + self.counts[1])
    }

    pub fn hits(&self) -> f64 {
        f64::from(self.counts[1])
    }
}

/// One prediction in its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    cluster: u32,
    point: u32,
    hit: bool,
}

/// Stated confidences with their outcomes, sorted and pooled.
#[derive(Clone, Debug)]
pub struct Predictions<'a> {
    outcome: &'a [bool],
    confidence: &'a [f64],
    /// Ascending.
    pub(crate) points: Vec<Point>,
    /// Sorted, and empty without clusters.
    members: Vec<Member>,
    pub(crate) n: f64,
}

/// The standard sort is twice as fast as rayon's on integers, so each thread takes a part.
fn sort(keys: &mut [u64]) {
    const ONE_THREAD: usize = 1 << 18;
    if keys.len() <= ONE_THREAD {
        return keys.sort_unstable();
    }
    control::checkpoint();
    let (lower, _, upper) = keys.select_nth_unstable(keys.len() / 2);
    rayon::join(|| sort(lower), || sort(upper));
}

impl<'a> Predictions<'a> {
    /// Independent predictions. Leave missing ones out.
    ///
    /// # Errors
    ///
    /// Fails if there are none, if the columns differ in length, or if a confidence is outside
    /// [0, 1].
    pub fn new(outcome: &'a [bool], confidence: &'a [f64]) -> Result<Self, Error> {
        same_lengths(outcome.len(), [confidence.len()])?;
        if outcome.is_empty() {
            return Err(Error::Empty);
        }
        if let Some(index) =
            confidence.iter().position(|confidence| !(0.0..=1.0).contains(confidence))
        {
            return Err(Error::OutOfRange(index));
        }
        // The bits of a double from 0 to 1 sort as it does, and leave room for the outcome.
        let mut keys: Vec<u64> = confidence
            .par_iter()
            .zip(outcome)
            .map(|(confidence, &hit)| confidence.abs().to_bits() << 1 | u64::from(hit))
            .collect();
        sort(&mut keys);
        let point = |same: &[u64]| {
            let hits = same.iter().map(|key| (key & 1) as u32).sum();
            Point {
                confidence: f64::from_bits(same[0] >> 1),
                counts: [same.len() as u32 - hits, hits],
            }
        };
        let mut points = Vec::with_capacity(keys.len());
        points.extend(keys.chunk_by(|a, b| a >> 1 == b >> 1).map(point));
        Ok(Self { outcome, confidence, points, members: Vec::new(), n: outcome.len() as f64 })
    }

    /// The unit that each prediction was sampled in, such as its question. Intervals then treat the
    /// clusters as the independent units.
    ///
    /// ```
    /// use ai_calibration::{Confidence, Factor, Predictions, brier};
    ///
    /// let question = Factor::from_labels(["q1", "q1", "q2", "q2"]);
    /// let predictions = Predictions::new(&[true, true, false, false], &[0.9; 4])?;
    /// let alone = brier(&predictions, Confidence::P95);
    /// assert!(brier(&predictions.clusters(&question)?, Confidence::P95).se > alone.se);
    /// # Ok::<(), ai_calibration::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails unless there is one for each prediction.
    pub fn clusters<'b>(self, cluster: impl Into<Option<&'b Factor>>) -> Result<Self, Error> {
        let members = match cluster.into() {
            Some(cluster) => self.members_of(cluster)?,
            None => Vec::new(),
        };
        Ok(Self { members, ..self })
    }

    fn members_of(&self, cluster: &Factor) -> Result<Vec<Member>, Error> {
        same_lengths(self.outcome.len(), [cluster.len()])?;
        if cluster.levels() == cluster.len() {
            return Ok(Vec::new());
        }
        let (point, _) = Factor::from_numbers(self.confidence);
        let member = |row: usize| Member {
            cluster: cluster.codes()[row],
            point: point.codes()[row],
            hit: self.outcome[row],
        };
        let mut members: Vec<Member> = (0..cluster.len()).map(member).collect();
        members.par_sort_unstable();
        Ok(members)
    }

    /// The mean of `value(point, outcome)` over the predictions in each of `parts` parts.
    pub(crate) fn means(
        &self,
        parts: usize,
        value: impl Fn(usize, bool) -> (usize, f64),
    ) -> Vec<Mean> {
        control::checkpoint();
        let mut means = vec![Mean::default(); parts];
        if !self.is_clustered() {
            for (index, point) in self.points.iter().enumerate() {
                // Most points are one prediction, whose outcome a branch could not foresee.
                let [misses, hits] = point.counts;
                let outcomes = 1 + usize::from(misses > 0 && hits > 0);
                for hit in [misses == 0, true].into_iter().take(outcomes) {
                    let (part, value) = value(index, hit);
                    means[part].add_cases(point.counts[usize::from(hit)].into(), value);
                }
            }
            return means;
        }
        let (mut open, mut touched) = (vec![(0.0, 0.0); parts], Vec::new());
        for cluster in self.members.chunk_by(|a, b| a.cluster == b.cluster) {
            for member in cluster {
                let (part, value) = value(member.point as usize, member.hit);
                let (size, total) = &mut open[part];
                if *size == 0.0 {
                    touched.push(part);
                }
                *size += 1.0;
                *total += value;
            }
            for part in touched.drain(..) {
                let (size, total) = std::mem::take(&mut open[part]);
                means[part].add(size, total);
            }
        }
        means
    }

    pub(crate) fn mean(&self, value: impl Fn(usize, bool) -> f64) -> Mean {
        self.means(1, |point, hit| (0, value(point, hit)))[0]
    }

    pub(crate) fn is_clustered(&self) -> bool {
        !self.members.is_empty()
    }

    /// The bin of each point, when bins hold about equal numbers and no tie is split.
    pub(crate) fn quantile_bins(&self, bins: usize) -> Vec<u32> {
        ai_core::summary::quantile_bins(
            &self.points.iter().map(|point| point.counts[0] + point.counts[1]).collect::<Vec<_>>(),
            bins,
        )
    }
}
