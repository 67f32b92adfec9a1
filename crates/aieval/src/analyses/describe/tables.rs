use super::Description;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Description {
    fn tables(&self) -> Vec<DataTable> {
        let columns = TableOf::new("columns", &self.columns)
            .text("column", |column| &column.name)
            .text("roles", |column| {
                Vec::from_iter(column.roles.iter().map(|role| role.name())).join(" ")
            })
            .text("kind", |column| &column.kind)
            .count("distinct", |column| column.distinct)
            .count("missing", |column| column.missing);
        let factors = TableOf::new("factors", &self.design)
            .text("factor", |factor| &factor.name)
            .count("levels", |factor| factor.levels)
            .text("nested_in", |factor| factor.nested_in.join(", "));
        let analyses = TableOf::new("analyses", &self.analyses)
            .text("analysis", |support| support.analysis)
            .maybe_text("lacks", |support| support.lacks.as_ref());
        vec![columns.finish(), factors.finish(), analyses.finish()]
    }
}
