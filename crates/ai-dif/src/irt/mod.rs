//! Item-level scoring bias, by item response theory.

mod bias;
mod calibration;
mod graded;
mod linking;
mod responses;

pub use bias::{Entry, ItemResult, ItemShift, ScoringBias, ScoringOptions, Status, scoring_bias};
pub use calibration::{Calibration, Item};
pub use linking::{Linked, Linking, ScaleBy, link};
pub use responses::{Responses, calibrate, scoring_bias_from_responses};
