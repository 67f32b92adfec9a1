//! Calibration within each group.

use ai_calibration::{Predictions, brier, ece, overconfidence};
use ai_core::{Estimate, Inference, control};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::outcomes::Checked;
use crate::Error;

/// One group's calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupCalibration {
    /// The expected calibration error. It is larger in a small group by chance alone.
    pub ece: Estimate,
    /// Its value under perfect calibration.
    pub ece_if_calibrated: f64,
    /// The Brier score.
    pub brier: Estimate,
    /// The mean confidence less the mean outcome.
    pub overconfidence: Estimate,
}

/// `None` for a group without any row that has a confidence and an outcome of 0 or 1.
pub(super) fn by_group(
    data: &Checked,
    inference: &Inference,
) -> Result<Vec<Option<GroupCalibration>>, Error> {
    let (Some(outcome), Some((confidence, binning))) = (data.binary_outcome(), data.confidence)
    else {
        return Ok(vec![None; data.group.levels()]);
    };
    let calibrate = |rows: &[u32]| {
        control::checkpoint();
        let mut known = Vec::with_capacity(rows.len());
        let (mut hits, mut stated) =
            (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
        for &row in rows {
            let (outcome, confidence) = (outcome[row as usize], confidence[row as usize]);
            if !outcome.is_nan() && !confidence.is_nan() {
                known.push(row);
                hits.push(outcome == 1.0);
                stated.push(confidence);
            }
        }
        if known.is_empty() {
            return Ok(None);
        }
        let cluster = data.cluster.map(|cluster| cluster.take(&known));
        let predictions = Predictions::new(&hits, &stated)?.clusters(cluster.as_ref())?;
        let binned = ece(&predictions, binning, inference)?;
        Ok(Some(GroupCalibration {
            ece: binned.ece,
            ece_if_calibrated: binned.ece_if_calibrated,
            brier: brier(&predictions, inference.confidence()),
            overconfidence: overconfidence(&predictions, inference.confidence()),
        }))
    };
    let groups = data.group.groups();
    let calibrations: Result<_, ai_calibration::Error> =
        groups.iter().collect::<Vec<_>>().into_par_iter().map(calibrate).collect();
    calibrations.map_err(|error| Error::Invalid(error.to_string()))
}
