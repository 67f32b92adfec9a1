use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// The Jaccard similarity of two texts' sets of words, in any script; `None` if either has none.
///
/// This is no fact check: a claim and its denial share nearly every word.
///
/// ```
/// let overlap = ai_robust::lexical_overlap("The drug is safe.", "the drug is NOT safe");
/// assert_eq!(overlap, Some(0.8));
/// ```
pub fn lexical_overlap(claim: &str, passage: &str) -> Option<f64> {
    let [claim, passage] =
        [claim, passage].map(|text| text.nfkc().collect::<String>().to_lowercase());
    let [claim, passage] =
        [&claim, &passage].map(|text| text.unicode_words().collect::<BTreeSet<_>>());
    let shared = claim.intersection(&passage).count();
    (!claim.is_empty() && !passage.is_empty())
        .then(|| shared as f64 / (claim.len() + passage.len() - shared) as f64)
}
