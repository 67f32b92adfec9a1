use std::borrow::Cow;

use ai_core::{Factor, Names};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::intern::Interner;

/// A column of text: a [`Factor`] whose levels have names, in sorted order.
///
/// Space around a label is not part of it.
#[derive(Clone, Debug)]
pub struct Labels {
    /// Its labels have exactly one part.
    factor: Factor,
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        self.factor == other.factor && self.list() == other.list()
    }
}

impl Eq for Labels {}

impl Labels {
    /// Joins the pieces of one column.
    pub(crate) fn merge(pieces: &[Interner]) -> Self {
        let mut all: Vec<(u64, &[u8], u32, u32)> =
            Vec::with_capacity(pieces.iter().map(Interner::distinct).sum());
        for (piece, index) in pieces.iter().zip(0..) {
            all.extend((0..piece.distinct() as u32).map(|code| {
                let label = trim(piece.label(code));
                (prefix(label), label, index, code)
            }));
        }
        all.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.cmp(b.1)));
        let mut ranks: Vec<Vec<u32>> =
            pieces.iter().map(|piece| vec![0; piece.distinct()]).collect();
        let room = all.iter().map(|entry| entry.1.len()).sum();
        let distinct =
            all.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1).zip(0..).map(|(same, rank)| {
                for &(_, _, piece, code) in same {
                    ranks[piece as usize][code as usize] = rank;
                }
                let label = same[0].1;
                // The strict check is much the faster of the two.
                str::from_utf8(label).map_or_else(|_| String::from_utf8_lossy(label), Cow::Borrowed)
            });
        let names = Names::with_room(room, distinct);
        let mut codes = Vec::with_capacity(pieces.iter().map(|piece| piece.codes.len()).sum());
        for (piece, ranks) in pieces.iter().zip(&ranks) {
            codes.extend(piece.codes.iter().map(|&code| ranks[code as usize]));
        }
        Self { factor: Factor::from_named_codes(codes, names) }
    }

    fn list(&self) -> &Names {
        &self.factor.label_parts()[0]
    }

    /// The level of each row, and the label of each level.
    pub fn factor(&self) -> &Factor {
        &self.factor
    }

    /// The name of a level.
    ///
    /// # Panics
    ///
    /// Panics if there is no such level.
    pub fn name(&self, level: usize) -> &str {
        self.list().get(level)
    }

    /// The name of each level in turn.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.list().iter()
    }

    /// The label on a row.
    ///
    /// # Panics
    ///
    /// Panics if there is no such row.
    pub fn of_row(&self, row: usize) -> &str {
        self.name(self.factor.codes()[row] as usize)
    }

    /// The first row at a level.
    pub fn first_row(&self, level: usize) -> usize {
        self.factor.codes().iter().position(|&code| code as usize == level).unwrap_or(0)
    }

    /// The given rows only, with the levels that occur in them.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        Self { factor: self.factor.take(rows) }
    }

    /// Two levels whose names differ only in letter case, spacing, Unicode form, a closing
    /// full stop or the `.0` of a whole number, if there are any.
    pub fn lookalikes(&self) -> Option<(usize, usize)> {
        let plain = |byte: u8| byte.is_ascii_graphic() && !byte.is_ascii_uppercase();
        if self.names().all(|name| {
            name.bytes().all(plain) && !name.ends_with('.') && whole_number(name).is_none()
        }) {
            return None;
        }
        Factor::from_values(self.names().map(fold)).first_repeat()
    }

    /// Merges the levels that [`Labels::lookalikes`] would report, under their commonest spelling.
    #[must_use]
    pub fn merge_lookalikes(&self) -> Self {
        let counts = self.factor.counts();
        let alike = Factor::from_values(self.names().map(fold));
        let groups = alike.groups();
        let commonest: Vec<u32> = groups
            .iter()
            .filter_map(|levels| levels.iter().copied().max_by_key(|&level| counts[level as usize]))
            .collect();
        let merged = self
            .factor
            .codes()
            .iter()
            .map(|&level| commonest[alike.codes()[level as usize] as usize]);
        Self { factor: Factor::from_named_codes(merged.collect(), self.list().clone()) }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut interner = Interner::default();
        for label in labels {
            interner.push(label.as_ref().as_bytes());
        }
        Self::merge(&[interner])
    }
}

/// A data frame turns the id 7 into 7.0 once its column has a gap.
fn whole_number(name: &str) -> Option<&str> {
    name.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn fold(name: &str) -> String {
    whole_number(name)
        .unwrap_or(name)
        .trim_end_matches('.')
        .nfkc()
        .filter(|letter| !letter.is_whitespace())
        .flat_map(char::to_lowercase)
        .collect()
}

fn trim(label: &[u8]) -> &[u8] {
    let bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if bare(label.first()) && bare(label.last()) {
        label
    } else {
        str::from_utf8(label).map_or(label, |text| text.trim().as_bytes())
    }
}

/// The first bytes as a number that sorts as they do.
fn prefix(label: &[u8]) -> u64 {
    let mut prefix = 0;
    for (index, &byte) in label.iter().take(8).enumerate() {
        prefix |= u64::from(byte) << (56 - 8 * index);
    }
    prefix
}
