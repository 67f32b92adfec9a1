//! Does an AI scorer shift item difficulty by group, against human scoring?

mod assess;
mod parameters;
mod present;
mod responses;
mod tables;

use ai_core::{Caveat, Factor};
use ai_dif::{ScoringBias, ScoringOptions};
use serde::{Deserialize, Serialize};

use self::parameters::ParameterColumns;
use crate::data::{FilesAre, Frame, Key, level_named, people, rows_with_a_group};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, Subject, one};
use crate::error::sample_of;
use crate::spec::options::groups::{FOCAL, HUMANS, REFERENCE, SCALE_BY};
use crate::{Analysis, Error, Role};

pub(super) const INFO: Info = Info {
    name: "scoring-bias",
    question: "Does an AI scorer shift item difficulty by group, against human scoring?",
    example: "responses.csv --case student --score human,ai",
    roles: &[Role::Item],
    options: &[&[REFERENCE, FOCAL, HUMANS, SCALE_BY]],
    options_alone: &[],
    audited: false,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// The headers of two columns of scores that need no option.
const HUMAN_HEADERS: [&str; 3] = ["human", "humans", "human_score"];
const MACHINE_HEADERS: [&str; 4] = ["ai", "machine", "ai_score", "machine_score"];

/// Whether AI scorers shift item difficulty by group, against human scoring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemBias {
    /// Whether any contrast is flagged.
    pub flagged: bool,
    /// Each AI scorer, on each group against the reference.
    pub contrasts: Vec<ItemContrast>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// One AI scorer, on one group against the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemContrast {
    /// The AI scorer.
    pub scorer: String,
    /// The group under study.
    pub focal: String,
    /// The group that it is compared with.
    pub reference: String,
    /// The statistics.
    #[serde(flatten)]
    pub bias: ScoringBias,
}

impl ItemBias {
    fn flagged_first(&self) -> Vec<&ItemContrast> {
        let mut contrasts: Vec<&ItemContrast> = self.contrasts.iter().collect();
        contrasts.sort_by_key(|contrast| !contrast.bias.flagged);
        contrasts
    }
}

struct Columns {
    item: Key,
    group: Key,
    source: Source,
}

enum Source {
    /// A row for each item, group and rater.
    Parameters { parameters: ParameterColumns, rater: Key },
    /// A score column, with the rater saying whose score it is.
    Long { score: usize, rater: Key },
    /// The human's column, then each AI's.
    Wide(Vec<usize>),
}

/// Someone whose scores or parameters the table has.
struct Scorer {
    name: String,
    /// The column of its scores, or of its slopes.
    column: usize,
    /// Its level among the raters; `None` if every row has a score of its.
    level: Option<u32>,
}

/// The rows of two groups, and the two scorers to compare on them.
struct Pairing<'a> {
    frame: Frame<'a>,
    /// Each row's level among the raters of the whole slice.
    raters: Vec<u32>,
    is_focal: Vec<bool>,
    human: &'a Scorer,
    machine: &'a Scorer,
}

impl Pairing<'_> {
    fn is_of(&self, scorer: &Scorer, row: usize) -> bool {
        scorer.level.is_none_or(|level| self.raters[row] == level)
    }
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let columns = cx.columns;
    let (item, group) = (columns.required(Role::Item)?, columns.required(Role::Group)?);
    let by_header = columns.find(&HUMAN_HEADERS).zip(columns.find(&MACHINE_HEADERS));
    let source = match (ParameterColumns::new(columns)?, columns.optional(Role::Score)?, by_header)
    {
        (_, Some(score), _) if score.columns.len() > 1 => Source::Wide(score.columns),
        (_, Some(score), _) => {
            Source::Long { score: score.columns[0], rater: columns.required(Role::Rater)? }
        }
        (Some(parameters), ..) => {
            Source::Parameters { parameters, rater: columns.required(Role::Rater)? }
        }
        (None, None, Some((human, machine))) => Source::Wide(vec![human, machine]),
        (None, None, None) => {
            return Err(Error::usage(format!(
                "{} has neither responses nor item parameters; name the two scores with --score \
                 HUMAN,AI, or give columns a, d, se_a and se_d",
                columns.table
            )));
        }
    };
    if !matches!(source, Source::Parameters { .. }) {
        columns.required(Role::Case)?;
    }
    Ok(one(Columns { item, group, source }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let values = self.source.values();
        let labels = [&self.item.columns, &self.group.columns, self.source.rater()].concat();
        let subject = Subject::Rows(values[0]);
        Needs { labels, values, ..Needs::of(subject) }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let frame = slice.frame.take(&rows_with_a_group(slice.frame, &self.group, cx.ledger));
        cx.identity.check(&frame)?;
        frame.require_labels(&self.item.columns)?;
        let group = frame.labelled(&self.group.columns);
        let (reference, focals) = groups(&group, cx)?;
        let rater = frame.labelled(self.source.rater());
        let (human, machines) = self.source.scorers(&frame, &rater, cx)?;
        if focals.is_empty() || machines.is_empty() {
            let problem = "the test needs two groups, and the scores of both a human and an AI";
            return Err(Error::unsupported(problem));
        }
        let mut options = ScoringOptions::default();
        options.scale_by = cx.spec.groups.scale_by;
        options.confidence = cx.spec.inference.confidence();
        options.comparisons = focals.len() * machines.len();

        let mut found = ItemBias { flagged: false, contrasts: Vec::new(), caveats: Vec::new() };
        let level = |row: usize| group.codes()[row] as usize;
        for focal in focals {
            for machine in &machines {
                let rows = frame.rows_where(|row| [reference, focal].contains(&level(row)));
                let is_focal = rows.iter().map(|&row| level(row as usize) == focal).collect();
                let raters = rows.iter().map(|&row| rater.codes()[row as usize]).collect();
                let pairing =
                    Pairing { frame: frame.take(&rows), raters, is_focal, human: &human, machine };
                let bias = match &self.source {
                    Source::Parameters { parameters, .. } => {
                        parameters.compare(&pairing, &self.item, &options, cx)?
                    }
                    _ => responses::compare(&pairing, self, &options, cx)?,
                };
                found.flagged |= bias.flagged;
                for caveat in &bias.caveats {
                    if !found.caveats.contains(caveat) {
                        found.caveats.push(caveat.clone());
                    }
                }
                let [focal, reference] =
                    [focal, reference].map(|level| group.label(level).into_owned());
                found.contrasts.push(ItemContrast {
                    scorer: machine.name.clone(),
                    focal,
                    reference,
                    bias,
                });
            }
        }
        Ok(found.into())
    }
}

/// The level of the reference group, and those to compare with it.
fn groups(group: &Factor, cx: &Context) -> Result<(usize, Vec<usize>), Error> {
    let asked = &cx.spec.groups;
    let wanted = asked.focal.as_ref().map(|name| level_named(group, name, "focal")).transpose()?;
    let reference = match &asked.reference {
        Some(name) => level_named(group, name, "reference")?,
        None => ai_dif::reference_group(group, wanted),
    };
    let is_focal = |&level: &usize| level != reference && wanted.is_none_or(|focal| focal == level);
    Ok((reference, (0..group.levels()).filter(is_focal).collect()))
}

impl Source {
    fn values(&self) -> Vec<usize> {
        match self {
            Self::Parameters { parameters, .. } => parameters.all(),
            Self::Long { score, .. } => vec![*score],
            Self::Wide(scores) => scores.clone(),
        }
    }

    fn rater(&self) -> &[usize] {
        match self {
            Self::Parameters { rater, .. } | Self::Long { rater, .. } => &rater.columns,
            Self::Wide(_) => &[],
        }
    }

    /// The human, and each AI.
    fn scorers(
        &self,
        frame: &Frame,
        rater: &Factor,
        cx: &Context,
    ) -> Result<(Scorer, Vec<Scorer>), Error> {
        if let Self::Wide(scores) = self {
            let scorer =
                |&column: &usize| Scorer { name: frame.header(column).into(), column, level: None };
            return Ok((scorer(&scores[0]), scores[1..].iter().map(scorer).collect()));
        }
        let column = self.values()[0];
        let [human] = people(rater, cx.spec)?[..] else {
            let raters = sample_of(rater.labels());
            let message =
                format!("name the one human scorer with --humans; the raters are {raters}");
            return Err(Error::usage(message).blaming("humans"));
        };
        let scorer = |level: usize| Scorer {
            name: rater.label(level).into_owned(),
            column,
            level: Some(level as u32),
        };
        Ok((
            scorer(human),
            (0..rater.levels()).filter(|&level| level != human).map(scorer).collect(),
        ))
    }
}
