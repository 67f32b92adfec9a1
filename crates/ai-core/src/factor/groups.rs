use std::ops::Range;

use super::Factor;

/// Row numbers gathered by level; see [`Factor::groups`].
#[derive(Clone, Debug)]
pub struct Groups {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Factor {
    /// The rows of each level, in their original order.
    pub fn groups(&self) -> Groups {
        let mut starts = vec![0; self.levels + 1];
        for (level, count) in self.counts().into_iter().enumerate() {
            starts[level + 1] = starts[level] + count;
        }
        let mut next = starts.clone();
        let mut rows = vec![0; self.len()];
        for (row, &code) in self.codes.iter().enumerate() {
            let slot = &mut next[code as usize];
            rows[*slot as usize] = row as u32;
            *slot += 1;
        }
        Groups { starts, rows }
    }
}

impl Groups {
    /// Every row, level after level.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Where each level's rows lie in [`Groups::rows`].
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// The rows of each level in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.spans().map(|span| &self.rows[span])
    }
}
