//! Columns of a wide table that are made from the others.

use crate::data::meaning::{names_a_summary, words_of};

/// Fewer rows than this could add up by chance.
const FEWEST_ROWS: usize = 8;
/// A mean may have been rounded to one decimal.
const ROUNDING: f64 = 0.051;

/// The first column that is a sum or a mean, by its header or by its values. `values` is empty unless
/// all are numbers.
pub(super) fn summary(headers: &[&str], values: &[&[f64]]) -> Option<usize> {
    let by_name = |header: &&str| names_a_summary(header);
    let has_such_a_word = |header: &&str| words_of(header).iter().any(|word| names_a_summary(word));
    // Columns that are all called `…_mean` are alike.
    let stands_out =
        headers.iter().filter(|header| has_such_a_word(header)).count() * 2 < headers.len();
    let named = headers
        .iter()
        .position(by_name)
        .filter(|_| stands_out || headers.len() <= 4 && !headers.iter().all(has_such_a_word));
    named.or_else(|| (0..values.len()).find(|&column| sums_up_the_others(values, column)))
}

fn sums_up_the_others(values: &[&[f64]], column: usize) -> bool {
    let (mut is_sum, mut is_mean, mut telling) = (true, true, 0);
    for (row, &own) in values[column].iter().enumerate().filter(|(_, own)| !own.is_nan()) {
        let others = values.iter().enumerate().filter(|&(other, _)| other != column);
        let others: Vec<f64> =
            others.map(|(_, other)| other[row]).filter(|other| !other.is_nan()).collect();
        let (sum, (least, most)) =
            (others.iter().sum::<f64>(), ai_core::summary::extremes(&others));
        // On a narrow scale, a rater could come that near by agreeing well.
        let is_near = |figure: f64| {
            (own - figure).abs() <= ROUNDING.min(ROUNDING * (most - least)).max(ROUNDING / 10.0)
        };
        is_sum &= is_near(sum);
        is_mean &= is_near(sum / others.len() as f64);
        if !is_sum && !is_mean {
            return false;
        }
        telling += usize::from(most - least > 2.0 * ROUNDING && !others.contains(&own));
    }
    telling >= FEWEST_ROWS / 2
}

/// The number of votes on every row, if the columns count the votes for each label.
pub(super) fn votes(values: &[&[f64]]) -> Option<f64> {
    let rows = values.first()?.len();
    let is_count = |count: f64| count.is_nan() || (count >= 0.0 && count.fract() == 0.0);
    let total = |row: usize| {
        values.iter().map(|column| column[row]).filter(|count| !count.is_nan()).sum::<f64>()
    };
    let add_up = rows >= FEWEST_ROWS
        && (0..rows)
            .all(|row| total(row) == total(0) && values.iter().all(|column| is_count(column[row])));
    let varies =
        values.iter().any(|column| column.iter().any(|count| count.total_cmp(&column[0]).is_ne()));
    (add_up && varies && total(0) > 1.0).then(|| total(0))
}
