/// Columns that should be parallel, and are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the columns differ in length, with {found} and {expected} values; give one of each for every row"
)]
#[non_exhaustive]
pub struct UnequalLengths {
    /// The number of rows.
    pub expected: usize,
    /// The length of the first column that has another.
    pub found: usize,
}

/// Checks that each of `lengths` is `rows`.
///
/// ```
/// assert!(ai_core::same_lengths(3, [3, 3]).is_ok());
/// assert_eq!(ai_core::same_lengths(3, [3, 2]).unwrap_err().found, 2);
/// ```
///
/// # Errors
///
/// Fails on the first that is not.
pub fn same_lengths(
    rows: usize,
    lengths: impl IntoIterator<Item = usize>,
) -> Result<(), UnequalLengths> {
    match lengths.into_iter().find(|&length| length != rows) {
        Some(found) => Err(UnequalLengths { expected: rows, found }),
        None => Ok(()),
    }
}
