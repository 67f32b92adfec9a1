//! What becomes of the outcome.

use std::path::PathBuf;

use serde::Deserialize;

use super::parse::variant;
use super::{Opt, Setter, add, put};
use crate::{Error, Gate};

const MOST_THREADS: u64 = 1024;

/// What is to become of the outcome. The library writes no file; a front end acts on these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutputSpec {
    /// The form of the report.
    pub format: Option<ReportFormat>,
    /// The file for the report.
    pub file: Option<PathBuf>,
    /// The file for [`Outcome::items_csv`](crate::Outcome::items_csv).
    pub items: Option<PathBuf>,
    /// The conditions for [`Outcome::check`](crate::Outcome::check).
    pub require: Vec<Gate>,
}

/// The form of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReportFormat {
    /// For a terminal.
    #[serde(alias = "txt")]
    Text,
    /// For a pull request.
    #[serde(alias = "md")]
    Markdown,
    /// For programs.
    Json,
    /// One page, with plots and methods.
    #[serde(alias = "htm")]
    Html,
}

impl OutputSpec {
    /// The format that was asked for, or else that of the file's extension, or else text.
    ///
    /// # Errors
    ///
    /// Fails if that is left to an extension of no known format.
    pub fn chosen_format(&self) -> Result<ReportFormat, Error> {
        let extension = self.file.as_ref().and_then(|file| file.extension());
        match (self.format, extension.map(|extension| extension.to_string_lossy())) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(ReportFormat::Text),
            (None, Some(extension)) => variant(&extension).map_err(|_| {
                let remedy = "use .txt, .md, .html or .json, or pass --format";
                let problem = format!("a report cannot be written as .{extension}; {remedy}");
                Error::of_option("output", problem)
            }),
        }
    }
}

/// Every command takes these.
pub(crate) const ALL: &[Opt] = &[FORMAT, OUTPUT, REQUIRE, THREADS];

const FORMAT: Opt = Opt {
    name: "format",
    heading: "Output",
    placeholder: "",
    help: "The form of the report",
    default: Some("by the extension of --output, else text"),
    repeats: false,
    setter: Setter::Choice(&["text", "markdown", "json", "html"], |spec, word| {
        put(&mut spec.output.format, Some(variant(word)?))
    }),
};

const OUTPUT: Opt = Opt {
    name: "output",
    heading: "Output",
    placeholder: "FILE",
    help: "Write the report to FILE: .txt, .md, .html or .json",
    default: None,
    repeats: false,
    setter: Setter::Path(
        |spec, path| put(&mut spec.output.file, Some(path.to_owned())),
        |spec| spec.output.file = None,
    ),
};

const REQUIRE: Opt = Opt {
    name: "require",
    heading: "Output",
    placeholder: "GATE",
    help: "Exit with 1 unless this holds for a JSON path, as in 'alpha.lower>=0.667'",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| add(&mut spec.output.require, [Gate::parse(text)?]),
        |spec| spec.output.require.clear(),
    ),
};

const THREADS: Opt = Opt {
    name: "threads",
    heading: "Output",
    placeholder: "N",
    help: "Threads to use; results do not depend on it",
    default: Some("all cores"),
    repeats: false,
    setter: Setter::Whole(|spec, threads| {
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(Error::usage(format!("give one from 1 to {MOST_THREADS}")));
        }
        put(&mut spec.threads, Some(threads as usize))
    }),
};

pub(crate) const ITEMS: Opt = Opt {
    name: "items",
    heading: "Benchmark",
    placeholder: "FILE",
    help: "Write every item's figures and flags to FILE, as CSV",
    default: None,
    repeats: false,
    setter: Setter::Path(
        |spec, path| put(&mut spec.output.items, Some(path.to_owned())),
        |spec| spec.output.items = None,
    ),
};
