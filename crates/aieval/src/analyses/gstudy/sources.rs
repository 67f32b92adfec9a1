//! What a variance component means, in words.

use std::cmp::Reverse;

use ai_gtheory::{Component, FacetKind, TermRole};
use ai_report::format::listed;

use super::Variance;
use crate::present::Words;

impl Variance {
    /// A component's factors, without those that another of them is nested in.
    pub(super) fn innermost<'a>(&self, component: &'a Component) -> Vec<&'a String> {
        let facet =
            |name: &String| self.study.model.facets().iter().find(|facet| facet.name == *name);
        let holds = |outer: &String, inner: &String| {
            let groups_objects = facet(outer).is_some_and(|facet| {
                matches!(facet.kind, FacetKind::Grouping | FacetKind::OnePerObject)
            });
            (*inner == self.object && groups_objects)
                || facet(inner).is_some_and(|facet| facet.nested_in.contains(outer))
        };
        let all = &component.factors;
        let mut factors: Vec<&String> =
            all.iter().filter(|outer| !all.iter().any(|inner| holds(outer, inner))).collect();
        // The object first, then what has most levels: it is cases that judges rank, not the reverse.
        factors.sort_by_key(|name| Reverse(facet(name).map_or(usize::MAX, |facet| facet.levels)));
        factors
    }

    /// A component as a noun phrase.
    pub(super) fn meaning(&self, name: &str, component: &Component, words: &Words) -> String {
        match self.innermost(component)[..] {
            _ if name == "residual" => "noise in single scores".into(),
            [only] if component.role == TermRole::Universe => {
                format!("real differences between {}", words.many(only))
            }
            [only] => format!("some {} scoring higher", words.many(only)),
            [first, second] => {
                format!("{} ranked differently by {}", words.many(first), words.one(second))
            }
            ref several => {
                format!("quirks of one {}", listed(several.iter().map(|factor| words.one(factor))))
            }
        }
    }
}
