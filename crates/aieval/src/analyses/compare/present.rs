use ai_benchmark::{Comparison, Flip, Pair, PairTest, Regression, Standing};
use ai_core::Estimate;
use ai_report::format::{count, counted, estimate, fixed, interval, listed, p_value, value};
use ai_report::{Chart, Section, Table};

use super::charts;
use super::gate::{name_of, worst_candidate};
use crate::Role;
use crate::present::methods::{BRENNAN, HOLM, Source, WILSON};
use crate::present::words::{decimals_for, trimmed};
use crate::present::{Methods, Present, Words};

const MOST_MODELS: usize = 20;
const MOST_PAIRS: usize = 8;
const MOST_FLIPS: usize = 10;
const LETTERS: std::ops::RangeInclusive<char> = 'a'..='z';

const BONETT: Source = Source {
    cited: "Bonett and Price, 2012",
    rest: "Adjusted Wald confidence interval for a difference of binomial proportions based on \
        paired data. Journal of Educational and Behavioral Statistics, 37(4), 479–488.",
};
const CHEN: Source = Source {
    cited: "Chen et al., 2021",
    rest: "Evaluating large language models trained on code. arXiv:2107.03374.",
};
const MCNEMAR: Source = Source {
    cited: "McNemar, 1947",
    rest: "Note on the sampling error of the difference between correlated proportions or \
        percentages. Psychometrika, 12(2), 153–157.",
};
const MILLER: Source = Source {
    cited: "Miller, 2024",
    rest: "Adding error bars to evals: A statistical approach to language model evaluations. \
        arXiv:2411.00640.",
};

/// Writes scores with the decimals that their intervals warrant.
#[derive(Clone, Copy)]
pub(super) struct Style {
    decimals: usize,
}

impl Style {
    pub fn of(found: &Comparison) -> Self {
        let decimals = match &found.pairs[..] {
            [] => decimals_for(found.models.values().map(|model| &model.mean)),
            pairs => decimals_for(pairs.iter().map(|pair| &pair.difference)),
        };
        Self { decimals }
    }

    pub fn number(self, value: f64) -> String {
        fixed(value, self.decimals)
    }

    pub fn signed(self, change: f64) -> String {
        if change > 0.0 { format!("+{}", self.number(change)) } else { self.number(change) }
    }
}

impl Present for Comparison {
    fn question(&self, _: &Words) -> String {
        match (self.verdict, self.models.len()) {
            (Some(_), _) => "Did the change make things worse?".into(),
            (_, 1) => "How well does the model do?".into(),
            _ => "Which model is really better?".into(),
        }
    }

    fn body(&self, words: &Words) -> Section {
        let page = Page { found: self, words, style: Style::of(self) };
        let section = Section::new("").table(page.leaderboard());
        let section = match worst_candidate(self) {
            Some((name, worst)) => section
                .table(page.candidates())
                .table(page.flips("Got worse", name, &worst.worsened, worst.worse))
                .table(page.flips("Got better", name, &worst.improved, worst.better)),
            None => section.table(page.pairs()),
        };
        section.table(page.passes()).paragraph(page.naive()).paragraph(page.power())
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        charts::changes(self).into_iter().chain([charts::leaderboard(self, words)]).collect()
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let (cases, unit) =
            (counted(self.cases, "case"), if self.clustered { "clusters" } else { "cases" });
        let averaged = format!(
            "Scores were averaged within each of {cases}, with standard errors over {unit} {MILLER}."
        );
        let facets = listed(self.random_facets.iter().map(|facet| words.many(facet)));
        let tested = match self.pairs.first().map(|pair| pair.test) {
            None => String::new(),
            Some(PairTest::ExactMcNemar) => format!(
                "Pairs were compared on shared cases by an exact test {MCNEMAR} with adjusted Wald \
                 intervals {BONETT}, and corrected for multiplicity {HOLM}."
            ),
            Some(test) => {
                format!("Pairs were compared by {test} tests, corrected for multiplicity {HOLM}.")
            }
        };
        let methods = Methods::new(averaged, &[BONETT, CHEN, MCNEMAR, MILLER])
            .and_if(
                !facets.is_empty(),
                format!("The {facets} were treated as random facets {BRENNAN}."),
            )
            .and_if(self.binary, format!("Means have score intervals {WILSON}."))
            .and_if(!tested.is_empty(), tested)
            .and_if(
                self.binary && self.runs > 1,
                format!("pass@k is the unbiased estimator {CHEN}."),
            );
        Some(methods)
    }
}

/// Whether the models are set in order, which those of a gate are not.
pub(super) fn is_ranked(found: &Comparison) -> bool {
    found.models.len() > 1 && found.verdict.is_none()
}

struct Page<'a> {
    found: &'a Comparison,
    words: &'a Words<'a>,
    style: Style,
}

impl Page<'_> {
    fn leaderboard(&self) -> Table {
        let (found, number) = (self.found, |value| self.style.number(value));
        let has_ties = found.groups.iter().any(|group| group.len() > 1);
        let is_lettered = is_ranked(found) && has_ties && found.groups.len() <= LETTERS.count();
        let row = |(name, model): (&String, &Standing)| {
            let mean = &model.mean;
            let mut cells =
                vec![name.clone(), value(mean, number), interval(mean, number), count(model.cases)];
            if is_ranked(found) {
                let (best, worst) = (model.best_rank, model.worst_rank);
                cells.push(if best == worst {
                    best.to_string()
                } else {
                    format!("{best} to {worst}")
                });
            }
            if is_lettered {
                let own = LETTERS.zip(&found.groups).filter(|(_, group)| group.contains(name));
                cells.push(own.map(|(letter, _)| letter).collect());
            }
            cells
        };
        let mut table =
            Table::new(["Model"]).numeric("Mean").numeric(&self.words.interval).numeric("Cases");
        if is_ranked(found) {
            table = table.numeric("Plausible rank");
        }
        if is_lettered {
            table = table.text("Tied if a letter is shared");
        }
        table.first_rows(found.models.iter().map(row), MOST_MODELS, "models")
    }

    fn pairs(&self) -> Table {
        let (pairs, number) = (&self.found.pairs, |value| self.style.number(value));
        let row = |pair: &Pair| {
            [
                pair.a.clone(),
                pair.b.clone(),
                value(&pair.difference, number),
                interval(&pair.difference, number),
                pair.p_adjusted
                    .map(p_value)
                    .unwrap_or_default()
                    .replace("p = ", "")
                    .replace("p ", ""),
                if pair.significant { "yes" } else { "no" }.into(),
            ]
        };
        Table::new(["Ahead", "Behind"])
            .numeric("Difference")
            .numeric(&self.words.interval)
            .numeric(if pairs.len() > 1 { "p, corrected for all pairs" } else { "p" })
            .text("Clear")
            .first_rows(pairs.iter().map(row), MOST_PAIRS, "pairs")
    }

    fn candidates(&self) -> Table {
        let signed = |change| self.style.signed(change);
        let row = |(name, candidate): (&String, &Regression)| {
            [
                name.clone(),
                name_of(candidate.verdict).into(),
                value(&candidate.change, signed),
                interval(&candidate.change, signed),
                count(candidate.worse),
                count(candidate.better),
            ]
        };
        Table::new(["Candidate", "Gate"])
            .numeric("Change")
            .numeric(&self.words.interval)
            .numeric("Cases worse")
            .numeric("Cases better")
            .first_rows(self.found.candidates.iter().map(row), MOST_MODELS, "candidates")
    }

    /// The first of `all` the cases that changed one way.
    fn flips(&self, heading: &str, candidate: &str, flips: &[Flip], all: usize) -> Table {
        let score = |score: f64| {
            if score.fract() == 0.0 { fixed(score, 0) } else { self.style.number(score) }
        };
        let rows =
            flips.iter().map(|flip| [flip.case.clone(), score(flip.before), score(flip.after)]);
        let heading = if self.found.candidates.len() > 1 {
            format!("{heading} in {candidate}")
        } else {
            heading.into()
        };
        Table::new([heading])
            .numeric("Before")
            .numeric("After")
            .some_rows(rows, MOST_FLIPS, all, "cases")
    }

    /// pass@k and pass^k at the largest k that every model with repeated runs has.
    fn passes(&self) -> Table {
        let repeated: Vec<_> =
            self.found.models.iter().filter(|(_, model)| !model.pass_at_k.is_empty()).collect();
        let has = |model: &Standing, k: &u32| {
            model.pass_at_k.contains_key(k) && model.pass_all_k.contains_key(k)
        };
        let mut ks =
            repeated.first().into_iter().flat_map(|(_, model)| model.pass_at_k.keys().rev());
        let Some(k) = ks.find(|k| repeated.iter().all(|(_, model)| has(model, k))) else {
            return Table::default();
        };
        let share = |share: &Estimate| estimate(share, |share| fixed(share, 3));
        let rows = repeated.iter().map(|&(name, model)| {
            [name.clone(), share(&model.pass_at_k[k]), share(&model.pass_all_k[k])]
        });
        Table::new(["Model"])
            .numeric(format!("pass@{k}: any of {k} runs passes"))
            .numeric(format!("pass^{k}: all {k} pass"))
            .first_rows(rows, MOST_MODELS, "models")
    }

    fn facets(&self) -> impl Iterator<Item = String> {
        self.found.random_facets.iter().map(|facet| self.words.many(facet))
    }

    fn naive(&self) -> String {
        let (found, words) = (self.found, self.words);
        let misleads = |pair: &&Pair| {
            pair.naive_p_adjusted.is_some_and(|p| words.is_significant(p) != pair.significant)
        };
        let misled: Vec<&Pair> = found.pairs.iter().filter(misleads).collect();
        let Some(first) = misled.first() else { return String::new() };
        let clusters = found.clustered.then(|| words.of_role(Role::Cluster) + "s");
        format!(
            "A naive test, blind to the sampling of {}, would judge {} of {} differently. It gives \
             `{}` over `{}` {}, where this one gives {}.",
            listed(self.facets().chain(clusters)),
            count(misled.len()),
            counted(found.pairs.len(), "pair"),
            first.a,
            first.b,
            first.naive_p_adjusted.map(p_value).unwrap_or_default(),
            first.p_adjusted.map_or("no answer".into(), p_value)
        )
    }

    fn power(&self) -> String {
        let found = self.found;
        let Some(detectable) = found.detectable_difference.value.filter(|_| !found.constant) else {
            return String::new();
        };
        let needed = match found.cases_needed.value {
            Some(cases) => format!("about {}", counted(cases as usize, "case")),
            None => format!("more {}, however many cases there are", listed(self.facets())),
        };
        let (detectable, wanted) = (self.style.number(detectable), trimmed(found.difference));
        format!(
            "Differences under {detectable} will often be missed. Detecting one of {wanted} takes {needed}."
        )
    }
}
