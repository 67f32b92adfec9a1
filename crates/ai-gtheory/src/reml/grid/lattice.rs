//! The analysis of variance of one small complete grid.

use ai_core::vector;

use crate::structure::{Layout, Mask};

/// A grid over some axes. Its *effects* live in a larger grid with one extra slot on each axis,
/// which stands for the mean over that axis. Strata count in binary, as [`Mask::subsets`] does.
pub(super) struct Lattice {
    pub axes: Mask,
    sizes: Vec<usize>,
    /// For each cell and stratum, the slot of that stratum's effect on the cell.
    slots: Vec<u32>,
    /// Each slot's stratum.
    strata: Vec<u16>,
}

impl Lattice {
    pub fn new(layout: &Layout, axes: Mask) -> Self {
        let sizes: Vec<usize> = axes.axes().map(|axis| layout.axes[axis].size).collect();
        let (mut slots, mut strata) = (vec![0u32], vec![0u16]);
        for (index, &size) in sizes.iter().enumerate() {
            let size = size as u32;
            let mut wider = Vec::with_capacity(2 * slots.len() * size as usize);
            for cell in slots.chunks(1 << index) {
                for position in 0..size {
                    wider.extend(cell.iter().map(|slot| slot * (size + 1) + size));
                    wider.extend(cell.iter().map(|slot| slot * (size + 1) + position));
                }
            }
            slots = wider;
            let extend = |&stratum: &u16| {
                (0..=size).map(move |position| stratum | u16::from(position < size) << index)
            };
            strata = strata.iter().flat_map(extend).collect();
        }
        Self { axes, sizes, slots, strata }
    }

    pub fn cells(&self) -> usize {
        self.sizes.iter().product()
    }

    pub fn strata(&self) -> usize {
        1 << self.sizes.len()
    }

    pub fn slot_count(&self) -> usize {
        self.strata.len()
    }

    /// The slots of the effects that add up to `cell`. The last is where its value starts out.
    #[inline]
    pub fn slots_of(&self, cell: usize) -> &[u32] {
        &self.slots[cell * self.strata()..][..self.strata()]
    }

    #[inline]
    pub fn home_of(&self, cell: usize) -> usize {
        self.slots[(cell + 1) * self.strata() - 1] as usize
    }

    /// A function from a key of the layout to its cell here.
    pub fn locator(&self, layout: &Layout) -> impl Fn(u64) -> usize + use<> {
        let fields: Vec<_> =
            self.axes.axes().map(|axis| (layout.fields[axis], layout.axes[axis].size)).collect();
        move |key| fields.iter().fold(0, |cell, (field, size)| cell * size + field.read(key))
    }

    /// Each cell's key in the layout.
    pub fn keys(&self, layout: &Layout) -> Vec<u64> {
        let mut keys = vec![0];
        for axis in self.axes.axes() {
            let (field, size) = (layout.fields[axis], layout.axes[axis].size);
            let mut wider = Vec::with_capacity(keys.len() * size);
            for key in keys {
                wider.extend((0..size).map(|position| key | field.write(position)));
            }
            keys = wider;
        }
        keys
    }

    /// Turns `W` grids at once into their effects, by centring along each axis in turn. Values
    /// start in their home slots; the other slots may hold any finite number.
    pub fn decompose<const W: usize>(&self, slots: &mut [[f64; W]]) {
        let mut stride = slots.len();
        for &size in &self.sizes {
            stride /= size + 1;
            for line in slots.chunks_exact_mut(stride * (size + 1)) {
                let (values, means) = line.split_at_mut(stride * size);
                let means = means.as_flattened_mut();
                let values = values.as_flattened_mut();
                means.fill(0.0);
                for values in values.chunks_exact(means.len()) {
                    vector::add(means, values);
                }
                for mean in means.iter_mut() {
                    *mean /= size as f64;
                }
                for values in values.chunks_exact_mut(means.len()) {
                    for (value, mean) in values.iter_mut().zip(&*means) {
                        *value -= mean;
                    }
                }
            }
        }
    }

    /// The effects of one grid, given in cell order.
    pub fn effects(&self, values: &[f64]) -> Vec<[f64; 1]> {
        let mut slots = vec![[0.0]; self.slot_count()];
        for (cell, &value) in values.iter().enumerate() {
            slots[self.home_of(cell)] = [value];
        }
        self.decompose(&mut slots);
        slots
    }

    /// Each stratum's sum of squares over all cells of the `W` grids.
    pub fn sums_of_squares<const W: usize>(&self, effects: &[[f64; W]]) -> Vec<f64> {
        let mut sums = vec![[0.0; W]; self.strata()];
        for (effects, &stratum) in effects.iter().zip(&self.strata) {
            for (sum, effect) in sums[stratum as usize].iter_mut().zip(effects) {
                *sum += effect * effect;
            }
        }
        let copies = |stratum: usize| -> usize {
            self.sizes
                .iter()
                .enumerate()
                .filter(|(axis, _)| stratum >> axis & 1 == 0)
                .map(|(_, size)| size)
                .product()
        };
        sums.iter()
            .enumerate()
            .map(|(stratum, sums)| sums.iter().sum::<f64>() * copies(stratum) as f64)
            .collect()
    }

    /// The entry of a stratum's projector for two cells that agree on the axes in `agreement`.
    pub fn projector(&self, stratum: usize, agreement: usize) -> f64 {
        let factor = |(axis, &size): (usize, &usize)| match stratum >> axis & 1 {
            1 => (agreement >> axis & 1) as f64 - 1.0 / size as f64,
            _ => 1.0 / size as f64,
        };
        self.sizes.iter().enumerate().map(factor).product()
    }

    /// For each pair of cells, the axes on which they agree.
    pub fn agreements(&self) -> Vec<u16> {
        let (mut table, mut cells) = (vec![0u16], 1);
        for (axis, &size) in self.sizes.iter().enumerate() {
            let mut wider = Vec::with_capacity(table.len() * size * size);
            for row in table.chunks(cells) {
                for mine in 0..size {
                    for &agreed in row {
                        wider.extend(
                            (0..size).map(|theirs| agreed | u16::from(mine == theirs) << axis),
                        );
                    }
                }
            }
            (table, cells) = (wider, cells * size);
        }
        table
    }
}
