//! Puts an outcome into a document. Every verdict in it comes from an assessment.

pub(crate) mod charts;
mod glossary;
mod input;
pub(crate) mod methods;
mod overview;
pub(crate) mod words;

use ai_report::{Chart, Document, Section};
use indexmap::IndexSet;

use self::glossary::Glossary;
pub(crate) use self::methods::Methods;
pub(crate) use self::words::Words;
use crate::{Command, Finding, Outcome, ReportFormat};

/// With more results than this, a report gives the overview only.
const MOST_IN_DETAIL: usize = 20;
/// The width of text that is not for a terminal.
const TEXT_WIDTH: usize = 100;

/// How a result is shown to people, beside its assessment.
pub(crate) trait Present {
    /// The question that it answers, for its heading.
    fn question(&self, words: &Words) -> String;

    /// The figures, under no heading.
    fn body(&self, words: &Words) -> Section;

    /// Only HTML asks for this and the next two.
    fn charts(&self, words: &Words) -> Vec<Chart>;

    /// A paragraph that can be pasted into a paper; `None` if it rests on no statistics.
    fn methods(&self, words: &Words) -> Option<Methods>;

    /// More for the reader who unfolds it.
    fn details(&self) -> Vec<Section> {
        Vec::new()
    }

    /// What it took columns for that is no role, to be listed beside the roles.
    fn own_roles(&self) -> Vec<(&'static str, Vec<String>)> {
        Vec::new()
    }
}

/// What one document has said so far.
struct Writer<'a> {
    outcome: &'a Outcome,
    words: Words<'a>,
    is_html: bool,
    glossary: Glossary,
    /// Each slice's caveats that were given.
    noted: IndexSet<(String, &'a str)>,
}

impl Outcome {
    /// The report for people: the answer, then the figures, then what to do. It can be rendered in
    /// any format.
    pub fn document(&self) -> Document {
        self.document_for(ReportFormat::Html)
    }

    /// The report without what `format` would not show, such as plots, which take time to make.
    pub fn document_for(&self, format: ReportFormat) -> Document {
        let mut writer = Writer {
            outcome: self,
            words: Words::new(self.command, &self.input, self.settings),
            is_html: format == ReportFormat::Html,
            glossary: Glossary::default(),
            noted: IndexSet::new(),
        };
        let title = format!("aieval {}: {}", self.command, input::name(&self.input));
        let mut document = Document::new(title.trim_end_matches(": "));
        let findings: Vec<&Finding> =
            self.results.iter().filter(|finding| self.is_detail(finding)).collect();
        if self.command == Command::Audit || findings.len() > 1 {
            document = document.section(writer.overview(findings.len()));
        } else if !self.warnings().is_empty() {
            document = document.section(writer.opening());
        }
        if findings.len() <= MOST_IN_DETAIL {
            for finding in findings {
                document = document.section(writer.detail(finding));
            }
        }
        if self.input.files.is_empty() { document } else { document.section(input::present(self)) }
    }

    /// The report in a format, with text 100 columns wide.
    ///
    /// ```
    /// use aieval::{Demo, ReportFormat, Spec};
    ///
    /// let outcome = Demo::ALL[2].audit(Spec::default())?;
    /// assert!(outcome.render(ReportFormat::Markdown).starts_with("# aieval audit"));
    /// # Ok::<(), aieval::Error>(())
    /// ```
    pub fn render(&self, format: ReportFormat) -> String {
        self.render_with(format, |_| {})
    }

    /// As [`Outcome::render`], after `edit` has had the document. JSON has none to edit.
    pub fn render_with(&self, format: ReportFormat, edit: impl FnOnce(&mut Document)) -> String {
        let render: fn(&Document) -> String = match format {
            ReportFormat::Json => return self.to_json(),
            ReportFormat::Text => |document| document.to_text(TEXT_WIDTH),
            ReportFormat::Markdown => Document::to_markdown,
            ReportFormat::Html => Document::to_html,
        };
        let mut document = self.document_for(format);
        edit(&mut document);
        render(&document)
    }
}

impl<'a> Writer<'a> {
    /// The assessment of the whole report.
    fn opening(&mut self) -> Section {
        let whole = &self.outcome.assessment;
        Section::new("").verdict(whole.verdict.into(), self.glossary.inline(&whole.summary))
    }

    fn detail(&mut self, finding: &'a Finding) -> Section {
        let (report, assessment, words) =
            (finding.analysis.report(), &finding.assessment, &self.words);
        let (question, slice) = (report.question(words), self.outcome.slice_label(&finding.slice));
        let heading = if slice.is_empty() { question } else { format!("{question} ({slice})") };
        let answer = self.glossary.inline(&assessment.summary);
        let mut section = Section::new(heading)
            .verdict(assessment.verdict.into(), &answer)
            .paragraph(self.glossary.note(&[&answer]));
        if self.is_html {
            for chart in report.charts(words) {
                section = section.chart(chart);
            }
        }
        section.blocks.extend(report.body(words).blocks);
        if self.is_html {
            for detail in report.details() {
                section = section.detail(detail);
            }
        }
        // An audit ranks all its fixes together, in the overview.
        if !words.in_audit {
            let fixes = assessment.fixes.iter().map(|fix| self.glossary.inline(fix));
            section = section.ranked("What to do", fixes);
        }
        let mut notes = Vec::new();
        for caveat in report.caveats() {
            if self.noted.insert((slice.clone(), &caveat.message)) {
                notes.push(caveat.message.clone());
            }
        }
        section = section.bullets("Notes", notes);
        if self.is_html
            && let Some(methods) = report.methods(words)
        {
            section = section.detail(methods.section(words));
        }
        section
    }
}
