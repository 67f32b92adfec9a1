#![allow(dead_code, reason = "each test program uses only some")]

use aieval::Error;
use aieval::prelude::*;
use serde_json::Value;

/// A file in `tests/saved`.
pub fn saved(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/saved/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn attempt(command: Command, text: &str, options: &[(&str, &str)]) -> Result<Outcome, Error> {
    let mut spec = Spec::default();
    spec.set("resamples", "100")?;
    options.iter().try_for_each(|(option, value)| spec.set(option, value))?;
    run_files(command, vec![TextFile::from_bytes("f.csv", text)?], &spec)
}

pub fn report(command: Command, text: &str, options: &[(&str, &str)]) -> Value {
    serde_json::from_str(&attempt(command, text, options).unwrap().to_json()).unwrap()
}

#[track_caller]
pub fn assert_refused(command: Command, text: &str, options: &[(&str, &str)], words: &[&str]) {
    let message = attempt(command, text, options).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
