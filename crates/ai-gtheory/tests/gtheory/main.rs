//! Tests through the public API.

mod awkward;
mod data;
mod oracle;
mod planner;
mod properties;
