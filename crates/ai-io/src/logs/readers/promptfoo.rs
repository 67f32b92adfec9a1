//! promptfoo's output, of versions 2 and 3, as one object or with a row on each line.

use std::collections::BTreeSet;
use std::io::Read;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde_json::Value;

use crate::head::Head;
use crate::json::stream::{Stream, is_among};
use crate::logs::names::{digest, fingerprint, model_name, short_label, start_of};
use crate::logs::rows::{Rows, metric_column};
use crate::logs::secrets::{GAP, scrubbed, stripped};
use crate::logs::{Claim, Harness, Log, Subject, cell, items, members};
use crate::{Error, FileInfo, Format, Input, Reader, progress};

const KEPT: [&str; 19] = [
    "testIdx",
    "promptIdx",
    "provider.id",
    "provider.label",
    "prompt.label",
    "prompt.display",
    "vars",
    "testCase.description",
    "testCase.assert.type",
    "testCase.assert.value",
    "testCase.metadata",
    "score",
    "success",
    "namedScores",
    "failureReason",
    "error",
    "gradingResult.pass",
    "response.cached",
    "response.output",
];
const GOLD_ASSERTIONS: [&str; 3] = ["equals", "contains", "icontains"];
/// The `failureReason` of a call that failed, as against an assertion that did.
const CALL_FAILED: u64 = 2;

/// A shorter value would turn up in labels by chance.
const SHORTEST_SECRET: usize = 8;
/// A variable that is one word of this length may be a key under any name.
const SHORTEST_TOKEN: usize = 12;

pub(super) struct Promptfoo;

impl Harness for Promptfoo {
    fn recognise(&self, head: &Head) -> Result<Option<Claim>, Error> {
        let keys = &head.keys;
        let holds_rows = keys.has("results")
            && (keys.has("evalId")
                || ["vars", "success", "prompt"].iter().all(|key| head.mentions(key)));
        let is_row = keys.has_object("vars") && keys.has_object("prompt") && keys.has("success");
        Ok((holds_rows || is_row).then_some(Claim::Log))
    }

    fn read(&self, input: &Input, _: Claim, reader: &Reader) -> Result<Vec<Log>, Error> {
        let (mut stream, mut rows) = (input.json()?, Vec::new());
        while stream.peek()?.is_some() {
            read_object(&mut stream, &mut rows, reader, 0)?;
        }
        Ok(vec![log_of(&input.name, rows)])
    }

    fn hidden_names(&self) -> &[&str] {
        &[]
    }
}

/// One row, without its transcript.
struct Row {
    order: u64,
    cell: Cell,
    /// A digest of its variables, with those that look like credentials.
    variables: String,
    /// Which provider and prompt of the configuration it is for.
    column: Option<u64>,
    /// Each score's column and value; none if the call failed.
    scores: Vec<(String, String)>,
    text: String,
    gold: String,
    metadata: Value,
    cached: bool,
    output: u32,
}

/// What a row's repeats share with it.
#[derive(PartialEq, Eq, Hash)]
struct Cell {
    case: String,
    model: String,
    prompt: String,
}

fn log_of(file: &str, mut rows: Vec<Row>) -> Log {
    rows.sort_by_key(|row| row.order);
    part_lookalikes(&mut rows);
    part_namesakes(&mut rows);
    let replays = drop_replays(&mut rows);
    let (mut table, mut scores) = (Rows::default(), IndexSet::new());
    let mut runs: HashMap<&Cell, usize> = HashMap::default();
    for row in &rows {
        table.set("case", &row.cell.case);
        table.set("model", &row.cell.model);
        table.set("prompt", &row.cell.prompt);
        table.set("text", &row.text);
        table.set("gold", &row.gold);
        let run = runs.entry(&row.cell).or_default();
        *run += 1;
        table.set("run", &run.to_string());
        for (column, value) in row.scores.iter().filter(|(_, value)| !value.is_empty()) {
            table.set(column, value);
            scores.insert(column.clone());
        }
        table.set_all_metadata(&row.metadata);
        table.end_row();
    }
    let mut notes = Vec::new();
    let errored = rows.iter().filter(|row| row.scores.is_empty()).count();
    if errored > 0 {
        let calls = rows.len();
        notes.push(format!(
            "{errored} of the {calls} calls in {file} ended in an error. None is scored 0 for that."
        ));
    }
    if replays > 0 {
        notes.push(format!(
            "{replays} repeats in {file} only replay a cached answer, and were left out."
        ));
    }
    Log {
        info: FileInfo::new(file, Format::Promptfoo),
        columns: table.finish(),
        scores: scores.into_iter().collect(),
        outcome: None,
        notes,
        subject: Subject { task: file.to_owned(), model: String::new() },
        attempt: None,
        settings: 0,
        variant: None,
    }
}

/// An object that holds the rows under `results`, perhaps twice over, or that is a row itself.
fn read_object(
    stream: &mut Stream<impl Read>,
    rows: &mut Vec<Row>,
    reader: &Reader,
    depth: usize,
) -> Result<(), Error> {
    let add = |rows: &mut Vec<Row>, row: &Value| {
        rows.push(Row::new(row, reader));
        progress::after_sample(rows.len());
    };
    let mut own = Value::Null;
    stream.members(|stream, key| match key {
        "results" if depth == 0 && stream.peek()? == Some(b'{') => {
            read_object(stream, rows, reader, 1)
        }
        "results" => stream.items(|stream| {
            add(rows, &stream.value(&|path| is_among(path, &KEPT))?);
            Ok(())
        }),
        _ if is_among(key, &KEPT) => {
            own[key] = stream.value(&|path| is_among(&format!("{key}.{path}"), &KEPT))?;
            Ok(())
        }
        _ => stream.skip(),
    })?;
    if own.get("success").is_some() {
        add(rows, &own);
    }
    Ok(())
}

impl Row {
    fn new(row: &Value, reader: &Reader) -> Self {
        let test = &row["testCase"];
        let is_own = |(name, _): &(&String, &Value)| !name.starts_with("__");
        let own = members(&row["vars"]).filter(is_own);
        let all: Value = own.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut secrets = Vec::new();
        let asked = stripped(&all, &mut secrets);
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        let model = model_name(&without(label_or(&row["provider"], "id"), &secrets));
        let prompt = short_label(&without(label_or(&row["prompt"], "display"), &secrets));
        let metadata = members(&test["metadata"]).map(|(name, value)| match value {
            Value::String(text) => (name.clone(), without(text.clone(), &secrets).into()),
            other => (name.clone(), other.clone()),
        });
        let metadata: Value = metadata.collect();
        add_tokens(&all, &mut secrets);
        let text = text_of(&asked);
        let case = case_name(test, &text, &secrets);
        let hidden = |text: String| if text.is_empty() { text } else { digest(&text) };
        let (text, gold) = match (reader.without_text, reader.hides_variables) {
            (true, _) => Default::default(),
            (false, true) => (hidden(text), hidden(gold(test))),
            (false, false) => (text, gold(test)),
        };
        Self {
            order: row["testIdx"].as_u64().unwrap_or(0),
            cell: Cell { case, model, prompt },
            variables: digest(&text_of(&all)),
            column: row["promptIdx"].as_u64(),
            scores: scores(row),
            text,
            gold,
            metadata,
            cached: row["response"]["cached"] == true,
            output: fingerprint(&cell(&row["response"]["output"])),
        }
    }
}

/// The values of a test's variables, in the order of their names.
fn text_of(vars: &Value) -> String {
    let mut vars = Vec::from_iter(members(vars));
    vars.sort_by_key(|(name, _)| *name);
    Vec::from_iter(vars.into_iter().map(|(_, value)| cell(value))).join("\n")
}

/// Each repeat has an index of its own, so a case is known by what it asks. Any variable may be a
/// key, so they give only a digest.
fn case_name(test: &Value, asked: &str, secrets: &[String]) -> String {
    let description = scrubbed(&without(cell(&test["description"]), secrets));
    let checks = stripped(&test["assert"], &mut Vec::new());
    let digest = digest(&format!("{asked}\n{description}\n{checks}"));
    if description.is_empty() {
        format!("test {digest}")
    } else {
        format!("{} #{digest}", start_of(&description))
    }
}

fn add_tokens(value: &Value, tokens: &mut Vec<String>) {
    if let Some(text) = value.as_str()
        && text.len() >= SHORTEST_TOKEN
        && !text.contains(char::is_whitespace)
        && !text.chars().all(char::is_lowercase)
    {
        tokens.push(text.to_owned());
    }
    for inner in items(value).iter().chain(members(value).map(|(_, member)| member)) {
        add_tokens(inner, tokens);
    }
}

/// A label may have been filled in from the variables.
fn without(mut label: String, secrets: &[String]) -> String {
    for secret in secrets {
        label = label.replace(secret, GAP);
    }
    label
}

/// A new key must not make another case, but what only looks like one, such as `answer_key`, may
/// be all that two tests differ in.
fn part_lookalikes(rows: &mut [Row]) {
    let mut first: HashMap<&Cell, &str> = HashMap::default();
    let mut shared = HashSet::default();
    for row in rows.iter() {
        if *first.entry(&row.cell).or_insert(&row.variables) != row.variables {
            shared.insert(row.cell.case.clone());
        }
    }
    for row in rows.iter_mut().filter(|row| shared.contains(&row.cell.case)) {
        row.cell.case += &format!("-{}", row.variables);
    }
}

/// An object's label, or its member `other` if that is empty.
fn label_or(object: &Value, other: &str) -> String {
    let label = cell(&object["label"]);
    if label.is_empty() { cell(&object[other]) } else { label }
}

fn gold(test: &Value) -> String {
    let is_gold = |check: &&Value| GOLD_ASSERTIONS.iter().any(|kind| check["type"] == *kind);
    items(&test["assert"])
        .iter()
        .find(is_gold)
        .map_or(String::new(), |check| scrubbed(&cell(&check["value"])))
}

fn scores(row: &Value) -> Vec<(String, String)> {
    let errored = match row["failureReason"].as_u64() {
        Some(reason) => reason == CALL_FAILED,
        // Older files have no reason, and a failed assertion fills `error` too.
        None => !row["error"].is_null() && row["gradingResult"].is_null(),
    };
    if errored {
        return Vec::new();
    }
    let own = ["score", "success"].map(|key| (key.to_owned(), cell(&row[key])));
    let named =
        members(&row["namedScores"]).map(|(name, value)| (metric_column(name), cell(value)));
    own.into_iter().chain(named).collect()
}

/// Two providers with one id, as at two temperatures, are two models and not two runs.
fn part_namesakes(rows: &mut [Row]) {
    let key = |row: &Row| (row.cell.model.clone(), row.cell.prompt.clone());
    let mut columns: HashMap<_, BTreeSet<u64>> = HashMap::default();
    for row in rows.iter() {
        if let Some(column) = row.column {
            columns.entry(key(row)).or_default().insert(column);
        }
    }
    for row in rows {
        let Some(column) = row.column else { continue };
        let earlier = columns[&key(row)].range(..column).count();
        if earlier > 0 {
            row.cell.model += &format!(" ({})", earlier + 1);
        }
    }
}

/// Keeps one row of a cell whose repeats all replay its first answer, and counts the rest.
fn drop_replays(rows: &mut Vec<Row>) -> usize {
    let mut first: HashMap<&Cell, &Row> = HashMap::default();
    let mut live = HashSet::default();
    for row in rows.iter() {
        let first = *first.entry(&row.cell).or_insert(row);
        let replayed = row.cached && row.output == first.output && row.scores == first.scores;
        if !std::ptr::eq(first, row) && !replayed {
            live.insert(&row.cell);
        }
    }
    let kept: Vec<bool> = rows
        .iter()
        .map(|row| live.contains(&row.cell) || std::ptr::eq(first[&row.cell], row))
        .collect();
    let mut keeps = kept.iter();
    rows.retain(|_| keeps.next() == Some(&true));
    kept.len() - rows.len()
}
