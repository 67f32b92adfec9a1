//! How outcomes, confidence and outputs are read.

use ai_calibration::Binning;
use ai_io::{Input, TextFile};

use super::{Opt, Setter, put};
use crate::Error;

/// How outcomes, confidence and outputs are read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutcomeSpec {
    /// The labels that count as yes.
    pub positive: Vec<String>,
    /// Turns a numeric decision into whether it reaches this.
    pub threshold: Option<f64>,
    /// How confidences are grouped.
    pub binning: Binning,
    /// The share of repeated outputs that their interval holds. The default is 0.9.
    pub central: Option<f64>,
    /// The condition that perturbations are compared with, or the model that others are.
    pub baseline: Option<String>,
    /// The largest change in a number that is no flip.
    pub tolerance: f64,
    /// The sources that exist, one a line.
    pub sources: Option<TextFile>,
}

pub(crate) const POSITIVE: Opt = Opt {
    name: "positive",
    heading: "Outcomes",
    placeholder: "LABELS",
    help: "The labels that count as yes or, in verdicts, as unsupported; all others count as no",
    default: None,
    repeats: true,
    setter: Setter::Labels(|spec| &mut spec.outcomes.positive),
};

pub(crate) const THRESHOLD: Opt = Opt {
    name: "threshold",
    heading: "Outcomes",
    placeholder: "X",
    help: "A numeric decision, or else the confidence, is positive from X up",
    default: None,
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.outcomes.threshold, Some(number))),
};

pub(crate) const BINS: Opt = Opt {
    name: "bins",
    heading: "Confidence",
    placeholder: "N",
    help: "The number of bins",
    default: Some("10"),
    repeats: false,
    setter: Setter::Whole(|spec, bins| {
        let binning = &mut spec.outcomes.binning;
        match binning {
            Binning::Quantile(_) => put(binning, Binning::Quantile(bins as usize)),
            _ => put(binning, Binning::Uniform(bins as usize)),
        }
    }),
};

pub(crate) const BINNING: Opt = Opt {
    name: "binning",
    heading: "Confidence",
    placeholder: "",
    help: "Bins of equal width, or of equal count",
    default: Some("uniform"),
    repeats: false,
    setter: Setter::Choice(&["uniform", "quantile"], |spec, word| {
        let bins = spec.outcomes.binning.bins();
        let binning = if word == "quantile" { Binning::Quantile } else { Binning::Uniform };
        put(&mut spec.outcomes.binning, binning(bins))
    }),
};

pub(crate) const CENTRAL: Opt = Opt {
    name: "central",
    heading: "Confidence",
    placeholder: "SHARE",
    help: "Without a confidence column, the share of repeated outputs that an interval holds",
    default: Some("0.9"),
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.outcomes.central, Some(number))),
};

pub(crate) const BASELINE: Opt = Opt {
    name: "baseline",
    heading: "Perturbations",
    placeholder: "NAME",
    help: "The unperturbed condition",
    default: Some("baseline, original, clean, control, none or unperturbed"),
    repeats: false,
    setter: Setter::Text(|spec, text| put(&mut spec.outcomes.baseline, Some(text.to_owned()))),
};

pub(crate) const TOLERANCE: Opt = Opt {
    name: "tolerance",
    heading: "Perturbations",
    placeholder: "X",
    help: "The largest change in a number that is no flip",
    default: Some("0"),
    repeats: false,
    setter: Setter::Number(|spec, tolerance| {
        if tolerance < 0.0 {
            return Err(Error::usage("give zero or more"));
        }
        put(&mut spec.outcomes.tolerance, tolerance)
    }),
};

pub(crate) const SOURCES: Opt = Opt {
    name: "sources",
    heading: "Citations",
    placeholder: "FILE",
    help: "The sources that exist, one a line",
    default: None,
    repeats: false,
    setter: Setter::Path(
        |spec, path| put(&mut spec.outcomes.sources, Some(Input::path(path).text()?)),
        |spec| spec.outcomes.sources = None,
    ),
};
