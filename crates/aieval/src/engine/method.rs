//! What an analysis tells the engine.

use ai_io::TextFile;

use super::{Context, Slice};
use crate::data::{Columns, FilesAre, Frame, Ledger};
use crate::{Analysis, Command, Error, Opt, Outcome, Role, Spec};

/// All that is known of a command before it sees data.
pub(crate) struct Info {
    /// On the command line and in JSON.
    pub name: &'static str,
    pub question: &'static str,
    /// Arguments that show its use.
    pub example: &'static str,
    /// The roles that it reads, besides [`Role::COMMON`].
    pub roles: &'static [Role],
    /// The options that it reads, besides those of every command.
    pub options: &'static [&'static [Opt]],
    /// Those that it takes only as a command of its own, and not in an audit.
    pub options_alone: &'static [Opt],
    /// Whether `audit` runs it.
    pub audited: bool,
    pub files_are: FilesAre,
    /// Its memory at the peak, as `cargo xtask sweep` finds it.
    pub bytes_per_row: f64,
    pub stage: Stage,
    /// How it works from a saved JSON report, if it can.
    pub from_saved: Option<FromSaved>,
}

type FromSaved = fn(&TextFile, &Spec) -> Result<Outcome, Error>;

/// What a command works on.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// Each slice of the rows. The function finds its columns; its error is also what `describe`
    /// says is lacking.
    Slices(fn(&Context) -> Result<Bound, Error>),
    /// Whatever the audited commands work on.
    Audit,
    /// The table as it is, faults and all.
    Table(fn(&Columns, &Spec, &Ledger) -> Result<Analysis, Error>),
    /// The other results of an audit or, as a command of its own, only its settings. `alone` is
    /// told whether it was given data all the same.
    Summary {
        of_results: fn(&[&Analysis], &Spec) -> Result<Option<Analysis>, Error>,
        alone: fn(&Spec, bool) -> Result<Analysis, Error>,
    },
}

/// An analysis with its columns found, once for each reading that it gives of a slice.
pub(crate) type Bound = Vec<Box<dyn Method>>;

/// An analysis that gives one reading.
pub(crate) fn one(method: impl Method + 'static) -> Bound {
    vec![Box::new(method)]
}

/// One reading of an analysis, with its columns found.
pub(crate) trait Method: Send + Sync {
    fn needs(&self, cx: &Context) -> Needs;

    /// Whether the labels of the whole table can support it, as far as is quick to see. The frame
    /// has the identifying columns.
    fn check(&self, _frame: &Frame, _cx: &Context) -> Result<(), Error> {
        Ok(())
    }

    /// An error of the kinds `Missing` and `Unsupported` skips this slice. Any other ends the command.
    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error>;
}

/// What the engine must have ready. The identifying columns always are.
pub(crate) struct Needs {
    pub subject: Subject,
    /// Columns of labels, which are checked for typing slips.
    pub labels: Vec<usize>,
    /// Columns of free text.
    pub texts: Vec<usize>,
    /// Columns of values, besides the scores.
    pub values: Vec<usize>,
    pub cells: Cells,
    /// A reading whose result it can use. If the command has that one, it is in [`Slice::earlier`].
    pub after: Option<Reading>,
}

/// What each result is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// Each of these columns in turn, as [`Slice::scores`].
    Scores(Vec<usize>),
    /// The rows as they are, under the name of this column.
    Rows(usize),
}

/// How a command departs from one score in each cell. An audit never does.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    /// The roles that a row may leave empty.
    pub may_be_empty: &'static [Role],
    /// More columns that tell two cells apart.
    pub also: Vec<usize>,
    /// Whether each row is a case when no column names the cases.
    pub rows_can_be_cases: bool,
}

/// A position in what a command's analysis binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub command: Command,
    pub index: usize,
}

impl Needs {
    /// Nothing but its subject.
    pub fn of(subject: Subject) -> Self {
        Self {
            subject,
            labels: Vec::new(),
            texts: Vec::new(),
            values: Vec::new(),
            cells: Cells::default(),
            after: None,
        }
    }

    pub fn of_scores(columns: &[usize]) -> Self {
        Self::of(Subject::Scores(columns.to_vec()))
    }
}
