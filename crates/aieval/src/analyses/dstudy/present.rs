use ai_gtheory::{Coefficients, Projection};
use ai_report::format::{count, estimate, quantity, value};
use ai_report::{Chart, Section, Table};

use super::{Plan, charts};
use crate::Role;
use crate::present::methods::{BRENNAN, mover};
use crate::present::words::brief;
use crate::present::{Methods, Present, Words};

const MOST_DESIGNS: usize = 60;

/// One row of the table of designs.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// Empty for a design that was only asked about.
    pub name: &'static str,
    /// `None` for the data in hand, whose gaps leave it no sizes.
    pub design: Option<&'a Projection>,
    pub coefficients: &'a Coefficients,
}

impl<'a> Row<'a> {
    fn of_design(name: &'static str, design: &'a Projection) -> Self {
        Self { name, design: Some(design), coefficients: &design.coefficients }
    }
}

impl Present for Plan {
    fn question(&self, words: &Words) -> String {
        format!("How much data is enough to measure {}?", words.many(&self.study.object))
    }

    fn body(&self, words: &Words) -> Section {
        Section::new("").table(self.designs(words)).paragraph(self.legend(words))
    }

    fn charts(&self, words: &Words) -> Vec<Chart> {
        charts::curves(self, words)
    }

    fn methods(&self, words: &Words) -> Option<Methods> {
        let text = format!(
            "A decision study {BRENNAN} projected {} for {} to other sizes of the random facets, from \
             the estimated variance components, with intervals by {}.",
            self.study.coefficient,
            words.many(&self.study.object),
            mover()
        );
        let search = "The recommended design was found by a search over whole numbers, on the point estimates.";
        Some(Methods::new(text, &[]).and_if(self.study.best.is_some(), search))
    }
}

impl Plan {
    /// Each design once: the data in hand, the current one, the best, and the rest.
    pub(super) fn rows(&self) -> Vec<Row<'_>> {
        let study = &self.study;
        let mut rows = Vec::new();
        if let Some(coefficients) = &study.collected {
            rows.push(Row { name: "in hand", design: None, coefficients });
        }
        let mut add = |name, design| rows.push(Row::of_design(name, design));
        add(if study.collected.is_some() { "no gaps" } else { "current" }, &study.current);
        let is_current = |design: &Projection| design.sizes == study.current.sizes;
        let is_best = |design: &Projection| {
            study.best.as_ref().is_some_and(|best| best.sizes == design.sizes)
        };
        if let Some(best) = study.best.as_ref().filter(|best| !is_current(best)) {
            add("best", best);
        }
        for design in
            study.projections.iter().filter(|design| !is_current(design) && !is_best(design))
        {
            add("", design);
        }
        rows
    }

    fn designs(&self, words: &Words) -> Table {
        let (facets, of_models) =
            (&self.study.current.sizes, self.object_role == Some(Role::Model));
        let mut table = Table::new(["Design"]);
        for facet in facets.keys() {
            table = table.numeric(facet);
        }
        table = table.numeric("Cost").text(format!("G ({})", words.interval)).text("Phi");
        if self.cutpoint.is_some() {
            table = table.numeric("Phi(λ)");
        }
        if of_models {
            table = table.numeric("Gap");
        }
        let cells = |Row { name, design, coefficients }| {
            let mut cells = vec![name.to_owned()];
            if let Some(design) = design {
                cells.extend(design.sizes.values().map(|&size| count(size as usize)));
                cells.push(self.price(design.cost));
            }
            cells.resize(facets.len() + 2, String::new());
            cells.extend([estimate(&coefficients.g, brief), estimate(&coefficients.phi, brief)]);
            if let Some(phi_lambda) = &coefficients.phi_lambda {
                cells.push(value(phi_lambda, brief));
            }
            if of_models {
                cells.push(value(&coefficients.detectable_difference, quantity));
            }
            cells
        };
        table.first_rows(self.rows().into_iter().map(cells), MOST_DESIGNS, "designs")
    }

    fn legend(&self, words: &Words) -> String {
        let objects = words.count(self.objects_costed, &self.study.object);
        let many = words.many(&self.study.object);
        let mut text = if self.priced {
            format!("Cost is for {objects}.")
        } else {
            format!("Cost is the number of scores for {objects}.")
        };
        if !words.in_audit {
            text += &format!(
                " G is the reliability of ranking {many}, and Phi of a score against a fixed bar."
            );
        }
        if self.object_role == Some(Role::Model) {
            text += &format!(
                " Gap is the least difference between two {many} that the design detects 4 times in 5."
            );
        }
        text
    }
}
