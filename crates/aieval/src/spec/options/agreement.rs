//! What a score means: its level of measurement, and where it passes.

use super::parse::variant;
use super::{Opt, Setter, put};

pub(crate) const LEVEL: Opt = Opt {
    name: "level",
    heading: "Agreement",
    placeholder: "",
    help: "What a difference in scores means",
    default: Some("ordinal for whole numbers, interval for others, nominal for words"),
    repeats: false,
    setter: Setter::Choice(&["nominal", "ordinal", "interval", "ratio"], |spec, word| {
        put(&mut spec.level, Some(variant(word)?))
    }),
};

pub(crate) const CUTPOINT: Opt = Opt {
    name: "cutpoint",
    heading: "Decisions",
    placeholder: "X",
    help: "A score from X up is a pass; reports how dependable that decision is",
    default: None,
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.cutpoint, Some(number))),
};
