use ai_core::{Bootstrap, Factor};

use crate::Ratings;

/// The cases, pooled by the scores that they received from whichever raters.
pub(crate) struct Multisets {
    /// Each case's multiset.
    pub of_case: Factor,
    /// The sorted value codes of every multiset, and where each ends.
    codes: Vec<u32>,
    ends: Vec<usize>,
    pub bootstrap: Bootstrap,
}

impl Multisets {
    pub fn new(ratings: &Ratings) -> Self {
        let mut sorted = ratings.value.clone();
        for span in &ratings.spans {
            sorted[span.clone()].sort_unstable();
        }
        let (of_case, distinct) = ratings.patterns(&sorted);
        let running = |end: &mut usize, codes: &&[u32]| {
            *end += codes.len();
            Some(*end)
        };
        let ends = distinct.iter().scan(0, running).collect();
        Self {
            bootstrap: Bootstrap::new(&of_case, ratings.cluster.as_ref()),
            codes: distinct.concat(),
            ends,
            of_case,
        }
    }

    pub fn get(&self, index: usize) -> &[u32] {
        &self.codes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// The number of codes in all of them.
    pub fn size(&self) -> usize {
        self.codes.len()
    }
}

/// The share of a sorted multiset's pairs that are equal; NaN for a lone score.
pub(crate) fn equal_pairs(codes: &[u32]) -> f64 {
    let pairs = |count: usize| (count * (count - 1)) as f64;
    codes.chunk_by(u32::eq).map(|same| pairs(same.len())).sum::<f64>() / pairs(codes.len())
}

/// The size, mean and sum of squares of one case's scores.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    pub size: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Spread {
    /// Empty for a lone score, which has nothing to agree with.
    pub fn of(codes: &[u32], values: &[f64]) -> Self {
        let [first, _, ..] = codes else { return Self::default() };
        let (size, first) = (codes.len() as f64, values[*first as usize]);
        let (mut sum, mut squares) = (0.0, 0.0);
        for &code in codes {
            let offset = values[code as usize] - first;
            sum += offset;
            squares += offset * offset;
        }
        Self { size, mean: first + sum / size, squares: squares - sum * sum / size }
    }

    /// The sample variance; zero for a lone score.
    pub fn variance(&self) -> f64 {
        self.squares / (self.size - 1.0).max(1.0)
    }
}
