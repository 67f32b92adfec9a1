use ai_core::UnequalLengths;

/// Why calibration cannot be measured.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A confidence is not a probability.
    #[error("the confidence at index {0} is not between 0 and 1")]
    OutOfRange(usize),
    /// The inputs differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// The inputs are empty.
    #[error("there are no predictions; give at least one outcome with its confidence")]
    Empty,
    /// A setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
}
