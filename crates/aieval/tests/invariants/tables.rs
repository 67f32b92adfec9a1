//! Random tables, and the commands that each must support.

use std::ops::RangeInclusive;

use aieval::io::{Column, Input};
use aieval::prelude::*;
use proptest::prelude::*;
use serde_json::{Map, json};

const RATINGS: &[&str] = &[
    "case",
    "cluster",
    "group",
    "model",
    "rater",
    "run",
    "perturbation",
    "text",
    "score",
    "outcome",
    "confidence",
    "predicted",
    "verdict",
    "gold",
];
const RESPONSES: &[&str] = &["case", "group", "item", "human", "ai"];

#[derive(Clone, Debug)]
pub struct Sample {
    pub headers: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Sample {
    /// An audit runs every other analysis. These commands differ from it.
    pub fn commands(&self) -> Vec<Command> {
        if self.headers == RESPONSES {
            vec![Command::ScoringBias]
        } else {
            vec![Command::Audit, Command::Compare, Command::Judge]
        }
    }

    pub fn csv(&self) -> Input {
        let mut lines = vec![self.headers.join(",")];
        lines.extend(self.rows.iter().map(|row| row.join(",")));
        Input::bytes("table", lines.join("\n"))
    }

    pub fn json_lines(&self) -> Input {
        let line = |row: &Vec<String>| {
            let cells = self.headers.iter().zip(row);
            let record: Map<_, _> = cells.map(|(&key, cell)| (key.into(), json!(cell))).collect();
            json!(record).to_string()
        };
        Input::bytes("table", self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    pub fn in_memory(&self) -> Table {
        let column = |(column, &name): (usize, &&'static str)| {
            (name, Column::Labels(self.rows.iter().map(|row| &row[column]).collect()))
        };
        Table::from_columns("table", self.headers.iter().enumerate().map(column)).unwrap()
    }

    /// The labels in the opposite order. Those that options refer to stay, and now sort last.
    pub fn renamed(&self) -> Self {
        let mut renamed = self.clone();
        for (header, cell) in renamed.rows.iter_mut().flat_map(|row| self.headers.iter().zip(row)) {
            let level = cell.strip_prefix(header).and_then(|level| level.parse::<u32>().ok());
            if let Some(level @ 1..) = level.filter(|_| *header != "text") {
                *cell = format!("a{}", 1000 - level);
            }
        }
        renamed
    }
}

#[derive(Clone, Copy, Debug)]
struct Design {
    cases: usize,
    models: usize,
    raters: usize,
    runs: usize,
    conditions: usize,
}

impl Design {
    fn cells(self) -> usize {
        self.cases * self.models * self.raters * self.runs * self.conditions
    }

    fn row(self, index: usize, (score, flags, confidence): (String, [bool; 3], u8)) -> Vec<String> {
        let (case, rest) = (index % self.cases, index / self.cases);
        let (model, rest) = (rest % self.models, rest / self.models);
        let (rater, rest) = (rest % self.raters, rest / self.raters);
        let (run, condition) = (rest % self.runs, rest / self.runs);
        let levels = [case, case / 2, case / 2 % 2, model, rater, run, condition, case];
        let labels = RATINGS.iter().zip(levels).map(|(header, level)| format!("{header}{level}"));
        let [outcome, predicted, verdict] = flags.map(|flag| u8::from(flag).to_string());
        let confidence = (f64::from(confidence) / 10.0).to_string();
        labels.chain([score, outcome, confidence, predicted, verdict, case.to_string()]).collect()
    }
}

/// A crossed design with gaps, where each factor but the run has at least `fewest` levels.
fn ratings(
    score: impl Strategy<Value = String> + Clone,
    cases: RangeInclusive<usize>,
    fewest: usize,
) -> impl Strategy<Value = Sample> {
    let sizes = (cases, fewest..4, fewest..4, 1..3usize, fewest..3, 0.0..0.4);
    sizes.prop_flat_map(move |(cases, models, raters, runs, conditions, gaps)| {
        let design = Design { cases, models, raters, runs, conditions };
        let values = (score.clone(), any::<[bool; 3]>(), 0..=10u8);
        let cells =
            prop::collection::vec(prop::option::weighted(1.0 - gaps, values), design.cells());
        cells.prop_map(move |cells| {
            let filled = cells.into_iter().enumerate();
            let rows = filled.filter_map(|(index, cell)| Some(design.row(index, cell?))).collect();
            Sample { headers: RATINGS, rows }
        })
    })
}

/// People who answer four items, each scored by a person and by an AI.
fn responses() -> impl Strategy<Value = Sample> {
    const PEOPLE: usize = 300;
    const ITEMS: usize = 4;
    any::<u64>().prop_map(|seed| {
        let normals = |stream| {
            ai_core::random::normals(PEOPLE * ITEMS, ai_core::random::stream(seed, stream))
        };
        let (ability, luck, slip) = (normals(0), normals(1), normals(2));
        let row = |row: usize| {
            let (person, item) = (row / ITEMS, row % ITEMS);
            let merit = ability[person] + luck[row] + 0.3 * item as f64 - 0.5;
            vec![
                format!("case{person}"),
                format!("group{}", person % 2),
                format!("item{item}"),
                u8::from(merit > 0.0).to_string(),
                u8::from(merit + 0.4 * slip[row] > 0.0).to_string(),
            ]
        };
        Sample { headers: RESPONSES, rows: (0..PEOPLE * ITEMS).map(row).collect() }
    })
}

/// Tables that every one of [`Sample::commands`] can analyse.
pub fn ordinary() -> impl Strategy<Value = Sample> {
    let passes = (0..2u8).prop_map(|score| score.to_string());
    let eighths = (0..40u8).prop_map(|score| (f64::from(score) / 8.0).to_string());
    prop_oneof![
        2 => ratings(passes, 12..=16, 2),
        2 => ratings(eighths, 12..=16, 2),
        1 => responses(),
    ]
}

/// Tables with extreme or missing scores, single levels, or hardly any rows.
pub fn awkward() -> impl Strategy<Value = Sample> {
    let choices: Vec<&[&str]> = vec![
        &["3"],
        &[""],
        &["0", "1"],
        &["", "NA", "1"],
        &["1e308", "-1e308", "0"],
        &["1e99", "0", "5e98"],
        &["1e-320", "0", "1e-99"],
        &["1000000000000.5", "1000000000000", "1000000000001"],
        &["pass", "fail", "maybe"],
    ];
    let whole = prop::sample::select(choices).prop_flat_map(|scores| {
        ratings(prop::sample::select(scores).prop_map(String::from), 1..=6, 1)
    });
    (whole, prop::option::weighted(0.2, 0..3usize)).prop_map(|(mut sample, kept)| {
        sample.rows.truncate(kept.unwrap_or(usize::MAX));
        sample
    })
}
