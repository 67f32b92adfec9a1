//! The path from files to a report: table → data → analyses → outcome → document.

mod analyses;
mod data;
mod demo;
mod error;
mod outcome;
mod present;
mod run;
mod saved;
mod spec;

pub use analyses::{Agreement, Plan, ScoredObject, Variance};
pub use demo::Demo;
pub use error::Error;
pub use outcome::{Analysis, Dropped, Finding, Input, Outcome, Skipped};
pub use run::{Command, run, run_files};
pub use spec::{DesignSpec, Duplicates, Filter, LabelCase, PlanSpec, Role, Spec};
