//! The share of verdicts that say unsupported.

use ai_core::Caveat;

use super::{Hallucination, explain};
use crate::data::{Frame, Key, Scored, Vocabulary};
use crate::engine::Context;
use crate::spec::split_names;
use crate::{Error, Spec};

const UNSUPPORTED: &[&str] = &[
    "unsupported",
    "hallucinated",
    "hallucination",
    "unfaithful",
    "ungrounded",
    "refuted",
    "incorrect",
];
const SUPPORTED: &[&str] = &["supported", "faithful", "grounded", "factual", "correct"];
const VERDICTS: Vocabulary = [UNSUPPORTED, SUPPORTED];

/// A column of verdicts, as ones and zeros.
struct Verdicts<'a> {
    read: Scored<'a>,
    /// Whether a one means unsupported.
    one_is_unsupported: bool,
    /// That in words.
    counted: String,
}

pub(super) fn count(
    found: &mut Hallucination,
    frame: &Frame,
    column: usize,
    group: Option<&Key>,
    cx: &Context,
) -> Result<(), Error> {
    let Verdicts { read, one_is_unsupported, counted } = read(frame, column, cx.spec)?;
    let read = Scored::complete(vec![read], 1, cx.ledger)?.remove(0);
    let mut unsupported = read.booleans("name the label that means unsupported with --positive")?;
    for verdict in &mut unsupported {
        *verdict = *verdict == one_is_unsupported;
    }
    let (frame, level) = (&read.frame, cx.spec.inference.confidence());
    let cluster = cx.identity.sampled_units(frame);
    found.n = unsupported.len();
    found.counted = Some(counted);
    found.rate = ai_robust::rate(&unsupported, cluster.as_deref(), level).map_err(explain)?;
    if let Some(group) = group.filter(|group| frame.varies(group)) {
        let group = frame.labelled(&group.columns);
        found.groups = ai_robust::rates_by_group(&unsupported, &group, cluster.as_deref(), level)
            .map_err(explain)?;
    }
    if cluster.is_none() {
        let message = "Each row counts as independent. If several are about one answer, name it with --case \
                       or --cluster.";
        found.caveats.push(Caveat::new("independent_claims", message));
    }
    cx.ledger.use_rows(frame);
    Ok(())
}

fn read<'a>(frame: &Frame<'a>, column: usize, spec: &Spec) -> Result<Verdicts<'a>, Error> {
    let header = frame.header(column);
    if let Some(read) = Scored::read_named(frame, column, spec) {
        let known = match &**frame.values(column) {
            ai_io::Column::Labels(labels) => labels.names().collect(),
            ai_io::Column::Numbers(_) => Vec::new(),
        };
        let labels = split_names(&spec.outcomes.positive, known.iter()).join(" or ");
        return Ok(Verdicts {
            read,
            one_is_unsupported: true,
            counted: format!("`{header}` is {labels}"),
        });
    }
    let read = Scored::read_usual(frame, column, VERDICTS, spec)?;
    if Scored::read_numbers(frame, column, spec).is_err() {
        return Ok(Verdicts {
            read,
            one_is_unsupported: true,
            counted: format!("`{header}` says so"),
        });
    }
    // With numbers, only the header says what a one stands for.
    let lowercase = header.to_lowercase();
    let has_any = |words: &[&str]| {
        lowercase.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
    };
    let asks_for_support = has_any(SUPPORTED) != has_any(&["not", "no", "non"]);
    let labels = if asks_for_support { "0, false or no" } else { "1, true or yes" };
    Ok(Verdicts {
        read,
        one_is_unsupported: !asks_for_support,
        counted: format!("`{header}` is {labels}"),
    })
}
