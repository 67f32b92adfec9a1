//! Where a report goes, and in which form.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use aieval::report::{Document, Section};
use aieval::{Check, Gate, Outcome, OutputSpec, ReportFormat};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail};

use crate::files::{replace, resolved};

/// The width of text in a pipe, and the most in a terminal.
const TEXT_WIDTH: usize = 100;

pub struct Destination {
    /// A paragraph to go before the report.
    pub preface: String,
    format: ReportFormat,
    file: Option<PathBuf>,
    items: Option<PathBuf>,
    gates: Vec<Gate>,
    reads_folders: bool,
}

impl Destination {
    /// Checks the destination before any work is done.
    pub fn new(output: &OutputSpec, inputs: &[&Path]) -> Result<Self> {
        let format = output.chosen_format()?;
        let file = output.file.clone().filter(|file| file != Path::new("-"));
        let mut taken: Vec<(&Path, &str)> = inputs.iter().map(|&input| (input, "input")).collect();
        for (option, path) in [("-o", &file), ("--items", &output.items)] {
            let Some(path) = path else { continue };
            let own = resolved(path)?;
            let is_same =
                |(other, _): &&(&Path, &str)| resolved(other).is_ok_and(|other| other == own);
            if let Some((other, what)) = taken.iter().find(is_same) {
                bail!(
                    "{option}: that would replace the {what} {}; choose another name",
                    other.display()
                );
            }
            taken.push((path, "report"));
        }
        Ok(Self {
            preface: String::new(),
            format,
            file,
            items: output.items.clone(),
            gates: output.require.clone(),
            reads_folders: inputs.iter().any(|input| input.is_dir()),
        })
    }

    /// Writes the report, and returns where any gate fails.
    pub fn write(&self, outcome: &Outcome) -> Result<Check> {
        if self.reads_folders {
            self.spare_the_inputs(outcome)?;
        }
        let check = outcome.check(&self.gates)?;
        if let Some(file) = &self.items {
            let table = outcome
                .items_csv()
                .context("--items: no benchmark was examined; `aieval health` says why")?;
            replace(file, &table)?;
        }
        let render = || outcome.render_with(self.format, |document| self.add_preface(document));
        match (&self.file, self.format) {
            (Some(file), _) => replace(file, &render())?,
            (None, ReportFormat::Text) => print(self.for_standard_output(outcome).as_bytes())?,
            (None, _) => print(render().as_bytes())?,
        }
        Ok(check)
    }

    /// Which of a folder's files are inputs is known only once it is read.
    fn spare_the_inputs(&self, outcome: &Outcome) -> Result<()> {
        let written: Vec<PathBuf> = self
            .file
            .iter()
            .chain(&self.items)
            .filter_map(|file| file.canonicalize().ok())
            .collect();
        let mut read =
            outcome.input.files.iter().filter_map(|file| resolved(Path::new(&file.name)).ok());
        if !written.is_empty()
            && let Some(input) = read.find(|input| written.contains(input))
        {
            bail!("that would replace the input {}; choose another name", input.display());
        }
        Ok(())
    }

    fn add_preface(&self, document: &mut Document) {
        if !self.preface.is_empty() {
            document.sections.insert(0, Section::new("").paragraph(&self.preface));
        }
    }

    fn for_standard_output(&self, outcome: &Outcome) -> String {
        let mut document = outcome.document_for(ReportFormat::Text);
        self.add_preface(&mut document);
        let terminal = terminal_size::terminal_size_of(io::stdout());
        let width = terminal.map_or(TEXT_WIDTH, |(width, _)| TEXT_WIDTH.min(width.0.into()));
        match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => document.to_text(width),
            _ => document.to_coloured_text(width),
        }
    }
}

pub fn print(text: &[u8]) -> Result<()> {
    match AutoStream::always(io::stdout().lock()).write_all(text) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
