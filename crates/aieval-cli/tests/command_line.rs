//! The binary as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::{TempDir, tempdir};

const PANEL: &str = "case,judge,score\na,x,1\na,y,2\nb,x,4\nb,y,4\nc,x,5\nc,y,4\n";

fn aieval(folder: &Path, arguments: &str) -> Command {
    let mut command = cargo_bin_cmd!("aieval");
    command.current_dir(folder).args(shlex::split(arguments).unwrap());
    command
}

fn with_panel() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("panel.csv"), PANEL).unwrap();
    folder
}

fn printed(assert: Assert) -> String {
    let output = assert.get_output();
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[test]
fn the_extension_picks_the_format() {
    let folder = with_panel();
    for (file, start) in [
        ("r.json", "{\n  \"schema_version\": 1"),
        ("r.MD", "# aieval audit"),
        ("r.txt", "aieval audit"),
        ("r.html", "<!DOCTYPE html>"),
    ] {
        aieval(folder.path(), &format!("audit panel.csv -o {file}")).assert().success().stdout("");
        assert!(fs::read_to_string(folder.path().join(file)).unwrap().starts_with(start));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn standard_input_is_a_file_like_any_other() {
    let folder = with_panel();
    let from_file = printed(aieval(folder.path(), "gstudy panel.csv").assert().success());
    let piped = printed(aieval(folder.path(), "gstudy -").write_stdin(PANEL).assert().success());
    assert_eq!(
        from_file.lines().skip(2).collect::<Vec<_>>(),
        piped.lines().skip(2).collect::<Vec<_>>()
    );
}

#[test]
fn a_failure_exits_with_two_and_overwrites_nothing() {
    let folder = with_panel();
    fs::write(folder.path().join("old.json"), "old").unwrap();
    fs::write(folder.path().join("summeval.csv"), "mine").unwrap();
    let failures = [
        ("audit absent.csv -o old.json", "cannot read absent.csv"),
        ("audit panel.csv --format text -o ./panel.csv", "would replace the input"),
        ("audit panel.csv -o report.pdf", "cannot be written as .pdf"),
        ("dstudy panel.csv --n judge=0 -o old.json", "cannot have 0 levels"),
        ("reliability panel.csv --level fancy", "`nominal`"),
        ("reliability panel.csv --confidence-level 95", "such as 0.95"),
        ("reliability panel.csv --case '\u{1b}[2J'", "\\u{1b}[2J"),
        ("demo --write .", "summeval.csv exists"),
    ];
    for (arguments, message) in failures {
        let said = printed(aieval(folder.path(), arguments).assert().code(2).stdout(""));
        assert!(said.contains(message), "{said}");
    }
    for (file, content) in [("old.json", "old"), ("panel.csv", PANEL), ("summeval.csv", "mine")] {
        assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), content);
    }
}

#[test]
fn a_regression_gate_has_three_exit_statuses() {
    let folder = tempdir().unwrap();
    for (name, passes) in [("before", 150), ("after", 130)] {
        let lines: String = (0..200)
            .map(|case| format!("{{\"id\":{case},\"score\":{}}}\n", case < passes))
            .collect();
        fs::write(folder.path().join(format!("{name}.jsonl")), lines).unwrap();
    }
    for (margin, status) in [(0.2, 0), (0.01, 1), (0.1, 3)] {
        aieval(
            folder.path(),
            &format!("compare before.jsonl after.jsonl --baseline before --margin {margin}"),
        )
        .assert()
        .code(status);
    }
}

#[test]
fn a_settings_file_gives_way_to_the_command_line() {
    let folder = with_panel();
    fs::create_dir(folder.path().join("evals")).unwrap();
    let settings = "files = '../panel.csv'\nlevel = 'nominal'\nbins = 5\nformat = 'json'\n\
                    [reliability]\nrequire = 'alpha>0.5'\n[gstudy]\nbins = 5";
    fs::write(folder.path().join("evals/aieval.toml"), settings).unwrap();
    let run = |arguments: &str| {
        aieval(folder.path(), &format!("{arguments} --config evals/aieval.toml")).assert()
    };
    assert!(printed(run("reliability").code(1)).contains("\"level\": \"nominal\""));
    run("reliability --level interval").success();
    assert!(printed(run("gstudy").code(2)).contains("`gstudy` has no option `bins`"));
}

#[test]
fn a_settings_file_means_the_same_to_the_library() {
    let folder = with_panel();
    let file = folder.path().join("aieval.toml");
    let settings =
        "files = 'panel.csv'\nmargin = 0.1\nseed = 1\nlevel = 'nominal'\n[audit]\nseed = 2";
    fs::write(&file, settings).unwrap();
    let config = aieval::Config::parse(&aieval::io::TextFile::read(&file).unwrap()).unwrap();
    for command in [aieval::Command::Audit, aieval::Command::Reliability] {
        let mut spec = aieval::Spec::default();
        config.apply(command, &mut spec).unwrap();
        let outcome = aieval::run_files(command, spec.inputs().unwrap(), &spec).unwrap();
        let mut binary = aieval(folder.path(), &format!("{command} --format json --config"));
        binary.arg(&file).assert().success().stdout(outcome.to_json());
    }
}

#[test]
fn a_report_never_replaces_a_file_of_a_folder_that_it_reads() {
    let folder = with_panel();
    aieval(folder.path(), "reliability . -o report.json").assert().success();
    aieval(folder.path(), "reliability . -o report.json").assert().success();
    aieval(folder.path(), "reliability . --format text -o panel.csv").assert().code(2);
    assert_eq!(fs::read_to_string(folder.path().join("panel.csv")).unwrap(), PANEL);
}

#[test]
fn colour_follows_the_environment_and_completions_name_the_options() {
    let folder = with_panel();
    let coloured = |variables: &[(&str, &str)]| {
        printed(
            aieval(folder.path(), "audit panel.csv").env_clear().envs(variables.to_vec()).assert(),
        )
        .contains('\u{1b}')
    };
    assert!(
        !coloured(&[])
            && coloured(&[("CLICOLOR_FORCE", "1")])
            && !coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
    );
    assert!(
        printed(aieval(folder.path(), "completions bash").assert().success())
            .contains("--baseline")
    );
}

#[test]
fn the_thread_count_changes_nothing() {
    let folder = tempdir().unwrap();
    let on = |threads: u8| {
        printed(
            aieval(folder.path(), &format!("demo --format json --threads {threads}"))
                .assert()
                .success(),
        )
    };
    assert_eq!(on(1), on(4));
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files =
        [root.join("docs"), root].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let files = files.map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn no_blank_line_cuts_a_table_of_the_manual() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap().replace('\r', "");
        for table in text.split("\n\n").filter(|block| block.starts_with('|')) {
            let lines: Vec<&str> = table.lines().collect();
            assert!(lines.len() > 2 && lines[1].starts_with("|-"), "{}:\n{table}", page.display());
        }
    }
}

/// Runs, in order, every `aieval` line in the `sh` blocks of the README and the docs.
#[test]
fn the_commands_in_the_manual_work() {
    let mut ran = 0;
    for page in pages() {
        let folder = tempdir().unwrap();
        for demo in aieval::Demo::ALL {
            for (name, content) in demo.files {
                fs::write(folder.path().join(name), content).unwrap();
            }
        }
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
        for arguments in blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("aieval "))
        {
            aieval(folder.path(), arguments)
                .assert()
                .append_context("page", page.display().to_string())
                .success();
            ran += 1;
        }
    }
    assert!(ran > 10);
}
