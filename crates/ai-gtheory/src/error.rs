use ai_core::{ScoreError, UnequalLengths};

/// Why a study could not be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scores cannot be used.
    #[error(transparent)]
    Scores(#[from] ScoreError),
    /// A factor and the scores differ in length.
    #[error(transparent)]
    Lengths(#[from] UnequalLengths),
    /// Two scores share a level of every factor.
    #[error(
        "the scores at indices {first} and {second} are for the same cell; add a facet that tells them \
         apart, or average them"
    )]
    DuplicateCell {
        /// The index of the first.
        first: usize,
        /// The index of the second.
        second: usize,
    },
    /// The data is too thin to split the variance.
    #[error("{0}")]
    TooLittleData(String),
    /// The design or plan contradicts itself or the data.
    #[error("{0}")]
    Invalid(String),
    /// A name is not one of the facets.
    #[error("`{name}` is not a facet; the facets are {}", known.join(", "))]
    UnknownFacet {
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// The equations could not be solved in double precision.
    #[error("the model's equations are singular on this data; fit fewer interactions")]
    Singular,
}
