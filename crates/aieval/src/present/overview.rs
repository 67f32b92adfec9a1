//! The opening of a report with several results.

use ai_report::format::counted;
use ai_report::{Section, Table, Tone};

use super::{MOST_IN_DETAIL, Writer};
use crate::Finding;

const MOST_ROWS: usize = 200;
const MOST_FIXES: usize = 8;

impl Writer<'_> {
    /// The answer, every check, an audit's dashboard, and its fixes.
    pub(super) fn overview(&mut self, results: usize) -> Section {
        let outcome = self.outcome;
        let checks: Vec<&Finding> = outcome.checks().collect();
        let mut section = self.opening().table(self.table(&checks)).paragraph(self.legend(&checks));
        for summary in outcome.results.iter().filter(|finding| !outcome.is_detail(finding)) {
            section.blocks.extend(summary.analysis.report().body(&self.words).blocks);
        }
        if results > MOST_IN_DETAIL {
            section = section.paragraph(format!(
                "With {}, the detail is left out. Narrow them with --where, or use --format json.",
                counted(results, "result")
            ));
        }
        if self.words.in_audit { self.with_fixes(section) } else { section }
    }

    fn table(&self, checks: &[&Finding]) -> Table {
        let slice = |check: &Finding| self.outcome.slice_label(&check.slice);
        let is_sliced = checks.iter().any(|check| !slice(check).is_empty());
        let row = |check: &&Finding| {
            let assessment = &check.assessment;
            let (name, figure) = match &assessment.headline {
                Some(headline) => (headline.check.clone(), headline.figure.clone()),
                None => (check.analysis.report().question(&self.words), assessment.summary.clone()),
            };
            let mut cells = vec![name, Tone::from(assessment.verdict).label().to_owned(), figure];
            if is_sliced {
                cells.insert(0, slice(check));
            }
            cells
        };
        let table = if is_sliced { Table::new(["Slice"]) } else { Table::default() };
        let table = table.text("Check").text("Verdict").text("Result");
        table.first_rows(checks.iter().map(row), MOST_ROWS, "results")
    }

    fn legend(&mut self, checks: &[&Finding]) -> String {
        let headlines = checks.iter().take(MOST_ROWS).flat_map(|check| &check.assessment.headline);
        let figures: Vec<&str> = headlines.map(|headline| headline.figure.as_str()).collect();
        let mut legend = String::new();
        if figures.iter().any(|figure| figure.contains(" to ")) {
            legend = format!("Ranges are {}s. ", self.words.interval);
        }
        (legend + &self.glossary.note(&figures)).trim_end().to_owned()
    }

    fn with_fixes(&mut self, section: Section) -> Section {
        let fixes = &self.outcome.assessment.fixes;
        let (first, rest) = fixes.split_at(MOST_FIXES.min(fixes.len()));
        let title = match rest.len() {
            0 => "What to do, worst first".to_owned(),
            more => format!("What to do, worst first ({more} more left out)"),
        };
        let section = section.ranked(&title, first.iter().map(|fix| self.glossary.inline(fix)));
        // A term that is explained only in what is folded away would go unexplained.
        let rest = rest.iter().take(MOST_ROWS).cloned();
        section.detail(Section::new("The other things to do").bullets("Less pressing", rest))
    }
}
