//! Can this LLM judge stand in for human raters?

mod assess;
mod outputs;
mod present;
mod tables;

use ai_core::{Caveat, Factor};
use ai_reliability::{Judges, Level, Panel, Ratings};
use serde::{Deserialize, Serialize};

use self::outputs::Outputs;
use super::reliability::level_of;
use crate::data::{FilesAre, Frame, Key, people};
use crate::engine::{Bound, Cells, Context, Info, Method, Needs, Slice, Stage, one};
use crate::error::{quoted, sample_of};
use crate::spec::options::agreement::LEVEL;
use crate::spec::options::comparison::{EPSILON, WIDTH};
use crate::spec::options::groups::HUMANS;
use crate::spec::options::outcomes::POSITIVE;
use crate::{Analysis, Error, ErrorKind, Role};

pub(super) const INFO: Info = Info {
    name: "judge",
    question: "Can this LLM judge stand in for my human raters?",
    example: "ratings.csv --humans ana,ben,cho --cluster document",
    roles: &[],
    options: &[&[LEVEL, HUMANS, EPSILON, WIDTH, POSITIVE]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Raters,
    bytes_per_row: 500.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// The roles that may describe how a judge was asked, and so be empty on a person's rows.
const JUDGES_OWN: &[Role] = &[Role::Prompt, Role::Run];

/// Whether the LLM judges can stand in for the people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JudgePanel {
    /// What the scores 1, 2, … stand for, if they were words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Each judge against the people.
    #[serde(flatten)]
    pub panel: Judges,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

struct Columns {
    scores: Vec<usize>,
    rater: Key,
    group: Option<Key>,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let scores = cx.scores()?;
    cx.key(Role::Case)?;
    let rater = cx.key(Role::Rater)?.clone();
    if cx.in_audit() && cx.spec.groups.humans.is_empty() {
        return Err(Error::missing("no --humans", "name the raters who are people with --humans"));
    }
    Ok(one(Columns { scores, rater, group: cx.columns.optional(Role::Group)? }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        Needs {
            labels: self.group.iter().flat_map(|group| group.columns.clone()).collect(),
            cells: Cells { may_be_empty: JUDGES_OWN, ..Cells::default() },
            ..Needs::of_scores(&self.scores)
        }
    }

    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        cx.require_several(&self.rater, frame)
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (scored, spec) = (slice.scores()?, cx.spec);
        let data = &scored.as_merit(spec).unwrap_or_else(|_| scored.clone());
        let rater = data.frame.labelled(&self.rater.columns);
        let humans = humans(&rater, cx)?;
        let outputs = Outputs::new(data, &self.rater, &rater, &humans, cx)?;
        let ratings = outputs.ratings(&rater, cx).map_err(explain)?;
        let level = level(&ratings, &outputs, cx)?;

        let models = cx.identity.with_role(Role::Model).and_then(|model| outputs.classed_by(model));
        let groups = self.group.as_ref().and_then(|group| outputs.classed_by(group));
        let names: Vec<_> = humans.iter().map(|&human| rater.label(human)).collect();
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        let mut panel = Panel::new(&ratings, &names, level);
        if let Some(models) = &models {
            panel = panel.models(models);
        }
        if let Some(groups) = &groups {
            panel = panel.groups(groups);
        }
        if let Some(epsilon) = spec.comparison.epsilon {
            panel = panel.epsilon(epsilon);
        }
        if let Some(width) = spec.comparison.width {
            panel = panel.width(width);
        }
        let panel = ai_reliability::judges(&panel, &spec.inference).map_err(explain)?;

        let mut caveats = Vec::from_iter(outputs.repeats_combined());
        if let Some(group) = self.group.as_ref().filter(|_| groups.is_none()) {
            let name = quoted(&group.name);
            let message = format!(
                "{name} differs between the rows of one case, so bias by group is left out."
            );
            caveats.push(Caveat::new("group_varies", message));
        }
        caveats.extend(assess::caveats_on(&panel));
        Ok(JudgePanel { labels: data.word_labels(), panel, caveats }.into())
    }
}

/// The levels of the raters who are people. There must be one, and a judge besides.
fn humans(rater: &Factor, cx: &Context) -> Result<Vec<usize>, Error> {
    let humans = people(rater, cx.spec)?;
    let problem = match humans.len() {
        0 => "name the raters who are people with --humans",
        all if all == rater.levels() => "every rater is a person, which leaves no judge to examine",
        _ => return Ok(humans),
    };
    Err(Error::unsupported(format!("{problem}; the raters are {}", sample_of(rater.labels())))
        .blaming("humans"))
}

fn level(ratings: &Ratings, outputs: &Outputs, cx: &Context) -> Result<Level, Error> {
    // A mean of repeats lies between the steps of the scale.
    if cx.spec.level.is_none() && outputs.has_repeats() && !outputs.data.is_unordered() {
        return Ok(Level::Interval);
    }
    level_of(ratings, outputs.data, cx.spec)
}

fn explain(error: ai_reliability::Error) -> Error {
    match error {
        ai_reliability::Error::TooFewCases(_) => Error::unsupported(
            "no judge and person scored the same cases; have them share at least 30",
        )
        .caused_by(error),
        _ => Error::wrap(ErrorKind::Usage, error),
    }
}
