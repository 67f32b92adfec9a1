//! A report as a [`Document`], and its renderers. Whatever text goes in stays text: no label can
//! become markup or a terminal command.
//!
//! ```
//! use ai_report::{Document, Section, Table, Tone};
//!
//! let section = Section::new("Agreement")
//!     .verdict(Tone::Good, "The judges agree.")
//!     .table(Table::new(["Judge"]).numeric("Mean").row(["<b>", "3.5"]));
//! let markdown = Document::new("Audit").section(section).to_markdown();
//! assert!(markdown.contains(r"| \<b\> | 3.5 |"));
//! ```

mod chart;
mod dashboard;
mod document;
mod escape;
pub mod format;
mod html;
mod markdown;
mod svg;
mod text;

pub use ai_core::{Control, Estimate};
pub use chart::{Axis, Chart, Mark, Plot, Point, Series};
pub use dashboard::{Dashboard, DashboardError, Module, ModuleScore};
pub use document::{Block, Document, Section, Table, Tone};
pub use escape::printable;
