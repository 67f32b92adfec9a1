//! Is model A really better than model B? Did this change regress?

mod assess;
mod charts;
mod gate;
mod present;
mod tables;

use std::borrow::Cow;

use ai_benchmark::Trials;
use ai_core::{Caveat, Factor};

use crate::data::{FilesAre, Frame, Key, Scored, label_named};
use crate::engine::{Bound, Cells, Context, Info, Method, Needs, Slice, Stage, one};
use crate::error::{quoted, sample_of};
use crate::spec::options::comparison::{BASELINE, BETTER, MARGIN, MISSING};
use crate::spec::options::design::FIXED;
use crate::spec::options::health::DIFFERENCE;
use crate::spec::options::outcomes::POSITIVE;
use crate::{Analysis, Better, Error, ErrorKind, Missing, Role};

pub(super) const INFO: Info = Info {
    name: "compare",
    question: "Is model A really better than model B? Did this change regress?",
    example: "before.jsonl after.jsonl --baseline before --margin 0.01",
    roles: &[],
    options: &[&[FIXED, BETTER, DIFFERENCE, POSITIVE]],
    options_alone: &[BASELINE, MISSING, MARGIN],
    audited: true,
    files_are: FilesAre::Rivals,
    bytes_per_row: 80.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// What stands for the model when there is no such column.
const ONLY_MODEL: &str = "model";

struct Columns {
    scores: Vec<usize>,
    /// The keys that a win must hold over, unless they are fixed.
    facets: Vec<Key>,
    /// Those of `--fixed`.
    fixed: Vec<Key>,
    /// In an audit the baseline is a perturbation's, and this has none.
    baseline: Option<String>,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let (scores, identity, spec) = (cx.scores()?, &cx.identity, cx.spec);
    let is_facet = |key: &&Key| !key.has_any(&[Role::Case, Role::Model, Role::Run]);
    let facets: Vec<Key> = identity.keys.iter().filter(is_facet).cloned().collect();
    let fixed = spec.design.fixed.iter().map(|name| cx.columns.named(name, "fixed"));
    let fixed: Vec<Key> = fixed.collect::<Result<_, _>>()?;
    if cx.in_audit() {
        cx.key(Role::Model)?;
        return Ok(one(Columns { scores, facets, fixed, baseline: None }));
    }
    let can_be_fixed = |key: &Key| {
        facets.iter().chain(&identity.cluster).any(|known| known.columns == key.columns)
    };
    if let Some(other) = fixed.iter().find(|key| !can_be_fixed(key)) {
        let name = quoted(&other.name);
        let problem = format!(
            "{name} is not the prompt, the rater or the cluster, which are what can be fixed"
        );
        return Err(Error::of_option("fixed", problem));
    }
    if spec.comparison.margin.is_some() && spec.outcomes.baseline.is_none() {
        let problem = "--margin needs a model to measure from; name it with --baseline";
        return Err(Error::usage(problem).blaming("margin"));
    }
    Ok(one(Columns { scores, facets, fixed, baseline: spec.outcomes.baseline.clone() }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        Needs {
            cells: Cells { rows_can_be_cases: true, ..Cells::default() },
            ..Needs::of_scores(&self.scores)
        }
    }

    /// Alone, it also gives the mean of a single model.
    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        if cx.in_audit() { cx.require_several(cx.key(Role::Model)?, frame) } else { Ok(()) }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (data, spec, identity) = (slice.scores()?.as_merit(cx.spec)?, cx.spec, &cx.identity);
        let (frame, scores, mut caveats) = (&data.frame, data.scores(), Vec::new());
        self.check(frame, cx)?;
        let (model, unscored) = (models(frame, cx), unscored(slice.scores_with_gaps()?, cx));
        caveats.extend(self.models_without_scores(&model, unscored.as_ref(), &data)?);
        let case_key = shared_cases(&model, frame, cx, &mut caveats)?;
        let baseline = label_named(&model, self.baseline.as_deref(), "baseline")?;
        let case = match case_key {
            // Only a gate names cases.
            Some(key) if baseline.is_some() => frame.labelled(&key.columns),
            Some(key) => frame.factor(&key.columns),
            None => Cow::Owned(rows_by_score(&model, scores)),
        };
        let cluster = identity.cluster.as_ref().filter(|key| !self.is_fixed(key));
        let cluster = cluster.map(|key| frame.factor(&key.columns));
        let facets: Vec<_> = self.facets.iter().map(|key| frame.factor(&key.columns)).collect();

        let mut trials = Trials::new(&model, &case, scores).clusters(cluster.as_deref());
        for (key, levels) in self.facets.iter().zip(&facets) {
            trials = if self.is_fixed(key) {
                trials.fixed(levels)
            } else {
                trials.facet(&key.name, levels)
            };
        }
        if let Some(unscored) = &unscored {
            trials = trials.unscored(unscored);
        }
        if let Some(difference) = spec.health.difference {
            trials = trials.difference(difference);
        }
        if spec.comparison.better == Better::Lower {
            trials = trials.lower_is_better();
        }
        if spec.comparison.missing == Missing::Ignore {
            trials = trials.forgiving_gaps();
        }
        if let Some(baseline) = &baseline {
            trials = trials.baseline(baseline, spec.comparison.margin.unwrap_or(0.0));
        }
        let found = ai_benchmark::compare(&trials, &spec.inference);
        let mut found = found.map_err(|error| Error::wrap(ErrorKind::Unsupported, error))?;
        if found.runs > 1 && case_key.is_some() {
            data.require_one_per_cell(&identity.cell())?;
        }
        found.caveats.extend(caveats.into_iter().chain(data.words_as_numbers()));
        Ok(found.into())
    }
}

impl Columns {
    fn is_fixed(&self, key: &Key) -> bool {
        key.role == Some(Role::Perturbation)
            || self.fixed.iter().any(|fixed| fixed.columns == key.columns)
    }

    /// A leaderboard can leave such a model out. A gate cannot.
    fn models_without_scores(
        &self,
        scored: &Factor,
        unscored: Option<&Factor>,
        data: &Scored,
    ) -> Result<Option<Caveat>, Error> {
        let labels = unscored.into_iter().flat_map(Factor::labels);
        let absent: Vec<_> = labels.filter(|label| scored.level_of(label).is_err()).collect();
        if absent.is_empty() {
            return Ok(None);
        }
        let problem =
            format!("{} has no value for {}", quoted(data.header()), sample_of(absent.iter()));
        if self.baseline.is_some() {
            let remedy = "check that it was scored, and that its column has the same name";
            return Err(Error::unsupported(format!(
                "{problem}, so the gate cannot be decided; {remedy}"
            )));
        }
        Ok(Some(Caveat::new("models_without_scores", format!("{problem}, which is left out."))))
    }
}

fn models<'a>(frame: &'a Frame, cx: &Context) -> Cow<'a, Factor> {
    match cx.identity.with_role(Role::Model) {
        Some(key) => frame.labelled(&key.columns),
        None => Cow::Owned(Factor::from_named_codes(
            vec![0; frame.len()],
            [ONLY_MODEL].into_iter().collect(),
        )),
    }
}

/// The model of each row that has no score.
fn unscored(all: &Scored, cx: &Context) -> Option<Factor> {
    let (model, scores) = (cx.identity.with_role(Role::Model)?, all.scores());
    let has_gaps = scores.iter().any(|score| score.is_nan());
    has_gaps.then(|| {
        all.frame.labelled(&model.columns).take(&all.frame.rows_where(|row| scores[row].is_nan()))
    })
}

/// The key that the models are paired by. Without one, each row is a case of its own.
fn shared_cases<'a>(
    model: &Factor,
    frame: &Frame,
    cx: &'a Context,
    caveats: &mut Vec<Caveat>,
) -> Result<Option<&'a Key>, Error> {
    let identity = &cx.identity;
    let Some(case) = identity.with_role(Role::Case) else {
        // Runs, prompts or raters that come round again mean that rows share cases, which must be named.
        let has_repeats =
            identity.keys.iter().any(|key| !key.has_any(&[Role::Model, Role::Perturbation]));
        let needs_cases = has_repeats && frame.factor(&identity.cell()).first_repeat().is_some();
        return if needs_cases { Err(cx.columns.missing(&[Role::Case])) } else { Ok(None) };
    };
    let is_unshared =
        |key: &Key| model.levels() > 1 && frame.factor(&key.columns).parents_in(model).is_ok();
    // Where each output has an id of its own, the cluster is what the models have in common.
    match &identity.cluster {
        Some(cluster) if is_unshared(case) && !is_unshared(cluster) => {
            let (own, shared) = (quoted(&case.name), quoted(&cluster.name));
            let message = format!("No two models share any {own}, so they are paired by {shared}.");
            caveats.push(Caveat::new("paired_by_cluster", message));
            Ok(Some(cluster))
        }
        _ => Ok(Some(case)),
    }
}

/// Each row as a case, numbered so that the order of the rows does not matter.
fn rows_by_score(model: &Factor, scores: &[f64]) -> Factor {
    let alike = model.cross(&Factor::from_numbers(scores).0).groups();
    Factor::from_codes(Factor::from_codes(alike.rows().to_vec()).arrange(0..))
}
