//! Chooses the terms that the data can tell apart.

use ai_core::vector::{add_scaled, dot};

use super::{Census, Layout, Mask, OBJECT};
use crate::{Error, Interactions};

/// Every interaction of eight factors.
const MOST_TERMS: usize = 255;
/// What is left of a vector that the basis spans is rounding, and far shorter than this.
const INDEPENDENT_LENGTH: f64 = 1e-7;

pub(crate) struct Terms {
    /// Coarse first; the last is the residual.
    pub kept: Vec<Mask>,
    /// Each term left out, with the finest kept term that holds its variance.
    pub merged: Vec<(Mask, Mask)>,
}

/// The terms asked for, coarse first and ending with the residual.
pub(crate) fn candidates(layout: &Layout, interactions: Interactions) -> Vec<Mask> {
    let main_effects: Vec<Mask> =
        layout.active.axes().map(|axis| layout.closure(Mask::of(axis))).collect();
    let with_object =
        |term: Mask| main_effects.iter().any(|&main| main | layout.object_side() == term);
    let wanted = |term: Mask| match interactions {
        Interactions::All => !term.is_empty(),
        Interactions::Object => main_effects.contains(&term) || with_object(term),
        Interactions::None => main_effects.contains(&term),
    };
    layout.closed_sets().into_iter().filter(|&term| term == layout.active || wanted(term)).collect()
}

impl Terms {
    /// Two cells covary by the sum of the terms on which they agree. So the terms are identified
    /// exactly when they are linearly independent over the kinds of agreement that occur.
    pub fn select(
        layout: &Layout,
        census: &Census,
        interactions: Interactions,
    ) -> Result<Self, Error> {
        let candidates = candidates(layout, interactions);
        if candidates.len() > MOST_TERMS {
            return Err(Error::TooLarge(format!(
                "the model has {} terms and the limit is {MOST_TERMS}; leave a facet out, or model \
                 only the interactions with the object",
                candidates.len()
            )));
        }
        let agreements = agreements(layout, census);
        let column =
            |term: Mask| agreements.iter().map(|agreed| f64::from(agreed.contains(term))).collect();
        let mut basis = Basis::default();
        basis.extend_by(column(Mask::EMPTY));
        basis.extend_by(column(layout.active));

        let finest_alias = |term: Mask| {
            let same = |finer: &&Mask| {
                finer.contains(term) && census.levels(**finer) == census.levels(term)
            };
            *candidates.iter().rfind(same).unwrap_or(&term)
        };
        let (mut kept, mut left_out) = (Vec::new(), Vec::new());
        for &term in &candidates {
            let identified = term == layout.active
                || (finest_alias(term) == term && basis.extend_by(column(term)));
            if identified { kept.push(term) } else { left_out.push(term) }
        }
        let holder = |term: Mask| {
            let alias = finest_alias(term);
            if kept.contains(&alias) { alias } else { layout.active }
        };
        let merged = left_out.into_iter().map(|term| (term, holder(term))).collect();
        Ok(Self { kept, merged })
    }

    /// The facets whose effects are mixed up in a merged term, so that no other size can be projected.
    pub fn confounded(&self, layout: &Layout) -> Mask {
        let mixed =
            self.merged.iter().fold(Mask::EMPTY, |mixed, &(term, holder)| mixed | (holder - term));
        layout.closure(mixed - Mask::of(OBJECT)) - layout.object_side()
    }
}

/// Each set of axes on which some pair of cells agrees exactly, by Möbius inversion of the pairs.
fn agreements(layout: &Layout, census: &Census) -> Vec<Mask> {
    let mut exact: Vec<(Mask, u64)> = Vec::new();
    for set in layout.closed_sets().into_iter().rev() {
        let on_more: u64 =
            exact.iter().filter(|(finer, _)| finer.contains(set)).map(|(_, pairs)| pairs).sum();
        exact.push((set, census.partition(set).pairs - on_more));
    }
    exact.into_iter().filter(|&(_, pairs)| pairs > 0).map(|(set, _)| set).collect()
}

/// An orthonormal basis, grown one vector at a time.
#[derive(Default)]
struct Basis(Vec<Vec<f64>>);

impl Basis {
    /// Adds a vector of zeros and ones, unless the basis spans it already.
    fn extend_by(&mut self, mut vector: Vec<f64>) -> bool {
        for known in &self.0 {
            let overlap = dot(known, &vector);
            add_scaled(&mut vector, -overlap, known);
        }
        let length = dot(&vector, &vector).sqrt();
        let independent = length > INDEPENDENT_LENGTH;
        if independent {
            self.0.push(vector.iter().map(|value| value / length).collect());
        }
        independent
    }
}
