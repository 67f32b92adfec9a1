use ai_io::Place;

/// Why a command gave no outcome. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    Read(#[from] ai_io::Error),
    /// A setting is malformed, or does not fit the table.
    #[error("{0}")]
    Usage(String),
    /// A value in the data cannot be used.
    #[error("{place}: {problem}")]
    Data {
        /// Where it is.
        place: Place,
        /// The cause and the remedy.
        problem: String,
    },
    /// The table lacks a column that the analysis needs. `audit` skips such an analysis.
    #[error("{message}")]
    Missing {
        /// What is missing, in a few words.
        what: String,
        /// The same with the columns that there are, and the remedy.
        message: String,
    },
    /// The data is sound but cannot support the analysis. `audit` skips such an analysis.
    #[error("{0}")]
    Unsupported(String),
}

impl From<ai_core::SettingError> for Error {
    fn from(error: ai_core::SettingError) -> Self {
        Self::Usage(error.to_string())
    }
}

/// A label as a message quotes it, cut short if it is long.
pub(crate) fn quoted(label: &str) -> String {
    match label.char_indices().nth(80) {
        Some((cut, _)) => format!("`{}…`", &label[..cut]),
        None => format!("`{label}`"),
    }
}

/// Some of `names`, for a message.
pub(crate) fn sample_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 20;
    let more = names.len().saturating_sub(SHOWN);
    let shown = names.take(SHOWN).map(quoted);
    ai_report::format::listed(shown.chain((more > 0).then(|| format!("{more} more"))))
}

/// "; did you mean …?" if one of `names` is close to `wrong`.
pub(crate) fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&wrong.to_lowercase(), &name.to_lowercase());
    let best = names
        .take(10_000)
        .filter(|name| name.len() < 200)
        .map(|name| (likeness(name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|&(likeness, _)| likeness > 0.85)
        .map_or(String::new(), |(_, name)| format!(" (did you mean {}?)", quoted(name)))
}
