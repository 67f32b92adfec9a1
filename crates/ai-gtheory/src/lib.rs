//! Generalizability theory: where the variance of scores comes from, and how many prompts, judges
//! and runs it takes to make them dependable.
//!
//! [`gstudy`] splits the variance by REML, for any crossed or nested [`Design`], with or without
//! gaps. [`dstudy`] projects its result to other sizes, and finds the cheapest design that is
//! reliable enough.
//!
//! ```
//! use ai_gtheory::{Design, Factor, Inference, Plan, dstudy, gstudy};
//!
//! let case = Factor::from_labels(["a", "a", "b", "b", "c", "c", "d", "d"]);
//! let judge = Factor::from_labels([1, 2, 1, 2, 1, 2, 1, 2]);
//! let scores = [1.0, 2.0, 4.0, 4.0, 2.0, 4.0, 5.0, 5.0];
//! let design = Design::new("case", &case).facet("judge", &judge);
//! let study = gstudy(&scores, &design, &Inference::default())?;
//! let five = dstudy(&study.model, &Plan::new().sizes("judge", [5]), &Inference::default())?;
//! assert!(five.projections[0].coefficients.phi.value > study.coefficients.phi.value);
//! # Ok::<(), ai_gtheory::Error>(())
//! ```

mod coefficients;
mod design;
mod error;
mod gstudy;
mod intervals;
mod model;
mod notation;
mod observed;
mod plan;
mod reml;
mod shrink;
mod structure;
mod tails;

pub use ai_core::{
    Caveat, Confidence, Control, Estimate, Factor, Inference, ScoreError, UnequalLengths,
};
pub use coefficients::{Coefficient, Coefficients};
pub use design::{Design, Interactions};
pub use error::Error;
pub use gstudy::{Component, GStudy, gstudy};
pub use model::{Facet, FacetKind, Model, TermRole};
pub use notation::Notation;
pub use plan::{Ceiling, DStudy, Marginal, Plan, Projection, dstudy};
pub use reml::Solver;
pub use shrink::ObjectScore;
