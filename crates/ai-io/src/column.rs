use crate::Labels;
use crate::intern::Interner;
use crate::numbers::plain_number;

/// A column to load, by its index among [`Table::names`](crate::Table::names).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// As text.
    Labels(usize),
    /// As numbers if every cell is a plain number or missing, and otherwise as text, for
    /// [`Labels::numbers`] to interpret.
    Numbers(usize),
}

impl Want {
    pub(crate) fn column(self) -> usize {
        let (Self::Labels(column) | Self::Numbers(column)) = self;
        column
    }
}

/// A loaded column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Text.
    Labels(Labels),
    /// Finite numbers, with NaN where one is missing.
    Numbers(Vec<f64>),
}

impl Column {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Labels(labels) => labels.factor().len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The given rows only.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Labels(labels) => Self::Labels(labels.take(rows)),
            Self::Numbers(numbers) => {
                Self::Numbers(rows.iter().map(|&row| numbers[row as usize]).collect())
            }
        }
    }

    /// Joins the pieces of a column; `None` if it was to be numbers and is not.
    pub(crate) fn merge(pieces: Vec<Builder>) -> Option<Self> {
        let (mut labels, mut numbers) = (Vec::new(), Vec::new());
        for piece in pieces {
            match piece {
                Builder::Labels(piece) => labels.push(piece),
                Builder::Numbers(piece) if numbers.is_empty() => numbers = piece,
                Builder::Numbers(piece) => numbers.extend(piece),
                Builder::NotPlain => return None,
            }
        }
        Some(if labels.is_empty() {
            Self::Numbers(numbers)
        } else {
            Self::Labels(Labels::merge(&labels))
        })
    }
}

/// Collects the cells of one column from some of the records.
#[derive(Clone)]
pub(crate) enum Builder {
    Labels(Interner),
    Numbers(Vec<f64>),
    NotPlain,
}

impl Builder {
    pub fn new(want: Want) -> Self {
        if matches!(want, Want::Labels(_)) {
            Self::Labels(Interner::default())
        } else {
            Self::Numbers(Vec::new())
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) {
        match self {
            Self::Labels(interner) => interner.push(cell),
            Self::Numbers(numbers) => match plain_number(cell) {
                Some(number) => numbers.push(number),
                None => *self = Self::NotPlain,
            },
            Self::NotPlain => {}
        }
    }

    pub fn reserve(&mut self, rows: usize) {
        match self {
            Self::Labels(interner) => interner.codes.reserve(rows),
            Self::Numbers(numbers) => numbers.reserve(rows),
            Self::NotPlain => {}
        }
    }
}

/// A builder for each column wanted, with its index in the file, if the file has it.
pub(crate) type Batch = Vec<(Option<usize>, Builder)>;
