//! Numbers as people write them.

use serde::{Deserialize, Serialize};

use crate::Labels;

/// The mark between a number's whole and fractional parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Why a column cannot be read as numbers. Each holds the row at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFault {
    /// No cell is a number; this is the first word.
    Words(usize),
    /// A cell among numbers is not a finite number.
    Stray(usize),
    /// A comma may be the decimal mark or may group thousands.
    AmbiguousComma(usize),
    /// A number above 1 has no % sign, where others have one.
    BarePercent(usize),
}

/// Whether a cell says that its value is missing: empty, `NA`, `N/A`, `#N/A`, `NaN` or `null`.
pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The common case: a finite number in the form that programs write, or NaN for a missing one.
#[inline]
pub(crate) fn plain_number(cell: &[u8]) -> Option<f64> {
    finite(cell)
        .or_else(|| finite(cell.trim_ascii()))
        .or_else(|| is_missing(str::from_utf8(cell).ok()?.trim()).then_some(f64::NAN))
}

#[inline]
fn finite(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

fn written_number(cell: &str, decimal: Decimal) -> Option<f64> {
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (cell, exponent) =
        cell.strip_suffix('%').map_or((cell, ""), |percent| (percent.trim_end(), "e-2"));
    let cell = cell.replace('−', "-");
    let (whole, fraction) =
        cell.split_once(mark).map_or((&*cell, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let well_grouped = (1..=3).contains(&lead.len())
        && !lead.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let fraction = fraction.map_or(String::new(), |fraction| format!(".{fraction}"));
    if groups.len() > 1 && !well_grouped {
        return None;
    }
    finite(format!("{}{fraction}{exponent}", groups.concat()).as_bytes())
}

fn truth_value(cell: &str) -> Option<f64> {
    let is = |words: [&str; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if is(["true", "yes"]) {
        Some(1.0)
    } else if is(["false", "no"]) {
        Some(0.0)
    } else {
        None
    }
}

/// The number of each level under one decimal mark, with NaN for a missing one.
struct Reading {
    decimal: Decimal,
    values: Vec<Option<f64>>,
}

impl Reading {
    fn new(labels: &Labels, decimal: Decimal) -> Self {
        let read =
            |name| if is_missing(name) { Some(f64::NAN) } else { written_number(name, decimal) };
        Self { decimal, values: labels.names().map(read).collect() }
    }

    /// The rows that it finds a number on, given how many each level has.
    fn rows_read(&self, counts: &[u32]) -> u32 {
        let levels = self.values.iter().zip(counts);
        levels.filter(|(value, _)| value.is_some_and(f64::is_finite)).map(|(_, count)| count).sum()
    }
}

impl Labels {
    /// Reads the labels as numbers, with NaN for a missing one.
    ///
    /// It takes decimal commas, grouped thousands, `85%` as 0.85, and true/false or yes/no as 1
    /// and 0. `decimal` settles the decimal mark; `likely` does so only if both would fit.
    ///
    /// ```
    /// let labels: ai_io::Labels = ["0,5", "85%"].into_iter().collect();
    /// assert_eq!(labels.numbers(None, None), Ok(vec![0.5, 0.85]));
    /// ```
    ///
    /// # Errors
    ///
    /// Fails with the first row that is not a number, or that could be either of two.
    pub fn numbers(
        &self,
        decimal: Option<Decimal>,
        likely: Option<Decimal>,
    ) -> Result<Vec<f64>, NumberFault> {
        let Reading { decimal, mut values } = match decimal {
            Some(decimal) => Reading::new(self, decimal),
            None => self.best_reading(likely)?,
        };
        if values.iter().flatten().all(|value| value.is_nan() || [0.0, 1.0].contains(value)) {
            for (value, name) in values.iter_mut().zip(self.names()) {
                *value = value.or(truth_value(name));
            }
        }
        if let Some(row) = self.first_row_where(|level| values[level].is_none()) {
            let among_numbers = self
                .names()
                .any(|name| !is_missing(name) && written_number(name, decimal).is_some());
            return Err(if among_numbers {
                NumberFault::Stray(row)
            } else {
                NumberFault::Words(row)
            });
        }
        let percent: Vec<bool> = self.names().map(|name| name.ends_with('%')).collect();
        let is_bare =
            |level: usize| !percent[level] && values[level].is_some_and(|value| value.abs() > 1.0);
        if percent.contains(&true)
            && let Some(row) = self.first_row_where(is_bare)
        {
            return Err(NumberFault::BarePercent(row));
        }
        let on_row = |&level: &u32| values[level as usize].unwrap_or(f64::NAN);
        Ok(self.factor().codes().iter().map(on_row).collect())
    }

    /// Under the decimal mark that reads more rows.
    fn best_reading(&self, likely: Option<Decimal>) -> Result<Reading, NumberFault> {
        let (point, comma) =
            (Reading::new(self, Decimal::Point), Reading::new(self, Decimal::Comma));
        let counts = self.factor().counts();
        let (by_point, by_comma) = (point.rows_read(&counts), comma.rows_read(&counts));
        let differs = |level: usize| {
            point.values[level].zip(comma.values[level]).is_some_and(|(a, b)| a != b && !a.is_nan())
        };
        let mut is_comma = by_comma > by_point;
        if by_point == by_comma
            && self.names().any(|name| name.contains(','))
            && let Some(row) = self.first_row_where(differs)
        {
            is_comma = likely.ok_or(NumberFault::AmbiguousComma(row))? == Decimal::Comma;
        }
        Ok(if is_comma { comma } else { point })
    }

    fn first_row_where(&self, level_fits: impl Fn(usize) -> bool) -> Option<usize> {
        self.factor().codes().iter().position(|&level| level_fits(level as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> Result<Vec<f64>, NumberFault> {
        cells.iter().collect::<Labels>().numbers(None, None)
    }

    #[test]
    fn reads_numbers_as_people_write_them() {
        assert_eq!(read(&["3,5", "4", "−0,25", "1.234,5"]), Ok(vec![3.5, 4.0, -0.25, 1234.5]));
        assert_eq!(read(&["1,234.5", "2", "1 000"]), Ok(vec![1234.5, 2.0, 1000.0]));
        assert_eq!(read(&["0,125", "1,250"]), Ok(vec![0.125, 1.25]));
        assert_eq!(read(&["7%", "0.5", "85 %"]), Ok(vec![0.07, 0.5, 0.85]));
        assert_eq!(read(&["TRUE", "no", "1"]), Ok(vec![1.0, 0.0, 1.0]));
    }

    #[test]
    fn refuses_to_guess() {
        assert_eq!(read(&["2", "1,234"]), Err(NumberFault::AmbiguousComma(1)));
        assert_eq!(read(&["1.5", "2.5", "3,5"]), Err(NumberFault::Stray(2)));
        assert_eq!(read(&["1", "2", "inf", "3"]), Err(NumberFault::Stray(2)));
        assert_eq!(read(&["4", "5", "yes"]), Err(NumberFault::Stray(2)));
        assert_eq!(read(&["ERROR", "ERROR", "0.5"]), Err(NumberFault::Stray(0)));
        assert_eq!(read(&["85%", "90"]), Err(NumberFault::BarePercent(1)));
        assert_eq!(read(&["yes", "no", "maybe"]), Err(NumberFault::Words(2)));
        assert_eq!(
            ["1,234"].iter().collect::<Labels>().numbers(None, Some(Decimal::Comma)),
            Ok(vec![1.234])
        );
    }
}
