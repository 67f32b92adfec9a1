//! Every setting of every command.

mod config;
mod names;
pub(crate) mod options;
mod role;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ai_core::{Control, Inference};
use ai_io::{Decimal, Reader};
use ai_reliability::Level;
use ai_report::Module;

pub use self::config::Config;
pub(crate) use self::names::split_names;
pub use self::options::comparison::{Better, ComparisonSpec, Missing};
pub use self::options::design::DesignSpec;
pub use self::options::groups::GroupSpec;
pub use self::options::health::HealthSpec;
pub use self::options::outcomes::OutcomeSpec;
pub use self::options::output::{OutputSpec, ReportFormat};
pub use self::options::plan::PlanSpec;
pub use self::options::reading::{AsIs, Duplicates, Filter, LabelCase, WideSpec};
pub use self::options::{Opt, OptKind};
pub use self::role::Role;
use crate::Error;
use crate::error::{nearest, quoted};

/// How to read a table and what to ask of it. Set the fields, or use [`Spec::set`] with the
/// names and values of the command line's options.
///
/// An entry in a list of columns or labels may hold several, separated by commas. They are told
/// apart once the data's own names are known, so a name may hold a comma too.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Spec {
    /// The files and folders that [`Spec::inputs`] gives.
    pub files: Vec<PathBuf>,
    /// The columns that take each role. Other roles are found by their headers.
    pub roles: BTreeMap<Role, Vec<String>>,
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// How a table with a column for each rater or model is read.
    pub wide: WideSpec,
    /// Gives one result for each combination of these columns' values.
    pub by: Vec<String>,
    /// Keeps only the rows that match.
    pub filters: Vec<Filter>,
    /// What to do with two rows for one cell. Without it they are an error.
    pub duplicates: Option<Duplicates>,
    /// The order of word labels, lowest first.
    pub order: Vec<String>,
    /// The decimal mark, where the numbers could be read with either.
    pub decimal: Option<Decimal>,
    /// What to do with labels that look alike. Without it they are an error.
    pub label_case: Option<LabelCase>,
    /// The values that stand for no score.
    pub missing_codes: Vec<String>,
    /// What is taken as it stands, though it looks suspect.
    pub as_is: Vec<AsIs>,
    /// The confidence level, resamples and seed.
    pub inference: Inference,
    /// The level of measurement for agreement.
    pub level: Option<Level>,
    /// The score from which a case passes.
    pub cutpoint: Option<f64>,
    /// The design of a G-study.
    pub design: DesignSpec,
    /// The questions of a D-study.
    pub plan: PlanSpec,
    /// How groups are compared.
    pub groups: GroupSpec,
    /// How outcomes, confidence and outputs are read.
    pub outcomes: OutcomeSpec,
    /// How a benchmark is examined.
    pub health: HealthSpec,
    /// How models are compared, and judges set against people.
    pub comparison: ComparisonSpec,
    /// The module scores given to `dashboard`.
    pub module_scores: BTreeMap<Module, f64>,
    /// The modules' relative weights. The default is equal.
    pub weights: BTreeMap<Module, f64>,
    /// What is to become of the outcome.
    pub output: OutputSpec,
    /// The number of threads to work on. No result depends on it.
    pub threads: Option<usize>,
    /// Hears of progress, and can cancel. Without it and without `threads`, the work runs on the
    /// caller's rayon pool.
    pub control: Option<Control>,
    /// Who set each option.
    origins: BTreeMap<&'static str, Origin>,
}

/// The caller's settings override a file's, whichever come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    File,
    Caller,
}

impl Spec {
    /// Applies one option by its name on the command line, without the dashes. An option that can
    /// be repeated adds to what is set. `sources` and `conditioner` read the files that they name.
    /// The order in which different options are set changes nothing.
    ///
    /// ```
    /// let mut spec = aieval::Spec::default();
    /// spec.set("n", "judge=1..3")?;
    /// assert_eq!(spec.plan.sizes, [("judge".to_owned(), vec![1, 2, 3])]);
    /// # Ok::<(), aieval::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if there is no such option, or the value does not have its form.
    pub fn set(&mut self, option: &str, value: &str) -> Result<(), Error> {
        self.set_all(option, [value])
    }

    /// As [`Spec::set`], with a list of values.
    ///
    /// ```
    /// let mut spec = aieval::Spec::default();
    /// spec.set_all("order", ["No, never", "Sometimes", "Yes, always"])?;
    /// assert_eq!(spec.order.len(), 3);
    /// # Ok::<(), aieval::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Spec::set`], and if the option takes only one value.
    pub fn set_all(
        &mut self,
        option: &str,
        values: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<(), Error> {
        let Some(known) = Opt::named(option) else {
            let hint = nearest(option, Self::options());
            return Err(Error::usage(format!(
                "there is no such option as {}{hint}",
                quoted(option)
            )));
        };
        self.take(known, &Vec::from_iter(values), Origin::Caller)
    }

    /// The name of every option that [`Spec::set`] takes.
    pub fn options() -> impl Iterator<Item = &'static str> {
        Opt::all().iter().map(Opt::name)
    }

    fn take(
        &mut self,
        option: &Opt,
        values: &[impl AsRef<OsStr>],
        origin: Origin,
    ) -> Result<(), Error> {
        let earlier = self.origins.get(option.name()).copied();
        if earlier > Some(origin) {
            return Ok(());
        }
        if earlier == Some(Origin::File) || !option.repeats() {
            option.clear(self);
        }
        option.apply(self, values)?;
        self.origins.insert(option.name(), origin);
        Ok(())
    }

    /// The [`files`](Spec::files), for [`run_files`](crate::run_files). `-` is standard input.
    ///
    /// # Errors
    ///
    /// Fails if standard input is named and cannot be read.
    pub fn inputs(&self) -> Result<Vec<ai_io::Input>, Error> {
        let input = |path: &PathBuf| {
            if path == Path::new("-") {
                Ok(ai_io::Input::stream("standard input", std::io::stdin().lock())?)
            } else {
                Ok(ai_io::Input::path(path))
            }
        };
        self.files.iter().map(input).collect()
    }

    /// Every file and folder that the settings have read or will read, so that none is written over.
    pub fn paths_read(&self) -> impl Iterator<Item = &Path> {
        let side_files = self.groups.conditioner_file.iter().chain(&self.outcomes.sources);
        self.files.iter().map(PathBuf::as_path).chain(side_files.map(|file| Path::new(file.name())))
    }

    /// A reader that knows which headers to look for.
    pub fn reader(&self) -> Reader {
        let reader = Reader::new()
            .expecting(
                Role::ALL
                    .iter()
                    .flat_map(|role| role.headers().iter().chain(role.likely_headers())),
            )
            .expecting(
                self.named_columns()
                    .chain(&self.wide.columns)
                    .flat_map(|entry| names::candidates(entry)),
            );
        let names = self.named_columns().chain(self.selecting_columns());
        let names_sheets = names
            .flat_map(|entry| names::candidates(entry))
            .any(|name| name.eq_ignore_ascii_case("sheet"));
        match &self.sheet {
            Some(sheet) => reader.sheet(sheet),
            None if names_sheets => reader.every_sheet(),
            None => reader,
        }
    }

    fn named_columns(&self) -> impl Iterator<Item = &String> {
        self.roles.values().flatten().chain(&self.by).chain(self.design.factors())
    }

    /// Whether an option makes this column a role, a facet or a slice.
    pub(crate) fn gives_a_role(&self, header: &str) -> bool {
        self.named_columns().any(|name| name.to_lowercase() == header.to_lowercase())
    }

    /// The columns that choose rows, by `--by` or `--where`.
    pub(crate) fn selecting_columns(&self) -> impl Iterator<Item = &String> {
        self.by.iter().chain(self.filters.iter().map(|filter| &filter.column))
    }

    /// Whether an option may name the text or the gold of a log, which are costly to read.
    pub(crate) fn names_text(&self) -> bool {
        let named = self.roles.values().flatten().chain(self.selecting_columns());
        named
            .flat_map(|entry| names::candidates(entry))
            .any(|name| matches!(Role::named(name), Some(Role::Text | Role::Gold)))
    }

    /// The settings with one column in each entry, and the design's notation spelled out.
    pub(crate) fn fitted_to(&self, headers: &[String]) -> Result<Self, Error> {
        let mut spec = self.clone();
        let roles = Role::ALL.iter().map(|role| role.name());
        let known = headers.iter().map(String::as_str).chain(roles);
        for option in Opt::all() {
            if let Some(columns) = option.columns(&mut spec) {
                *columns = split_names(columns, known.clone());
            }
        }
        if spec.groups.conditioner_file.is_none() {
            spec.groups.conditioners = split_names(&spec.groups.conditioners, known);
        }
        spec.design.spell_out()?;
        Ok(spec)
    }

    /// Does `work` under the handle and on the threads that were asked for.
    pub(crate) fn controlled<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let control = match (self.control.clone(), self.threads) {
            (None, None) => return work(),
            (Some(control), None) => control,
            (control, Some(threads)) => control.unwrap_or_default().threads(threads),
        };
        control.run(work)?
    }
}
