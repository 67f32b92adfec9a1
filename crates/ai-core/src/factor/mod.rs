mod groups;
mod labels;
mod names;

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

pub use self::groups::Groups;
pub use self::labels::UnknownLabel;
pub use self::names::{Names, joined_label};

/// A column of categories, held as codes from 0 with none unused. It knows the label of each
/// level, and results are keyed by those labels.
///
/// Every constructor numbers the levels in sorted order, so that shuffling the rows changes no
/// code. That is what keeps results independent of row order.
///
/// Two factors are equal if they give each row the same code, whatever their labels.
#[derive(Clone, Debug, Default)]
pub struct Factor {
    codes: Vec<u32>,
    levels: usize,
    /// The parts of each level's label. Without any, its label is its number.
    parts: Vec<Names>,
}

impl PartialEq for Factor {
    fn eq(&self, other: &Self) -> bool {
        self.codes == other.codes
    }
}

impl Eq for Factor {}

impl Factor {
    fn numbered(codes: Vec<u32>, levels: usize) -> Self {
        Self { codes, levels, parts: Vec::new() }
    }

    /// Codes values of any ordered type, such as tuples. Each level is labelled by its number.
    pub fn from_values<T: Hash + Ord>(values: impl IntoIterator<Item = T>) -> Self {
        Self::with_distinct(values).0
    }

    /// The factor of some values, and the value at each level.
    fn with_distinct<T: Hash + Ord>(values: impl IntoIterator<Item = T>) -> (Self, Vec<T>) {
        let mut seen = HashMap::new();
        let mut codes: Vec<u32> = values
            .into_iter()
            .map(|value| {
                let next = seen.len() as u32;
                *seen.entry(value).or_insert(next)
            })
            .collect();
        let mut sorted: Vec<(T, u32)> = seen.into_iter().collect();
        sorted.sort_unstable();
        let mut rank = vec![0; sorted.len()];
        for (position, (_, arrival)) in sorted.iter().enumerate() {
            rank[*arrival as usize] = position as u32;
        }
        for code in &mut codes {
            *code = rank[*code as usize];
        }
        (Self::numbered(codes, sorted.len()), sorted.into_iter().map(|(value, _)| value).collect())
    }

    /// Takes codes as they are, closing any gaps in their numbering. Each level is labelled by its
    /// number.
    pub fn from_codes(codes: Vec<u32>) -> Self {
        let bound =
            codes.iter().copied().reduce(u32::max).map_or(0, |largest| largest as usize + 1);
        if bound <= codes.len() {
            let (mut used, mut unused) = (vec![false; bound], bound);
            let all_used = codes.iter().any(|&code| {
                unused -= usize::from(!std::mem::replace(&mut used[code as usize], true));
                unused == 0
            });
            if all_used {
                return Self::numbered(codes, bound);
            }
        }
        Self::from_keys(codes.iter().map(|&code| u64::from(code)))
    }

    /// Codes whole numbers by their rank among the distinct values.
    pub fn from_keys(keys: impl ExactSizeIterator<Item = u64> + Clone) -> Self {
        let words = keys.clone().max().map_or(0, |largest| largest / 64 + 1);
        if words <= keys.len() as u64 + 64 {
            Self::rank_by_bitmap(keys, words as usize)
        } else {
            Self::rank_by_sorting(keys)
        }
    }

    /// Codes finite numbers by their rank, and returns the distinct values in order too.
    pub fn from_numbers(numbers: &[f64]) -> (Self, Vec<f64>) {
        let whole = numbers.iter().all(|&number| f64::from(number as i32) == number);
        let factor = if whole {
            let least = numbers.iter().map(|&number| number as i64).min().unwrap_or(0);
            Self::from_keys(numbers.iter().map(|&number| (number as i64 - least) as u64))
        } else {
            // Flipping these bits makes doubles sort as integers; adding zero merges the two zeros.
            let ordered = |bits: u64| if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
            Self::from_keys(numbers.iter().map(|number| ordered((number + 0.0).to_bits())))
        };
        let values = factor.first_rows().iter().map(|&row| numbers[row as usize] + 0.0).collect();
        (factor, values)
    }

    fn rank_by_bitmap(keys: impl Iterator<Item = u64> + Clone, words: usize) -> Self {
        let mut present = vec![0u64; words];
        for key in keys.clone() {
            present[(key / 64) as usize] |= 1 << (key % 64);
        }
        let mut levels = 0;
        let before: Vec<u32> = present
            .iter()
            .map(|word| {
                levels += word.count_ones();
                levels - word.count_ones()
            })
            .collect();
        let rank = |key: u64| {
            let word = (key / 64) as usize;
            before[word] + (present[word] & ((1 << (key % 64)) - 1)).count_ones()
        };
        Self::numbered(keys.map(rank).collect(), levels as usize)
    }

    fn rank_by_sorting(keys: impl Iterator<Item = u64>) -> Self {
        let mut sorted: Vec<(u64, u32)> = keys.zip(0..).collect();
        sorted.par_sort_unstable_by_key(|&(key, _)| key);
        let mut codes = vec![0; sorted.len()];
        let mut levels = 0;
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in same {
                codes[row as usize] = levels;
            }
            levels += 1;
        }
        Self::numbered(codes, levels as usize)
    }

    /// A factor with one level on `rows` rows.
    pub fn constant(rows: usize) -> Self {
        Self::numbered(vec![0; rows], rows.min(1))
    }

    /// The combinations of this factor and `other` that occur, ordered by this factor first.
    /// The result is as long as the shorter of the two. For one with labels, see [`Factor::join`].
    #[must_use]
    pub fn cross(&self, other: &Self) -> Self {
        let width = other.levels as u64;
        let pairs = self.codes.iter().zip(&other.codes);
        Self::from_keys(pairs.map(|(&outer, &inner)| u64::from(outer) * width + u64::from(inner)))
    }

    /// The combinations of all `factors` that occur; one level if there are no factors.
    pub fn cross_all<'a>(rows: usize, factors: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut factors = factors.into_iter();
        let first = factors.next().map_or_else(|| Self::constant(rows), Self::clone);
        factors.fold(first, |crossed, factor| crossed.cross(factor))
    }

    /// The factor on the given rows only, with their labels.
    ///
    /// # Panics
    ///
    /// Panics if a row is out of range, as indexing does.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        Self::from_parts(rows.iter().map(|&row| self.codes[row as usize]).collect(), &self.parts)
    }

    /// The level of each row.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The number of levels.
    pub fn levels(&self) -> usize {
        self.levels
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The number of rows at each level.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.levels];
        for &code in &self.codes {
            counts[code as usize] += 1;
        }
        counts
    }

    /// The first row at each level.
    pub fn first_rows(&self) -> Vec<u32> {
        let mut first = vec![0; self.levels];
        for (row, &code) in self.codes.iter().enumerate().rev() {
            first[code as usize] = row as u32;
        }
        first
    }

    /// The earliest row that repeats a level, after the row that first held it.
    pub fn first_repeat(&self) -> Option<(usize, usize)> {
        if self.levels == self.len() {
            return None;
        }
        let first = self.first_rows();
        let pairs =
            self.codes.iter().enumerate().map(|(row, &code)| (first[code as usize] as usize, row));
        pairs.into_iter().find(|(first, row)| first != row)
    }

    /// The level of `outer` that holds each level of this factor, or the first two rows which
    /// show that one of its levels lies in two.
    pub fn parents_in(&self, outer: &Self) -> Result<Vec<u32>, (usize, usize)> {
        const UNSEEN: u32 = u32::MAX;
        let mut parents = vec![UNSEEN; self.levels];
        for (row, (&code, &parent)) in self.codes.iter().zip(&outer.codes).enumerate() {
            let known = &mut parents[code as usize];
            if *known == UNSEEN {
                *known = parent;
            } else if *known != parent {
                return Err((self.codes.iter().position(|&other| other == code).unwrap_or(0), row));
            }
        }
        Ok(parents)
    }

    /// Moves each row's value to the position of its level, which sorts the values if no level repeats.
    pub fn arrange<T: Copy + Default>(&self, values: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut arranged = vec![T::default(); self.levels];
        for (&code, value) in self.codes.iter().zip(values) {
            arranged[code as usize] = value;
        }
        arranged
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_constructor_ranks_alike(keys in prop::collection::vec(0u32..300, 0..80), shift in 0..30) {
            let expected = Factor::from_labels(&keys);
            prop_assert_eq!(&Factor::from_keys(keys.iter().map(|&key| u64::from(key) << shift)), &expected);
            prop_assert_eq!(&Factor::from_codes(keys.clone()), &expected);
            let number = |&key: &u32| (f64::from(key) - 150.0) / f64::from(1 + shift % 2);
            let numbers: Vec<f64> = keys.iter().map(number).collect();
            prop_assert_eq!(&Factor::from_numbers(&numbers).0, &expected);
        }

        #[test]
        fn crossing_codes_the_pairs(pairs in prop::collection::vec((0u8..9, 0u8..9), 0..80)) {
            let outer = Factor::from_labels(pairs.iter().map(|pair| pair.0));
            let crossed = outer.cross(&Factor::from_labels(pairs.iter().map(|pair| pair.1)));
            prop_assert_eq!(&crossed, &Factor::from_values(&pairs));
            prop_assert!(crossed.parents_in(&outer).is_ok());
        }
    }

    #[test]
    fn repeats_and_broken_nesting_name_their_rows() {
        let inner = Factor::from_labels(["b", "a", "c", "a"]);
        assert_eq!(inner.first_repeat(), Some((1, 3)));
        assert_eq!(inner.parents_in(&Factor::from_labels([0, 0, 1, 1])), Err((1, 3)));
        assert_eq!(inner.groups().iter().collect::<Vec<_>>(), [&[1, 3][..], &[0], &[2]]);
    }
}
