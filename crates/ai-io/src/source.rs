use std::ops::Range;

use crate::column::Batch;
use crate::{Error, Place};

/// The most columns that a file may have.
pub(crate) const MOST_COLUMNS: usize = 100_000;

/// The most rows that a file may say it has.
#[cfg(feature = "columnar")]
pub(crate) const MOST_ROWS: usize = 500_000_000;
/// The name of a first column without a header.
pub(crate) const INDEX: &str = "column 1";

/// The name of a column under two headers. Its score goes by the outer one alone.
pub(crate) fn sub_column(outer: &str, inner: &str) -> String {
    if inner.eq_ignore_ascii_case("score") { outer.to_owned() } else { format!("{outer}.{inner}") }
}

/// One file's records, in some format.
pub(crate) trait Source: Send + Sync {
    fn names(&self) -> &[String];

    /// Feeds every record to copies of `empty`, which are returned in the order of the records.
    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error>;

    /// About how many records there are, without reading them.
    fn approximate_rows(&self) -> usize {
        self.place(usize::MAX).err().unwrap_or(0)
    }

    /// Where a record is, or how many there are if `row` is past the last.
    fn place(&self, row: usize) -> Result<Place, usize>;
}

/// Cuts `span` into a piece for each thread. `cut_after` moves a cut forward to the start of a
/// record, given where the piece begins.
pub(crate) fn pieces(
    span: Range<usize>,
    cut_after: impl Fn(usize, usize) -> usize,
) -> Vec<Range<usize>> {
    const WORTH_A_THREAD: usize = 64 * 1024;
    let count = (span.len() / WORTH_A_THREAD).clamp(1, rayon::current_num_threads());
    let (mut pieces, mut start) = (Vec::with_capacity(count), span.start);
    for index in 1..count {
        let even = span.start + span.len() / count * index;
        let end = cut_after(start, even.max(start));
        pieces.push(start..end);
        start = end;
    }
    pieces.push(start..span.end);
    pieces
}
