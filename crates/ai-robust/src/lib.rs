//! Do outputs survive perturbation and paraphrase, and how much is made up?
//!
//! ```
//! use ai_robust::{Factor, Inference, Outputs, stress_test};
//!
//! let case = Factor::from_labels([1, 2, 3, 3, 2, 1]);
//! let condition = Factor::from_labels(["clean", "clean", "clean", "typos", "typos", "typos"]);
//! let outputs = Outputs::new(&case, &condition, &[1.0, 2.0, 3.0, 3.0, 2.0, 2.5], None)?;
//! let flips = |before: f64, after: f64| (before - after).abs() > 1.0;
//! let found = stress_test(&outputs, "clean", flips, &Inference::default())?;
//! assert_eq!(found.perturbations["typos"].mean_abs_change.value, Some(0.5));
//! # Ok::<(), ai_robust::Error>(())
//! ```

mod citations;
mod error;
mod hallucination;
mod outputs;
mod overlap;
mod sensitivity;
mod stress;

pub use ai_core::means::Mean;
pub use ai_core::{
    Caveat, Confidence, Control, Estimate, Factor, Inference, ScoreError, UnequalLengths,
    UnknownLabel,
};
pub use citations::{Citations, Invented, KnownSources, citation_accuracy};
pub use error::Error;
pub use hallucination::{mean_by_cluster, rate, rates_by_group};
pub use outputs::Outputs;
pub use overlap::lexical_overlap;
pub use sensitivity::{PromptSensitivity, prompt_sensitivity};
pub use stress::{BrittleCase, Noise, Perturbation, StressTest, stress_test};
