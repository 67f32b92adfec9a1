use ai_report::format::{bar, listed, percent};
use ai_report::{Chart, Module, Section, Table};

use super::Scorecard;
use crate::present::words::{BAR_WIDTH, brief};
use crate::present::{Methods, Present, Words};

impl Present for Scorecard {
    fn question(&self, _: &Words) -> String {
        "How do the modules add up?".into()
    }

    fn body(&self, _: &Words) -> Section {
        let section = Section::new("").table(self.modules());
        let absent =
            Module::ALL.iter().filter(|module| !self.dashboard.modules.contains_key(module));
        match listed(absent.map(|module| module.name())) {
            names if names.is_empty() => section,
            names => section.paragraph(format!("Not scored, and not counted: {names}.")),
        }
    }

    fn charts(&self, _: &Words) -> Vec<Chart> {
        Vec::new()
    }

    fn methods(&self, _: &Words) -> Option<Methods> {
        None
    }
}

impl Scorecard {
    fn modules(&self) -> Table {
        let (board, is_derived) = (&self.dashboard, !self.derived_from.is_empty());
        let row = |name: &str, score: f64, grade: char, weight: String, derivation: &str| {
            let mut cells = vec![
                name.to_owned(),
                brief(score),
                bar(score, BAR_WIDTH),
                grade.to_string(),
                weight,
            ];
            if is_derived {
                cells.push(derivation.to_owned());
            }
            cells
        };
        let mut table =
            Table::new(["Module"]).numeric("Score").text("").text("Grade").numeric("Weight");
        if is_derived {
            table = table.text("Derived from");
        }
        for (module, part) in &board.modules {
            let derivation = self.derived_from.get(module).map_or("", String::as_str);
            table = table.row(row(
                module.name(),
                part.score,
                part.grade,
                percent(part.weight),
                derivation,
            ));
        }
        if board.modules.len() > 1 {
            table =
                table.row(row("index", board.index, board.grade, String::new(), "weighted mean"));
        }
        table
    }
}
