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
    finite(format!("{}{fraction}{exponent}", groups.concat()).as_bytes())
        .filter(|_| groups.len() == 1 || well_grouped)
}

fn truth_value(cell: &str) -> Option<f64> {
    let is = |words: [&str; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    (is(["true", "yes"]) || is(["false", "no"])).then(|| f64::from(is(["true", "yes"])))
}

impl Labels {
    /// Reads the labels as numbers, with NaN for a missing one.
    ///
    /// It takes decimal commas, grouped thousands, `85%` as 0.85, and true/false or yes/no as 1
    /// and 0. `decimal` settles the decimal mark; `likely` does so only if both would fit.
    ///
    /// # Errors
    ///
    /// Fails with the first row that is not a number, or that could be either of two.
    pub fn numbers(
        &self,
        decimal: Option<Decimal>,
        likely: Option<Decimal>,
    ) -> Result<Vec<f64>, NumberFault> {
        let read =
            |decimal: Decimal| -> Vec<Option<f64>> {
                self.names()
                    .map(|name| {
                        if is_missing(name) {
                            Some(f64::NAN)
                        } else {
                            written_number(name, decimal)
                        }
                    })
                    .collect()
            };
        let counts = self.factor().counts();
        let rows_read = |values: &[Option<f64>]| -> u32 {
            values
                .iter()
                .zip(&counts)
                .filter(|(value, _)| value.is_some_and(f64::is_finite))
                .map(|(_, count)| count)
                .sum()
        };
        let first_row = |faulty: &dyn Fn(usize) -> bool| {
            self.factor().codes().iter().position(|&level| faulty(level as usize))
        };

        let (point, comma) = (read(Decimal::Point), read(Decimal::Comma));
        let differing = first_row(&|level| {
            point[level].zip(comma[level]).is_some_and(|(a, b)| a != b && !a.is_nan())
        });
        let has_comma = self.names().any(|name| name.contains(','));
        let chosen = match (decimal, rows_read(&point).cmp(&rows_read(&comma)), differing) {
            (Some(decimal), ..) => decimal,
            (None, std::cmp::Ordering::Less, _) => Decimal::Comma,
            (None, std::cmp::Ordering::Equal, Some(row)) if has_comma => {
                likely.ok_or(NumberFault::AmbiguousComma(row))?
            }
            _ => Decimal::Point,
        };
        let mut values = if chosen == Decimal::Point { point } else { comma };
        if values.iter().flatten().all(|value| value.is_nan() || [0.0, 1.0].contains(value)) {
            values
                .iter_mut()
                .zip(self.names())
                .for_each(|(value, name)| *value = value.or(truth_value(name)));
        }

        if let Some(row) = first_row(&|level| values[level].is_none()) {
            let among_numbers = self
                .names()
                .any(|name| !is_missing(name) && written_number(name, chosen).is_some());
            return Err(if among_numbers {
                NumberFault::Stray(row)
            } else {
                NumberFault::Words(row)
            });
        }
        let percent: Vec<bool> = self.names().map(|name| name.ends_with('%')).collect();
        if percent.contains(&true)
            && let Some(row) = first_row(&|level| {
                !percent[level] && values[level].is_some_and(|value| value.abs() > 1.0)
            })
        {
            return Err(NumberFault::BarePercent(row));
        }
        Ok(self
            .factor()
            .codes()
            .iter()
            .map(|&level| values[level as usize].unwrap_or(f64::NAN))
            .collect())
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
