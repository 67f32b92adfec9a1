//! What aieval makes of a table, without analysing it.

mod assess;
mod design;
mod present;
mod tables;

use ai_io::{NumberFault, is_missing};
use serde::{Deserialize, Serialize};

use self::design::Design;
pub use self::design::DesignFactor;
use crate::data::{self, Columns, FilesAre, Frame, Identity, Key, Ledger, Meaning};
use crate::engine::{self, Info, Stage};
use crate::{Analysis, Command, Error, Role, Spec};

pub(super) const INFO: Info = Info {
    name: "describe",
    question: "What did you make of my file: format, columns, roles, design?",
    example: "logs/ --cluster task",
    roles: &[],
    options: &[crate::spec::options::design::ALL],
    options_alone: &[],
    audited: false,
    files_are: FilesAre::Models,
    bytes_per_row: 80.0,
    stage: Stage::Table(describe),
    from_saved: None,
};

/// Only this many columns are read, besides those with a role.
const MOST_COLUMNS: usize = 200;

/// The columns, the design and the analyses that they support.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// The first 200 columns, and any later ones with a role.
    pub columns: Vec<ColumnSummary>,
    /// The factors that identify a score, and the cluster.
    pub design: Vec<DesignFactor>,
    /// The combinations of the identifying factors that occur.
    pub cells: usize,
    /// The share of all possible combinations that those are.
    pub filled: f64,
    /// Each command, and whether the columns support it.
    pub analyses: Vec<Support>,
    /// What would stop an analysis, each with its remedy.
    pub problems: Vec<String>,
}

/// One column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its header.
    pub name: String,
    /// The roles that it takes.
    pub roles: Vec<Role>,
    /// `numbers`, `text`, `mixed` or `empty`.
    pub kind: String,
    /// Its different values.
    pub distinct: usize,
    /// Its rows without one.
    pub missing: usize,
}

/// Whether a command has the columns that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Support {
    /// The command.
    pub analysis: Command,
    /// What it lacks; `None` if nothing.
    pub lacks: Option<String>,
}

fn describe(columns: &Columns, spec: &Spec, ledger: &Ledger) -> Result<Analysis, Error> {
    let (by, mut faults) = (columns.joined(&spec.by, "by")?, Vec::new());
    let roles = roles_of_columns(columns, &mut faults);
    let identity = Identity::new(columns, spec, &by).ok();
    let keys = identity.iter().flat_map(Identity::all).chain([&by]);
    let keyed: Vec<usize> = keys.flat_map(|key| key.columns.clone()).collect();
    let is_shown = |&column: &usize| column < MOST_COLUMNS || !roles[column].is_empty();
    let shown: Vec<usize> = (0..roles.len()).filter(is_shown).collect();
    let meaning =
        identity.as_ref().map(|identity| Meaning { columns, identity, by: &by, spec, ledger });
    let scores = columns.candidates(Role::Score);
    let witnesses = meaning.iter().flat_map(|meaning| meaning.witnesses(&scores));
    let as_text = shown.iter().chain(&keyed).copied().chain(witnesses);
    let mut frame = data::load(columns, spec, as_text, &scores, ledger, |frame| {
        faults.extend(data::check_labels(frame, &keyed, spec.label_case).err());
        Ok(())
    })?;
    match meaning.map(|meaning| meaning.settle(frame.clone(), &scores)) {
        Some(Ok(settled)) => frame = settled,
        Some(Err(lists)) if lists.is_of_lists() => return Err(lists),
        Some(Err(fault)) => faults.push(fault),
        None => {}
    }
    ledger.use_rows(&frame);

    let mut problems: Vec<String> = faults.iter().map(Error::to_string).collect();
    if let Some(identity) = &identity {
        problems.extend(identity.check(&frame).err().map(|fault| fault.to_string()));
        if columns.has(Role::Case) && columns.has(Role::Score) && spec.duplicates.is_none() {
            problems.extend(repeated_cells(&frame, identity, &by));
        }
    }
    let support = |&analysis: &Command| {
        let support = engine::support(analysis, columns, spec, &frame)?;
        Some(Support { analysis, lacks: support.err().map(|error| error.reason().to_owned()) })
    };
    let Design { factors, cells, filled } = Design::of(&frame, identity.as_ref());
    Ok(Analysis::from(Description {
        columns: shown
            .iter()
            .map(|&column| summary(&frame, column, &roles[column], spec))
            .collect(),
        design: factors,
        cells,
        filled,
        analyses: Command::ALL.iter().filter_map(support).collect(),
        problems,
    }))
}

fn roles_of_columns(columns: &Columns, faults: &mut Vec<Error>) -> Vec<Vec<Role>> {
    let mut roles = vec![Vec::new(); columns.table.names().len()];
    for &role in Role::ALL {
        match columns.optional(role) {
            Ok(key) => {
                for column in key.into_iter().flat_map(|key| key.columns) {
                    roles[column].push(role);
                }
            }
            Err(fault) => faults.push(fault),
        }
    }
    roles
}

fn repeated_cells(frame: &Frame, identity: &Identity, by: &Key) -> Option<String> {
    let repeated =
        frame.len() - frame.factor(&[identity.cell(), by.columns.clone()].concat()).levels();
    let remedy = "give a role or --by to the column that tells them apart, or pass --duplicates";
    (repeated > 0).then(|| format!("{repeated} rows repeat a cell; {remedy}"))
}

fn summary(frame: &Frame, column: usize, roles: &[Role], spec: &Spec) -> ColumnSummary {
    let (labels, mut distinct, mut missing) = (frame.labels(column), 0, 0);
    for (name, rows) in labels.names().zip(labels.factor().counts()) {
        if is_missing(name) {
            missing += rows as usize;
        } else {
            distinct += 1;
        }
    }
    let kind = match labels.numbers(spec.decimal, frame.table.likely_decimal()) {
        _ if distinct == 0 => "empty",
        Ok(_) | Err(NumberFault::AmbiguousComma(_)) => "numbers",
        Err(NumberFault::Words(_)) => "text",
        Err(_) => "mixed",
    };
    ColumnSummary {
        name: frame.header(column).to_owned(),
        roles: roles.to_vec(),
        kind: kind.into(),
        distinct,
        missing,
    }
}
