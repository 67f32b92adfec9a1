//! What the labels say about a design, before any score is modelled.

mod axes;
mod census;
mod layout;
mod mask;
mod terms;

pub(crate) use axes::{Axis, OBJECT, Unvaried};
pub(crate) use census::{Census, Exposure};
pub(crate) use layout::Layout;
pub(crate) use mask::Mask;
pub(crate) use terms::{Terms, candidates};
