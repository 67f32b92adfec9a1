use super::{Cells, Context};
use crate::data::{Frame, Scored};
use crate::error::quoted;
use crate::{Analysis, Error, Role};

/// The data of one result: some rows, and one column of scores if the analysis asked for those.
/// Every analysis of an audit shares it, so the scores are read and settled once.
#[derive(Clone, Copy)]
pub(crate) struct Slice<'a> {
    /// Every row, with a score or not.
    pub frame: &'a Frame<'a>,
    pub(super) score: Option<&'a Score<'a>>,
    /// What the reading of [`Needs::after`](super::Needs::after) gave, if it was run.
    pub earlier: Option<&'a Result<Analysis, Error>>,
}

pub(super) struct Score<'a> {
    pub all: Scored<'a>,
    /// `None` if every score is missing.
    settled: Option<Scored<'a>>,
}

impl<'a> Score<'a> {
    /// Leaves out the rows without a score, checks the rest, and applies `--duplicates`.
    pub fn settle(all: Scored<'a>, cells: &Cells, cx: &Context) -> Result<Self, Error> {
        let (identity, scored) = (&cx.identity, all.without_missing(cx.ledger));
        if scored.frame.len() == 0 {
            return Ok(Self { all, settled: None });
        }
        identity.check_but(&scored.frame, cells.may_be_empty)?;
        let names_cases = identity.object.is_some() || identity.with_role(Role::Case).is_some();
        let policy =
            if cells.rows_can_be_cases && !names_cases { None } else { cx.spec.duplicates };
        let cell = [identity.cell(), cells.also.clone()].concat();
        Ok(Self { settled: Some(scored.one_per_cell(&cell, policy, cx.ledger)?), all })
    }
}

impl<'a> Slice<'a> {
    /// The rows that have a score, after `--duplicates`.
    pub fn scores(&self) -> Result<&'a Scored<'a>, Error> {
        let score = self.score()?;
        score.settled.as_ref().ok_or_else(|| {
            Error::unsupported(format!("every value of {} is missing", quoted(score.all.header())))
        })
    }

    /// Every row's score, with NaN for those that have none.
    pub fn scores_with_gaps(&self) -> Result<&'a Scored<'a>, Error> {
        Ok(&self.score()?.all)
    }

    fn score(&self) -> Result<&'a Score<'a>, Error> {
        self.score.ok_or_else(|| Error::unsupported("there are no scores"))
    }
}
