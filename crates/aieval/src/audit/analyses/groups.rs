//! What every comparison of groups shares.

use crate::Error;
use crate::audit::data::{Frame, Key, Ledger};
use crate::audit::error::{nearest, quoted, sample_of};

/// The rows that have a group. The others are counted as left out of `analysis`.
pub(super) fn rows_with_a_group(frame: &Frame, group: &Key, ledger: &Ledger) -> Vec<u32> {
    let blank: Vec<_> = group
        .columns
        .iter()
        .map(|&column| frame.labels(column))
        .filter(|labels| labels.names().next() == Some(""))
        .collect();
    let rows = frame.rows_where(|row| blank.iter().all(|labels| labels.factor().codes()[row] != 0));
    ledger.drop_rows(frame, frame.len() - rows.len(), || {
        format!("no {}, so in no comparison of groups", quoted(&group.name))
    });
    rows
}

/// The level that an option names. Its absence from one slice skips only that slice.
pub(super) fn level_named(
    name: Option<&String>,
    names: &[String],
    option: &str,
) -> Result<Option<usize>, Error> {
    let find = |name: &String| {
        let found = names
            .iter()
            .position(|known| known == name)
            .or_else(|| names.iter().position(|known| known.to_lowercase() == name.to_lowercase()));
        let known = || names.iter().map(String::as_str);
        found.ok_or_else(|| {
            Error::Unsupported(format!(
                "--{option}: there is no {}{}; the data has {}",
                quoted(name),
                nearest(name, known()),
                sample_of(known())
            ))
        })
    };
    name.map(find).transpose()
}

pub(super) fn explain(error: ai_dif::Error) -> Error {
    match error {
        ai_dif::Error::TooLittleData(reason) => Error::Unsupported(reason),
        other => Error::Usage(other.to_string()),
    }
}
