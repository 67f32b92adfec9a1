use std::ops::{BitAnd, BitOr, Sub};

/// A set of axes. A term of the model and a stratum of the grid are both one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mask(u16);

impl Mask {
    pub const EMPTY: Self = Self(0);

    pub const fn of(axis: usize) -> Self {
        Self(1 << axis)
    }

    pub fn has(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn axes(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..u16::BITS as usize).filter(move |&axis| self.has(axis))
    }

    /// Every subset, counting in binary over this set's axes.
    pub fn subsets(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..=self.0).map(Self).filter(move |&subset| self.contains(subset))
    }

    /// Sorts coarse sets before the finer ones that contain them, and then by their first axes.
    pub fn coarse_first(&self) -> impl Ord + use<> {
        (self.len(), std::cmp::Reverse(self.0.reverse_bits()))
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(axes: I) -> Self {
        axes.into_iter().fold(Self::EMPTY, |mask, axis| mask | Self::of(axis))
    }
}

impl BitOr for Mask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Mask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Mask {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
