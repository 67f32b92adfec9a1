//! Item-level scoring bias, by item response theory.

mod bias;
mod calibration;
mod categories;
pub(crate) mod graded;
mod linking;
mod purify;
mod responses;

pub use bias::{Entry, ItemResult, ScoringBias, ScoringOptions, Status, scoring_bias};
pub use calibration::{Calibration, FitRecord, Item};
pub use linking::{Linked, Linking, ScaleBy, link};
pub use purify::ItemShift;
pub use responses::{Responses, calibrate, scoring_bias_from_responses};
