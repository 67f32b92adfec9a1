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

    /// NaN is a missing number.
    #[inline]
    pub fn push_number(&mut self, number: f64) {
        match self {
            Self::Numbers(numbers) if !number.is_infinite() => numbers.push(number),
            _ if number.is_nan() => self.push(b""),
            _ => self.push(number.to_string().as_bytes()),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Labels(interner) => interner.codes.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::NotPlain => 0,
        }
    }

    /// Repeats each run of `run` rows.
    pub fn repeat(&mut self, run: usize, times: usize) {
        fn repeated<T: Copy>(values: &[T], run: usize, times: usize) -> Vec<T> {
            let mut all = Vec::with_capacity(values.len() * times);
            // Filling is much faster than copying one value at a time.
            if run == 1 {
                for &value in values {
                    all.resize(all.len() + times, value);
                }
                return all;
            }
            for run in values.chunks(run) {
                for _ in 0..times {
                    all.extend(run);
                }
            }
            all
        }
        match self {
            Self::Labels(interner) => interner.codes = repeated(&interner.codes, run, times),
            Self::Numbers(numbers) => *numbers = repeated(numbers, run, times),
            Self::NotPlain => {}
        }
    }

    /// The first row of each column, then the second of each, and so on.
    pub fn interleaved(columns: Vec<Self>) -> Self {
        let (rows, width) = (columns.first().map_or(0, Self::rows), columns.len());
        let (mut labels, mut numbers) = (Vec::new(), Vec::new());
        for column in columns {
            match column {
                Self::Labels(column) => labels.push(column),
                Self::Numbers(column) => numbers.push(column),
                Self::NotPlain => return Self::NotPlain,
            }
        }
        if labels.is_empty() {
            let mut all = Vec::with_capacity(rows * width);
            for row in 0..rows {
                all.extend(numbers.iter().map(|column| column[row]));
            }
            return Self::Numbers(all);
        }
        let mut all = Interner::default();
        for row in 0..rows {
            for column in &labels {
                all.push(column.label(column.codes[row]));
            }
        }
        Self::Labels(all)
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
