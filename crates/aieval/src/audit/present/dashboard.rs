use ai_report::format::{bar, listed, percent};
use ai_report::{Module, ModuleScore, Section, Table, Tone};

use super::words::brief;
use super::{BAR_WIDTH, Presented};
use crate::Scorecard;

pub(super) fn present(found: &Scorecard) -> Presented<'_> {
    let board = &found.dashboard;
    let overall = format!("is {} (grade {})", brief(board.index), board.grade);
    let (tone, answer) =
        match (&board.failing[..], board.modules.values().all(|module| module.grade <= 'B')) {
            ([], true) => (Tone::Good, format!("The index {overall}, and no module is weak.")),
            ([], false) => {
                (Tone::Caution, format!("The index {overall}, and some modules are below a B."))
            }
            (failing, _) => (
                Tone::Bad,
                format!(
                    "The grade for {} is F, whatever the index, which {overall}.",
                    listed(failing.iter().map(|module| module.name()))
                ),
            ),
        };
    Presented {
        question: "How do the modules add up?".into(),
        tone,
        answer,
        headline: None,
        body: body(found),
        fixes: Vec::new(),
        caveats: &found.caveats,
    }
}

fn body(found: &Scorecard) -> Section {
    let board = &found.dashboard;
    let row = |(module, part): (&Module, &ModuleScore)| {
        let cells = [
            module.name().to_owned(),
            brief(part.score),
            bar(part.score, BAR_WIDTH),
            part.grade.to_string(),
            percent(part.weight),
        ];
        cells.into_iter().chain(found.derived_from.get(module).cloned())
    };
    let mut table =
        Table::new(["Module"]).numeric("Score").text("").text("Grade").numeric("Weight");
    table = if found.derived_from.is_empty() { table } else { table.text("Derived from") }
        .rows(board.modules.iter().map(row));
    if board.modules.len() > 1 {
        let cells = [
            "index".to_owned(),
            brief(board.index),
            bar(board.index, BAR_WIDTH),
            board.grade.to_string(),
            String::new(),
        ];
        table = table.row(
            cells
                .into_iter()
                .chain((!found.derived_from.is_empty()).then(|| "weighted mean".to_owned())),
        );
    }
    let absent = Module::ALL
        .into_iter()
        .filter(|module| !board.modules.contains_key(module))
        .map(Module::name);
    Section::new("").table(table).paragraph(
        Some(listed(absent))
            .filter(|names| !names.is_empty())
            .map(|names| format!("Not scored, and not counted: {names}."))
            .unwrap_or_default(),
    )
}
