//! Audits an AI evaluation as a measuring instrument.
//!
//! A [`Spec`] and a [`Table`](io::Table) give an [`Outcome`], which is JSON for programs and a
//! report for people. The `aieval` binary is a thin layer over [`run_files`].
//!
//! ```
//! use aieval::prelude::*;
//!
//! let csv = "case,judge,score\na,x,1\na,y,2\nb,x,4\nb,y,4\nc,x,5\nc,y,4\n";
//! let mut spec = Spec::default();
//! spec.set("level", "interval")?;
//! let table = spec.reader().parse(TextFile::from_bytes("ratings.csv", csv)?)?;
//! let outcome = run(Command::Reliability, &table, &spec)?;
//! assert_eq!(outcome.assessment.verdict, aieval::Verdict::Caution);
//! assert!(outcome.document().to_text(100).contains("Krippendorff's alpha"));
//! # Ok::<(), aieval::Error>(())
//! ```
//!
//! Each crate is re-exported behind a feature of its name, for use on slices without any file.

#[cfg(feature = "benchmark")]
pub use ai_benchmark as benchmark;
#[cfg(feature = "calibration")]
pub use ai_calibration as calibration;
pub use ai_core::{Caveat, Confidence, Control, Estimate, Factor, Inference, control};
#[cfg(feature = "dif")]
pub use ai_dif as dif;
#[cfg(feature = "gtheory")]
pub use ai_gtheory as gtheory;
#[cfg(feature = "io")]
pub use ai_io as io;
#[cfg(feature = "reliability")]
pub use ai_reliability as reliability;
#[cfg(feature = "report")]
pub use ai_report as report;
#[cfg(feature = "robust")]
pub use ai_robust as robust;

#[cfg(feature = "audit")]
mod analyses;
#[cfg(feature = "audit")]
mod data;
#[cfg(feature = "audit")]
mod demo;
#[cfg(feature = "audit")]
mod engine;
#[cfg(feature = "audit")]
mod error;
#[cfg(feature = "audit")]
mod gate;
#[cfg(feature = "audit")]
mod outcome;
#[cfg(feature = "audit")]
mod present;
#[cfg(feature = "audit")]
mod spec;
#[cfg(all(feature = "audit", test))]
mod testing;

#[cfg(feature = "audit")]
pub use self::{
    analyses::exports::*,
    analyses::{Analysis, Command},
    demo::Demo,
    engine::{run, run_files},
    error::{Error, ErrorKind},
    gate::{Check, Gate},
    outcome::*,
    spec::*,
};

/// The names that most programs need.
pub mod prelude {
    #[cfg(feature = "audit")]
    pub use crate::{
        Analysis, Command, Outcome, Role, Spec, io::Table, io::TextFile, run, run_files,
    };
    pub use crate::{Estimate, Factor, Inference};
}
