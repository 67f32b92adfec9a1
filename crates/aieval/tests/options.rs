//! The table of options, through `Spec::set`, `aieval.toml` and the manual.

mod common;

use aieval::prelude::*;
use aieval::{Config, ErrorKind, Opt, OptKind};
use common::{attempt, report, saved};
use rand::seq::SliceRandom;

fn config(text: &str) -> Config {
    Config::parse(&TextFile::from_bytes("aieval.toml", text).unwrap()).unwrap()
}

#[test]
fn the_page_of_options_is_up_to_date() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/options.md");
    let page = std::fs::read_to_string(page).unwrap().replace('\r', "");
    assert!(page == Opt::reference(), "docs/options.md is stale; run `cargo xtask options`");
}

#[test]
fn every_word_that_help_offers_is_taken_and_no_other() {
    for option in Opt::all() {
        let OptKind::Choice(words) = option.kind() else { continue };
        for word in words {
            Spec::default().set(option.name(), &word.to_uppercase()).unwrap();
        }
        let error = Spec::default().set(option.name(), "other").unwrap_err();
        assert_eq!((error.kind(), error.option()), (ErrorKind::Usage, Some(option.name())));
    }
}

#[test]
fn the_order_of_the_settings_changes_nothing() {
    let mut options = [
        ("design", "case x prompt x run"),
        ("object", "model"),
        ("coefficient", "g"),
        ("target", "g=0.9"),
        ("n", "run=2,4"),
        ("fixed", "prompt"),
        ("confidence-level", "0.9"),
        ("seed", "3"),
    ];
    let wanted = attempt(Command::DStudy, &saved("runs.csv"), &options).unwrap();
    for round in 0..10 {
        options.shuffle(&mut ai_core::random::stream(1, round));
        assert!(
            attempt(Command::DStudy, &saved("runs.csv"), &options).unwrap() == wanted,
            "{options:?}"
        );
    }
}

#[test]
fn the_caller_overrides_a_file_whichever_comes_first() {
    let config = config("by = ['task', 'split']\nseed = 1\n[compare]\nseed = 2\nmargin = 0.1");
    let (mut before, mut after) = (Spec::default(), Spec::default());
    before.set("by", "family").unwrap();
    config.apply(Command::Compare, &mut before).unwrap();
    config.apply(Command::Compare, &mut after).unwrap();
    after.set("by", "family").unwrap();
    for spec in [before, after] {
        assert_eq!((spec.inference.seed(), spec.comparison.margin), (2, Some(0.1)));
        assert_eq!(spec.by, ["family"]);
    }
}

#[test]
fn a_shared_setting_reaches_only_the_commands_that_have_it() {
    let (config, mut spec) = (config("margin = 0.1\nthreshold = 5"), Spec::default());
    config.apply(Command::Audit, &mut spec).unwrap();
    assert_eq!((spec.comparison.margin, spec.outcomes.threshold), (None, Some(5.0)));
}

#[test]
fn columns_and_labels_may_hold_commas() {
    let row = |row: usize| {
        let rater = ["Smith, J.", "Ng, A.", "llm"][row % 3];
        format!("{},\"{rater}\",{},{}\n", row / 3, (row / 3 + row % 2) % 4, row % 5)
    };
    let table = format!("case,rater,\"acc,none\",f1\n{}", String::from_iter((0..120).map(row)));
    let options = [("score", "acc,none,f1"), ("humans", "Smith, J.,Ng, A.")];
    let results = &report(Command::Judge, &table, &options)["results"];
    assert_eq!([&results[0]["slice"]["score"], &results[1]["slice"]["score"]], ["acc,none", "f1"]);
    assert_eq!(results[0]["humans"], serde_json::json!(["Ng, A.", "Smith, J."]));
}

#[test]
fn the_difference_is_in_score_units_for_every_command() {
    let row = |row: usize| format!("{},m{},{}\n", row / 3, row % 3, (row * 37 + row % 3 * 9) % 101);
    let table = format!("case,model,score\n{}", String::from_iter((0..303).map(row)));
    let outcome = attempt(Command::Audit, &table, &[("difference", "5")]).unwrap();
    let text = outcome.document().to_text(1000);
    assert!(text.contains("Detecting a difference of 5 takes"), "{text}");
    assert!(text.contains("Detecting one of 5 takes"), "{text}");
    let health = &report(Command::Health, &table, &[("difference", "5")])["results"][0];
    common::assert_refused(
        Command::Health,
        &table,
        &[("difference", "101")],
        &["wider than the scale"],
    );
    assert_eq!(health["score_range"], 100.0);
    assert_eq!(health["dimensions"]["statistical_power"]["difference"]["value"], 0.05);
}
