use super::Scorecard;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Scorecard {
    fn tables(&self) -> Vec<DataTable> {
        let modules = TableOf::new("modules", &self.dashboard.modules)
            .text("module", |(module, _)| module.name())
            .number("score", |(_, part)| part.score)
            .text("grade", |(_, part)| part.grade)
            .number("weight", |(_, part)| part.weight)
            .maybe_text("derived_from", |(module, _)| self.derived_from.get(module));
        vec![modules.finish()]
    }
}
