use ai_core::{ScoreError, UnequalLengths, UnknownLabel};

/// Why ratings cannot be analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scores cannot be used.
    #[error(transparent)]
    Scores(#[from] ScoreError),
    /// The inputs differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// A person is not one of the raters.
    #[error(transparent)]
    UnknownLabel(#[from] UnknownLabel),
    /// A rater scored a case twice.
    #[error(
        "the scores at indices {first} and {second} have the same case and rater; keep one, or average them"
    )]
    DuplicateCell {
        /// The index of the first.
        first: usize,
        /// The index of the second.
        second: usize,
    },
    /// A case lies in two clusters.
    #[error(
        "the scores at indices {first} and {second} are for one case but in two clusters; give each case one"
    )]
    SplitCase {
        /// The index of a score in one cluster.
        first: usize,
        /// The index of a score in the other.
        second: usize,
    },
    /// There is nothing to compare.
    #[error(
        "agreement needs at least two cases that were each scored twice or more, and the data has {0}"
    )]
    TooFewCases(usize),
    /// A setting is out of range, or does not fit the data.
    #[error("{0}")]
    Invalid(&'static str),
    /// Ratios of negative scores have no meaning.
    #[error("the ratio level needs scores of zero or more, and one is {0}; use the interval level")]
    NegativeRatio(f64),
}
