//! The proportional-odds model, logit P(Y ≤ c) = τ_c − x'β, on weighted rows with any predictors.
//!
//! Start from [`Model::null`], give it slopes, and pass it to [`fit()`]. It knows nothing of groups
//! or items.

mod fit;
mod model;

pub(crate) use fit::{Fit, fit};
pub(crate) use model::{Model, Row, null_log_likelihood, totals};
