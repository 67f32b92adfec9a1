use ai_dif::ItemShift;

use super::{ItemBias, ItemContrast};
use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

#[derive(Clone, Copy)]
struct Row<'a> {
    contrast: &'a ItemContrast,
    /// `None` for the whole test.
    item: Option<&'a String>,
    change: &'a ItemShift,
}

impl Tabulate for ItemBias {
    fn tables(&self) -> Vec<DataTable> {
        let mut rows = Vec::new();
        for contrast in &self.contrasts {
            rows.push(Row { contrast, item: None, change: &contrast.bias.overall });
            for (name, item) in &contrast.bias.items {
                rows.push(Row { contrast, item: Some(name), change: &item.change });
            }
        }
        let shifts = TableOf::new("item_shifts", rows)
            .text("scorer", |row| &row.contrast.scorer)
            .text("focal", |row| &row.contrast.focal)
            .text("reference", |row| &row.contrast.reference)
            .maybe_text("item", |row| row.item)
            .estimate("shift", |row| &row.change.shift.estimate)
            .number("p", |row| row.change.shift.p)
            .number("p_adjusted", |row| row.change.p_adjusted)
            .flag("flagged", |row| row.change.flagged);
        vec![shifts.finish()]
    }
}
