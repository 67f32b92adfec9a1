//! What a factor's levels are called.

use std::borrow::Cow;
use std::fmt::Display;
use std::hash::Hash;

use super::{Factor, Names, joined_label};

/// A label that a factor does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no `{0}` in the data; give one of its labels")]
pub struct UnknownLabel(pub String);

impl Factor {
    /// Codes labels in their own order, and keeps each as it is displayed.
    ///
    /// ```
    /// let model = ai_core::Factor::from_labels(["old", "new", "old"]);
    /// assert_eq!(model.codes(), [1, 0, 1]);
    /// assert_eq!(model.labels().collect::<Vec<_>>(), ["new", "old"]);
    /// ```
    pub fn from_labels<T: Hash + Ord + Display>(labels: impl IntoIterator<Item = T>) -> Self {
        let (factor, distinct) = Self::with_distinct(labels);
        let texts: Vec<String> = distinct.iter().map(T::to_string).collect();
        // Values that are displayed alike are one level, or one result would replace the other.
        let alike = Self::from_values(&texts);
        let first = alike.first_rows();
        let level = |&code: &u32| first[alike.codes[code as usize] as usize];
        Self::from_named_codes(factor.codes.iter().map(level).collect(), texts.iter().collect())
    }

    /// Takes each row's position in `names`, which must all differ. Unused names are left out.
    ///
    /// # Panics
    ///
    /// Panics if a position is out of range, as indexing does.
    pub fn from_named_codes(codes: Vec<u32>, names: Names) -> Self {
        Self::from_parts(codes, &[names])
    }

    pub(super) fn from_parts(mut codes: Vec<u32>, parts: &[Names]) -> Self {
        let Some(all) = parts.first().map(Names::len) else { return Self::from_codes(codes) };
        let used = used_codes(&codes, all);
        if used.len() == all {
            return Self { codes, levels: all, parts: parts.to_vec() };
        }
        renumber(&mut codes, &used, all);
        let parts = parts.iter().map(|part| part.select(used.iter().copied())).collect();
        Self { codes, levels: used.len(), parts }
    }

    /// The combinations of all `factors` that occur, as [`Factor::cross_all`] gives them. Each is
    /// labelled by its parts.
    ///
    /// ```
    /// use ai_core::Factor;
    ///
    /// let (task, id) = (Factor::from_labels(["math", "code"]), Factor::from_labels([17, 17]));
    /// assert_eq!(Factor::join(2, &[&task, &id]).label(1), "math / 17");
    /// ```
    pub fn join(rows: usize, factors: &[&Self]) -> Self {
        let mut joined = Self::cross_all(rows, factors.iter().copied());
        if factors.len() < 2 {
            return joined;
        }
        let first_rows = joined.first_rows();
        for factor in factors {
            let numbers = factor.parts.is_empty().then(|| factor.labels().collect::<Names>());
            for part in factor.parts.iter().chain(&numbers) {
                let levels = first_rows.iter().map(|&row| factor.codes[row as usize]);
                joined.parts.push(part.select(levels));
            }
        }
        joined
    }

    /// The label of a level.
    ///
    /// # Panics
    ///
    /// Panics if there is no such level, as indexing does.
    pub fn label(&self, level: usize) -> Cow<'_, str> {
        match &self.parts[..] {
            [] => Cow::Owned(level.to_string()),
            [names] => Cow::Borrowed(names.get(level)),
            parts => {
                let texts: Vec<&str> = parts.iter().map(|part| part.get(level)).collect();
                Cow::Owned(joined_label(&texts))
            }
        }
    }

    /// The label of each level in turn.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> + Clone {
        (0..self.levels).map(|level| self.label(level))
    }

    /// The lists that the labels are joined from, each with an entry for every level. There are
    /// none if the levels are only numbered.
    pub fn label_parts(&self) -> &[Names] {
        &self.parts
    }

    /// The level that has exactly this label.
    ///
    /// # Errors
    ///
    /// Fails if none has.
    pub fn level_of(&self, label: &str) -> Result<usize, UnknownLabel> {
        self.labels().position(|known| known == label).ok_or_else(|| UnknownLabel(label.to_owned()))
    }

    /// Pairs one value for each level with the level's label, as for a map of results.
    pub fn keyed<T, Map: FromIterator<(String, T)>>(
        &self,
        by_level: impl IntoIterator<Item = T>,
    ) -> Map {
        self.labels().map(Cow::into_owned).zip(by_level).collect()
    }
}

/// Marking every level would cost more than the rows do, when a few rows are taken from many levels.
fn are_few(rows: usize, levels: usize) -> bool {
    16 * rows < levels
}

/// Those of the codes below `all` that occur, in order.
fn used_codes(codes: &[u32], all: usize) -> Vec<u32> {
    if are_few(codes.len(), all) {
        let mut used = codes.to_vec();
        used.sort_unstable();
        used.dedup();
        return used;
    }
    let (mut is_used, mut unused) = (vec![false; all], all);
    for &code in codes {
        unused -= usize::from(!std::mem::replace(&mut is_used[code as usize], true));
        if unused == 0 {
            break;
        }
    }
    (0..all as u32).filter(|&code| is_used[code as usize]).collect()
}

/// Replaces each code by its position in `used`.
fn renumber(codes: &mut [u32], used: &[u32], all: usize) {
    if are_few(codes.len(), all) {
        for code in codes {
            *code = used.partition_point(|known| known < code) as u32;
        }
        return;
    }
    let mut position = vec![0; all];
    for (new, &old) in used.iter().enumerate() {
        position[old as usize] = new as u32;
    }
    for code in codes {
        *code = position[*code as usize];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn label_of_each_row(factor: &Factor) -> Vec<String> {
        factor.codes().iter().map(|&level| factor.label(level as usize).into_owned()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_row_keeps_its_label(
            pairs in prop::collection::vec((0u8..200, "[ab /\"]{0,4}"), 1..200),
            step in 1usize..60,
        ) {
            let number = Factor::from_labels(pairs.iter().map(|pair| pair.0));
            let word = Factor::from_labels(pairs.iter().map(|pair| &pair.1));
            let joined = Factor::join(pairs.len(), &[&word, &number, &word]);
            prop_assert_eq!(Factor::from_values(joined.labels()).levels(), joined.levels());

            let rows: Vec<u32> = (0..pairs.len() as u32).step_by(step).collect();
            let kept = || pairs.iter().step_by(step);
            let taken = number.take(&rows);
            prop_assert_eq!(&taken, &Factor::from_values(kept().map(|pair| pair.0)));
            let numbers: Vec<String> = kept().map(|pair| pair.0.to_string()).collect();
            prop_assert_eq!(label_of_each_row(&taken), numbers);
            let wanted: Vec<String> =
                kept().map(|(number, word)| joined_label(&[word, &number.to_string(), word])).collect();
            prop_assert_eq!(label_of_each_row(&joined.take(&rows)), wanted);
        }
    }

    #[test]
    fn a_level_is_found_by_its_label_and_not_by_its_arrival() {
        let model = Factor::from_labels(["old", "new"]);
        assert_eq!(model.level_of("old"), Ok(1));
        assert_eq!(model.level_of("Old"), Err(UnknownLabel("Old".into())));
        assert_eq!(Factor::from_codes(vec![0, 1]).level_of("1"), Ok(1));
    }

    #[test]
    fn values_that_are_displayed_alike_are_one_level() {
        #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
        struct Decade(u8);
        impl Display for Decade {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}0s", self.0 / 10)
            }
        }
        let age = Factor::from_labels([Decade(31), Decade(25), Decade(38)]);
        assert_eq!(label_of_each_row(&age), ["30s", "20s", "30s"]);
        assert_eq!(age.levels(), 2);
    }
}
