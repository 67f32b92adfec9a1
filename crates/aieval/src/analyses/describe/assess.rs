use ai_core::Caveat;
use ai_io::FileInfo;
use ai_report::format::{counted, listed};
use indexmap::IndexSet;

use super::Description;
use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::named;

impl Assess for Description {
    fn assess(&self, words: &Words) -> Judgement {
        let input = words.input;
        let formats: IndexSet<String> = input.files.iter().map(format_of).collect();
        let supported = self.analyses.iter().filter(|support| support.lacks.is_none());
        let supported = named(supported.map(|support| support.analysis));
        let summary = format!(
            "Read {} from {} ({}). The columns support {}.",
            counted(input.rows_read, "row"),
            counted(input.file_names().len(), "file"),
            listed(&formats),
            if supported.is_empty() { "no analysis as it stands" } else { &supported }
        );
        let mut fixes: Vec<String> =
            self.problems.iter().map(|problem| format!("{problem}.")).collect();
        if supported.is_empty() {
            let naming = "Give the columns their roles, as in --case id --score grade, or pass --wide if \
                          each rater or model has a column.";
            fixes.push(naming.into());
        }
        let verdict = if fixes.is_empty() { Verdict::Info } else { Verdict::Caution };
        Judgement::new(verdict, summary)
            .with_fixes(fixes.into_iter().map(|fix| Fix::new(verdict, fix)))
    }

    fn caveats(&self) -> &[Caveat] {
        &[]
    }
}

fn format_of(file: &FileInfo) -> String {
    match (file.separator, &file.sheet) {
        (Some(separator), _) => format!("{} with {separator:?} between fields", file.format),
        (None, Some(sheet)) => format!("{}, sheet `{sheet}`", file.format),
        (None, None) => file.format.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assessed;

    #[test]
    fn a_table_is_a_fact_unless_something_would_stop_every_analysis() {
        assert_eq!(assessed("describe", |_: &mut Description| {}).verdict, Verdict::Info);
        let faulty =
            assessed("describe", |found: &mut Description| found.problems.push("mend it".into()));
        assert!(faulty.verdict == Verdict::Caution && faulty.advises("mend it."));
        let useless = assessed("describe", |found: &mut Description| found.analyses.clear());
        assert!(
            useless.verdict == Verdict::Caution && useless.advises("Give the columns their roles")
        );
    }
}
