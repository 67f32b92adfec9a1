use std::ops::Range;

use ai_core::{Factor, Scale, control};
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::axes::{Placed, Placement, place};
use super::{Axis, Mask, OBJECT, Unvaried};
use crate::{Design, Error};

/// The rows whose keys are built at a time, so that they stay in the cache.
const CHUNK: usize = 8192;

/// Where an axis's position lies in a cell's key.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Field {
    shift: u32,
    bits: u64,
}

impl Field {
    #[inline]
    pub fn read(self, key: u64) -> usize {
        ((key & self.bits) >> self.shift) as usize
    }

    #[inline]
    pub fn write(self, position: usize) -> u64 {
        (position as u64) << self.shift
    }
}

/// The scores in a canonical order, each with its cell packed into one integer.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub axes: Vec<Axis>,
    pub fields: Vec<Field>,
    /// The axes that the scores vary over; see [`Layout::without_identical_repeats`].
    pub active: Mask,
    pub unvaried: Vec<Unvaried>,
    /// Ascending, with the object in the highest bits, so each object's cells are adjacent.
    pub keys: Vec<u64>,
    /// Standardised.
    pub scores: Vec<f64>,
    /// Each object's cells.
    pub objects: Vec<Range<usize>>,
    /// A row of the caller's data for each object.
    pub object_rows: Vec<u32>,
    /// The design's factors whose labels name an object, outermost first.
    pub naming: Vec<usize>,
}

impl Layout {
    pub fn new(scores: &[f64], scale: &Scale, design: &Design) -> Result<Self, Error> {
        let Placement { placed, unvaried, naming } = place(design, scores.len())?;
        let fields = assign_fields(&placed)?;
        let mut row_keys = vec![0u64; scores.len()];
        row_keys.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, keys)| {
            for (placed, field) in placed.iter().zip(&fields) {
                for (key, &code) in keys.iter_mut().zip(&placed.factor.codes()[chunk * CHUNK..]) {
                    *key |= field.write(placed.positions[code as usize] as usize);
                }
            }
        });
        control::checkpoint();
        let rank = Factor::from_keys(row_keys.iter().copied());
        if let Some((first, second)) = rank.first_repeat() {
            return Err(Error::DuplicateCell { first, second });
        }
        let (keys, sorted_scores) = rayon::join(
            || rank.arrange(row_keys.iter().copied()),
            || rank.arrange(scores.iter().map(|&score| scale.standardise(score))),
        );
        control::checkpoint();
        let mut object_rows = placed[OBJECT].factor.first_rows();
        object_rows.sort_unstable_by_key(|&row| row_keys[row as usize]);

        let axes: Vec<Axis> = placed.into_iter().map(|placed| placed.axis).collect();
        let active = (0..axes.len()).collect();
        let mut layout = Self {
            axes,
            fields,
            active,
            unvaried,
            keys,
            scores: sorted_scores,
            objects: Vec::new(),
            object_rows,
            naming,
        };
        layout.find_objects();
        Ok(layout)
    }

    fn find_objects(&mut self) {
        let bits = self.bits(self.object_side());
        let mut end = 0;
        let span = |cells: &[u64]| {
            end += cells.len();
            end - cells.len()..end
        };
        self.objects = self.keys.chunk_by(|a, b| a & bits == b & bits).map(span).collect();
    }

    /// The object with the factors that it is nested in.
    pub fn object_side(&self) -> Mask {
        self.closure(Mask::of(OBJECT))
    }

    /// `mask` with everything that its axes are nested in.
    pub fn closure(&self, mask: Mask) -> Mask {
        mask.axes().fold(mask, |closed, axis| closed | self.axes[axis].ancestors)
    }

    /// The sets of active axes that make sense as terms, coarse first, from the empty set on.
    pub fn closed_sets(&self) -> Vec<Mask> {
        let mut sets: Vec<Mask> =
            self.active.subsets().filter(|&set| self.closure(set) == set).collect();
        sets.sort_by_key(Mask::coarse_first);
        sets
    }

    /// The bits of a key that belong to `mask`.
    pub fn bits(&self, mask: Mask) -> u64 {
        mask.axes().fold(0, |bits, axis| bits | self.fields[axis].bits)
    }

    /// The number of cells that a complete grid over `mask` would have.
    pub fn grid_size(&self, mask: Mask) -> f64 {
        mask.axes().map(|axis| self.axes[axis].size as f64).product()
    }

    pub fn is_complete(&self) -> bool {
        self.grid_size(self.active) == self.keys.len() as f64
    }

    /// The axes' names, with each parent before what it holds.
    pub fn names(&self, mask: Mask) -> Vec<String> {
        let mut axes: Vec<usize> = mask.axes().collect();
        axes.sort_by_key(|&axis| (self.axes[axis].ancestors - self.object_side()).len());
        axes.into_iter().map(|axis| self.axes[axis].name.clone()).collect()
    }

    pub fn term_name(&self, term: Mask) -> String {
        self.names(term).join(":")
    }

    /// One score for each cell of the other axes, if scores never change along some facets, as
    /// with runs at temperature 0. The likelihood of the full data has no maximum then.
    pub fn without_identical_repeats(&self) -> Option<Self> {
        let mut identical = Mask::EMPTY;
        for axis in (self.active - self.object_side()).axes().rev() {
            let inside = self.active.axes().filter(|&inner| self.axes[inner].ancestors.has(axis));
            let wider = identical | Mask::of(axis) | inside.collect();
            if self.repeats_without(wider) > self.repeats_without(identical) {
                identical = wider;
            }
        }
        if identical.is_empty() {
            return None;
        }
        let kept_bits = !self.bits(identical);
        let cells = Factor::from_keys(self.keys.iter().map(|key| key & kept_bits)).first_rows();
        let mut reduced = Self {
            active: self.active - identical,
            keys: cells.iter().map(|&cell| self.keys[cell as usize] & kept_bits).collect(),
            scores: cells.iter().map(|&cell| self.scores[cell as usize]).collect(),
            ..self.clone()
        };
        reduced.find_objects();
        Some(reduced)
    }

    /// How many scores repeat another once `ignored` is set aside; zero if any two then differ.
    fn repeats_without(&self, ignored: Mask) -> usize {
        if ignored.is_empty() {
            return 0;
        }
        let kept_bits = !self.bits(ignored);
        let (mut seen, mut repeats) = (HashMap::new(), 0);
        for cells in &self.objects {
            control::checkpoint();
            seen.clear();
            for (key, &score) in self.keys[cells.clone()].iter().zip(&self.scores[cells.clone()]) {
                match seen.insert(key & kept_bits, score) {
                    Some(earlier) if earlier != score => return 0,
                    Some(_) => repeats += 1,
                    None => {}
                }
            }
        }
        repeats
    }
}

fn assign_fields(placed: &[Placed]) -> Result<Vec<Field>, Error> {
    let object_side = placed[OBJECT].axis.ancestors | Mask::of(OBJECT);
    let facets = (0..placed.len()).collect::<Mask>() - object_side;
    let mut fields = vec![Field::default(); placed.len()];
    let mut shift = 0;
    for axis in facets.axes().rev().chain(object_side.axes()) {
        let width = placed[axis].axis.size.next_power_of_two().ilog2();
        if shift + width >= u64::BITS {
            return Err(Error::TooLarge(format!(
                "with `{}` the factors' levels make more than 2^63 combinations; leave a facet out",
                placed[axis].axis.name
            )));
        }
        fields[axis] = Field { shift, bits: ((1 << width) - 1) << shift };
        shift += width;
    }
    Ok(fields)
}
