//! What people read: snapshots of the text, and the page in a browser.

mod common;

use std::path::{Path, PathBuf};

use aieval::prelude::*;
use aieval::report::Document;
use aieval::{Demo, Error};
use common::attempt;

const HOSTILE: [&str; 3] = ["<b>A & B</b>", "a|b\u{1b}[31m", "</text></svg><img src=x>`*_"];

/// A table with every role, whose models, raters, groups and conditions have these names.
fn with_every_role(names: [&str; 3]) -> String {
    let noise = ai_core::random::normals(1620, ai_core::random::stream(2, 0));
    let row = |row: usize| {
        let (case, [model, rater, condition]) = (row / 27, [9, 3, 1].map(|step| row / step % 3));
        let latent = 0.6 * (case % 5) as f64 + 0.3 * model as f64 + 0.5 * noise[row];
        let (confidence, hit) = (0.5 + (row % 11) as f64 / 22.0, u8::from(noise[1619 - row] < 0.4));
        let [model, rater, condition, group] =
            [model, rater, condition, case % 2].map(|level| names[level]);
        format!(
            "q{case},{model},{rater},{condition},{group},{},{confidence:.2},{hit},{},{},text {}\n",
            latent.round().clamp(0.0, 4.0),
            u8::from(latent > 1.5),
            1 - hit,
            case / 2
        )
    };
    "case,model,rater,perturbation,group,score,confidence,outcome,predicted,verdict,text\n"
        .to_owned()
        + &String::from_iter((0..1620).map(row))
}

fn document(command: Command, names: [&str; 3]) -> Result<Document, Error> {
    let humans = format!("{},{}", names[0], names[1]);
    let baseline = [("baseline", names[0])].into_iter().filter(|_| command != Command::Compare);
    Ok(attempt(
        command,
        &with_every_role(names),
        &Vec::from_iter(baseline.chain([("humans", &*humans)])),
    )?
    .document())
}

#[test]
fn the_text_of_each_command_is_as_reviewed() {
    // `pinned.rs` has the commands that this table does not suit.
    let others = [Command::Audit, Command::ScoringBias, Command::Dashboard];
    for &command in Command::ALL.iter().filter(|command| !others.contains(command)) {
        insta::assert_snapshot!(
            command.name(),
            document(command, ["ana", "ben", "cho"]).unwrap().to_text(100)
        );
    }
    insta::assert_snapshot!(
        "audit",
        Demo::ALL[0].audit(Spec::default()).unwrap().document().to_text(100)
    );
}

#[test]
fn text_fits_any_width_and_colour_changes_nothing_else() {
    let document =
        document(Command::Audit, ["a-very-long-name-".repeat(9).as_str(), "ben", "cho"]).unwrap();
    for width in [40, 60, 80, 100] {
        let (plain, coloured) = (document.to_text(width), document.to_coloured_text(width));
        assert!(plain.lines().all(|line| line.chars().count() <= width), "{plain}");
        let stripped: String = coloured
            .split('\u{1b}')
            .enumerate()
            .map(|(index, part)| if index == 0 { part } else { part.split_once('m').unwrap().1 })
            .collect();
        assert!(coloured != plain && stripped == plain);
    }
}

#[test]
fn labels_stay_text_in_every_format() {
    let document = document(Command::Audit, HOSTILE).unwrap();
    let page = document.to_html();
    assert!(
        page.contains("&lt;b&gt;A &amp; B&lt;/b&gt;")
            && !page.contains("<b>")
            && !page.contains("<img")
    );
    assert_eq!(page.matches("<svg").count(), page.matches("</svg>").count());
    assert!(
        [page, document.to_markdown(), document.to_text(100)]
            .iter()
            .all(|report| !report.contains('\u{1b}'))
    );
}

#[test]
fn many_models_in_many_slices_make_a_small_page() {
    let rows = (0..20u64 * 200 * 12).map(|row| {
        format!(
            "{},{}-{},{},{}\n",
            row % 12,
            "long-name".repeat(40),
            row / 12 % 200,
            row / 2400,
            row * row % 7
        )
    });
    let page = attempt(
        Command::Compare,
        &("case,model,task,score\n".to_owned() + &String::from_iter(rows)),
        &[("by", "task")],
    )
    .unwrap()
    .document()
    .to_html();
    assert!(page.len() < 2_000_000 && page.contains("The plots are left out"), "{}", page.len());
}

fn chromium() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&path).flat_map(|folder| {
        ["chromium", "chromium-browser", "google-chrome"].map(|name| folder.join(name))
    });
    candidates.find(|file| file.is_file())
}

/// The page as the browser built it, and what its console said.
fn load(browser: &Path, page: &str) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    std::fs::write(&file, page).unwrap();
    let mut command = std::process::Command::new(browser);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&file.metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    let quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ];
    command
        .args(quiet)
        .args(["--headless", "--enable-logging=stderr", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = command.arg(&file).output().unwrap();
    assert!(output.status.success());
    let console = String::from_utf8_lossy(&output.stderr)
        .lines()
        .filter(|line| line.contains("CONSOLE"))
        .map(String::from)
        .collect();
    (String::from_utf8(output.stdout).unwrap(), console)
}

/// The page's policy turns any request into a line in the console.
#[test]
fn the_page_loads_in_chromium_without_errors_or_requests() {
    let Some(browser) = chromium() else {
        return assert!(
            std::env::var_os("AIEVAL_REQUIRE_CHROMIUM").is_none(),
            "Chromium is not on PATH"
        );
    };
    let page = document(Command::Audit, HOSTILE).unwrap().to_html();
    let (built, console) = load(&browser, &page);
    assert_eq!(console, [""; 0]);
    assert!(
        built.matches("<figure>").count() > 20
            && built.matches("<figure>").count() == page.matches("<figure>").count()
    );
    assert!(
        ["<script", "<img", "<iframe", "href=\"http", "url("]
            .iter()
            .all(|loader| !built.contains(loader))
    );
    let (_, console) = load(&browser, &page.replace("<main>", "<main><img src=\"absent.png\">"));
    assert!(console.iter().any(|line| line.contains("absent.png")), "a request would go unnoticed");
}
