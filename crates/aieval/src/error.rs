use std::fmt;
use std::sync::Arc;

use ai_core::control::Stopped;
use ai_io::Place;

use crate::Opt;

/// Why a command gave no outcome. Its message names the cause and the remedy.
///
/// ```
/// use aieval::{ErrorKind, Spec};
///
/// let error = Spec::default().set("confidence-level", "95").unwrap_err();
/// assert_eq!((error.kind(), error.option()), (ErrorKind::Usage, Some("confidence-level")));
/// assert!(error.spelled(|name| name.replace('-', "_")).starts_with("confidence_level `95`"));
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    kind: ErrorKind,
    message: String,
    /// What is missing, in a few words.
    lack: Option<String>,
    /// Whether the scores are lists, so that the work can start again with a row for each item.
    is_of_lists: bool,
    place: Option<Place>,
    option: Option<&'static str>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read.
    Read,
    /// A setting is malformed, or does not fit the table.
    Usage,
    /// A value in the data cannot be used.
    Data,
    /// The table lacks a column that the analysis needs. `audit` skips such an analysis.
    Missing,
    /// The data is sound but cannot support the analysis. `audit` skips such an analysis.
    Unsupported,
    /// The work was cancelled through its [`Control`](crate::Control).
    Cancelled,
}

impl Error {
    /// Which kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file and line at fault, if there is one.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The option at fault, by its name in [`Spec::set`](crate::Spec::set), if there is one.
    pub fn option(&self) -> Option<&'static str> {
        self.0.option
    }

    /// The message, with each `--option` written as `spell` gives it. See [`Opt::respell`].
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        Opt::respell(&self.0.message, spell)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Parts {
            kind,
            message,
            lack: None,
            is_of_lists: false,
            place: None,
            option: None,
            source: None,
        }))
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// An option that does not fit the table.
    pub(crate) fn of_option(option: &'static str, problem: impl fmt::Display) -> Self {
        Self::usage(format!("--{option}: {problem}")).blaming(option)
    }

    /// `lack` is what a list of skipped analyses says, and `message` also has the remedy.
    pub(crate) fn missing(lack: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Missing, message).lacking(lack)
    }

    /// The same error, as one of a column that is missing.
    pub(crate) fn lacking(mut self, lack: impl Into<String>) -> Self {
        self.0.lack = Some(lack.into());
        self.of_kind(ErrorKind::Missing)
    }

    pub(crate) fn data(place: Place, problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Data, format!("{place}: {problem}")).at(place)
    }

    /// Another crate's error, in its own words.
    pub(crate) fn wrap(
        kind: ErrorKind,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::new(kind, source.to_string()).caused_by(source)
    }

    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn blaming(mut self, option: &'static str) -> Self {
        self.0.option = Some(option);
        self
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn of_lists(mut self) -> Self {
        self.0.is_of_lists = true;
        self
    }

    pub(crate) fn is_of_lists(&self) -> bool {
        self.0.is_of_lists
    }

    /// The same error in other words, which are made from the present ones.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// Whether the rest of a command can go on without the analysis that gave this.
    pub(crate) fn is_skippable(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Missing | ErrorKind::Unsupported)
    }

    /// The cause as a list of skipped analyses gives it.
    pub(crate) fn reason(&self) -> &str {
        match &self.0.lack {
            Some(lack) if self.0.kind == ErrorKind::Missing => lack,
            _ => &self.0.message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl From<ai_io::Error> for Error {
    fn from(source: ai_io::Error) -> Self {
        let place = source.place().cloned();
        let mut error = Self::wrap(ErrorKind::Read, source);
        error.0.place = place;
        error
    }
}

impl From<ai_core::SettingError> for Error {
    fn from(source: ai_core::SettingError) -> Self {
        Self::wrap(ErrorKind::Usage, source)
    }
}

impl From<Stopped> for Error {
    fn from(source: Stopped) -> Self {
        match source {
            Stopped::Cancelled => Self::wrap(ErrorKind::Cancelled, source),
            _ => Self::wrap(ErrorKind::Usage, source).blaming("threads"),
        }
    }
}

/// A label as a message quotes it, cut short if it is long.
pub(crate) fn quoted(label: &str) -> String {
    const LONGEST: usize = 80;
    match label.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("`{}…`", &label[..cut]),
        None => format!("`{label}`"),
    }
}

/// Some of `names`, for a message.
pub(crate) fn sample_of(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 20;
    let more = names.len().saturating_sub(SHOWN);
    let mut shown: Vec<String> = names.take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    ai_report::format::listed(shown)
}

/// " (did you mean …?)" if one of `names` is close to `wrong`.
pub(crate) fn nearest(wrong: &str, names: impl Iterator<Item = impl AsRef<str>>) -> String {
    const CLOSE: f64 = 0.85;
    // Likeness costs the product of two lengths.
    const MOST_NAMES: usize = 10_000;
    const LONGEST_NAME: usize = 200;
    let wrong = wrong.to_lowercase();
    let best = names
        .take(MOST_NAMES)
        .filter(|name| name.as_ref().len() < LONGEST_NAME)
        .map(|name| (strsim::jaro_winkler(&wrong, &name.as_ref().to_lowercase()), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match best {
        Some((likeness, name)) if likeness > CLOSE => {
            format!(" (did you mean {}?)", quoted(name.as_ref()))
        }
        _ => String::new(),
    }
}
