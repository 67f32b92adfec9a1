use ai_dif::GroupRates;
use ai_report::format::{
    coefficient, count, counted, estimate, interval, percent, quantity, value,
};
use ai_report::{Axis, Chart, Section, Table};

use super::rates::Rate;
use super::{Disparity, INFO};
use crate::present::charts::{Forest, Row};
use crate::present::methods::{HOLM, Source, WILSON};
use crate::present::{Methods, Present, Words};

const MOST_GROUPS: usize = 14;

const HARDT: Source = Source {
    cited: "Hardt, Price and Srebro, 2016",
    rest: "Equality of opportunity in supervised learning. Advances in Neural Information \
        Processing Systems, 29.",
};

impl Present for Disparity {
    fn question(&self, _: &Words) -> String {
        INFO.question.into()
    }

    fn body(&self, words: &Words) -> Section {
        Section::new("").table(self.gaps(words)).table(self.groups()).paragraph(
            "A gap is the highest group less the lowest. Even equal groups show one, which is given under \
             Chance. The test weights groups by their size.",
        )
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        let groups = self.largest_first();
        let chart = |rate: Rate| {
            let (title, axis) = match rate {
                Rate::Selection => ("Positive decisions", Axis::of_shares("Share of all rows")),
                Rate::TruePositive => {
                    ("True positives", Axis::of_shares("Share of positive outcomes selected"))
                }
                Rate::FalsePositive => {
                    ("False positives", Axis::of_shares("Share of negative outcomes selected"))
                }
                Rate::Outcome if self.fairness.binary => {
                    ("Outcomes", Axis::of_shares("Share with a positive outcome"))
                }
                Rate::Outcome => ("Outcomes", Axis::new("Mean outcome")),
            };
            let caption = format!("The largest group is first. {}", words.whiskers());
            Forest::new(format!("{title} by group"), caption, axis)
                .chart(groups.iter().map(|(name, group)| Row::new(*name, rate.of(group))))
        };
        Rate::OF_DECISIONS.into_iter().chain([Rate::Outcome]).map(chart).collect()
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        let errors = match self.fairness.tpr_gap.size.value {
            Some(_) => format!(", including the true- and false-positive rates {HARDT}"),
            None => String::new(),
        };
        let text = format!(
            "Disparity among {} was measured as the largest difference in each rate{errors}. Gaps were \
             tested by permutation, with adjustment for multiplicity {HOLM}. Rates have score intervals \
             {WILSON}, and means have t intervals.",
            counted(self.fairness.groups.len(), "group")
        );
        Some(Methods::new(text, &[HARDT]))
    }
}

impl Disparity {
    fn largest_first(&self) -> Vec<(&String, &GroupRates)> {
        let mut groups: Vec<_> = self.fairness.groups.iter().collect();
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.n));
        groups
    }

    fn gaps(&self, words: &Words) -> Table {
        let row = |rate: Rate| {
            let gap = self.gap(rate);
            [
                rate.name().to_owned(),
                value(&gap.size, quantity),
                interval(&gap.size, quantity),
                gap.by_chance.map(quantity).unwrap_or_default(),
                self.test(rate, words),
            ]
        };
        Table::new(["Gap in"])
            .numeric("Size")
            .numeric(&words.interval)
            .numeric("Chance")
            .text("Test")
            .rows(self.measured().into_iter().map(row))
    }

    fn groups(&self) -> Table {
        let rates = self.measured();
        let has_confidence = self.fairness.groups.values().any(|group| group.calibration.is_some());
        let mut table = Table::new(["Group"]).numeric("Rows");
        for rate in &rates {
            table = table.numeric(match rate {
                Rate::Outcome => "Outcome",
                Rate::Selection => "Selected",
                Rate::TruePositive => "True pos.",
                Rate::FalsePositive => "False pos.",
            });
        }
        if has_confidence {
            table = table.numeric("ECE (chance)");
        }
        let row = |(name, group): (&String, &GroupRates)| {
            let mut cells = vec![name.clone(), count(group.n)];
            cells.extend(rates.iter().map(|&rate| self.cell(rate, group)));
            if has_confidence {
                cells.push(group.calibration.as_ref().map_or("undefined".into(), |found| {
                    format!(
                        "{} ({})",
                        value(&found.ece, coefficient),
                        coefficient(found.ece_if_calibrated)
                    )
                }));
            }
            cells
        };
        table.first_rows(
            self.largest_first().into_iter().map(row),
            MOST_GROUPS,
            "groups, largest first",
        )
    }

    fn cell(&self, rate: Rate, group: &GroupRates) -> String {
        let found = rate.of(group);
        match found.interval() {
            _ if !self.is_a_share(rate) => estimate(found, quantity),
            Some((lower, upper)) => {
                format!("{} ({:.0}-{:.0})", value(found, percent), 100.0 * lower, 100.0 * upper)
            }
            None => value(found, percent),
        }
    }
}
