//! The spread of repeated outputs, which `calibration` gives when no confidence is stated.

use ai_calibration::OutputInterval;
use ai_core::{Caveat, Estimate};
use ai_report::format::{percent, quantity};
use ai_report::{Axis, Chart, Section, Table};
use serde::{Deserialize, Serialize};

use super::explain;
use crate::engine::{Context, Method, Needs, Slice};
use crate::outcome::{Assess, Judgement, TableOf, Tabulate};
use crate::present::charts::{Forest, Row};
use crate::present::methods::Source;
use crate::present::{Methods, Present, Words};
use crate::{Analysis, DataTable, Error, Role, Verdict};

const USUAL_CENTRAL: f64 = 0.9;
/// With fewer runs, sample quantiles hold clearly less than their share of new outputs.
const ENOUGH_RUNS: usize = 20;
const MOST_CASES: usize = 12;

const HYNDMAN: Source = Source {
    cited: "Hyndman and Fan, 1996",
    rest: "Sample quantiles in statistical packages. The American Statistician, 50(4), 361–365.",
};

/// The spread of each case's repeated outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputSpread {
    /// The share of outputs that each interval holds.
    pub central: f64,
    /// Each case, the widest first.
    pub outputs: Vec<CaseOutputs>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// One case's repeated outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseOutputs {
    /// Its label.
    pub case: String,
    /// Their interval.
    #[serde(flatten)]
    pub interval: OutputInterval,
}

impl CaseOutputs {
    fn width(&self) -> f64 {
        self.interval.upper - self.interval.lower
    }
}

pub(super) struct Spread {
    pub scores: Vec<usize>,
}

impl Method for Spread {
    fn needs(&self, _: &Context) -> Needs {
        Needs::of_scores(&self.scores)
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let data = slice.scores()?;
        data.require_one_per_cell(&cx.identity.cell())?;
        let (unit, scores) = (cx.identity.cell_without(&[Role::Run]), data.quantities()?);
        let central = cx.spec.outcomes.central.unwrap_or(USUAL_CENTRAL);
        let mut outputs = Vec::new();
        for rows in data.frame.factor(&unit).groups().iter() {
            ai_core::control::checkpoint();
            let own: Vec<f64> = rows.iter().map(|&row| scores[row as usize]).collect();
            let interval = ai_calibration::output_interval(&own, central).map_err(explain)?;
            outputs.push(CaseOutputs { case: data.frame.label(&unit, rows[0] as usize), interval });
        }
        outputs.sort_by(|a, b| b.width().total_cmp(&a.width()));
        let fewest = outputs.iter().map(|case| case.interval.n).min().unwrap_or(0);
        let mut caveats = Vec::new();
        if fewest < ENOUGH_RUNS {
            let message = format!(
                "With as few as {fewest} runs a case, a new output falls outside these ranges more often \
                 than they suggest."
            );
            caveats.push(Caveat::new("few_runs", message));
        }
        Ok(OutputSpread { central, outputs, caveats }.into())
    }
}

impl Assess for OutputSpread {
    fn assess(&self, _: &Words) -> Judgement {
        let middle = self.outputs.get(self.outputs.len() / 2);
        let typical = quantity(middle.map_or(0.0, CaseOutputs::width));
        let summary = format!(
            "In a typical case, the central {} of the outputs span {typical}.",
            percent(self.central)
        );
        Judgement::new(Verdict::Info, summary).headed("Spread of outputs", typical)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }
}

impl Present for OutputSpread {
    fn question(&self, _: &Words) -> String {
        "How much do repeated outputs vary?".into()
    }

    fn body(&self, _: &Words) -> Section {
        let row = |CaseOutputs { case, interval }: &CaseOutputs| {
            let [lower, median, upper] =
                [interval.lower, interval.median, interval.upper].map(quantity);
            [case.clone(), interval.n.to_string(), lower, median, upper]
        };
        let table = Table::new(["Case"])
            .numeric("Runs")
            .numeric("Lower")
            .numeric("Median")
            .numeric("Upper");
        Section::new("")
            .table(table.first_rows(self.outputs.iter().map(row), MOST_CASES, "cases, widest first"))
            .paragraph(
                "There is no confidence column, so this is the spread of the outputs themselves. It says \
                 nothing about where the true answer lies.",
            )
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        let spread = |CaseOutputs { interval, .. }: &CaseOutputs| {
            Estimate::new(interval.median).with_interval((interval.lower, interval.upper), "")
        };
        let spreads: Vec<Estimate> = self.outputs.iter().map(spread).collect();
        let rows =
            self.outputs.iter().zip(&spreads).map(|(case, spread)| Row::new(&case.case, spread));
        let caption = format!(
            "The median, and the central {} of each case's outputs. The widest is first.",
            percent(self.central)
        );
        vec![Forest::new("Spread of outputs", caption, Axis::new("Output")).chart(rows)]
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        let text = format!(
            "The spread of each case's repeated outputs was summarised by sample quantiles of type 7 {HYNDMAN}."
        );
        Some(Methods::new(text, &[HYNDMAN]))
    }
}

impl Tabulate for OutputSpread {
    fn tables(&self) -> Vec<DataTable> {
        let outputs = TableOf::new("outputs", &self.outputs)
            .text("case", |case| &case.case)
            .count("n", |case| case.interval.n)
            .number("lower", |case| case.interval.lower)
            .number("median", |case| case.interval.median)
            .number("upper", |case| case.interval.upper);
        vec![outputs.finish()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assessed;

    #[test]
    fn a_spread_is_a_fact_about_the_middle_case() {
        let judgement = assessed("spread", |found: &mut OutputSpread| {
            found.outputs.truncate(3);
            for (case, width) in found.outputs.iter_mut().zip([9.0, 2.5, 1.0]) {
                (case.interval.lower, case.interval.upper) = (1.0, 1.0 + width);
            }
        });
        assert!(judgement.verdict == Verdict::Info && judgement.summary.ends_with("span 2.50."));
    }
}
