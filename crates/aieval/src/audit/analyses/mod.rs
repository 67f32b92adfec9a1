//! Each module passes a slice of the data to one crate, and names what comes back.

mod conditioner;
mod dif;
mod dstudy;
mod groups;
mod gstudy;
mod identity;
mod item_parameters;
mod reliability;
mod scoring_bias;

pub(crate) use dif::DifColumns;
pub use dif::{Bias, GroupContrast};
pub use dstudy::Plan;
pub(crate) use dstudy::plan;
pub(crate) use gstudy::variance;
pub use gstudy::{ScoredObject, Variance};
pub(crate) use identity::Identity;
pub(crate) use reliability::agreement;
pub use reliability::{Agreement, Dispute, JudgeStability};
pub(crate) use scoring_bias::ItemColumns;
pub use scoring_bias::{ItemBias, ItemContrast, NamedItem};

mod calibration;
mod dashboard;
mod fairness;
mod hallucination;
mod robustness;

pub(crate) use calibration::{CalibrationColumns, output_spread};
pub use calibration::{CaseOutputs, OutputSpread};
pub(crate) use dashboard::scorecard;
pub use dashboard::{Scorecard, dashboard};
pub use fairness::Disparity;
pub(crate) use fairness::FairnessColumns;
pub(crate) use hallucination::ClaimColumns;
pub use hallucination::{Hallucination, Overlap};
pub(crate) use robustness::robustness;
pub use robustness::{Brittle, Robustness};
