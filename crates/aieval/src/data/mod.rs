//! From a table to the rows that one analysis sees.

mod cells;
mod columns;
mod frame;
mod identity;
mod ledger;
mod levels;
mod meaning;
mod outcomes;
mod scores;
mod select;
mod shape;
mod suggest;

pub(crate) use cells::mean_of_repeats;
pub(crate) use columns::{Columns, Key};
pub(crate) use frame::Frame;
pub(crate) use identity::{Identity, POOLED_MODELS};
pub(crate) use ledger::Ledger;
pub(crate) use levels::{label_named, level_named, people, rows_with_a_group};
pub(crate) use meaning::{Meaning, words_of};
pub(crate) use outcomes::Vocabulary;
pub(crate) use scores::Scored;
pub(crate) use select::{Part, check_labels, load, parts};
pub(crate) use shape::{FilesAre, one_rating_a_row, prepare};
