use ai_core::{ScoreError, UnequalLengths, UnknownLabel};

/// Why a measure of robustness cannot be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The outputs cannot be used.
    #[error(transparent)]
    Scores(#[from] ScoreError),
    /// The inputs differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// The baseline is not one of the conditions.
    #[error(transparent)]
    UnknownLabel(#[from] UnknownLabel),
    /// The data is too thin.
    #[error("{0}")]
    TooLittleData(&'static str),
    /// The inputs contradict each other, or pass a limit.
    #[error("{0}")]
    Invalid(&'static str),
}
