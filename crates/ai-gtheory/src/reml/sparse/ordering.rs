//! The order in which effects are eliminated.

use faer::Side;
use faer::perm::PermRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};

use super::incidence::Incidence;
use crate::structure::{Layout, Mask};

/// Up to this many effects, factorising them as one dense matrix costs less than a search for a
/// better order would.
const SMALL_DENSE: usize = 1500;
/// The same for the effects within one level, of which there are many sets.
const SMALL_BLOCK: usize = 150;

/// `None` if the factor would not fit in memory.
pub(super) fn analyse(
    layout: &Layout,
    terms: &[Mask],
    incidence: &Incidence,
) -> Option<SymbolicCholesky<usize>> {
    let order = by_blocks(layout, terms, incidence);
    let mut places = vec![0; incidence.order()];
    for (place, &effect) in order.iter().flatten().enumerate() {
        places[effect] = place;
    }
    let ordering = order.as_ref().map_or(SymmetricOrdering::Amd, |order| {
        SymmetricOrdering::Custom(PermRef::new_checked(order, &places, places.len()))
    });
    let settings = CholeskySymbolicParams {
        supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
        ..Default::default()
    };
    factorize_symbolic_cholesky(incidence.pattern.as_ref(), Side::Upper, ordering, settings).ok()
}

/// The effects within each level of one axis, finest first, and then those that the levels
/// share, if those are few enough.
fn by_blocks(layout: &Layout, terms: &[Mask], incidence: &Incidence) -> Option<Vec<usize>> {
    let effects = |term: usize| incidence.starts[term + 1]..incidence.starts[term + 2];
    let shared = |axis: usize| {
        (0..terms.len()).rev().filter(move |&term| !terms[term].has(axis)).flat_map(effects)
    };
    let axis = layout.active.axes().min_by_key(|&axis| shared(axis).count())?;
    let (shared_count, blocks) = (shared(axis).count(), layout.axes[axis].size);
    if shared_count > SMALL_DENSE || (incidence.order() - shared_count) / blocks > SMALL_BLOCK {
        return None;
    }
    let mut block_of = vec![0; incidence.order()];
    for (cell, &key) in incidence.cells().zip(&layout.keys) {
        for &effect in cell {
            block_of[effect as usize] = layout.fields[axis].read(key);
        }
    }
    let mut local: Vec<usize> = (0..terms.len()).filter(|&term| terms[term].has(axis)).collect();
    local.sort_by_key(|&term| std::cmp::Reverse(effects(term).len()));
    let mut order: Vec<usize> = local.into_iter().flat_map(effects).collect();
    order.sort_by_key(|&effect| block_of[effect]);
    order.extend(shared(axis).chain([0]));
    Some(order)
}
