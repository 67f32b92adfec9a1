use ai_reliability::{Level, Ratings, Reliability};
use serde::Serialize;

use super::Identity;
use crate::audit::data::{Columns, Scored};
use crate::audit::error::quoted;
use crate::{Error, Role, Spec};

/// The roles that can be the repeats, in order of preference.
const REPEATS: [Role; 3] = [Role::Rater, Role::Run, Role::Prompt];

/// How well the repeats agree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// What the "raters" are: raters, runs or prompts.
    pub repeats: Role,
    /// The columns whose combination is one case here.
    pub unit: Vec<String>,
    /// What the scores 1, 2, … stand for, if they were words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// The statistics.
    #[serde(flatten)]
    pub reliability: Reliability,
}

pub(crate) fn agreement(
    data: &Scored,
    identity: &Identity,
    columns: &Columns,
    spec: &Spec,
) -> Result<Agreement, Error> {
    let frame = &data.frame;
    let present: Vec<_> =
        REPEATS.into_iter().filter_map(|role| Some((role, identity.with_role(role)?))).collect();
    let &(repeats, rater) =
        present.iter().find(|(_, key)| frame.varies(key)).ok_or_else(|| match present.first() {
            Some((role, key)) => Error::Unsupported(format!(
                "{} has one value, and agreement needs at least two {role}s",
                quoted(&key.name)
            )),
            None => columns.missing(&REPEATS),
        })?;
    let mut unit: Vec<usize> = identity
        .keys
        .iter()
        .filter(|key| *key != rater && frame.varies(key))
        .flat_map(|key| key.columns.clone())
        .collect();
    if identity.keys.len() == 1 {
        return Err(columns.missing(&[Role::Case]));
    }

    let case = identity.with_role(Role::Case);
    if let Some(case) = case.filter(|case| {
        case.columns != unit && frame.factor(&case.columns).levels() == frame.factor(&unit).levels()
    }) {
        unit.clone_from(&case.columns);
    }
    // Outputs for one case under several models or prompts are not independent of each other.
    let sampled = identity.cluster.as_ref().or(case.filter(|case| case.columns != unit));
    let (case, raters) = (frame.factor(&unit), frame.factor(&rater.columns));
    let ratings = match sampled {
        Some(sampled) => {
            Ratings::clustered(&case, &raters, data.scores(), &frame.factor(&sampled.columns))
        }
        None => Ratings::new(&case, &raters, data.scores()),
    };
    let explain = |error| match error {
        ai_reliability::Error::DuplicateCell { first, second } => {
            data.duplicate_cell(&identity.cell(), first, second)
        }
        ai_reliability::Error::TooFewCases(_) => Error::Unsupported(error.to_string()),
        other => Error::Usage(format!("{}: {other}", quoted(data.header()))),
    };
    let ratings = ratings.map_err(explain)?;
    let level = match (spec.level, &data.words) {
        (Some(Level::Nominal), _) => Level::Nominal,
        (Some(level), _) => data.quantities().map(|_| level)?,
        (None, Some(words)) if !words.ordered => Level::Nominal,
        (None, _) => Level::suited_to(&ratings),
    };
    Ok(Agreement {
        repeats,
        unit: unit.iter().map(|&column| frame.header(column).to_owned()).collect(),
        labels: data.words.as_ref().map(|words| words.names.clone()).unwrap_or_default(),
        reliability: ai_reliability::reliability(&ratings, level, &spec.inference)
            .map_err(explain)?,
    })
}
