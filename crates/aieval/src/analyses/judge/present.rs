use ai_reliability::{Judge, ModelByJudge};
use ai_report::format::{count, counted, estimate, fixed, percent, quantity, value};
use ai_report::{Chart, Section, Table};

use super::JudgePanel;
use crate::Role;
use crate::present::methods::{KRIPPENDORFF, Source, bootstrap};
use crate::present::words::{brief, capitalised, decimals_for, score_label};
use crate::present::{Methods, Present, Words};

const MOST_JUDGES: usize = 15;
const MOST_ROWS: usize = 12;

const ANGELOPOULOS: Source = Source {
    cited: "Angelopoulos, Duchi and Zrnic, 2023",
    rest: "PPI++: Efficient prediction-powered inference. arXiv:2311.01453.",
};
const BENJAMINI: Source = Source {
    cited: "Benjamini and Yekutieli, 2001",
    rest: "The control of the false discovery rate in multiple testing under dependency. Annals \
        of Statistics, 29(4), 1165–1188.",
};
const CALDERON: Source = Source {
    cited: "Calderon, Reichart and Dror, 2025",
    rest: "The alternative annotator test for LLM-as-a-judge. arXiv:2501.10970.",
};

type Ranked<'a> = [(&'a String, &'a Judge)];

impl Present for JudgePanel {
    fn question(&self, _: &Words) -> String {
        "Can the judge stand in for people?".into()
    }

    fn body(&self, words: &Words) -> Section {
        let ranked = self.ranked();
        let Some(&(name, best)) = ranked.first() else { return Section::new("") };
        let rule = format!(
            "Bias is the judge's mean less the people's. A judge must match the other people about as \
             well as a person does, for at least half of them (the alternative annotator test, with a \
             handicap of {}), and have less error than the best constant answer.",
            self.panel.epsilon
        );
        Section::new("")
            .table(overview(&ranked))
            .paragraph(rule)
            .table(self.confusion(name, best))
            .table(groups(&ranked))
            .table(models(name, best, words))
            .paragraph(ranking(name, best))
            .paragraph(self.independence())
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        Vec::new()
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let panel = &self.panel;
        let tested = format!(
            "Each judge was compared with {} by the alternative annotator test {CALDERON}, with epsilon \
             {} and control of the false discovery rate {BENJAMINI}, and had also to beat the best \
             constant answer. Agreement is Krippendorff's alpha at the {} level {KRIPPENDORFF}, with an \
             interval from {}.",
            counted(panel.humans.len(), "human rater"),
            panel.epsilon,
            panel.level,
            bootstrap(words)
        );
        let mut models = panel.judges.values().flat_map(|judge| judge.models.values());
        let corrected = format!(
            "Corrected means are prediction-powered {ANGELOPOULOS}, with a tuned weight and jackknife \
             standard errors."
        );
        let methods = Methods::new(tested, &[ANGELOPOULOS, BENJAMINI, CALDERON]);
        Some(methods.and_if(models.any(|model| model.powered.is_some()), corrected))
    }
}

impl JudgePanel {
    fn confusion(&self, name: &str, judge: &Judge) -> Table {
        let Some(confusion) =
            judge.confusion.as_ref().filter(|table| table.scores.len() <= MOST_ROWS)
        else {
            return Table::default();
        };
        let rounded = if confusion.rounded { ", rounded" } else { "" };
        let mut table = Table::new([format!("Person \\ {name}{rounded}")]);
        for &score in &confusion.scores {
            table = table.numeric(score_label(&self.labels, score));
        }
        for (&score, counts) in confusion.scores.iter().zip(&confusion.counts) {
            table = table.row(
                [score_label(&self.labels, score)]
                    .into_iter()
                    .chain(counts.iter().copied().map(count)),
            );
        }
        table
    }

    fn independence(&self) -> String {
        let effective = &self.panel.effective_judges;
        if effective.value.is_none() {
            return String::new();
        }
        let (judges, worth) =
            (self.panel.judges.len(), estimate(effective, |judges| fixed(judges, 1)));
        format!("Judges share mistakes, so these {judges} are worth {worth} independent ones.")
    }
}

fn overview(ranked: &Ranked) -> Table {
    let decimals = decimals_for(ranked.iter().map(|(_, judge)| &judge.bias));
    let word = |holds: Option<bool>| {
        holds.map_or("-", |holds| if holds { "yes" } else { "no" }).to_owned()
    };
    let row = |&(name, judge): &(&String, &Judge)| {
        [
            name.clone(),
            count(judge.cases),
            judge
                .bias
                .value
                .map_or("-".into(), |_| estimate(&judge.bias, |bias| fixed(bias, decimals))),
            value(&judge.alpha, brief),
            judge.alt_test.as_ref().map_or("-".into(), |test| percent(test.winning_rate)),
            word(judge.constant_baseline.as_ref().map(|constant| constant.beaten)),
            word(judge.can_replace),
        ]
    };
    Table::new(["Judge"])
        .numeric("Cases")
        .numeric("Bias")
        .numeric("Alpha")
        .numeric("People matched")
        .text("Beats constant")
        .text("Can replace")
        .first_rows(ranked.iter().map(row), MOST_JUDGES, "judges")
}

fn groups(ranked: &Ranked) -> Table {
    let mut rows = Vec::new();
    for &(name, judge) in ranked {
        for (group, bias) in judge.groups.iter().filter(|(_, bias)| bias.value.is_some()) {
            rows.push([name.clone(), group.clone(), estimate(bias, quantity)]);
        }
    }
    Table::new(["Judge", "Group"]).numeric("Bias").first_rows(
        rows.into_iter(),
        MOST_ROWS,
        "judges and groups",
    )
}

fn models(name: &str, judge: &Judge, words: &Words) -> Table {
    let mut all: Vec<_> =
        judge.models.iter().filter(|(_, model)| model.judge_mean.value.is_some()).collect();
    let is_corrected = all.iter().any(|(_, model)| model.powered.is_some());
    if all.len() < 2 && !is_corrected {
        return Table::default();
    }
    let merit = |model: &ModelByJudge| {
        let mean = model.powered.as_ref().map_or(&model.human_mean, |powered| &powered.mean);
        mean.value.unwrap_or(f64::MIN)
    };
    all.sort_by(|(_, a), (_, b)| merit(b).total_cmp(&merit(a)));
    let decimals = decimals_for(all.iter().map(|(_, model)| &model.human_mean));
    let number = |value| fixed(value, decimals);
    let row = |&(name, model): &(&String, &ModelByJudge)| {
        let mut cells = vec![
            name.clone(),
            value(&model.judge_mean, number),
            estimate(&model.human_mean, number),
        ];
        match &model.powered {
            Some(corrected) => cells.extend([
                estimate(&corrected.mean, number),
                count(corrected.labelled),
                corrected.more_labels_needed.value.map_or("-".into(), |more| count(more as usize)),
            ]),
            None if is_corrected => cells.extend([String::new(), String::new(), String::new()]),
            None => cells.push(estimate(&model.bias, number)),
        }
        cells
    };
    let table = Table::new([capitalised(&words.of_role(Role::Model))])
        .numeric(format!("{name:.16}"))
        .numeric("People");
    let table = if is_corrected {
        table.numeric("Corrected mean").numeric("Labelled").numeric("To label")
    } else {
        table.numeric("Bias")
    };
    table.first_rows(all.iter().map(row), MOST_ROWS, "models")
}

fn ranking(name: &str, judge: &Judge) -> String {
    let Some(ranking) = &judge.ranking else { return String::new() };
    let order = match ranking.kendall_tau.value {
        Some(tau) => format!(
            "orders the models with a likeness of {} to the people's order (Kendall's tau, where 1 is \
             the same)",
            brief(tau)
        ),
        None => "gives no order of the models to set beside the people's".into(),
    };
    let picks = if ranking.same_best { "picks" } else { "does not pick" };
    let (missed, clear) = (count(judge.reversed.len()), counted(ranking.clear_pairs, "pair"));
    format!(
        "`{name}` {order}. It {picks} their best model, and misses {missed} of the {clear} that they clearly order."
    )
}
