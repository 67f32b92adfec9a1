use super::Plan;
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Plan {
    fn tables(&self) -> Vec<DataTable> {
        let study = &self.study;
        let mut designs = TableOf::new("designs", self.rows())
            .text("object", |_| &study.object)
            .maybe_text("design", |row| Some(row.name).filter(|name| !name.is_empty()));
        for facet in study.current.sizes.keys() {
            designs = designs
                .count(&format!("n_{facet}"), |row| Some(*row.design?.sizes.get(facet)? as usize));
        }
        let designs = designs
            .number("cost", |row| Some(row.design?.cost))
            .coefficients(|row| row.coefficients);
        let marginals = TableOf::new("marginals", &study.marginals)
            .text("object", |_| &study.object)
            .text("facet", |marginal| &marginal.facet)
            .number("gain", |marginal| marginal.gain)
            .number("cost", |marginal| marginal.cost)
            .flag("allowed", |marginal| marginal.allowed)
            .count("enough", |marginal| marginal.enough as usize)
            .number("saving", |marginal| marginal.saving);
        vec![designs.finish(), marginals.finish()]
    }
}
