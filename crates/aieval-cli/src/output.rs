//! Where a report goes, and in which form.

use std::io;
use std::path::Path;

use aieval::report::{Document, Section};
use aieval::{Check, Gate, Outcome, OutputSpec, ReportFormat};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail};

use crate::files;
use crate::target::Target;

/// The width of text in a pipe, and the most in a terminal.
const TEXT_WIDTH: usize = 100;

pub struct Destination {
    /// A paragraph to go before the report.
    pub preface: String,
    format: ReportFormat,
    report: Target,
    items: Option<Target>,
    gates: Vec<Gate>,
}

impl Destination {
    /// Checks the destination before any work is done.
    pub fn new(output: &OutputSpec, inputs: &[&Path]) -> Result<Self> {
        let destination = Self {
            preface: String::new(),
            format: output.chosen_format()?,
            report: output.file.as_deref().map_or(Target::StandardOutput, Target::named),
            items: output.items.as_deref().map(Target::named),
            gates: output.require.clone(),
        };
        if destination.items.as_ref().is_some_and(|items| items.is_same(&destination.report)) {
            bail!(
                "--items: the report goes there too; send one of them elsewhere, as with -o FILE"
            );
        }
        for input in inputs {
            destination.spare(input)?;
        }
        Ok(destination)
    }

    /// Writes the report, and returns where any gate fails.
    pub fn write(&self, outcome: &Outcome) -> Result<Check> {
        // Which files a folder holds, and which go with a log, is known only once they are read.
        for file in &outcome.input.files {
            for name in file.side_files.iter().chain([&file.name]) {
                self.spare(Path::new(name))?;
            }
        }
        let check = outcome.check(&self.gates)?;
        let report = match (&self.report, self.format) {
            (Target::StandardOutput, ReportFormat::Text) => self.for_standard_output(outcome),
            _ => outcome.render_with(self.format, |document| self.add_preface(document)),
        };
        if let Some(items) = &self.items {
            let table = outcome
                .items_csv()
                .context("--items: no benchmark was examined; `aieval health` says why")?;
            items.write(&table)?;
        }
        self.report.write(&report)?;
        Ok(check)
    }

    /// Fails if an output would replace `input`.
    fn spare(&self, input: &Path) -> Result<()> {
        for (option, target) in [("-o", Some(&self.report)), ("--items", self.items.as_ref())] {
            let Some(Target::File(file)) = target else { continue };
            let is_piped = input == Path::new("-");
            if files::are_same(file, input) || (is_piped && files::is_standard_input(file)) {
                let name = if is_piped { file } else { input }.display();
                bail!("{option}: that would replace the input {name}; choose another name");
            }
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
