use std::collections::{BTreeMap, HashSet};

use ai_core::{Confidence, Estimate, Factor, control};
use serde::{Deserialize, Serialize};

use crate::{Error, rate};

/// What may stand before a DOI, in the order in which it does.
const DOI_PREFIXES: [&str; 8] =
    ["https://", "http://", "www.", "dx.", "doi.org/", "doi:", "doi", " "];

/// The sources that exist. Letter case, spacing and a closing full stop do not matter, and a DOI
/// matches whatever URL or `doi:` stands before it.
#[derive(Clone, Debug, Default)]
pub struct KnownSources(HashSet<String>);

impl<S: AsRef<str>> FromIterator<S> for KnownSources {
    fn from_iter<I: IntoIterator<Item = S>>(sources: I) -> Self {
        Self(sources.into_iter().map(|source| canonical(source.as_ref())).collect())
    }
}

impl KnownSources {
    /// Whether a citation names one of them.
    pub fn contains(&self, citation: &str) -> bool {
        self.0.contains(&canonical(citation))
    }
}

fn canonical(citation: &str) -> String {
    let text = citation.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let text = text.trim_end_matches('.');
    let mut bare = text;
    for prefix in DOI_PREFIXES {
        bare = bare.strip_prefix(prefix).unwrap_or(bare);
    }
    if bare.starts_with("10.") { bare.replace("%2f", "/") } else { text.to_owned() }
}

/// How many citations are of sources that exist. A real source may still not support the claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Citations {
    /// The number of citations.
    pub n: usize,
    /// The share that are known.
    pub exists_rate: Estimate,
    /// The others, the most cited first.
    pub invented: Vec<Invented>,
}

/// A citation of no known source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invented {
    /// One way in which it was written.
    pub citation: String,
    /// How often it was cited.
    pub times: usize,
}

/// Checks each citation against the `known` sources.
///
/// ```
/// let known = ["10.1000/ABC"].into_iter().collect();
/// let cited = ["https://doi.org/10.1000/abc", "doi: 10.1000/xyz"];
/// let found = ai_robust::citation_accuracy(&cited, &known, None, ai_robust::Confidence::P95)?;
/// assert_eq!((found.exists_rate.value, &*found.invented[0].citation), (Some(0.5), cited[1]));
/// # Ok::<(), ai_robust::Error>(())
/// ```
///
/// # Errors
///
/// Fails if `cluster` differs from `cited` in length.
pub fn citation_accuracy(
    cited: &[&str],
    known: &KnownSources,
    cluster: Option<&Factor>,
    confidence: Confidence,
) -> Result<Citations, Error> {
    let mut exists = Vec::with_capacity(cited.len());
    let mut invented: BTreeMap<String, (&str, usize)> = BTreeMap::new();
    for &citation in cited {
        control::checkpoint();
        let source = canonical(citation);
        let is_known = known.0.contains(&source);
        exists.push(is_known);
        if !is_known {
            let (spelling, times) = invented.entry(source).or_insert((citation, 0));
            *spelling = citation.min(spelling);
            *times += 1;
        }
    }
    let mut invented: Vec<Invented> = invented
        .into_values()
        .map(|(citation, times)| Invented { citation: citation.to_owned(), times })
        .collect();
    invented.sort_by_key(|found| std::cmp::Reverse(found.times));
    Ok(Citations {
        n: cited.len(),
        exists_rate: rate(&exists, cluster, confidence)?.or_reason("nothing is cited"),
        invented,
    })
}
