use ai_core::Estimate;
use ai_report::format::{interval, percent, quantity};
use ai_report::{Axis, Chart, Section, Table};
use ai_robust::Perturbation;

use super::{INFO, Robustness};
use crate::present::charts::{Forest, Row, descending, marked};
use crate::present::methods::{WILSON, bootstrap};
use crate::present::words::{Measure, Optional, brief, sparse_table};
use crate::present::{Methods, Present, Words};

const MOST_PERTURBATIONS: usize = 14;

impl Present for Robustness {
    fn question(&self, _: &Words) -> String {
        INFO.question.into()
    }

    fn body(&self, words: &Words) -> Section {
        Section::new("")
            .table(self.changes(words))
            .table(self.wording(words))
            .paragraph(self.legend())
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        let mut all: Vec<_> = self.perturbations.iter().collect();
        all.sort_by(|(_, a), (_, b)| {
            descending(&a.mean_abs_change, &b.mean_abs_change)
                .then(descending(&a.flip_rate, &b.flip_rate))
        });
        let noise = all.first().and_then(|(_, found)| found.noise.as_ref());
        let chart = |title: &str,
                     axis: Axis,
                     noise: Option<f64>,
                     figure: fn(&Perturbation) -> &Estimate| {
            Forest::new(title, words.whiskers(), marked(axis, noise, "Rerunning the baseline"))
                .chart(all.iter().map(|(name, found)| Row::new(*name, figure(found))))
        };
        let changes = chart(
            "Change under each perturbation",
            Axis::new("Mean size of the change").including(0.0),
            noise.and_then(|noise| noise.mean_abs_change.value),
            |found| &found.mean_abs_change,
        );
        let flips = chart(
            "Flips under each perturbation",
            Axis::of_shares("Share of outputs that flip"),
            noise.and_then(|noise| noise.flip_rate.value),
            |found| &found.flip_rate,
        );
        vec![changes, flips]
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let text = format!(
            "Outputs were paired by case across conditions, after averaging repeated runs. Flip rates have \
             score intervals {WILSON}, mean changes have t intervals, and ratios have intervals from {}.",
            bootstrap(words)
        );
        Some(Methods::new(text, &[]))
    }
}

impl Robustness {
    fn changes(&self, words: &Words) -> Table {
        let columns: [Optional<&Perturbation>; 7] = [
            Optional("Flips", &|found| found.flip_rate.value.map(percent)),
            Optional(&words.interval, &|found| Some(interval(&found.flip_rate, percent))),
            Optional("Rerun flips", &|found| found.noise.as_ref()?.flip_rate.value.map(percent)),
            Optional("Shift", &|found| found.mean_change.value.map(quantity)),
            Optional("Mean change", &|found| found.mean_abs_change.value.map(quantity)),
            Optional("Rerun change", &|found| {
                found.noise.as_ref()?.mean_abs_change.value.map(quantity)
            }),
            Optional("Correlation", &|found| found.correlation.value.map(brief)),
        ];
        sparse_table(
            "Perturbation",
            &columns,
            &self.worst_first(),
            MOST_PERTURBATIONS,
            "perturbations",
        )
    }

    fn wording(&self, words: &Words) -> Table {
        let Some(sensitivity) = &self.prompt_sensitivity else { return Table::default() };
        let meaning = "variance across wordings over that across cases";
        let mut rows = vec![Measure::new("Sensitivity ratio", &sensitivity.ratio, meaning)];
        if let Some(noise) = &sensitivity.noise_ratio {
            rows.push(Measure::new("From reruns alone", noise, "the ratio if wording did nothing"));
        }
        words.measures(rows)
    }

    fn legend(&self) -> String {
        if self.index.value.is_none() {
            return String::new();
        }
        let flip = if self.tolerance > 0.0 {
            format!("a change of more than {}", quantity(self.tolerance))
        } else {
            "any change, unless --tolerance is set".into()
        };
        format!(
            "A flip is {flip}. The index is 1 less the mean change in standard deviations of the baseline, \
             so compare it only within one data set."
        )
    }
}
