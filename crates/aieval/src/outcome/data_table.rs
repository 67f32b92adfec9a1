//! The figures of a result as tables, for programs.

use ai_core::Estimate;
use indexmap::IndexMap;

use super::{Finding, Outcome};

/// Figures in named columns of equal length, typed and unrounded.
///
/// A statistic `x` is four columns: `x`, `x_lower`, `x_upper` and `x_se`.
///
/// ```
/// use aieval::{Demo, Spec, Values};
///
/// let models = Demo::ALL[1].audit(Spec::default())?.table("models").unwrap();
/// let Values::Numbers(means) = &models.columns["mean"] else { unreachable!() };
/// assert!(models.rows() == 5 && means[0] > means[4]);
/// # Ok::<(), aieval::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DataTable {
    /// What its rows are, such as `models`.
    pub name: &'static str,
    /// Its columns, in order.
    pub columns: IndexMap<String, Values>,
}

/// One column of a [`DataTable`]. `None` is a value that is absent or undefined.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Labels or sentences.
    Texts(Vec<Option<String>>),
    /// Finite numbers.
    Numbers(Vec<Option<f64>>),
    /// Whole numbers.
    Counts(Vec<Option<u64>>),
    /// Yes or no.
    Flags(Vec<Option<bool>>),
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::Texts(values) => values.len(),
            Self::Numbers(values) => values.len(),
            Self::Counts(values) => values.len(),
            Self::Flags(values) => values.len(),
        }
    }

    /// Cuts it short, or fills it up with absent values.
    fn resize(&mut self, rows: usize) {
        match self {
            Self::Texts(values) => values.resize(rows, None),
            Self::Numbers(values) => values.resize(rows, None),
            Self::Counts(values) => values.resize(rows, None),
            Self::Flags(values) => values.resize(rows, None),
        }
    }

    /// A column of the same type, with only absent values.
    fn blank(&self, rows: usize) -> Self {
        match self {
            Self::Texts(_) => Self::Texts(vec![None; rows]),
            Self::Numbers(_) => Self::Numbers(vec![None; rows]),
            Self::Counts(_) => Self::Counts(vec![None; rows]),
            Self::Flags(_) => Self::Flags(vec![None; rows]),
        }
    }

    /// A column's name fixes its type, so the two are always alike.
    fn append(&mut self, other: Self) {
        match (self, other) {
            (Self::Texts(values), Self::Texts(more)) => values.extend(more),
            (Self::Numbers(values), Self::Numbers(more)) => values.extend(more),
            (Self::Counts(values), Self::Counts(more)) => values.extend(more),
            (Self::Flags(values), Self::Flags(more)) => values.extend(more),
            _ => debug_assert!(false, "two columns of one name differ in type"),
        }
    }
}

impl DataTable {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.values().next().map_or(0, Values::len)
    }

    /// Adds another's rows. A column that only one of the two has is absent on the other's rows.
    fn append(&mut self, other: Self) {
        let (before, after) = (self.rows(), self.rows() + other.rows());
        for (name, more) in other.columns {
            self.columns.entry(name).or_insert_with(|| more.blank(before)).append(more);
        }
        for values in self.columns.values_mut() {
            values.resize(after);
        }
    }
}

/// A result's figures as tables.
pub(crate) trait Tabulate {
    /// Names are unique among all analyses.
    fn tables(&self) -> Vec<DataTable>;
}

/// Builds a table a column at a time, from one value for each row.
pub(crate) struct TableOf<Row> {
    rows: Vec<Row>,
    table: DataTable,
}

impl<Row: Copy> TableOf<Row> {
    pub fn new(name: &'static str, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { rows: Vec::from_iter(rows), table: DataTable { name, columns: IndexMap::new() } }
    }

    fn with<T>(
        mut self,
        name: &str,
        kind: fn(Vec<Option<T>>) -> Values,
        cell: impl Fn(Row) -> Option<T>,
    ) -> Self {
        let values = kind(self.rows.iter().copied().map(cell).collect());
        self.table.columns.insert(name.to_owned(), values);
        self
    }

    pub fn text<T: ToString>(self, name: &str, cell: impl Fn(Row) -> T) -> Self {
        self.maybe_text(name, |row| Some(cell(row)))
    }

    pub fn maybe_text<T: ToString>(self, name: &str, cell: impl Fn(Row) -> Option<T>) -> Self {
        self.with(name, Values::Texts, |row| Some(cell(row)?.to_string()))
    }

    /// A column of an enum, in the words of the JSON report.
    pub fn word<T: serde::Serialize>(self, name: &str, cell: impl Fn(Row) -> T) -> Self {
        self.maybe_text(name, |row| {
            Some(serde_json::to_value(cell(row)).ok()?.as_str()?.to_owned())
        })
    }

    pub fn number<T: Into<Option<f64>>>(self, name: &str, cell: impl Fn(Row) -> T) -> Self {
        self.with(name, Values::Numbers, |row| cell(row).into().filter(|value| value.is_finite()))
    }

    pub fn count<T: Into<Option<usize>>>(self, name: &str, cell: impl Fn(Row) -> T) -> Self {
        self.with(name, Values::Counts, |row| Some(cell(row).into()? as u64))
    }

    pub fn flag<T: Into<Option<bool>>>(self, name: &str, cell: impl Fn(Row) -> T) -> Self {
        self.with(name, Values::Flags, |row| cell(row).into())
    }

    pub fn estimate<'a, T: Into<Option<&'a Estimate>>>(
        self,
        name: &str,
        cell: impl Fn(Row) -> T,
    ) -> Self {
        self.number(name, |row| cell(row).into()?.value)
            .number(&format!("{name}_lower"), |row| cell(row).into()?.lower)
            .number(&format!("{name}_upper"), |row| cell(row).into()?.upper)
            .number(&format!("{name}_se"), |row| cell(row).into()?.se)
    }

    pub fn finish(self) -> DataTable {
        self.table
    }
}

impl Finding {
    /// Its tables that have any rows.
    pub fn tables(&self) -> Vec<DataTable> {
        let mut tables = self.analysis.report().tables();
        tables.retain(|table| table.rows() > 0);
        tables
    }
}

impl Outcome {
    /// The tables of every result, with those of one name stacked. Each starts with its slice, as
    /// `slice_score` and a `slice_NAME` for each `--by` column.
    pub fn tables(&self) -> Vec<DataTable> {
        let mut stacked: IndexMap<&str, DataTable> = IndexMap::new();
        for finding in &self.results {
            for mut table in finding.tables() {
                let rows = table.rows();
                for (position, (key, value)) in finding.slice.iter().enumerate() {
                    let values = Values::Texts(vec![Some(value.clone()); rows]);
                    table.columns.shift_insert(position, format!("slice_{key}"), values);
                }
                let empty = DataTable { name: table.name, columns: IndexMap::new() };
                stacked.entry(table.name).or_insert(empty).append(table);
            }
        }
        stacked.into_values().collect()
    }

    /// The one of [`Outcome::tables`] with this name.
    pub fn table(&self, name: &str) -> Option<DataTable> {
        self.tables().into_iter().find(|table| table.name == name)
    }
}
