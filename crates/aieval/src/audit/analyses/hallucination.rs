use ai_core::{Caveat, Estimate, Factor};
use ai_robust::{Citations, KnownSources};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::Identity;
use super::robustness::explain;
use crate::audit::data::{Columns, Frame, Key, Ledger, Scored, Vocabulary};
use crate::{Error, Role, Spec};

const VERDICTS: Vocabulary = [
    &[
        "unsupported",
        "hallucinated",
        "hallucination",
        "unfaithful",
        "ungrounded",
        "refuted",
        "incorrect",
    ],
    &["supported", "faithful", "grounded", "factual", "correct"],
];

/// How many claims are unsupported, and how many citations invented.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hallucination {
    /// The number of verdicts.
    pub n: usize,
    /// The share of them that say unsupported.
    pub rate: Estimate,
    /// Which verdicts were taken to say so.
    pub counted: Option<String>,
    /// That share for each group or, without groups, for each model.
    pub groups: IndexMap<String, Estimate>,
    /// If there are citations and known sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub citations: Option<Citations>,
    /// If there are claims and passages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lexical_overlap: Option<Overlap>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// The words that claims share with their passages. It is no fact check.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The rows where both have words.
    pub n: usize,
    /// Their mean Jaccard similarity.
    #[serde(flatten)]
    pub mean: Estimate,
}

pub(crate) struct ClaimColumns {
    pub verdict: Option<usize>,
    pub group: Option<Key>,
    citation: Option<(usize, KnownSources)>,
    claim_and_passage: Option<(usize, usize)>,
}

impl ClaimColumns {
    pub fn new(columns: &Columns, identity: &Identity, spec: &Spec) -> Result<Self, Error> {
        let known = |file: &ai_io::TextFile| {
            let column = columns.single(Role::Citation)?.ok_or_else(|| {
                Error::Usage(format!("--sources: {}", columns.missing(&[Role::Citation])))
            })?;
            // A line is a source; if the file is a table, so is each of its cells.
            let lines = file
                .text()
                .lines()
                .flat_map(|line| line.split([',', ';', '\t']).chain([line]))
                .map(|source| source.trim().trim_matches('"'));
            Ok::<_, Error>((column, lines.filter(|source| !source.is_empty()).collect()))
        };
        let (verdict, citation) = (
            columns.single(Role::Verdict)?,
            spec.outcomes.sources.as_ref().map(known).transpose()?,
        );
        let claim = columns.single(Role::Claim)?;
        let claim_and_passage = claim
            .map(|claim| columns.single(Role::Passage).map(|passage| Some((claim, passage?))))
            .transpose()?
            .flatten();
        if verdict.is_none() && citation.is_none() && claim_and_passage.is_none() {
            return Err(match columns.single(Role::Citation)? {
                Some(_) => Error::Missing { what: "no --sources".into(), message: "citations are checked against a list of the sources that exist; name it with --sources".into() },
                None => columns.missing(&[Role::Verdict]),
            });
        }
        Ok(Self {
            verdict,
            group: columns.optional(Role::Group)?.or(identity.with_role(Role::Model).cloned()),
            citation,
            claim_and_passage,
        })
    }

    pub fn texts(&self) -> Vec<usize> {
        self.citation
            .iter()
            .map(|(column, _)| *column)
            .chain(self.claim_and_passage.into_iter().flat_map(<[usize; 2]>::from))
            .collect()
    }

    /// An answer holds many claims, so a cell may have many rows.
    pub fn run(
        &self,
        frame: &Frame,
        identity: &Identity,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<Hallucination, Error> {
        identity.check(frame)?;
        let level = spec.inference.confidence();
        let clusters =
            |frame: &Frame| identity.sampled().map(|unit| frame.factor(&unit.columns).into_owned());
        let rate = Estimate::undefined("there are no verdicts");
        let mut found = Hallucination {
            n: 0,
            rate,
            counted: None,
            groups: IndexMap::new(),
            citations: None,
            lexical_overlap: None,
            caveats: Vec::new(),
        };
        if let Some(column) = self.verdict {
            let (read, unsupported, counted) = read_verdicts(frame, column, spec)?;
            let read = Scored::complete(vec![read], 1, ledger)?.remove(0);
            let mut verdicts =
                read.booleans("name the label that means unsupported with --positive")?;
            verdicts.iter_mut().for_each(|verdict| *verdict = *verdict == unsupported);
            let cluster = clusters(&read.frame);
            found.counted = Some(counted);
            (found.n, found.rate) = (
                verdicts.len(),
                ai_robust::rate(&verdicts, cluster.as_ref(), level).map_err(explain)?,
            );
            if let Some(group) = self.group.as_ref().filter(|group| read.frame.varies(group)) {
                let rates = ai_robust::rates_by_group(
                    &verdicts,
                    &read.frame.factor(&group.columns),
                    cluster.as_ref(),
                    level,
                )
                .map_err(explain)?;
                found.groups =
                    read.frame.level_names(&group.columns).into_iter().zip(rates).collect();
            }
            if cluster.is_none() {
                found.caveats.push(Caveat::new("independent_claims", "Each row counts as independent. If several are about one answer, name it with --case or --cluster."));
            }
            ledger.use_rows(&read.frame);
        }
        let cluster = clusters(frame)
            .unwrap_or_else(|| Factor::from_codes((0..frame.len() as u32).collect()));
        if let Some((column, known)) = &self.citation {
            let of_row = |row: usize| {
                split(frame.labels(*column).of_row(row), known)
                    .into_iter()
                    .map(move |citation| (row as u32, citation))
            };
            let (rows, cited): (Vec<u32>, Vec<&str>) = (0..frame.len()).flat_map(of_row).unzip();
            found.citations = Some(
                ai_robust::citation_accuracy(&cited, known, Some(&cluster.take(&rows)), level)
                    .map_err(explain)?,
            );
            let citing: Vec<u32> = rows.chunk_by(u32::eq).map(|same| same[0]).collect();
            ledger.drop_rows(frame, frame.len() - citing.len(), || {
                "nothing cited, so not in the check of citations".into()
            });
            ledger.use_rows(&frame.take(&citing));
        }
        if let Some((claim, passage)) = self.claim_and_passage {
            let overlap = |row: usize| {
                Some((
                    row as u32,
                    ai_robust::lexical_overlap(
                        frame.labels(claim).of_row(row),
                        frame.labels(passage).of_row(row),
                    )?,
                ))
            };
            let (rows, overlaps): (Vec<u32>, Vec<f64>) =
                (0..frame.len()).into_par_iter().filter_map(overlap).unzip();
            ledger.drop_rows(frame, frame.len() - rows.len(), || {
                "a claim or passage without words, so in no overlap".into()
            });
            let mean = ai_robust::mean_by_cluster(
                &overlaps,
                clusters(frame).map(|cluster| cluster.take(&rows)).as_ref(),
            )
            .map_err(explain)?;
            found.lexical_overlap =
                Some(Overlap { n: rows.len(), mean: mean.estimate(level).within(0.0, 1.0) });
            ledger.use_rows(&frame.take(&rows));
        }
        Ok(found)
    }
}

/// The verdicts, which of yes and no means unsupported, and that in words.
fn read_verdicts<'a>(
    frame: &Frame<'a>,
    column: usize,
    spec: &Spec,
) -> Result<(Scored<'a>, bool, String), Error> {
    let header = frame.header(column);
    if let Some(read) = Scored::read_named(frame, column, spec) {
        return Ok((read, true, format!("`{header}` is {}", spec.outcomes.positive.join(" or "))));
    }
    let read = Scored::read_usual(frame, column, VERDICTS, spec)?;
    if Scored::read_numbers(frame, column, spec).is_err() {
        return Ok((read, true, format!("`{header}` says so")));
    }
    let lowercase = header.to_lowercase();
    let words = || lowercase.split(|letter: char| !letter.is_alphabetic());
    let asks_for_support = words().any(|word| VERDICTS[1].contains(&word))
        != words().any(|word| ["not", "no", "non"].contains(&word));
    let labels = if asks_for_support { "0, false or no" } else { "1, true or yes" };
    Ok((read, !asks_for_support, format!("`{header}` is {labels}")))
}

/// A cell's citations: the items of a JSON list, or the parts between semicolons. Commas also
/// stand inside a reference, so they part only DOIs and known sources.
fn split<'a>(cell: &'a str, known: &KnownSources) -> Vec<&'a str> {
    let parts = serde_json::from_str(cell).unwrap_or_else(|_| {
        let is_whole =
            |part: &str| known.contains(part) || (part.contains("10.") && part.contains('/'));
        let at_commas = |part: &'a str| {
            if !known.contains(part) && part.split(',').all(is_whole) {
                part.split(',').collect()
            } else {
                vec![part]
            }
        };
        if known.contains(cell) {
            vec![cell]
        } else {
            cell.split([';', '\n']).flat_map(at_commas).collect()
        }
    });
    parts.into_iter().map(str::trim).filter(|part| !ai_io::is_missing(part)).collect()
}
