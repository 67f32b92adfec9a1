//! The levels of a factor that options name: groups, baselines and people.

use ai_core::Factor;

use super::{Frame, Key, Ledger};
use crate::error::{nearest, quoted, sample_of};
use crate::spec::split_names;
use crate::{Error, ErrorKind, Spec};

/// Without `--humans`, a rater whose name starts with this is a person.
const HUMAN_PREFIX: &str = "human";

/// The rows that have a group. The others are counted as left out.
pub(crate) fn rows_with_a_group(frame: &Frame, group: &Key, ledger: &Ledger) -> Vec<u32> {
    let gappy = group.columns.iter().filter(|&&column| frame.has_blanks(column));
    let codes: Vec<&[u32]> = gappy.map(|&column| frame.labels(column).factor().codes()).collect();
    let rows = frame.rows_where(|row| codes.iter().all(|codes| codes[row] != 0));
    ledger.drop_rows(frame, frame.len() - rows.len(), || {
        format!("no {}, so in no comparison of groups", quoted(&group.name))
    });
    rows
}

/// The level that an option names, in any letter case. Its absence from one slice skips only that
/// slice.
pub(crate) fn level_named(
    factor: &Factor,
    name: &str,
    option: &'static str,
) -> Result<usize, Error> {
    let lowercase = name.to_lowercase();
    let in_any_case = || factor.labels().position(|known| known.to_lowercase() == lowercase);
    factor.level_of(name).ok().or_else(in_any_case).ok_or_else(|| {
        let (hint, known) = (nearest(name, factor.labels()), sample_of(factor.labels()));
        let problem = format!("there is no {}{hint}; the data has {known}", quoted(name));
        Error::of_option(option, problem).of_kind(ErrorKind::Unsupported)
    })
}

/// The label that an option names, as the data spells it.
pub(crate) fn label_named(
    factor: &Factor,
    name: Option<&str>,
    option: &'static str,
) -> Result<Option<String>, Error> {
    let Some(name) = name else { return Ok(None) };
    Ok(Some(factor.label(level_named(factor, name, option)?).into_owned()))
}

/// The levels of the raters who are people, in order.
pub(crate) fn people(rater: &Factor, spec: &Spec) -> Result<Vec<usize>, Error> {
    if spec.groups.humans.is_empty() {
        let is_human = |&level: &usize| rater.label(level).to_lowercase().starts_with(HUMAN_PREFIX);
        return Ok((0..rater.levels()).filter(is_human).collect());
    }
    let names = split_names(&spec.groups.humans, rater.labels());
    let levels = names.iter().map(|name| level_named(rater, name, "humans"));
    let mut levels: Vec<usize> = levels.collect::<Result<_, _>>()?;
    levels.sort_unstable();
    levels.dedup();
    Ok(levels)
}
