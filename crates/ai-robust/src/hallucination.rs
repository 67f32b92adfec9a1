//! Rates of verdicts that someone else gave. Nothing here checks a fact.

use ai_core::means::Mean;
use ai_core::{Confidence, Estimate, Factor, control, same_lengths};
use indexmap::IndexMap;

use crate::Error;

/// The mean of `values`, with each level of `cluster` as one independent unit, or each value if
/// there is none.
///
/// # Errors
///
/// Fails if the inputs differ in length.
pub fn mean_by_cluster(values: &[f64], cluster: Option<&Factor>) -> Result<Mean, Error> {
    same_lengths(values.len(), cluster.map(Factor::len))?;
    // Summing in sorted order keeps the result independent of the order of the rows.
    let Some(cluster) = cluster else {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        return Ok(Mean::of_runs((0..).zip(sorted)));
    };
    let mut rows: Vec<(u32, f64)> =
        cluster.codes().iter().copied().zip(values.iter().copied()).collect();
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    Ok(Mean::of_runs(rows))
}

/// Estimates the share of claims that were judged unsupported, with Wilson's interval. The claims
/// of one answer or document go together, so give that as the `cluster`.
///
/// ```
/// use ai_robust::Confidence;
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
    let verdicts: Vec<f64> = unsupported.iter().copied().map(f64::from).collect();
    Ok(mean_by_cluster(&verdicts, cluster)?.proportion(confidence))
}

/// [`rate`] for each label of `group`.
///
/// ```
/// use ai_robust::{Confidence, Factor, rates_by_group};
///
/// let model = Factor::from_labels(["old", "old", "new", "new"]);
/// let rates = rates_by_group(&[true, true, true, false], &model, None, Confidence::P95)?;
/// assert_eq!((rates["old"].value, rates["new"].value), (Some(1.0), Some(0.5)));
/// # Ok::<(), ai_robust::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the inputs differ in length.
pub fn rates_by_group(
    unsupported: &[bool],
    group: &Factor,
    cluster: Option<&Factor>,
    confidence: Confidence,
) -> Result<IndexMap<String, Estimate>, Error> {
    same_lengths(unsupported.len(), [group].into_iter().chain(cluster).map(Factor::len))?;
    let of_group = |rows: &[u32]| {
        control::checkpoint();
        let verdicts: Vec<bool> = rows.iter().map(|&row| unsupported[row as usize]).collect();
        rate(&verdicts, cluster.map(|cluster| cluster.take(rows)).as_ref(), confidence)
    };
    let rates: Vec<Estimate> = group.groups().iter().map(of_group).collect::<Result<_, _>>()?;
    Ok(group.keyed(rates))
}
