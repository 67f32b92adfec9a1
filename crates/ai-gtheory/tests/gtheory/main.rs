//! Tests through the public API.

mod awkward;
mod data;
mod labels;
mod oracle;
mod planner;
mod properties;
mod saved;
