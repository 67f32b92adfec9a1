//! Each module passes a slice of the data to one crate, and names what comes back.

mod dstudy;
mod gstudy;
mod identity;
mod reliability;

pub use dstudy::Plan;
pub(crate) use dstudy::plan;
pub(crate) use gstudy::variance;
pub use gstudy::{ScoredObject, Variance};
pub(crate) use identity::Identity;
pub use reliability::Agreement;
pub(crate) use reliability::agreement;
