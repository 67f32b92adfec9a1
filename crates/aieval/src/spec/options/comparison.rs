//! How models are compared, and judges set against people.

use serde::Deserialize;

use super::parse::variant;
use super::{Opt, Setter, outcomes, put};

/// How models are compared, and judges set against people.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ComparisonSpec {
    /// The largest drop from the [baseline](crate::OutcomeSpec::baseline) that passes. The default is none.
    pub margin: Option<f64>,
    /// Which end of the scale is good.
    pub better: Better,
    /// What a gate makes of the scores that a candidate lacks.
    pub missing: Missing,
    /// A judge's handicap in the alternative annotator test. The default is 0.2.
    pub epsilon: Option<f64>,
    /// The width of interval to count the human labels needed for.
    pub width: Option<f64>,
}

/// What a regression gate makes of the scores that a candidate lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Missing {
    /// It passes only if it would with the worst score in their place.
    #[default]
    Worst,
    /// It judges the shared cases alone.
    Ignore,
}

/// Which scores are the good ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Better {
    /// As with accuracy.
    #[default]
    Higher,
    /// As with an error rate or a cost.
    Lower,
}

pub(crate) const BETTER: Opt = Opt {
    name: "better",
    heading: "Comparison",
    placeholder: "",
    help: "Which scores are the good ones",
    default: Some("higher"),
    repeats: false,
    setter: Setter::Choice(&["higher", "lower"], |spec, word| {
        put(&mut spec.comparison.better, variant(word)?)
    }),
};

pub(crate) const BASELINE: Opt = Opt {
    heading: "Regression gate",
    help: "The model or file that others must not be worse than. Exits with 1 if one is, and 3 if \
        that is unclear",
    default: None,
    ..outcomes::BASELINE
};

pub(crate) const MISSING: Opt = Opt {
    name: "missing",
    heading: "Regression gate",
    placeholder: "",
    help: "Whether a pass must hold if the scores that a candidate lacks were the worst",
    default: Some("worst"),
    repeats: false,
    setter: Setter::Choice(&["worst", "ignore"], |spec, word| {
        put(&mut spec.comparison.missing, variant(word)?)
    }),
};

pub(crate) const MARGIN: Opt = Opt {
    name: "margin",
    heading: "Regression gate",
    placeholder: "X",
    help: "The largest drop that passes, in the units of the scores",
    default: Some("0"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.comparison.margin, Some(number))),
};

pub(crate) const EPSILON: Opt = Opt {
    name: "epsilon",
    heading: "Judges and scorers",
    placeholder: "X",
    help: "A judge's handicap for being cheaper: 0.2 against experts, 0.1 against crowd workers",
    default: Some("0.2"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.comparison.epsilon, Some(number))),
};

pub(crate) const WIDTH: Opt = Opt {
    name: "width",
    heading: "Judges and scorers",
    placeholder: "X",
    help: "Count the human labels needed for an interval this wide",
    default: Some("a tenth of the range of the scores"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.comparison.width, Some(number))),
};
