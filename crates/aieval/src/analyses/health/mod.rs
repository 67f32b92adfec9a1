//! Is the benchmark itself any good, and which items should go?

mod assess;
mod charts;
mod details;
mod items;
mod present;
mod tables;
mod vectors;

use std::borrow::Cow;

use ai_benchmark::{Benchmark, Health};
use ai_core::Caveat;

use self::items::{Items, Systems, Words};
use super::gstudy::Study;
use crate::data::{FilesAre, Frame};
use crate::engine::{
    Bound, Cells, Context, Info, Method, Needs, Reading, Slice, Stage, Subject, one,
};
use crate::spec::options::health::{DIFFERENCE, ENCODER, SIMILARITY};
use crate::spec::options::output::ITEMS;
use crate::{Analysis, DesignSpec, Error, ErrorKind, LabelCase, Role};

pub(super) const INFO: Info = Info {
    name: "health",
    question: "Is the benchmark itself any good, and which items should go?",
    example: "items.jsonl --items flags.csv --require 'score>=0.8'",
    roles: &[Role::Text, Role::Gold, Role::Embedding],
    options: &[&[DIFFERENCE, ENCODER, SIMILARITY, ITEMS]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// A column classes the items if its header starts with this, or is one of these.
const LABEL_PREFIX: &str = "labels.";
const LABELS: [&str; 4] = ["canary", "category", "topic", "subject"];
const USUAL_SIMILARITY: f64 = 0.9;

struct Columns {
    scores: Vec<usize>,
    text: Option<usize>,
    gold: Option<usize>,
    embedding: Option<usize>,
    labels: Vec<usize>,
    /// The people's scores, and the judge's.
    judged: Option<[usize; 2]>,
    /// An audit's G-study of the models, if it is the very one that health would fit.
    ranking: Option<Reading>,
}

fn label_name(header: &str) -> Option<&str> {
    let (start, name) = header.split_at_checked(LABEL_PREFIX.len())?;
    start.eq_ignore_ascii_case(LABEL_PREFIX).then_some(name)
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let columns = cx.columns;
    let (text, has_models) =
        (columns.single(Role::Text)?, cx.identity.with_role(Role::Model).is_some());
    let scores = columns.optional(Role::Score)?.map(|key| key.columns).unwrap_or_default();
    if text.is_none() && (!has_models || scores.is_empty()) {
        return Err(
            columns.missing(&[Role::Text, if has_models { Role::Score } else { Role::Model }])
        );
    }
    if has_models {
        cx.key(Role::Case)?;
    }
    let headers = columns.table.names();
    let is_label = |&column: &usize| {
        label_name(&headers[column]).is_some() || LABELS.contains(&&*headers[column].to_lowercase())
    };
    let judged = columns.find(&["human_label"]).zip(columns.find(&["judge_score"]));
    Ok(one(Columns {
        scores,
        text,
        gold: if text.is_some() { columns.single(Role::Gold)? } else { None },
        embedding: columns.single(Role::Embedding)?,
        labels: (0..headers.len()).filter(is_label).collect(),
        judged: judged.map(Into::into),
        ranking: shared_ranking(cx),
    }))
}

fn shared_ranking(cx: &Context) -> Option<Reading> {
    let identity = &cx.identity;
    let is_plain = identity.cluster.is_none()
        && identity.keys.iter().all(|key| key.has_any(&[Role::Case, Role::Model]))
        && cx.spec.design == DesignSpec::default();
    let mut studies = Study::all(cx).ok().filter(|_| is_plain)?.into_iter();
    Some(studies.find(|study| study.object.role == Some(Role::Model))?.reading)
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let subject = match self.text {
            Some(text) if self.scores.is_empty() => Subject::Rows(text),
            _ => Subject::Scores(self.scores.clone()),
        };
        let words = [self.text, self.gold, self.embedding].into_iter().flatten();
        Needs {
            texts: words.chain(self.labels.iter().copied()).collect(),
            values: self.judged.into_iter().flatten().collect(),
            cells: Cells { rows_can_be_cases: true, ..Cells::default() },
            after: self.ranking,
            ..Needs::of(subject)
        }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let frame = &self.with_merged_labels(slice.frame, cx);
        cx.identity.check(frame)?;
        let items = Items::new(frame, cx);
        if self.scores.is_empty() {
            items.require_distinct()?;
        }
        if self.text.is_some() {
            cx.ledger.use_rows(frame);
        }
        let (systems, words) = rayon::join(
            || slice.scores().map_or(Ok(Systems::default()), |scored| items.systems(scored)),
            || items.words(self),
        );
        let mut health = self.examine(&items, &systems?, &words, slice, cx)?;
        if self.text.is_none() && health.saturated_items.is_none() {
            return Err(explain(ai_benchmark::Error::TooLittleData));
        }
        health.caveats.extend(words.varying.iter().map(|header| varies_within_item(header)));
        Ok(health.into())
    }
}

impl Columns {
    fn with_merged_labels<'a>(&self, frame: &Frame<'a>, cx: &Context) -> Frame<'a> {
        let mut frame = frame.clone();
        if cx.spec.label_case != Some(LabelCase::Keep) {
            for &column in &self.labels {
                if frame.labels(column).lookalikes().is_some() {
                    frame.replace_labels(column, frame.labels(column).merge_lookalikes());
                }
            }
        }
        frame
    }

    fn examine(
        &self,
        items: &Items,
        systems: &Systems,
        words: &Words,
        slice: &Slice,
        cx: &Context,
    ) -> Result<Health, Error> {
        let settings = &cx.spec.health;
        let judged = match self.judged {
            Some([human, judge]) => Some([items.means_of(human)?, items.means_of(judge)?]),
            None => None,
        };
        let (vectors, cluster) = (vectors::of_items(items, words, settings)?, items.clusters());
        let ids: Vec<&str> = words.ids.iter().map(Cow::as_ref).collect();

        let mut benchmark = Benchmark::new(&ids).clusters(cluster.as_ref());
        if let Some(difference) = settings.difference {
            benchmark = benchmark.difference(difference);
        }
        if let Some(texts) = &words.texts {
            benchmark = benchmark.texts(texts);
        }
        if let Some(golds) = &words.golds {
            benchmark = benchmark.golds(golds);
        }
        for (header, classes) in &words.labels {
            benchmark = benchmark.label(label_name(header).unwrap_or(header), classes);
        }
        for (name, scores) in systems.names.iter().zip(systems.scores.chunks(ids.len())) {
            benchmark = benchmark.system(name, scores);
        }
        if let Some([human, judge]) = &judged {
            benchmark = benchmark.judged(human, judge);
        }
        if let Some(vectors) = &vectors {
            benchmark =
                benchmark.embeddings(vectors, settings.similarity.unwrap_or(USUAL_SIMILARITY));
        }
        if let Some(Ok(Analysis::GStudy(models))) = slice.earlier {
            let coefficients = &models.study.coefficients;
            benchmark = benchmark.ranking(&coefficients.g, &coefficients.detectable_difference);
        }
        ai_benchmark::health(&benchmark, &cx.spec.inference).map_err(explain)
    }
}

fn varies_within_item(header: &str) -> Caveat {
    let header = crate::error::quoted(header);
    Caveat::new(
        "varies_within_item",
        format!(
            "{header} differs between the rows of an item, and only one of its values was examined."
        ),
    )
}

fn explain(error: ai_benchmark::Error) -> Error {
    match error {
        ai_benchmark::Error::TooLittleData => {
            Error::missing("no text, and no case scored for two models", error.to_string())
                .caused_by(error)
        }
        _ => Error::wrap(ErrorKind::Usage, error),
    }
}
