//! Columns of a wide table that are made from the others.

use crate::data::meaning::{names_a_summary, words_of};

/// What a panel settled on, which is no rater of its own.
const VERDICTS: [&str; 8] =
    ["consensus", "majority", "final", "adjudicated", "agreed", "resolved", "mode", "aggregate"];
/// Fewer rows than this could add up by chance.
const FEWEST_ROWS: usize = 8;
/// A mean may have been rounded to one decimal.
const ROUNDING: f64 = 0.051;

/// The first column that is a sum or a mean, by its header or by its values. `values` is empty unless
/// all are numbers.
pub(super) fn summary(headers: &[&str], values: &[&[f64]], are_raters: bool) -> Option<usize> {
    let is_a_verdict = |word: &String| are_raters && VERDICTS.contains(&word.as_str());
    let has_such_a_word = |header: &&str| {
        words_of(header).iter().any(|word| names_a_summary(word) || is_a_verdict(word))
    };
    // Columns that are all called `…_mean` are alike.
    let are_alike = headers.iter().all(has_such_a_word);
    let is_named =
        |header: &&str| names_a_summary(header) || words_of(header).iter().any(is_a_verdict);
    let named = headers.iter().position(is_named).filter(|_| !are_alike);
    named.or_else(|| (0..values.len()).find(|&column| sums_up_the_others(values, column)))
}

/// Whether the last row holds each column's sum, or each one's mean.
pub(super) fn end_in_a_summary(values: &[&[f64]]) -> bool {
    let (mut are_sums, mut are_means, mut telling) = (true, true, false);
    for column in values {
        let Some((&last, rest)) = column.split_last().filter(|(_, rest)| rest.len() >= FEWEST_ROWS)
        else {
            return false;
        };
        let rest: Vec<f64> = rest.iter().copied().filter(|value| !value.is_nan()).collect();
        let (sum, (least, most)) = (rest.iter().sum::<f64>(), ai_core::summary::extremes(&rest));
        are_sums &= is_near(last, sum, most - least);
        are_means &= is_near(last, sum / rest.len() as f64, most - least);
        telling |=
            rest.iter().all(|value| value.fract() == 0.0) && !rest.contains(&last) || last > most;
    }
    telling && values.len() > 1 && (are_sums || are_means)
}

/// On a narrow scale, a score could come within a rounding of the mean by agreeing well.
fn is_near(value: f64, figure: f64, range: f64) -> bool {
    (value - figure).abs() <= ROUNDING * range.clamp(0.1, 1.0)
}

fn sums_up_the_others(values: &[&[f64]], column: usize) -> bool {
    let (mut is_sum, mut is_mean, mut telling) = (true, true, 0);
    for (row, &own) in values[column].iter().enumerate().filter(|(_, own)| !own.is_nan()) {
        let others = values.iter().enumerate().filter(|&(other, _)| other != column);
        let others: Vec<f64> =
            others.map(|(_, other)| other[row]).filter(|other| !other.is_nan()).collect();
        let (sum, (least, most)) =
            (others.iter().sum::<f64>(), ai_core::summary::extremes(&others));
        is_sum &= is_near(own, sum, most - least);
        is_mean &= is_near(own, sum / others.len() as f64, most - least);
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
