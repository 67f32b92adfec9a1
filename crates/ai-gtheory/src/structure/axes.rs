//! Turns a design's factors into the axes of a grid. A nested factor is renumbered within its
//! parents, so that nested and crossed designs have one shape.

use std::borrow::Cow;
use std::cmp::Reverse;

use ai_core::{Factor, control, same_lengths};

use super::Mask;
use crate::{Design, Error};

/// The object's axis.
pub(crate) const OBJECT: usize = 0;
/// Every subset of the factors is counted, so the work doubles with each.
const MOST_FACTORS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub name: String,
    /// The most levels that any one combination of its ancestors holds.
    pub size: usize,
    /// Every axis that it is nested in.
    pub ancestors: Mask,
    pub fixed: bool,
    pub grouping: bool,
}

/// A facet left out because it has one level, in all or within the factors named.
#[derive(Clone, Debug)]
pub(crate) struct Unvaried {
    pub name: String,
    pub within: Vec<String>,
    pub levels: usize,
}

/// An axis with each row's level, and each level's position along the axis.
pub(super) struct Placed<'a> {
    pub axis: Axis,
    pub factor: Cow<'a, Factor>,
    pub positions: Vec<u32>,
}

/// A design's factors, sorted out.
pub(super) struct Placement<'a> {
    pub placed: Vec<Placed<'a>>,
    pub unvaried: Vec<Unvaried>,
    /// The design's factors whose labels name an object, outermost first.
    pub naming: Vec<usize>,
}

pub(super) fn place<'a>(design: &Design<'a>, rows: usize) -> Result<Placement<'a>, Error> {
    check(design, rows)?;
    let name = |index: usize| design.factors[index].0.clone();
    let outers = declared_outers(design)?;
    let factors = apply_declared_nesting(design, &outers);
    let ancestors = infer_ancestors(&factors);
    let positions: Vec<Vec<u32>> = factors
        .iter()
        .zip(&ancestors)
        .map(|(factor, &ancestors)| positions_within(factor, ancestors, &factors))
        .collect();
    let size = |index: usize| positions[index].iter().max().map_or(0, |&last| last as usize + 1);
    let kept: Vec<usize> =
        (0..factors.len()).filter(|&index| index == OBJECT || size(index) > 1).collect();

    let unvaried = (0..factors.len()).filter(|index| !kept.contains(index)).map(|index| {
        let within = ancestors[index].axes().filter(|outer| kept.contains(outer));
        Unvaried {
            name: name(index),
            within: within.map(name).collect(),
            levels: factors[index].levels(),
        }
    });
    let placed = kept.iter().map(|&index| Placed {
        axis: Axis {
            name: name(index),
            size: size(index),
            ancestors: (0..kept.len()).filter(|&axis| ancestors[index].has(kept[axis])).collect(),
            fixed: design.fixed.contains(&name(index)),
            grouping: design.groupings.contains(&name(index)),
        },
        factor: factors[index].clone(),
        positions: positions[index].clone(),
    });
    Ok(Placement {
        placed: placed.collect(),
        unvaried: unvaried.collect(),
        naming: naming(design, &outers),
    })
}

fn check(design: &Design, rows: usize) -> Result<(), Error> {
    if design.factors.len() > MOST_FACTORS {
        return Err(Error::TooLarge(format!(
            "the design has {} factors and the limit is {MOST_FACTORS}; leave some facets out",
            design.factors.len()
        )));
    }
    same_lengths(rows, design.factors.iter().map(|(_, factor)| factor.len()))?;
    for (index, (name, _)) in design.factors.iter().enumerate() {
        if index_of(design, name)? != index {
            return Err(Error::Invalid(format!("`{name}` is in the design twice; name it once")));
        }
        if name == "residual" {
            return Err(Error::Invalid(
                "`residual` is the name of the last component; rename that factor".into(),
            ));
        }
    }
    let object = &design.factors[OBJECT].0;
    for name in design.fixed.iter().chain(&design.groupings) {
        if index_of(design, name)? == OBJECT {
            return Err(Error::Invalid(format!(
                "`{object}` is the object of measurement; only a facet can be fixed"
            )));
        }
    }
    if rows == 0 {
        return Err(Error::TooLittleData("there are no scores".into()));
    }
    Ok(())
}

fn index_of(design: &Design, name: &str) -> Result<usize, Error> {
    design.factors.iter().position(|(known, _)| known == name).ok_or_else(|| Error::UnknownFacet {
        name: name.to_owned(),
        known: design.factors[1..].iter().map(|(known, _)| known.clone()).collect(),
    })
}

/// For each factor, those that it was declared nested in, directly or through others.
fn declared_outers(design: &Design) -> Result<Vec<Mask>, Error> {
    let count = design.factors.len();
    let mut outers = vec![Mask::EMPTY; count];
    for (inner, outer) in &design.nested {
        let inner = index_of(design, inner)?;
        outers[inner] = outers[inner] | Mask::of(index_of(design, outer)?);
    }
    for middle in 0..count {
        for inner in 0..count {
            if outers[inner].has(middle) {
                outers[inner] = outers[inner] | outers[middle];
            }
        }
    }
    for (index, (name, _)) in design.factors.iter().enumerate() {
        if outers[index].has(index) {
            return Err(Error::Invalid(format!(
                "`{name}` would be nested within itself; declare the nesting one way only"
            )));
        }
    }
    Ok(outers)
}

/// Gives each declared inner factor levels that are unique to its parents.
fn apply_declared_nesting<'a>(design: &Design<'a>, outers: &[Mask]) -> Vec<Cow<'a, Factor>> {
    let mut factors = Vec::new();
    for ((_, factor), outers) in design.factors.iter().zip(outers) {
        let mut factor = Cow::Borrowed(*factor);
        for outer in outers.axes() {
            factor = Cow::Owned(design.factors[outer].1.cross(&factor));
        }
        factors.push(factor);
    }
    factors
}

/// The object after its declared outers, outermost first. Of two that are equally far out, the one
/// declared later leads.
fn naming(design: &Design, outers: &[Mask]) -> Vec<usize> {
    let declared_at = |factor: usize| {
        design.nested.iter().position(|(_, outer)| *outer == design.factors[factor].0)
    };
    let mut naming: Vec<usize> = outers[OBJECT].axes().collect();
    naming.sort_by_key(|&factor| (outers[factor].len(), Reverse(declared_at(factor))));
    naming.push(OBJECT);
    naming
}

/// Of two factors that group the rows identically, the later counts as nested in the earlier.
fn infer_ancestors(factors: &[Cow<Factor>]) -> Vec<Mask> {
    let holds = |outer: usize, inner: usize| {
        control::checkpoint();
        (factors[outer].levels(), outer) < (factors[inner].levels(), inner)
            && factors[inner].parents_in(&factors[outer]).is_ok()
    };
    let all = 0..factors.len();
    all.clone().map(|inner| all.clone().filter(|&outer| holds(outer, inner)).collect()).collect()
}

fn positions_within(factor: &Factor, ancestors: Mask, factors: &[Cow<Factor>]) -> Vec<u32> {
    if ancestors.is_empty() {
        return (0..factor.levels() as u32).collect();
    }
    let rows = factor.first_rows();
    let outers: Vec<Factor> = ancestors.axes().map(|outer| factors[outer].take(&rows)).collect();
    let parent = Factor::cross_all(rows.len(), &outers);
    let mut filled = vec![0; parent.levels()];
    let mut positions = Vec::with_capacity(parent.len());
    for &parent in parent.codes() {
        positions.push(filled[parent as usize]);
        filled[parent as usize] += 1;
    }
    positions
}
