use ai_report::format::{interval, percent, value};
use ai_report::{Axis, Chart, Section, Table};

use super::Hallucination;
use crate::present::charts::{Forest, Row, marked};
use crate::present::methods::WILSON;
use crate::present::{Methods, Present, Words};

const MOST_ROWS: usize = 10;

impl Present for Hallucination {
    fn question(&self, _: &Words) -> String {
        "How much is made up?".into()
    }

    fn body(&self, words: &Words) -> Section {
        let mut body = Section::new("");
        if let Some(counted) = &self.counted {
            let groups = self.worst_first().into_iter();
            let rows = groups
                .map(|(name, rate)| [name.clone(), value(rate, percent), interval(rate, percent)]);
            let table = Table::new(["Group"]).numeric("Unsupported").numeric(&words.interval);
            body = body.table(table.first_rows(rows, MOST_ROWS, "groups")).paragraph(format!(
                "A claim counts as unsupported where {counted}; --positive changes that. No fact was checked."
            ));
        }
        if let Some(citations) = self.citations.as_ref().filter(|citations| citations.n > 0) {
            let rows = citations
                .invented
                .iter()
                .map(|found| [found.citation.clone(), found.times.to_string()]);
            body = body
                .table(Table::new(["Unknown citation"]).numeric("Times").first_rows(
                    rows,
                    MOST_ROWS,
                    "citations",
                ))
                .paragraph("A source that exists may still not support the claim.");
        }
        body
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        let axis = marked(Axis::of_shares("Share unsupported"), self.rate.value, "All claims");
        let rows = self.worst_first().into_iter().map(|(name, rate)| Row::new(name, rate));
        vec![Forest::new("Unsupported claims by group", words.whiskers(), axis).chart(rows)]
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        let text = format!(
            "Rates were computed from the verdicts and citations supplied, and no claim was checked against \
             the world. Each has a score interval {WILSON}, at the effective sample size where claims share \
             a case or a cluster."
        );
        Some(Methods::new(text, &[]))
    }
}
