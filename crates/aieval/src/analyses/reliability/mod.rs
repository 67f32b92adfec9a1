//! Do the raters, or the repeated runs, agree?

mod assess;
mod charts;
mod present;
mod tables;

use ai_core::Factor;
use ai_reliability::{Level, Ratings, Reliability, RepeatedRatings, Stability};
use serde::{Deserialize, Serialize};

use crate::data::{FilesAre, Frame, Key, Scored};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, one};
use crate::error::quoted;
use crate::spec::options::agreement::{CUTPOINT, LEVEL};
use crate::{Analysis, Error, ErrorKind, Role, Spec};

pub(super) const INFO: Info = Info {
    name: "reliability",
    question: "Do the raters, or the repeated runs, agree?",
    example: "ratings.csv --rater judge --score coherence,fluency",
    roles: &[],
    options: &[&[LEVEL, CUTPOINT]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::RatersUnlessRepeated,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// The roles that can be the repeats, in order of preference.
const REPEATS: [Role; 3] = [Role::Rater, Role::Run, Role::Prompt];

/// How well the repeats agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// What the "raters" are: raters, runs or prompts.
    pub repeats: Role,
    /// The column that holds them.
    pub repeats_column: String,
    /// The columns whose combination is one case here.
    pub unit: Vec<String>,
    /// What the scores 1, 2, … stand for, if they were words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// The statistics.
    #[serde(flatten)]
    pub reliability: Reliability,
    /// Each rater's agreement with itself, if each was run several times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stability: Option<Stability>,
}

struct Columns {
    scores: Vec<usize>,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    Ok(one(Columns { scores: cx.scores()? }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        Needs::of_scores(&self.scores)
    }

    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        repeats(frame, cx).map(drop)
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (data, spec) = (slice.scores()?, cx.spec);
        let frame = &data.frame;
        let (repeats, rater) = repeats(frame, cx)?;
        let unit = unit(rater, frame, cx);
        // Outputs for one case under several models or prompts are not independent of each other.
        let case = cx.identity.with_role(Role::Case).filter(|case| case.columns != unit);
        let cluster = cx.identity.cluster.as_ref().or(case).map(|key| frame.factor(&key.columns));
        let (things, raters) = (frame.labelled(&unit), frame.labelled(&rater.columns));
        let explain = |error| explain(error, data, rater, &unit, cx);

        let ratings = Ratings::new(&things, &raters, data.scores())
            .and_then(|ratings| ratings.clusters(cluster.as_deref()))
            .map_err(explain)?;
        let level = level_of(&ratings, data, spec)?;
        if spec.cutpoint.is_some() {
            data.quantities()?;
        }
        let reliability =
            ai_reliability::reliability(&ratings, level, spec.cutpoint, &spec.inference)
                .map_err(explain)?;

        let mut stability = None;
        if let Some(run) = cx.identity.varying(Role::Run, frame)
            && repeats == Role::Rater
            && unit.iter().any(|column| run.columns.contains(column))
        {
            let (thing, runs) = (without(run, &unit, frame), frame.factor(&run.columns));
            let repeated = RepeatedRatings::new(&thing, &raters, &runs, data.scores())
                .clusters(cluster.as_deref());
            let found = ai_reliability::stability(repeated, level, &spec.inference);
            stability = Some(found.map_err(explain)?);
        }
        Ok(Analysis::from(Agreement {
            repeats,
            repeats_column: rater.name.clone(),
            unit: unit.iter().map(|&column| frame.header(column).to_owned()).collect(),
            labels: data.word_labels(),
            reliability,
            stability,
        }))
    }
}

/// The role whose levels should agree, and its columns.
fn repeats<'a>(frame: &Frame, cx: &'a Context) -> Result<(Role, &'a Key), Error> {
    let identity = &cx.identity;
    let varying = |role| Some((role, identity.varying(role, frame)?));
    if let Some(found) = REPEATS.into_iter().find_map(varying) {
        let has_cases = identity.keys.len() > 1;
        return if has_cases { Ok(found) } else { Err(cx.columns.missing(&[Role::Case])) };
    }
    let present = |role| Some((role, identity.with_role(role)?));
    if let Some((role, key)) = REPEATS.into_iter().find_map(present) {
        let name = quoted(&key.name);
        let problem = format!("{name} has one value, and agreement needs at least two {role}s");
        return Err(Error::unsupported(problem));
    }
    Err(match identity.sliced.iter().find(|key| key.has_any(&REPEATS)) {
        Some(key) => Error::unsupported(format!(
            "--by leaves one {} in each slice, with nothing to agree with",
            quoted(&key.name)
        )),
        None => cx.columns.missing(&REPEATS),
    })
}

/// The columns of one thing that is rated: the case alone if that is enough to tell them apart.
fn unit(rater: &Key, frame: &Frame, cx: &Context) -> Vec<usize> {
    let others = cx.identity.keys.iter().filter(|key| *key != rater && frame.varies(key));
    let unit: Vec<usize> = others.flat_map(|key| key.columns.clone()).collect();
    match cx.identity.with_role(Role::Case) {
        Some(case)
            if case.columns != unit
                && frame.factor(&case.columns).levels() == frame.factor(&unit).levels() =>
        {
            case.columns.clone()
        }
        _ => unit,
    }
}

fn without(key: &Key, columns: &[usize], frame: &Frame) -> Factor {
    let rest = columns.iter().copied().filter(|column| !key.columns.contains(column));
    frame.factor(&Vec::from_iter(rest)).into_owned()
}

fn explain(
    error: ai_reliability::Error,
    data: &Scored,
    rater: &Key,
    unit: &[usize],
    cx: &Context,
) -> Error {
    let ours = match error {
        ai_reliability::Error::DuplicateCell { first, second } => {
            data.duplicate_cell(&cx.identity.cell(), first, second)
        }
        ai_reliability::Error::TooFewCases(count) => {
            let unit: Vec<String> =
                unit.iter().map(|&column| quoted(data.frame.header(column))).collect();
            Error::unsupported(format!(
                "agreement needs at least two things that were each scored by several of {}, and \
                 the data has {count}; one thing here is one {}",
                quoted(&rater.name),
                unit.join(" and ")
            ))
        }
        _ => Error::new(ErrorKind::Usage, format!("{}: {error}", quoted(data.header()))),
    };
    ours.caused_by(error)
}

/// The level of measurement that was asked for, or that suits the scores.
pub(super) fn level_of(ratings: &Ratings, data: &Scored, spec: &Spec) -> Result<Level, Error> {
    Ok(match (spec.level, &data.words) {
        (Some(Level::Nominal), _) => Level::Nominal,
        (Some(level), _) => data.quantities().map(|_| level)?,
        (None, Some(words)) if !words.ordered => Level::Nominal,
        (None, _) => Level::suited_to(ratings),
    })
}
