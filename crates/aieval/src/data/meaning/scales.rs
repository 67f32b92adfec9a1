//! Two raters or models whose scores are on different scales.

use super::words::is_an_amount;
use super::{Meaning, Values};
use crate::data::Key;
use crate::{Error, Role};

/// Fewer scores than this say too little about where their scale ends.
pub(super) const FEWEST_SCORES: usize = 10;
/// In a larger crowd, some raters keep to one end of the scale.
const LARGEST_PANEL: usize = 12;
/// The tops of short rating scales, and of a percentage.
pub(super) const FIVE_POINTS: f64 = 5.0;
pub(super) const TEN_POINTS: f64 = 10.0;
pub(super) const PERCENT: f64 = 100.0;
/// A score this many times the top of a scale is clearly not on it.
const CLEARLY_ABOVE: f64 = 1.2;

/// The scores of one rater or model.
struct Side {
    row: usize,
    least: f64,
    median: f64,
    most: f64,
    is_whole: bool,
}

impl Side {
    fn of(rows: &[u32], scores: &[f64]) -> Option<Self> {
        let mut own: Vec<f64> =
            rows.iter().map(|&row| scores[row as usize]).filter(|score| !score.is_nan()).collect();
        if own.len() < FEWEST_SCORES {
            return None;
        }
        let (least, most) = ai_core::summary::extremes(&own);
        let is_whole = own.iter().all(|score| score.fract() == 0.0);
        let (row, median) = (rows[0] as usize, ai_core::summary::quantile(&mut own, 0.5));
        (least >= 0.0 && most <= PERCENT).then_some(Self { row, least, median, most, is_whole })
    }

    /// Whether `wider` is on another scale, and not just better. A weak model can score next to
    /// nothing, but two raters of the same outputs should overlap.
    fn is_narrower_than(&self, wider: &Self, are_a_panel: bool) -> bool {
        let are_shares = self.most <= 1.0 && !self.is_whole;
        let are_points = wider.is_whole && wider.median > 1.0;
        let are_percentages = wider.median > TEN_POINTS && self.median > TEN_POINTS / PERCENT;
        if are_shares && (are_points || are_percentages) {
            return true;
        }
        let lies_above = |top: f64| {
            self.most <= top && self.most >= top / 2.0 && wider.median > CLEARLY_ABOVE * top
        };
        // A lenient rater on the same scale would not also reach down into the other's half.
        let spans_ten = wider.most >= TEN_POINTS && wider.least < FIVE_POINTS;
        are_a_panel
            && self.least < self.most
            && ((self.most <= 1.0 && wider.least >= 1.0 && wider.median > 1.0)
                || (self.most == FIVE_POINTS && lies_above(FIVE_POINTS) && spans_ten)
                || (lies_above(TEN_POINTS) && wider.median > 2.0 * TEN_POINTS))
    }
}

pub(super) fn refuse_unlike(
    meaning: &Meaning,
    values: Values,
    scores: &[f64],
) -> Result<(), Error> {
    if is_an_amount(values.frame.header(values.column)) {
        return Ok(());
    }
    for role in [Role::Rater, Role::Model] {
        let Some(key) = meaning.identity.varying(role, values.frame) else { continue };
        let Some([narrow, wide]) = unlike(values, key, scores) else { continue };
        let range = |side: &Side| {
            format!(
                "{} from {} to {}",
                values.frame.describe(&key.columns, side.row),
                side.least,
                side.most
            )
        };
        let problem = format!(
            "{} seems to be on two scales, with {} and {}; put them on one, or pass --as-is scales if they are",
            values.header(),
            range(&narrow),
            range(&wide)
        );
        return Err(values.frame.fault(wide.row, problem).blaming("as-is"));
    }
    Ok(())
}

/// The side whose scores end lowest and the one whose median is highest, if their scales differ.
fn unlike(values: Values, key: &Key, scores: &[f64]) -> Option<[Side; 2]> {
    let side = values.frame.factor(&key.columns);
    let are_a_panel = key.role == Some(Role::Rater) && side.levels() <= LARGEST_PANEL;
    let mut tops = vec![f64::MIN; side.levels()];
    for (&level, &score) in side.codes().iter().zip(scores) {
        if score > tops[level as usize] {
            tops[level as usize] = score;
        }
    }
    // Most tables end here, after one quick pass.
    let (lowest, highest) = ai_core::summary::extremes(&tops);
    let bound = if are_a_panel { TEN_POINTS } else { 1.0 };
    if lowest > bound || highest <= 1.0 || highest <= CLEARLY_ABOVE * lowest {
        return None;
    }
    let mut sides: Vec<Side> =
        side.groups().iter().filter_map(|rows| Side::of(rows, scores)).collect();
    sides.sort_by(|a, b| a.median.total_cmp(&b.median));
    let wide = sides.pop()?;
    let narrow = sides.into_iter().find(|side| side.is_narrower_than(&wide, are_a_panel))?;
    Some([narrow, wide])
}
