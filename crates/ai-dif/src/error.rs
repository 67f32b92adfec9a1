use ai_core::{Factor, ScoreError, UnequalLengths, UnknownLabel};

/// Why a test of bias could not be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scores cannot be used.
    #[error(transparent)]
    Scores(#[from] ScoreError),
    /// The columns differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// A group was asked for that the data does not have.
    #[error(transparent)]
    UnknownLabel(#[from] UnknownLabel),
    /// Two scores are for the same cell.
    #[error(
        "the scores at indices {first} and {second} are for the same cell; keep one, or average them"
    )]
    DuplicateCell {
        /// The index of the first.
        first: usize,
        /// The index of the second.
        second: usize,
    },
    /// A case has two values of something that it can have only one of.
    #[error(
        "the rows at indices {first} and {second} are for one case but differ in {what}; \
         give each case one"
    )]
    SplitCase {
        /// `group` or `cluster`.
        what: &'static str,
        /// The index of one row.
        first: usize,
        /// The index of the other.
        second: usize,
    },
    /// The data is too thin for the test.
    #[error("{0}")]
    TooLittleData(String),
    /// The inputs contradict each other.
    #[error("{0}")]
    Invalid(String),
}

/// The level of `outer` that each case lies in.
pub(crate) fn of_each_case(
    case: &Factor,
    outer: &Factor,
    what: &'static str,
) -> Result<Vec<u32>, Error> {
    case.parents_in(outer).map_err(|(first, second)| Error::SplitCase { what, first, second })
}

/// A label as a message shows it.
pub(crate) fn quoted(label: &str) -> String {
    // A column of whole documents can be taken for labels.
    const MOST_CHARACTERS: usize = 80;
    match label.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("`{}…`", &label[..cut]),
        None => format!("`{label}`"),
    }
}
