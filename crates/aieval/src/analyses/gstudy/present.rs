use ai_core::Estimate;
use ai_gtheory::{Component, Facet, FacetKind, ObjectScore, TermRole};
use ai_report::format::{
    coefficient, count, counted, fixed, interval, listed, percent, quantity, value,
};
use ai_report::{Axis, Chart, Mark, Plot, Point, Section, Series, Table};

use super::Variance;
use crate::present::charts::{MOST_ROWS, cut_short};
use crate::present::methods::{BRENNAN, PATTERSON, mover};
use crate::present::words::capitalised;
use crate::present::{Methods, Present, Words};

const MOST_COMPONENTS: usize = 10;
const MOST_MODELS: usize = 10;

impl Present for Variance {
    fn question(&self, words: &Words) -> String {
        format!("Where does the variance come from, when measuring {}?", words.many(&self.object))
    }

    fn body(&self, words: &Words) -> Section {
        let body = Section::new("")
            .table(self.components(words))
            .table(self.coefficients(words))
            .paragraph(self.basis(words));
        if self.ranks_models() { body.table(self.leaderboard(words)) } else { body }
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        let mut parts = self.largest_first();
        parts.retain(|(_, part)| part.share.is_some());
        let caption = format!(
            "The share of one score's variance from each source. The table says what each means.{}",
            cut_short(MOST_ROWS, parts.len())
        );
        parts.truncate(MOST_ROWS);
        let series = |name: &str, is_real: bool| {
            let own = (0..)
                .zip(&parts)
                .filter(|(_, (_, part))| (part.role == TermRole::Universe) == is_real);
            let bar = |row: u32, share: f64| Point::new(row.into(), share).noted(percent(share));
            Series::new(
                name,
                Mark::Bars,
                own.filter_map(|(row, (_, part))| Some(bar(row, part.share?))),
            )
        };
        let plot = Plot::Rows {
            labels: parts.iter().map(|(name, _)| name.to_string()).collect(),
            axis: Axis::of_shares("Share of variance"),
            series: vec![series("Real differences", true), series("Other sources", false)],
        };
        vec![Chart::new("Sources of variance", caption, plot)]
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let text = format!(
            "A generalizability study {BRENNAN} took {} as the objects of measurement, with {} as \
             facets. Its {} were estimated from {} by restricted maximum likelihood {PATTERSON}. G and \
             Phi are the coefficients for relative and absolute decisions, with intervals by {}.",
            words.many(&self.object),
            listed(self.study.model.facets().iter().map(|facet| words.many(&facet.name))),
            counted(self.study.components.len(), "variance component"),
            counted(self.study.observations, "score"),
            mover()
        );
        Some(Methods::new(text, &[]))
    }

    fn own_roles(&self) -> Vec<(&'static str, Vec<String>)> {
        let facets = self.study.model.facets().iter().map(|facet| facet.name.clone());
        vec![("object", vec![self.object.clone()]), ("facets", facets.collect())]
    }
}

impl Variance {
    fn largest_first(&self) -> Vec<(&String, &Component)> {
        let mut components: Vec<_> = self.study.components.iter().collect();
        components.sort_by(|a, b| b.1.share.unwrap_or(0.0).total_cmp(&a.1.share.unwrap_or(0.0)));
        components
    }

    fn components(&self, words: &Words) -> Table {
        let row = |(name, component): (&String, &Component)| {
            [
                name.clone(),
                component.share.map(percent).unwrap_or_default(),
                value(&component.variance, quantity),
                interval(&component.variance, quantity),
                self.meaning(name, component, words),
            ]
        };
        Table::new(["Source"])
            .numeric("Share")
            .numeric("Variance")
            .numeric(&words.interval)
            .text("Meaning")
            .first_rows(self.largest_first().into_iter().map(row), MOST_COMPONENTS, "sources")
    }

    fn coefficients(&self, words: &Words) -> Table {
        let (one, many) = (words.one(&self.object), words.many(&self.object));
        let (all, mut rows) = (&self.study.coefficients, Vec::new());
        let mut add = |name: &str, estimate: &Estimate, style: fn(f64) -> String, meaning: &str| {
            rows.push([
                name.into(),
                value(estimate, style),
                interval(estimate, style),
                meaning.into(),
            ]);
        };
        add("G", &all.g, coefficient, &format!("reliability of ranking {many}; 1 is perfect"));
        add("Phi", &all.phi, coefficient, "reliability of a score against a fixed bar");
        if let Some((estimate, cutpoint)) = all.phi_lambda.as_ref().zip(self.cutpoint) {
            let meaning = format!("reliability of passing or failing at {cutpoint}");
            add("Phi(λ)", estimate, coefficient, &meaning);
        }
        let meaning = format!("typical error in one {one}'s mean score");
        add("Standard error", &all.absolute_sem, quantity, &meaning);
        if self.ranks_models() {
            let meaning = format!("least gap between {many} found 4 times in 5");
            add("Detectable gap", &all.detectable_difference, quantity, &meaning);
        }
        Table::new(["Measure"]).numeric("Value").numeric(&words.interval).text("Meaning").rows(rows)
    }

    fn basis(&self, words: &Words) -> String {
        let study = &self.study;
        let size = |facet: &Facet| match facet.kind {
            FacetKind::Fixed => Some(
                words.size(facet.default_size as f64, &facet.name, &facet.nested_in) + " (fixed)",
            ),
            FacetKind::Random | FacetKind::Confounded => {
                Some(words.size(facet.size, &facet.name, &facet.nested_in))
            }
            _ => None,
        };
        format!(
            "From {} scores of {}, each averaged over {}{}.",
            count(study.observations),
            words.count(study.model.objects() as u64, &self.object),
            listed(study.model.facets().iter().filter_map(size)),
            if study.balanced {
                ""
            } else {
                ", in effect, once gaps and unequal groups are allowed for"
            }
        )
    }

    fn leaderboard(&self, words: &Words) -> Table {
        let mut scores: Vec<&ObjectScore> = self.study.scores.iter().collect();
        scores.sort_by(|a, b| b.shrunken.total_cmp(&a.shrunken));
        // Three digits of the range between the best and the worst.
        let decimals = match scores[..] {
            [best, .., worst] if best.shrunken > worst.shrunken => {
                (2.0 - (best.shrunken - worst.shrunken).log10().floor()).clamp(0.0, 12.0) as usize
            }
            _ => 3,
        };
        let row = |entry: &ObjectScore| {
            [entry.object.clone(), fixed(entry.observed, decimals), fixed(entry.shrunken, decimals)]
        };
        Table::new([capitalised(&words.one(&self.object))])
            .numeric("Mean")
            .numeric("Allowing for error")
            .first_rows(scores.into_iter().map(row), MOST_MODELS, &words.many(&self.object))
    }
}
