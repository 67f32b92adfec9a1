use ai_benchmark::{Health, Item};

use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Health {
    fn tables(&self) -> Vec<DataTable> {
        let dimensions = TableOf::new("dimensions", &self.dimensions)
            .text("dimension", |(name, _)| name)
            .number("score", |(_, dimension)| dimension.score.value)
            .maybe_text("grade", |(_, dimension)| Some(dimension.graded.as_ref()?.grade));
        let mut figures = Vec::new();
        for (name, dimension) in &self.dimensions {
            figures.extend(
                dimension
                    .graded
                    .iter()
                    .flat_map(|graded| &graded.figures)
                    .map(|figure| (name, figure)),
            );
        }
        let figures = TableOf::new("dimension_figures", figures)
            .text("dimension", |(name, _)| name)
            .text("figure", |(_, (name, _))| name)
            .estimate("value", |(_, (_, figure))| figure);
        let items = TableOf::new("items", &self.by_item)
            .text("item", |item| &item.id)
            .number("difficulty", |item| item.difficulty)
            .number("item_rest", |item| item.item_rest)
            .maybe_text("duplicate_cluster", |item| item.cluster.as_ref())
            .maybe_text("flags", |item| flags(item, " ", |(name, _)| name))
            .maybe_text("reason", |item| flags(item, "; ", |(_, meaning)| meaning));
        vec![dimensions.finish(), figures.finish(), items.finish()]
    }
}

type Description = (&'static str, &'static str);

fn flags(item: &Item, separator: &str, part: fn(Description) -> &'static str) -> Option<String> {
    let parts: Vec<&str> = item.flags.iter().map(|flag| part(flag.describe())).collect();
    (!parts.is_empty()).then(|| parts.join(separator))
}
