use ai_core::Factor;
use ai_dif::{Entry, ItemShift, Responses, ScoringBias, ScoringOptions};
use indexmap::IndexMap;
use serde::Serialize;

use super::Identity;
use super::groups::{explain, level_named, rows_with_a_group};
use super::item_parameters::ParameterColumns;
use crate::audit::data::{Columns, Frame, Key, Ledger, Scored};
use crate::audit::error::{quoted, sample_of};
use crate::{Error, Role, Spec};

const HUMAN: [&str; 3] = ["human", "humans", "human_score"];
const MACHINE: [&str; 4] = ["ai", "machine", "ai_score", "machine_score"];

/// Whether AI scorers shift item difficulty by group, against human scoring.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ItemBias {
    /// Whether any contrast is flagged.
    pub flagged: bool,
    /// Each AI scorer, on each group against the reference.
    pub contrasts: Vec<ItemContrast>,
    /// Reasons to read the result with care.
    pub caveats: Vec<ai_core::Caveat>,
}

/// One AI scorer, on one group against the reference.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ItemContrast {
    /// The AI scorer.
    pub scorer: String,
    /// The group under study.
    pub focal: String,
    /// The group that it is compared with.
    pub reference: String,
    /// The statistics of the whole test.
    #[serde(flatten)]
    pub bias: ScoringBias,
    /// Those of each item.
    pub items: IndexMap<String, NamedItem>,
}

/// One item's change under AI scoring.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NamedItem {
    /// The change, and whether it is flagged.
    #[serde(flatten)]
    pub change: ItemShift,
    /// The classical figures for each of its steps.
    pub steps: Vec<Entry>,
}

pub(crate) struct ItemColumns {
    pub item: Key,
    pub group: Key,
    source: Source,
}

enum Source {
    Parameters(ParameterColumns),
    /// A score column, with the rater saying whose score it is.
    Long(usize),
    /// The human's column, then each AI's.
    Wide(Vec<usize>),
}

/// What one comparison reads, for the rows of its two groups.
struct Comparison<'a> {
    frame: Frame<'a>,
    focal: Vec<bool>,
    /// The levels of the human and the AI among the raters, or their columns.
    scorers: [usize; 2],
}

impl ItemColumns {
    pub fn new(columns: &Columns) -> Result<Self, Error> {
        let (item, group) = (columns.required(Role::Item)?, columns.required(Role::Group)?);
        let by_header = columns.find(&HUMAN).zip(columns.find(&MACHINE));
        let source = match (
            ParameterColumns::new(columns)?,
            columns.optional(Role::Score)?,
            by_header,
        ) {
            (_, Some(score), _) if score.columns.len() > 1 => Source::Wide(score.columns),
            (_, Some(score), _) => {
                columns.required(Role::Rater).map(|_| Source::Long(score.columns[0]))?
            }
            (Some(parameters), ..) => {
                columns.required(Role::Rater).map(|_| Source::Parameters(parameters))?
            }
            (None, None, Some((human, machine))) => Source::Wide(vec![human, machine]),
            (None, None, None) => {
                return Err(Error::Usage(format!(
                    "{} has neither responses nor item parameters; name the two scores with --score HUMAN,AI, or give columns a, d, se_a and se_d",
                    columns.table
                )));
            }
        };
        if !matches!(source, Source::Parameters(_)) {
            columns.required(Role::Case)?;
        }
        Ok(Self { item, group, source })
    }

    pub fn values(&self) -> Vec<usize> {
        match &self.source {
            Source::Parameters(parameters) => parameters.all(),
            Source::Long(score) => vec![*score],
            Source::Wide(scores) => scores.clone(),
        }
    }

    pub fn run(
        &self,
        frame: &Frame,
        identity: &Identity,
        columns: &Columns,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<ItemBias, Error> {
        let frame = frame.take(&rows_with_a_group(frame, &self.group, ledger));
        identity.check(&frame)?;
        frame.require_labels(&self.item.columns)?;
        let (group, groups) =
            (frame.factor(&self.group.columns), frame.level_names(&self.group.columns));
        let wanted = level_named(spec.groups.focal.as_ref(), &groups, "focal")?;
        let counts = group.counts();
        let called_reference =
            groups.iter().position(|name| ["reference", "ref"].contains(&&*name.to_lowercase()));
        let largest = (0..groups.len())
            .rev()
            .filter(|&level| Some(level) != wanted)
            .max_by_key(|&level| counts[level]);
        let reference = level_named(spec.groups.reference.as_ref(), &groups, "reference")?
            .or(called_reference)
            .or(largest)
            .unwrap_or(0);
        let focals: Vec<usize> = (0..groups.len())
            .filter(|&level| level != reference && wanted.is_none_or(|focal| focal == level))
            .collect();
        let (human, machines) = self.scorers(&frame, columns, spec)?;
        if focals.is_empty() || machines.is_empty() {
            return Err(Error::Unsupported(
                "the test needs two groups, and the scores of both a human and an AI".into(),
            ));
        }

        let mut options = ScoringOptions::default();
        (options.scale_by, options.confidence, options.comparisons) =
            (spec.groups.scale_by, spec.inference.confidence(), focals.len() * machines.len());
        let mut found = ItemBias { flagged: false, contrasts: Vec::new(), caveats: Vec::new() };
        for (&focal, (machine, scorer)) in
            focals.iter().flat_map(|focal| machines.iter().map(move |machine| (focal, machine)))
        {
            let rows =
                frame.rows_where(|row| [reference, focal].contains(&(group.codes()[row] as usize)));
            let is_focal =
                rows.iter().map(|&row| group.codes()[row as usize] as usize == focal).collect();
            let comparison = Comparison {
                frame: frame.take(&rows),
                focal: is_focal,
                scorers: [human, *machine],
            };
            let rater: Vec<u32> = columns.optional(Role::Rater)?.map_or(Vec::new(), |key| {
                let all = frame.factor(&key.columns);
                rows.iter().map(|&row| all.codes()[row as usize]).collect()
            });
            let (mut bias, names) = match &self.source {
                Source::Parameters(parameters) => {
                    self.on_parameters(parameters, &comparison, &rater, spec, &options, ledger)?
                }
                _ => self.on_responses(&comparison, &rater, identity, spec, &options, ledger)?,
            };
            let mut items: IndexMap<String, NamedItem> = names
                .into_iter()
                .zip(bias.items.drain(..).map(|change| NamedItem { change, steps: Vec::new() }))
                .collect();
            bias.entries.drain(..).for_each(|entry| items[entry.item].steps.push(entry));
            found.flagged |= bias.flagged;
            found.caveats.extend(
                bias.caveats
                    .iter()
                    .filter(|caveat| !found.caveats.contains(caveat))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            found.contrasts.push(ItemContrast {
                scorer: scorer.clone(),
                focal: groups[focal].clone(),
                reference: groups[reference].clone(),
                bias,
                items,
            });
        }
        Ok(found)
    }

    /// The human, and each AI with its name.
    fn scorers(
        &self,
        frame: &Frame,
        columns: &Columns,
        spec: &Spec,
    ) -> Result<(usize, Vec<(usize, String)>), Error> {
        if let Source::Wide(scores) = &self.source {
            return Ok((
                scores[0],
                scores[1..]
                    .iter()
                    .map(|&column| (column, frame.header(column).to_owned()))
                    .collect(),
            ));
        }
        let names = frame.level_names(&columns.required(Role::Rater)?.columns);
        let by_name = names.iter().position(|name| HUMAN.contains(&&*name.to_lowercase()));
        let human = level_named(spec.groups.humans.first(), &names, "humans")?
            .or(by_name)
            .filter(|_| spec.groups.humans.len() < 2);
        let human = human.ok_or_else(|| {
            Error::Usage(format!(
                "name the one human scorer with --humans; the raters are {}",
                sample_of(names.iter().map(String::as_str))
            ))
        })?;
        Ok((human, names.into_iter().enumerate().filter(|(level, _)| *level != human).collect()))
    }

    fn on_parameters(
        &self,
        parameters: &ParameterColumns,
        data: &Comparison,
        rater: &[u32],
        spec: &Spec,
        options: &ScoringOptions,
        ledger: &Ledger,
    ) -> Result<(ScoringBias, Vec<String>), Error> {
        let frame = &data.frame;
        let (item, names) =
            (frame.factor(&self.item.columns), frame.level_names(&self.item.columns));
        let calibration = |scorer: usize, focal: bool| {
            let mut rows = vec![None; names.len()];
            for row in (0..frame.len())
                .filter(|&row| rater[row] as usize == scorer && data.focal[row] == focal)
            {
                if let Some(earlier) = rows[item.codes()[row] as usize].replace(row) {
                    let (item, earlier) =
                        (frame.describe(&self.item.columns, row), frame.place_beside(earlier, row));
                    return Err(frame.fault(row, format!("{item} already has parameters for this group and rater on {earlier}; keep one row")));
                }
            }
            let absent = |item: usize| {
                Error::Usage(format!(
                    "item {} lacks a row for some group or rater; give it one for each",
                    quoted(&names[item])
                ))
            };
            let rows: Vec<usize> = rows
                .iter()
                .enumerate()
                .map(|(item, row)| row.ok_or_else(|| absent(item)))
                .collect::<Result<_, _>>()?;
            parameters.calibration(frame, &rows, spec)
        };
        let both = |scorer: usize| {
            Ok::<_, Error>([calibration(scorer, false)?, calibration(scorer, true)?])
        };
        ledger.use_rows(frame);
        Ok((
            ai_dif::scoring_bias(&both(data.scorers[0])?, &both(data.scorers[1])?, options)
                .map_err(explain)?,
            names,
        ))
    }

    fn on_responses(
        &self,
        data: &Comparison,
        rater: &[u32],
        identity: &Identity,
        spec: &Spec,
        options: &ScoringOptions,
        ledger: &Ledger,
    ) -> Result<(ScoringBias, Vec<String>), Error> {
        let frame = &data.frame;
        let person: Vec<usize> = identity
            .keys
            .iter()
            .filter(|key| key.role != Some(Role::Rater))
            .chain([&self.group])
            .flat_map(|key| key.columns.clone())
            .collect();
        let cell = [&person[..], &self.item.columns].concat();
        let response = frame.factor(&cell);

        // Each response's score from each scorer, and a row that it stands on.
        let mut scores = [vec![f64::NAN; response.levels()], vec![f64::NAN; response.levels()]];
        for (&scorer, scores) in data.scorers.iter().zip(&mut scores) {
            let (column, own) = if let Source::Long(column) = self.source {
                (column, Some(scorer as u32))
            } else {
                (scorer, None)
            };
            let read = Scored::read(frame, column, spec)?;
            let mut first = vec![0; response.levels()];
            for (row, &score) in
                read.quantities()?.iter().enumerate().filter(|&(row, score)| {
                    !score.is_nan() && own.is_none_or(|own| rater[row] == own)
                })
            {
                let level = response.codes()[row] as usize;
                if !std::mem::replace(&mut scores[level], score).is_nan() {
                    let (labels, earlier) =
                        (frame.describe(&cell, row), frame.place_beside(first[level], row));
                    return Err(frame.fault(
                        row,
                        format!("{labels} already has this scorer's score on {earlier}; keep one"),
                    ));
                }
                first[level] = row;
            }
        }
        let paired = |level: u32| scores.iter().all(|scores| !scores[level as usize].is_nan());
        ledger.use_rows(&frame.take(&frame.rows_where(|row| paired(response.codes()[row]))));
        let (levels, rows): (Vec<u32>, Vec<u32>) =
            (0..).zip(response.first_rows()).filter(|&(level, _)| paired(level)).unzip();
        ledger.drop_rows(frame, response.levels() - levels.len(), || {
            "a response that only one of the two scorers scored".into()
        });

        let take = |columns: &[usize]| -> Factor { frame.factor(columns).take(&rows) };
        let (people, item) = (take(&person), take(&self.item.columns));
        let names: Vec<String> = item
            .first_rows()
            .iter()
            .map(|&first| frame.label(&self.item.columns, rows[first as usize] as usize))
            .collect();
        let [human, machine] = scores
            .each_ref()
            .map(|scores| levels.iter().map(|&level| scores[level as usize]).collect::<Vec<f64>>());
        let focal: Vec<bool> = rows.iter().map(|&row| data.focal[row as usize]).collect();
        let cluster = identity
            .cluster
            .as_ref()
            .map_or_else(|| people.clone(), |cluster| take(&cluster.columns));
        let responses = Responses {
            person: &people,
            item: &item,
            item_names: &names,
            focal: &focal,
            cluster: &cluster,
            human: &human,
            machine: &machine,
        };
        let (bias, used) =
            ai_dif::scoring_bias_from_responses(responses, options).map_err(explain)?;
        Ok((bias, used.into_iter().map(|item| names[item].clone()).collect()))
    }
}
