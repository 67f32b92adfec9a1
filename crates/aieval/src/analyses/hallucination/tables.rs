use super::Hallucination;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Hallucination {
    fn tables(&self) -> Vec<DataTable> {
        let citations = self.citations.as_ref();
        let whole = TableOf::new("hallucination", [self])
            .count("n", |found| found.n)
            .estimate("rate", |found| &found.rate)
            .count("citations", |_| Some(citations?.n))
            .estimate("exists_rate", |_| Some(&citations?.exists_rate))
            .estimate("lexical_overlap", |found| Some(&found.lexical_overlap.as_ref()?.mean));
        let groups = TableOf::new("unsupported", &self.groups)
            .text("group", |(name, _)| name)
            .estimate("rate", |(_, rate)| rate);
        let invented =
            TableOf::new("invented", citations.into_iter().flat_map(|all| &all.invented))
                .text("citation", |found| &found.citation)
                .count("times", |found| found.times);
        vec![whole.finish(), groups.finish(), invented.finish()]
    }
}
