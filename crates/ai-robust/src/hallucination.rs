//! Rates of verdicts that someone else gave. Nothing here checks a fact.

use ai_core::means::Mean;
use ai_core::{Confidence, Estimate, Factor};

use crate::Error;
use crate::outputs::UNEQUAL;

/// The mean of `values`, with each level of `cluster` as one independent unit, or each value if
/// there is none.
///
/// # Errors
///
/// Fails if the inputs differ in length.
pub fn mean_by_cluster(values: &[f64], cluster: Option<&Factor>) -> Result<Mean, Error> {
    if cluster.is_some_and(|cluster| cluster.len() != values.len()) {
        return Err(UNEQUAL);
    }
    let mut rows: Vec<(u32, f64)> = values
        .iter()
        .enumerate()
        .map(|(row, &value)| (cluster.map_or(0, |cluster| cluster.codes()[row]), value))
        .collect();
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    Ok(Mean::of_runs(
        rows.into_iter()
            .zip(0..)
            .map(|((unit, value), row)| (if cluster.is_some() { unit } else { row }, value)),
    ))
}

/// Estimates the share of claims that were judged unsupported, with Wilson's interval. The claims
/// of one answer or document go together, so give that as the `cluster`.
///
/// ```
/// use ai_core::Confidence;
///
/// let found = ai_robust::rate(&[false; 25], None, Confidence::P95)?;
/// assert!((found.upper.unwrap() - 0.133).abs() < 0.001);
/// # Ok::<(), ai_robust::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the inputs differ in length.
pub fn rate(
    unsupported: &[bool],
    cluster: Option<&Factor>,
    confidence: Confidence,
) -> Result<Estimate, Error> {
    Ok(mean_by_cluster(
        &unsupported.iter().map(|&verdict| f64::from(verdict)).collect::<Vec<_>>(),
        cluster,
    )?
    .proportion(confidence))
}

/// [`rate`] for each level of `group`.
///
/// # Errors
///
/// Fails if the inputs differ in length.
pub fn rates_by_group(
    unsupported: &[bool],
    group: &Factor,
    cluster: Option<&Factor>,
    confidence: Confidence,
) -> Result<Vec<Estimate>, Error> {
    if [group.len(), cluster.unwrap_or(group).len()] != [unsupported.len(); 2] {
        return Err(UNEQUAL);
    }
    let of_group = |rows: &[u32]| {
        let verdicts: Vec<bool> = rows.iter().map(|&row| unsupported[row as usize]).collect();
        rate(&verdicts, cluster.map(|cluster| cluster.take(rows)).as_ref(), confidence)
    };
    group.groups().iter().map(of_group).collect()
}
