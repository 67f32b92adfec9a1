//! Reads CSV, JSON, workbooks, Parquet, Arrow and the logs of evaluation harnesses into one
//! [`Table`]. Parquet and Arrow need the feature `columnar`, and a polars `DataFrame` needs `polars`.
//!
//! A table decodes only the columns that are asked for, and never guesses a type: identifiers
//! stay text, so `007` and `7` differ.
//!
//! ```
//! use ai_io::{Column, Reader, TextFile, Want};
//!
//! let table = Reader::new().parse(TextFile::from_bytes("scores.csv", "case;score\n007;3.5\n7;NA\n")?)?;
//! let columns = table.load(&[Want::Labels(0), Want::Numbers(1)])?;
//! let [Column::Labels(cases), Column::Numbers(scores)] = &columns[..] else { unreachable!() };
//! assert_eq!((cases.of_row(0), cases.of_row(1), scores[0]), ("007", "7", 3.5));
//! assert!(scores[1].is_nan());
//! # Ok::<(), ai_io::Error>(())
//! ```

mod column;
#[cfg(feature = "columnar")]
mod columnar;
mod delimited;
mod error;
mod folder;
mod format;
mod guard;
mod head;
mod info;
mod input;
mod intern;
mod json;
mod kind;
mod labels;
mod logs;
mod long;
mod memory;
mod numbers;
mod plain;
mod progress;
mod reader;
mod regroup;
mod reshape;
mod saved_dataset;
mod source;
mod table;
mod tagged;
mod text;
mod workbook;

pub use ai_core::{Control, Factor};
pub use column::{Column, Want};
pub use error::{Error, Place};
pub use info::{FileInfo, Layout};
pub use input::Input;
pub use labels::Labels;
pub use logs::Format;
pub use numbers::{Decimal, NumberFault, is_missing};
pub use reader::Reader;
pub use table::Table;
pub use text::TextFile;
