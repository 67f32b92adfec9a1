//! How intervals are computed.

use ai_core::Inference;

use super::{Opt, Setter, put};

/// Every command on a table takes these.
pub(crate) const ALL: &[Opt] = &[CONFIDENCE_LEVEL, RESAMPLES, SEED];

const CONFIDENCE_LEVEL: Opt = Opt {
    name: "confidence-level",
    heading: "Intervals",
    placeholder: "LEVEL",
    help: "The confidence level of every interval",
    default: Some("0.95"),
    repeats: false,
    setter: Setter::Number(|spec, level| {
        let now = spec.inference;
        put(&mut spec.inference, Inference::new(level, now.resamples(), now.seed())?)
    }),
};

const RESAMPLES: Opt = Opt {
    name: "resamples",
    heading: "Intervals",
    placeholder: "N",
    help: "Bootstrap resamples",
    default: Some("1000"),
    repeats: false,
    setter: Setter::Whole(|spec, resamples| {
        let (level, seed) = (spec.inference.confidence().level(), spec.inference.seed());
        put(&mut spec.inference, Inference::new(level, resamples as usize, seed)?)
    }),
};

const SEED: Opt = Opt {
    name: "seed",
    heading: "Intervals",
    placeholder: "N",
    help: "The seed of all resampling",
    default: Some("0"),
    repeats: false,
    setter: Setter::Whole(|spec, seed| {
        let (level, resamples) = (spec.inference.confidence().level(), spec.inference.resamples());
        put(&mut spec.inference, Inference::new(level, resamples, seed)?)
    }),
};
