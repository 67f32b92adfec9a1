//! What a reader of logs must provide.

use super::Log;
use super::readers::HARNESSES;
use crate::head::Head;
use crate::{Error, Input, Reader};

/// The reader of one tool's files. No method has a default, so that none can be forgotten.
pub(crate) trait Harness: Sync {
    /// Whether a file is this tool's, by its content. Every file is offered, so what
    /// [`Head`] holds should rule out most before its `input` is opened again.
    fn recognise(&self, head: &Head) -> Result<Option<Claim>, Error>;

    /// The logs that a claimed file holds, or that a side file stands for.
    ///
    /// JSON and JSON Lines come from [`Input::json`], archives from [`Input::raw`], other files of
    /// the run from [`Input::siblings`], and CSV or Parquet exports from [`crate::plain::read`].
    fn read(&self, input: &Input, claim: Claim, reader: &Reader) -> Result<Vec<Log>, Error>;

    /// The hidden files and folders that hold its logs, which the walk of a folder would pass over.
    fn hidden_names(&self) -> &[&str];
}

/// What a file is to the tool that wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// It holds samples. A folder that has such files gives nothing else.
    Log,
    /// It goes with logs nearby, as their totals or settings do. It is read only if it is named,
    /// or if its folder has no log.
    SideFile,
}

/// The first reader in the registry that claims a file.
pub(crate) fn claimant(head: &Head) -> Result<Option<(&'static dyn Harness, Claim)>, Error> {
    for &harness in HARNESSES {
        if let Some(claim) = harness.recognise(head)? {
            return Ok(Some((harness, claim)));
        }
    }
    Ok(None)
}

pub(crate) fn hidden_names() -> Vec<&'static str> {
    HARNESSES.iter().flat_map(|harness| harness.hidden_names()).copied().collect()
}
