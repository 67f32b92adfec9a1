//! Measures, through the public API with default settings, how often intervals hold the truth.

mod bias;
mod decisions;
mod gtheory;
mod judges;
mod outcomes;
mod reliability;
mod sweep;

use std::collections::{BTreeMap, BTreeSet};

use ai_core::random::stream;
use ai_core::{Estimate, Inference};
use anyhow::{Result, ensure};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// A run of fewer draws may miss its bounds by this many of its own standard errors.
const FULL_RUN: u64 = 1000;
const SLACK_OF_A_SHORT_RUN: f64 = 3.0;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the scenarios whose names contain one of these
    names: Vec<String>,
    /// Simulated data sets for each scenario
    #[arg(long, default_value_t = 2000)]
    draws: u64,
    /// Print every statistic, not just the range of each family
    #[arg(long)]
    each: bool,
}

/// The rates that a statistic must stay within.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds(f64, f64);

impl Bounds {
    pub const INTERIOR: Self = Self(0.93, 0.99);
    /// For a truth at or near the edge of its range, where one limit cannot miss.
    pub const CONSERVATIVE: Self = Self(0.93, 1.0);
    pub const RESAMPLED: Self = Self(0.92, 1.0);
    pub const FALSE_ALARMS: Self = Self(0.0, 0.075);
    pub const POWER: Self = Self(0.85, 1.0);
    /// A classical figure, kept for comparison, or power that is only reported.
    pub const EXEMPT: Self = Self(0.0, 1.0);
}

/// Whether one statistic of one simulated data set held.
pub struct Trial {
    /// The column of the table.
    pub family: &'static str,
    pub name: String,
    pub bounds: Bounds,
    pub hit: bool,
}

impl Trial {
    pub fn new(family: &'static str, bounds: Bounds, hit: bool) -> Self {
        Self { family, name: family.into(), bounds, hit }
    }

    /// An undefined estimate makes no claim, and gives no trial. A value without an interval is a
    /// miss, or losing the interval would pass for coverage.
    pub fn covers(
        family: &'static str,
        name: &str,
        bounds: Bounds,
        estimate: &Estimate,
        truth: f64,
    ) -> Option<Self> {
        let hit = estimate.lower.or(estimate.upper).is_some()
            && estimate.lower.is_none_or(|lower| lower <= truth)
            && estimate.upper.is_none_or(|upper| truth <= upper);
        estimate.value.map(|_| Self { family, name: name.to_owned(), bounds, hit })
    }
}

type Simulation = dyn Fn(&mut ChaCha8Rng, &Inference) -> Result<Vec<Trial>> + Sync;

pub struct Scenario {
    pub name: String,
    pub simulate: Box<Simulation>,
}

/// For each family and statistic: its bounds, hits and trials.
type Tally = BTreeMap<(&'static str, String), (Bounds, f64, f64)>;

/// The least and the greatest rate in each family.
type Ranges = BTreeMap<&'static str, (f64, f64)>;

fn tally(scenario: &Scenario, draws: u64) -> Result<Tally> {
    let simulate = |draw| (scenario.simulate)(&mut stream(7, draw), &Inference::default());
    // A first draw on its own lets a scenario find its truth with every thread.
    simulate(0)?;
    let mut tally = Tally::new();
    for trial in
        (0..draws).into_par_iter().map(simulate).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        let (_, hits, trials) =
            tally.entry((trial.family, trial.name)).or_insert((trial.bounds, 0.0, 0.0));
        *hits += f64::from(trial.hit);
        *trials += 1.0;
    }
    Ok(tally)
}

pub fn run(options: &Options) -> Result<()> {
    let mut faults = Vec::new();
    for (title, scenarios) in [
        ("G-theory", gtheory::scenarios()),
        ("Reliability", reliability::scenarios()),
        ("DIF", bias::panels()),
        ("Scoring bias", bias::responses()),
        ("Outcomes", outcomes::scenarios()),
        ("Comparing models", decisions::models()),
        ("Judges", judges::scenarios()),
        ("Every interval", sweep::scenarios()),
    ] {
        let mut rows = Vec::new();
        for scenario in
            scenarios.iter().filter(|scenario| crate::is_chosen(&scenario.name, &options.names))
        {
            rows.push((&scenario.name, measure(scenario, options, &mut faults)?));
        }
        print_table(title, &rows);
    }
    ensure!(faults.is_empty(), "these rates are out of bounds:\n{}", faults.join("\n"));
    Ok(())
}

/// Runs a scenario, and adds a line to `faults` for each rate that is out of bounds.
fn measure(scenario: &Scenario, options: &Options, faults: &mut Vec<String>) -> Result<Ranges> {
    let mut families = Ranges::new();
    for ((family, name), (Bounds(least, most), hits, trials)) in tally(scenario, options.draws)? {
        // An interval that a scenario hardly ever gives has no rate to speak of.
        if trials < options.draws as f64 / 4.0 {
            continue;
        }
        let rate = hits / trials;
        let range = families.entry(family).or_insert((rate, rate));
        *range = (range.0.min(rate), range.1.max(rate));
        let errors = if options.draws < FULL_RUN { SLACK_OF_A_SHORT_RUN } else { 0.0 };
        let slack = |bound: f64| errors * (bound * (1.0 - bound) / trials).sqrt();
        let line = format!("{}: {name}: {:.1}%", scenario.name, 100.0 * rate);
        if options.each {
            eprintln!("{line}");
        }
        if rate < least - slack(least) || rate > most + slack(most) {
            faults.push(line);
        }
    }
    Ok(families)
}

/// A row for each scenario, with the range of the rates in each family.
fn print_table(title: &str, rows: &[(&String, Ranges)]) {
    let columns = Vec::from_iter(BTreeSet::from_iter(
        rows.iter().flat_map(|(_, families)| families.keys().copied()),
    ));
    if !rows.is_empty() {
        println!("\n| {title} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
    }
    let cell = |range: Option<&(f64, f64)>| match range
        .map(|&(least, most)| [least, most].map(|rate| format!("{:.1}", 100.0 * rate)))
    {
        Some([least, most]) if least == most => least,
        Some([least, most]) => format!("{least} to {most}"),
        None => String::new(),
    };
    for (name, families) in rows {
        println!(
            "| {name} | {} |",
            Vec::from_iter(columns.iter().map(|column| cell(families.get(column)))).join(" | ")
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_without_an_interval_is_a_miss() {
        let hit =
            |estimate| Trial::covers("", "", Bounds::EXEMPT, &estimate, 0.5).map(|trial| trial.hit);
        assert_eq!(hit(Estimate::new(0.5).with_interval((0.4, 0.6), "")), Some(true));
        assert_eq!(hit(Estimate::new(0.5)), Some(false));
        assert_eq!(hit(Estimate::undefined("")), None);
    }
}
