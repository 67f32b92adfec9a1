use ai_report::format::{count, listed, percent};
use ai_report::{Chart, Section, Table};

use super::{ColumnSummary, Description, DesignFactor};
use crate::present::{Methods, Present, Words};

const MOST_COLUMNS: usize = 40;

impl Present for Description {
    fn question(&self, _: &Words) -> String {
        "What is in the data?".into()
    }

    fn body(&self, words: &Words) -> Section {
        let row = |column: &ColumnSummary| {
            [
                column.name.clone(),
                listed(column.roles.iter().map(|role| role.name())),
                column.kind.clone(),
                count(column.distinct),
                count(column.missing),
            ]
        };
        let columns =
            Table::new(["Column", "Role", "Holds"]).numeric("Different values").numeric("Missing");
        let lacking = self
            .analyses
            .iter()
            .filter_map(|support| Some([support.analysis.to_string(), support.lacks.clone()?]));
        Section::new("")
            .table(columns.first_rows(self.columns.iter().map(row), MOST_COLUMNS, "columns"))
            .paragraph(self.design_in_words(words))
            .table(Table::new(["Would not run", "Why"]).rows(lacking))
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        Vec::new()
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        None
    }
}

impl Description {
    fn design_in_words(&self, words: &Words) -> String {
        if self.design.is_empty() {
            return "No column identifies a row, so each is a case.".into();
        }
        let factor = |factor: &DesignFactor| {
            let size = words.count(factor.levels as u64, &factor.name);
            let within = listed(factor.nested_in.iter().map(|outer| words.many(outer)));
            if within.is_empty() { size } else { format!("{size} (within {within})") }
        };
        let factors = listed(self.design.iter().map(factor));
        format!(
            "Design: {factors}. Of the possible combinations, {} have a row.",
            percent(self.filled)
        )
    }
}
