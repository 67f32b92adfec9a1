//! A comparison from each person's answers, as both scorers scored them.

use ai_core::Factor;
use ai_dif::{Responses, ScoringBias, ScoringOptions};

use super::{Columns, Pairing, Scorer};
use crate::analyses::dif::explain;
use crate::data::Scored;
use crate::engine::Context;
use crate::{Error, Role};

pub(super) fn compare(
    pairing: &Pairing,
    columns: &Columns,
    options: &ScoringOptions,
    cx: &Context,
) -> Result<ScoringBias, Error> {
    let frame = &pairing.frame;
    let keys = cx.identity.keys.iter().filter(|key| key.role != Some(Role::Rater));
    let person: Vec<usize> =
        keys.chain([&columns.group]).flat_map(|key| key.columns.clone()).collect();
    let cell = [&person[..], &columns.item.columns].concat();
    let response = frame.factor(&cell);
    let human = scores_of(pairing.human, pairing, &response, &cell, cx)?;
    let machine = scores_of(pairing.machine, pairing, &response, &cell, cx)?;

    let is_paired =
        |level: u32| !human[level as usize].is_nan() && !machine[level as usize].is_nan();
    cx.ledger.use_rows(&frame.take(&frame.rows_where(|row| is_paired(response.codes()[row]))));
    let (levels, rows): (Vec<u32>, Vec<u32>) =
        (0..).zip(response.first_rows()).filter(|&(level, _)| is_paired(level)).unzip();
    cx.ledger.drop_rows(frame, response.levels() - levels.len(), || {
        "a response that only one of the two scorers scored".into()
    });

    let people = frame.factor(&person).take(&rows);
    let item = frame.labelled(&columns.item.columns).take(&rows);
    let cluster = cx.identity.cluster.as_ref().map(|key| frame.factor(&key.columns).take(&rows));
    let is_focal: Vec<bool> = rows.iter().map(|&row| pairing.is_focal[row as usize]).collect();
    let paired =
        |scores: &[f64]| Vec::from_iter(levels.iter().map(|&level| scores[level as usize]));
    let (human, machine) = (paired(&human), paired(&machine));
    let responses =
        Responses::new(&people, &item, &is_focal, &human, &machine).clusters(cluster.as_ref());
    ai_dif::scoring_bias_from_responses(responses, options).map_err(explain)
}

/// One scorer's score of each response, or NaN.
fn scores_of(
    scorer: &Scorer,
    pairing: &Pairing,
    response: &Factor,
    cell: &[usize],
    cx: &Context,
) -> Result<Vec<f64>, Error> {
    let frame = &pairing.frame;
    let read = Scored::read(frame, scorer.column, cx.spec)?;
    let (mut scores, mut rows) = (vec![f64::NAN; response.levels()], vec![0; response.levels()]);
    for (row, &score) in read.quantities()?.iter().enumerate() {
        if score.is_nan() || !pairing.is_of(scorer, row) {
            continue;
        }
        let level = response.codes()[row] as usize;
        if !scores[level].is_nan() {
            let (labels, earlier) =
                (frame.describe(cell, row), frame.place_beside(rows[level], row));
            let problem =
                format!("{labels} already has this scorer's score on {earlier}; keep one");
            return Err(frame.fault(row, problem));
        }
        (scores[level], rows[level]) = (score, row);
    }
    Ok(scores)
}
