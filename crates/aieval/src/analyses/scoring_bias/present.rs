use ai_dif::{ItemResult, ItemShift, Status};
use ai_report::format::{estimate, interval, value};
use ai_report::{Axis, Chart, Section, Table};

use super::{ItemBias, ItemContrast};
use crate::present::charts::{Forest, Row};
use crate::present::methods::{HOLM, Source};
use crate::present::words::{brief, clearest_first, test_result};
use crate::present::{Methods, Present, Words};

const MOST_ITEMS: usize = 15;
const MOST_CONTRASTS: usize = 6;
const WHOLE_TEST: &str = "(all items)";

const SAMEJIMA: Source = Source {
    cited: "Samejima, 1969",
    rest: "Estimation of latent ability using a response pattern of graded scores. \
        Psychometrika Monograph Supplement, 17.",
};

impl Present for ItemBias {
    fn question(&self, _: &Words) -> String {
        "Does the AI scorer treat groups differently from how people do?".into()
    }

    fn body(&self, words: &Words) -> Section {
        let (all, mut body) = (self.contrasts.len(), Section::new(""));
        for contrast in self.flagged_first().into_iter().take(MOST_CONTRASTS) {
            body = body.paragraph(contrast.leads()).table(contrast.table(words));
        }
        if all > MOST_CONTRASTS {
            let note = format!(
                "Showing {MOST_CONTRASTS} of {all} comparisons; the JSON report has them all."
            );
            body = body.paragraph(note);
        }
        body.paragraph(
            "A shift is how much easier the AI makes an item for the group than people do, in standard \
             deviations of ability. DASB is the same before the two scales are linked, in logits, and \
             sets no flag.",
        )
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        let contrasts = self.flagged_first().into_iter().take(MOST_CONTRASTS);
        contrasts.map(|contrast| contrast.chart(words)).collect()
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        let text = format!(
            "A graded response model {SAMEJIMA}, which is the two-parameter logistic model for binary \
             items, was fitted to each group under human and under AI scoring. An item's shift is the \
             change between scorers in the gap between the groups' intercepts, over their pooled slope. \
             Shifts were tested against anchor items, with adjustment for multiplicity {HOLM}."
        );
        Some(Methods::new(text, &[SAMEJIMA]))
    }
}

/// The mean DASB of an item's steps, and under whose scoring the groups differ on it.
fn classical(item: &ItemResult) -> [String; 2] {
    let total: f64 = item.steps.iter().filter_map(|step| step.dasb.estimate.value).sum();
    let status =
        item.steps.iter().map(|step| step.status).find(|&status| status != Status::StableClean);
    let under = match status {
        Some(Status::Introduced) => "AI only",
        Some(Status::Masked) => "people only",
        Some(Status::StableDif) => "both",
        Some(Status::NewDirection) => "both, reversed",
        _ => "neither",
    };
    [brief(total / item.steps.len() as f64), under.into()]
}

impl ItemContrast {
    fn clearest_first(&self) -> Vec<(&String, &ItemResult)> {
        let mut items: Vec<_> = self.bias.items.iter().collect();
        items.sort_by(|a, b| clearest_first(a.1.change.shift.p, b.1.change.shift.p));
        items
    }

    fn leads(&self) -> String {
        let Self { scorer, focal, reference, bias } = self;
        let [human, machine] =
            [&bias.human, &bias.machine].map(|linking| estimate(&linking.theta.estimate, brief));
        format!(
            "The lead of `{focal}` over `{reference}` is {human} SD when people score, and {machine} when \
             `{scorer}` does."
        )
    }

    fn table(&self, words: &Words) -> Table {
        let row = |name: &str, change: &ItemShift, [dasb, under]: [String; 2]| {
            let shift = &change.shift.estimate;
            let test =
                change.p_adjusted.map(|p| test_result(p, change.flagged)).unwrap_or_default();
            [name.to_owned(), value(shift, brief), interval(shift, brief), test, dasb, under]
        };
        let items = self.clearest_first().into_iter();
        Table::new(["Item"])
            .numeric("Shift")
            .numeric(&words.interval)
            .text("Test")
            .numeric("DASB")
            .text("Group gap under")
            .row(row(WHOLE_TEST, &self.bias.overall, Default::default()))
            .first_rows(
                items.map(|(name, item)| row(name, &item.change, classical(item))),
                MOST_ITEMS,
                "items",
            )
    }

    fn chart(&self, words: &Words) -> Chart {
        let Self { scorer, focal, bias, .. } = self;
        let items =
            self.clearest_first().into_iter().map(|(name, item)| (name.as_str(), &item.change));
        let rows = [(WHOLE_TEST, &bias.overall)].into_iter().chain(items);
        let caption = format!(
            "Above zero, `{scorer}` makes the item easier for `{focal}` than people do. {}",
            words.whiskers()
        );
        let axis = Axis::new("Shift, in standard deviations of ability").marking(0.0, "No shift");
        Forest::new(format!("Scoring bias for `{focal}`"), caption, axis).of_flags().chart(
            rows.map(|(name, change)| {
                Row::new(name, &change.shift.estimate).standing_out(change.flagged)
            }),
        )
    }
}
