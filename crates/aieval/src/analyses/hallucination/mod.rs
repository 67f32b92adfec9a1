//! How many claims are unsupported, and how many citations invented?

mod assess;
mod citations;
mod present;
mod tables;
mod verdicts;

use ai_core::{Caveat, Estimate};
use ai_robust::Citations;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::citations::Cited;
use super::robustness::explain;
use crate::data::{FilesAre, Frame, Key};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, Subject, one};
use crate::spec::options::outcomes::{POSITIVE, SOURCES};
use crate::{Analysis, Error, Role};

pub(super) const INFO: Info = Info {
    name: "hallucination",
    question: "How many claims are unsupported, and how many citations invented?",
    example: "claims.csv --cluster answer --sources dois.txt",
    roles: &[Role::Verdict, Role::Citation, Role::Claim, Role::Passage],
    options: &[&[POSITIVE, SOURCES]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 80.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// How many claims are unsupported, and how many citations invented.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub citations: Option<Citations>,
    /// If there are claims and passages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lexical_overlap: Option<Overlap>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// The words that claims share with their passages. It is no fact check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The rows where both have words.
    pub n: usize,
    /// Their mean Jaccard similarity.
    #[serde(flatten)]
    pub mean: Estimate,
}

impl Hallucination {
    fn worst_first(&self) -> Vec<(&String, &Estimate)> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by(|a, b| crate::present::charts::descending(a.1, b.1));
        groups
    }
}

struct Columns {
    verdict: Option<usize>,
    group: Option<Key>,
    cited: Option<Cited>,
    claim_and_passage: Option<[usize; 2]>,
    /// The first of those that there is.
    subject: usize,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let columns = cx.columns;
    let verdict = columns.single(Role::Verdict)?;
    let cited =
        cx.spec.outcomes.sources.as_ref().map(|file| Cited::new(columns, file)).transpose()?;
    let claim_and_passage = match columns.single(Role::Claim)? {
        Some(claim) => columns.single(Role::Passage)?.map(|passage| [claim, passage]),
        None => None,
    };
    let subject = verdict.or(cited.as_ref().map(|cited| cited.column));
    let Some(subject) = subject.or(claim_and_passage.map(|[claim, _]| claim)) else {
        return Err(match columns.single(Role::Citation)? {
            Some(_) => Error::missing(
                "no --sources",
                "citations are checked against a list of the sources that exist; name it with --sources",
            ),
            None => columns.missing(&[Role::Verdict]),
        });
    };
    let group = columns.optional(Role::Group)?.or(cx.identity.with_role(Role::Model).cloned());
    Ok(one(Columns { verdict, group, cited, claim_and_passage, subject }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let cited = self.cited.iter().map(|cited| cited.column);
        Needs {
            labels: self.group.as_ref().map(|group| group.columns.clone()).unwrap_or_default(),
            texts: cited.chain(self.claim_and_passage.into_iter().flatten()).collect(),
            values: Vec::from_iter(self.verdict),
            ..Needs::of(Subject::Rows(self.subject))
        }
    }

    /// An answer holds many claims, so a cell may have many rows.
    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let frame = slice.frame;
        cx.identity.check(frame)?;
        let mut found = Hallucination {
            n: 0,
            rate: Estimate::undefined("there are no verdicts"),
            counted: None,
            groups: IndexMap::new(),
            citations: None,
            lexical_overlap: None,
            caveats: Vec::new(),
        };
        if let Some(column) = self.verdict {
            verdicts::count(&mut found, frame, column, self.group.as_ref(), cx)?;
        }
        if let Some(cited) = &self.cited {
            found.citations = Some(cited.check(frame, cx)?);
        }
        if let Some(columns) = self.claim_and_passage {
            found.lexical_overlap = Some(overlap(frame, columns, cx)?);
        }
        Ok(found.into())
    }
}

fn overlap(frame: &Frame, columns: [usize; 2], cx: &Context) -> Result<Overlap, Error> {
    let [claims, passages] = columns.map(|column| frame.labels(column));
    let of_row = |row: usize| {
        ai_core::control::checkpoint();
        Some((row as u32, ai_robust::lexical_overlap(claims.of_row(row), passages.of_row(row))?))
    };
    let (rows, overlaps): (Vec<u32>, Vec<f64>) =
        (0..frame.len()).into_par_iter().filter_map(of_row).unzip();
    cx.ledger.drop_rows(frame, frame.len() - rows.len(), || {
        "a claim or passage without words, so in no overlap".into()
    });
    let cluster = cx.identity.sampled_units(frame).map(|cluster| cluster.take(&rows));
    let mean = ai_robust::mean_by_cluster(&overlaps, cluster.as_ref()).map_err(explain)?;
    cx.ledger.use_rows(&frame.take(&rows));
    Ok(Overlap {
        n: rows.len(),
        mean: mean.estimate(cx.spec.inference.confidence()).within(0.0, 1.0),
    })
}
