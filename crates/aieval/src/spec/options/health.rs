//! How a benchmark is examined.

use super::{Opt, Setter, put};

/// How a benchmark is examined.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HealthSpec {
    /// The difference between models to count the cases needed for, in the units of the scores.
    /// The default is 2% of their range.
    pub difference: Option<f64>,
    /// The cosine from which two embeddings are duplicates. The default is 0.9.
    pub similarity: Option<f64>,
    /// The folder or hub name of a sentence encoder. It needs the feature `encoder`.
    pub encoder: Option<String>,
}

pub(crate) const DIFFERENCE: Opt = Opt {
    name: "difference",
    heading: "Comparison",
    placeholder: "X",
    help: "Count the cases needed to detect this gap between models, in the units of the scores",
    default: Some("2% of the range of the scores"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.health.difference, Some(number))),
};

pub(crate) const ENCODER: Opt = Opt {
    name: "encoder",
    heading: "Benchmark",
    placeholder: "MODEL",
    help: "Also find paraphrases, with this sentence encoder: a folder, or a hub name such as \
        sentence-transformers/all-MiniLM-L6-v2",
    default: None,
    repeats: false,
    setter: Setter::NameOrPath(
        |spec, text| put(&mut spec.health.encoder, Some(text.to_owned())),
        |spec| spec.health.encoder = None,
    ),
};

pub(crate) const SIMILARITY: Opt = Opt {
    name: "similarity",
    heading: "Benchmark",
    placeholder: "X",
    help: "The cosine from which two embeddings are duplicates",
    default: Some("0.9"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.health.similarity, Some(number))),
};
