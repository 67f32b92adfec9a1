use ai_core::{UnequalLengths, UnknownLabel};

/// Why a benchmark cannot be graded, or models compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No dimension has the data that it needs.
    #[error("a benchmark needs its items' text, or several systems' scores on the same items")]
    TooLittleData,
    /// The inputs differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// The baseline is not one of the models.
    #[error(transparent)]
    UnknownLabel(#[from] UnknownLabel),
    /// The inputs contradict each other, or pass a limit.
    #[error("{0}")]
    Invalid(String),
}
