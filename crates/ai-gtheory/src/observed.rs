//! Describes a design as it was observed: each facet's size, and each term's part in the error.

use ai_core::Caveat;

use crate::model::{Facet, FacetKind, TermRole};
use crate::structure::{Census, Layout, Mask, OBJECT, Terms};

/// An object that meets less than this share of a facet's levels has levels of its own by
/// design. Above it, the rest are taken to be accidental gaps.
const SPARSE_SHARE: f64 = 0.75;
/// Sizes are rounded to one part in this many, so that a whole size comes out whole.
const SIZE_GRAIN: f64 = 1e9;

/// A layout with its counts.
#[derive(Clone, Copy)]
pub(crate) struct Observed<'a> {
    pub layout: &'a Layout,
    pub census: &'a Census,
}

impl Observed<'_> {
    /// The facets declared fixed that vary within an object.
    pub fn fixed(&self) -> Mask {
        (self.layout.active - self.layout.object_side())
            .axes()
            .filter(|&axis| self.layout.axes[axis].fixed)
            .collect()
    }

    pub fn role(&self, term: Mask) -> TermRole {
        let side = term & self.layout.object_side();
        let real = |axis: usize| self.layout.axes[axis].grouping || self.layout.axes[axis].fixed;
        let all_fixed = self.fixed().contains(term - side);
        match (side.is_empty(), all_fixed) {
            (true, true) => TermRole::Constant,
            (true, false) => TermRole::AbsoluteError,
            (false, true) if side.has(OBJECT) || side.axes().all(real) => TermRole::Universe,
            (false, _) => TermRole::RelativeError,
        }
    }

    /// The facets on axes first, in their order, then those with one level.
    pub fn facets(&self, confounded: Mask) -> Vec<Facet> {
        let on_axes = (1..self.layout.axes.len()).map(|axis| self.facet(axis, confounded));
        let unvaried = self.layout.unvaried.iter().map(|facet| Facet {
            name: facet.name.clone(),
            kind: FacetKind::Unvaried,
            nested_in: facet.within.clone(),
            levels: facet.levels,
            size: 1.0,
            default_size: 1,
            pool: None,
        });
        on_axes.chain(unvaried).collect()
    }

    fn facet(&self, index: usize, confounded: Mask) -> Facet {
        let (axis, census, side) =
            (&self.layout.axes[index], self.census, self.layout.object_side());
        let (outer, whole) = (axis.ancestors, axis.ancestors | Mask::of(index));
        let kind = match (side.has(index), axis.fixed) {
            (true, fixed) if fixed || axis.grouping => FacetKind::Grouping,
            (true, _) => FacetKind::OnePerObject,
            (false, true) => FacetKind::Fixed,
            (false, false) if confounded.has(index) => FacetKind::Confounded,
            (false, false) => FacetKind::Random,
        };
        let available = census.levels(whole) / census.levels(outer);
        let met = census.levels(whole | side) / census.levels(outer | side);
        let sparse = met < SPARSE_SHARE * available && !side.has(index);
        Facet {
            name: axis.name.clone(),
            kind,
            nested_in: self.layout.names(outer),
            levels: census.partition(whole).levels,
            size: (SIZE_GRAIN * census.exposure(outer).own / census.exposure(whole).own).round()
                / SIZE_GRAIN,
            default_size: if sparse || side.has(index) { met } else { available }.round() as u64,
            pool: sparse.then_some(available),
        }
    }

    /// What was done about the design's oddities.
    pub fn caveats(&self, facets: &[Facet], terms: &Terms) -> Vec<Caveat> {
        let object = &self.layout.axes[OBJECT].name;
        let mut caveats: Vec<Caveat> =
            facets.iter().filter_map(|facet| facet_caveat(facet, object)).collect();
        let name = |term: Mask| {
            if term == self.layout.active {
                "the residual".into()
            } else {
                format!("`{}`", self.layout.term_name(term))
            }
        };
        // An object that is just its parents' combination loses nothing by being merged with them.
        let merged: Vec<&(Mask, Mask)> = terms
            .merged
            .iter()
            .filter(|&&(term, holder)| holder - term != Mask::of(OBJECT))
            .collect();
        let mut holders: Vec<Mask> = merged.iter().map(|&&(_, holder)| holder).collect();
        holders.sort_unstable();
        holders.dedup();
        for holder in holders {
            let merged: Vec<String> =
                merged.iter().filter(|pair| pair.1 == holder).map(|pair| name(pair.0)).collect();
            let message = format!(
                "This data cannot tell {} from {}, so they are reported together as the latter.",
                merged.join(", "),
                name(holder)
            );
            caveats.push(Caveat::new("merged_terms", message));
        }
        caveats
    }
}

fn facet_caveat(facet: &Facet, object: &str) -> Option<Caveat> {
    let Facet { name, nested_in, .. } = facet;
    let within = nested_in.join("` and `");
    let (code, message) = match (facet.kind, facet.pool) {
        (FacetKind::Unvaried, _) if nested_in.is_empty() => (
            "one_level",
            format!(
                "`{name}` has one level, so its variance is unknown and the results hold \
                 for that level only."
            ),
        ),
        (FacetKind::Unvaried, _) => (
            "one_level",
            format!(
                "Each `{within}` has one `{name}`, so its variance is counted with theirs, and a \
                 projection adds a new `{name}` with each."
            ),
        ),
        (FacetKind::Grouping, _) => (
            "grouped_objects",
            format!(
                "Each `{object}` belongs to one `{name}`, so differences in `{name}` count as \
                 real differences."
            ),
        ),
        (FacetKind::OnePerObject, _) => (
            "one_level_per_object",
            format!(
                "Each `{object}` met only one `{name}`, so differences in `{name}` count as error."
            ),
        ),
        (FacetKind::Random, Some(pool)) => (
            "sparse_facet",
            format!(
                "Each `{object}` met about {} of {pool:.0} levels of `{name}`, so a harsh or easy \
                 one changes the ranking. G counts that, and projections keep this way of sharing \
                 them out.",
                facet.default_size
            ),
        ),
        _ => return None,
    };
    Some(Caveat::new(code, message))
}
