//! Inspect's logs: one JSON object, or an archive with a member for each sample.

use std::io::{BufReader, Read};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::Value;
use zip::ZipArchive;

use crate::head::Head;
use crate::input::Seekable;
use crate::json::stream::{Keep, LARGEST_LOG, Stream, is_among};
use crate::kind::Kind;
use crate::logs::assemble::HASH;
use crate::logs::names::{digest, fingerprint, model_name};
use crate::logs::rows::{Rows, metric_column};
use crate::logs::{Attempt, Claim, Harness, Log, Subject, cell, items, members, with_choices};
use crate::{Error, FileInfo, Format, Input, Labels, Reader, is_missing};

const HEADER: [&str; 10] = [
    "status",
    "eval.task_args",
    "eval.model_args",
    "eval.model_generate_config",
    "eval.model",
    "eval.task",
    "eval.task_id",
    "eval.created",
    "eval.config.epochs_reducer",
    "results.total_samples",
];
/// The settings that change a model's answers, as its seed or its number of connections do not.
const SAMPLING: [&str; 6] = [
    "temperature",
    "top_p",
    "max_tokens",
    "system_message",
    "reasoning_effort",
    "reasoning_tokens",
];
/// An unfinished log has only the second.
const HEADERS: [&str; 2] = ["header.json", "_journal/start.json"];
/// Marks the column of a scorer until it gets its name.
const SCORER: &str = "scores.";
/// The samples that are unpacked before any becomes a row.
const BATCH: usize = 2048;
/// Each thread holds its own index of the archive, so more would only cost memory.
const MOST_THREADS: usize = 8;

pub(super) struct Inspect;

impl Harness for Inspect {
    fn recognise(&self, head: &Head) -> Result<Option<Claim>, Error> {
        let is_log = if head.kind == Kind::Zip {
            header_index(&open(head.input)?).is_some()
        } else {
            head.keys.has_object("eval") && head.keys.has("version") && head.mentions("task")
        };
        Ok(is_log.then_some(Claim::Log))
    }

    fn read(&self, input: &Input, _: Claim, reader: &Reader) -> Result<Vec<Log>, Error> {
        let (opened, with_text) = (input.open()?, !reader.without_text);
        let log = if Kind::of(&opened.head) == Kind::Zip {
            read_archive(input, with_text)?
        } else {
            read_json(input, &mut Stream::new(&input.name, opened.into_stream()), with_text)?
        };
        Ok(vec![log])
    }

    fn hidden_names(&self) -> &[&str] {
        &[]
    }
}

fn keep_of_sample(path: &str, with_text: bool) -> bool {
    match path.split_once('.').unwrap_or((path, "")) {
        ("id" | "epoch" | "error" | "scores" | "score" | "metadata", "") => true,
        ("metadata", key) => !key.contains('.'),
        ("scores", rest) => ![".explanation", ".answer", ".metadata", ".history"]
            .iter()
            .any(|key| rest.ends_with(key) && !rest.contains(".value.")),
        ("score", rest) => is_among(rest, &["value"]),
        _ => {
            is_among(path, &["input.role", "input.content.text", "choices"])
                || (with_text && is_among(path, &["target"]))
        }
    }
}

fn read_json(input: &Input, stream: &mut Stream<impl Read>, with_text: bool) -> Result<Log, Error> {
    let (mut header, mut samples) = (Value::Null, Samples { with_text, ..Samples::default() });
    stream.members(|stream, key| match key {
        "samples" => stream.items(|stream| {
            samples.add(&stream.value(&|path| keep_of_sample(path, with_text))?);
            Ok(())
        }),
        "status" | "eval" | "results" => {
            header[key] = stream.value(&|path| is_among(&format!("{key}.{path}"), &HEADER))?;
            Ok(())
        }
        _ => stream.skip(),
    })?;
    stream.finish()?;
    Ok(samples.finish(input, &header))
}

type Archive = ZipArchive<BufReader<Box<dyn Seekable>>>;

fn damaged(input: &Input, error: zip::result::ZipError) -> Error {
    Error::file(
        &input.name,
        format!("the archive is cut short or damaged ({error}); copy it again"),
    )
    .caused_by(error)
}

fn open(input: &Input) -> Result<Archive, Error> {
    ZipArchive::new(BufReader::new(input.raw()?)).map_err(|error| damaged(input, error))
}

fn header_index(archive: &Archive) -> Option<usize> {
    HEADERS.iter().find_map(|name| archive.index_for_name(name))
}

fn member(input: &Input, archive: &mut Archive, index: usize, keep: Keep) -> Result<Value, Error> {
    let member = archive.by_index(index).map_err(|error| damaged(input, error))?;
    let name = format!("{}, member {}", input.name, member.name().unwrap_or_default());
    let mut stream = Stream::new(&name, member);
    let value = stream.value(keep)?;
    stream.finish().map(|()| value)
}

fn read_archive(input: &Input, with_text: bool) -> Result<Log, Error> {
    let mut archive = open(input)?;
    if archive.decompressed_size() > Some(LARGEST_LOG.into()) {
        return Err(Error::file(
            &input.name,
            "the log unpacks to more than the limit of 200 GB; split the eval",
        ));
    }
    let header = header_index(&archive).unwrap_or(0);
    let header = member(input, &mut archive, header, &|path| is_among(path, &HEADER))?;
    let members = sample_members(&archive);
    let keep = |path: &str| keep_of_sample(path, with_text);
    let mut samples = Samples { with_text, ..Samples::default() };
    let mut archives = vec![archive];
    while archives.len() < rayon::current_num_threads().min(MOST_THREADS).min(members.len()) {
        archives.push(open(input)?);
    }
    for batch in members.chunks(BATCH) {
        let shares = batch.par_chunks(batch.len().div_ceil(archives.len())).zip(&mut archives);
        let read = |(share, archive): (&[usize], &mut Archive)| {
            share.iter().map(|&index| member(input, archive, index, &keep)).collect()
        };
        for share in shares.map(read).collect::<Vec<Result<Vec<Value>, Error>>>() {
            for sample in share? {
                samples.add(&sample);
            }
        }
    }
    Ok(samples.finish(input, &header))
}

/// The index of each sample. One that was run again is stored again, and the last counts.
fn sample_members(archive: &Archive) -> Vec<usize> {
    let mut members = IndexMap::new();
    for (index, name) in archive.file_names_raw().enumerate() {
        if let Some(sample) = sample_name(name) {
            members.insert(sample, index);
        }
    }
    members.into_values().collect()
}

/// `ID_epoch_N`, if a member is a sample. A chunked one is a folder.
fn sample_name(member: &[u8]) -> Option<&[u8]> {
    let name = member.strip_prefix(b"samples/")?;
    let sample = name.strip_suffix(b"/sample.json").or(name.strip_suffix(b".json"))?;
    let epoch = &sample[memchr::memmem::rfind(sample, b"_epoch_")? + b"_epoch_".len()..];
    epoch.iter().all(u8::is_ascii_digit).then_some(sample)
}

#[derive(Default)]
struct Samples {
    rows: Rows,
    with_text: bool,
    errored: usize,
    /// The short name that each scorer's column would like.
    names: IndexMap<String, String>,
}

impl Samples {
    fn add(&mut self, sample: &Value) {
        self.rows.set("case", &cell(&sample["id"]));
        self.rows.set("run", &cell(&sample["epoch"]));
        self.errored += usize::from(!sample["error"].is_null());
        for (scorer, score) in members(&sample["scores"]) {
            self.add_score(scorer, &score["value"]);
        }
        // Early logs have one scorer, without a name.
        if let Some(score) = sample.get("score") {
            self.add_score("score", &score["value"]);
        }
        self.rows.set_all_metadata(&sample["metadata"]);
        let question = question(&sample["input"]);
        self.rows.set(HASH, &digest_of_item(&question, &sample["choices"]));
        if self.with_text && !question.is_empty() && !question.starts_with("attachment://") {
            self.rows.set("text", &with_choices(question, &sample["choices"]));
            self.rows.set(
                "gold",
                &cell(sample["target"].get(0).unwrap_or(&sample["target"])).replace("[]", ""),
            );
        }
        self.rows.end_row();
    }

    fn add_score(&mut self, scorer: &str, value: &Value) {
        match value {
            Value::Object(parts) => {
                for (key, part) in parts {
                    self.set_score(format!("{scorer}.{key}"), key, part);
                }
            }
            Value::Array(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let name = format!("{scorer}.{index}");
                    self.set_score(name.clone(), &name, part);
                }
            }
            _ => self.set_score(scorer.to_owned(), scorer, value),
        }
    }

    fn set_score(&mut self, full_name: String, short_name: &str, value: &Value) {
        self.rows.set(&format!("{SCORER}{full_name}"), &cell(value));
        self.names.entry(full_name).or_insert_with(|| short_name.to_owned());
    }

    fn finish(self, input: &Input, header: &Value) -> Log {
        let (eval, rows) = (&header["eval"], self.rows.len);
        let subject = Subject { task: cell(&eval["task"]), model: cell(&eval["model"]) };
        let notes = self.notes(&input.name, eval);
        let constant = |label: &str| std::iter::repeat_n(label, rows).collect();
        let mut columns = IndexMap::from([
            ("task".to_owned(), constant(&subject.task)),
            ("model".to_owned(), constant(&model_name(&subject.model))),
        ]);
        let (mut found, mut scores) = (self.rows.finish(), Vec::new());
        for (full, short) in &self.names {
            let Some(values) = found.shift_remove(&format!("{SCORER}{full}")) else { continue };
            let is_unique = self.names.values().filter(|other| *other == short).count() == 1;
            let column = metric_column(if is_unique { short } else { full });
            columns.insert(column.clone(), as_numbers(values));
            scores.push(column);
        }
        columns.extend(found);
        let incomplete = incompleteness(header, rows);
        let task_id = eval["task_id"].as_str().filter(|id| !id.is_empty());
        Log {
            info: FileInfo { incomplete, ..FileInfo::new(&input.name, Format::Inspect) },
            columns,
            scores,
            outcome: None,
            notes,
            subject,
            attempt: task_id
                .map(|id| Attempt { eval: id.to_owned(), began: cell(&eval["created"]) }),
            settings: settings(eval),
            variant: Some(fingerprint(&eval["task_args"].to_string())),
        }
    }

    fn notes(&self, file: &str, eval: &Value) -> Vec<String> {
        let mut notes = Vec::new();
        if self.errored > 0 {
            notes.push(format!(
                "{} of the {} samples in {file} ended in an error. None is scored 0 for that.",
                self.errored, self.rows.len
            ));
        }
        let reducers = items(&eval["config"]["epochs_reducer"]);
        if !reducers.is_empty() && !reducers.contains(&"mean".into()) {
            notes.push(format!(
                "{file} combines epochs by another rule than the mean, so its own totals differ \
                 from these."
            ));
        }
        notes
    }
}

fn incompleteness(header: &Value, rows: usize) -> Option<String> {
    let status = header["status"].as_str().unwrap_or("started");
    if status != "success" {
        return Some(format!("The eval did not finish: its status is `{status:.20}`."));
    }
    let planned = header["results"]["total_samples"].as_u64()?;
    (planned > rows as u64).then(|| format!("It holds {rows} of {planned} samples."))
}

fn settings(eval: &Value) -> u32 {
    let sampling = SAMPLING.map(|key| eval["model_generate_config"][key].to_string()).concat();
    fingerprint(&sampling) ^ fingerprint(&eval["model_args"].to_string())
}

/// A string, or what the user says in a list of messages.
fn question(input: &Value) -> String {
    let of_message = |message: &Value| match &message["content"] {
        Value::Array(parts) => {
            Vec::from_iter(parts.iter().map(|part| cell(&part["text"]))).join("\n")
        }
        content => cell(content),
    };
    match input {
        Value::Array(messages) => {
            let of_user = messages.iter().filter(|message| message["role"] == "user");
            Vec::from_iter(of_user.map(of_message)).join("\n")
        }
        other => cell(other),
    }
}

/// Questions can differ in their choices alone, whose order may be shuffled.
fn digest_of_item(question: &str, choices: &Value) -> String {
    let mut choices = Vec::from_iter(items(choices).iter().map(cell));
    choices.sort_unstable();
    digest(&format!("{question}\n{}", choices.join("\n")))
}

/// Inspect's letters as numbers. A scorer with labels of its own keeps them, where Inspect would
/// count each as 0.
fn as_numbers(values: Labels) -> Labels {
    let number = |label| match label {
        "C" => Some("1"),
        "P" => Some("0.5"),
        "I" | "N" => Some("0"),
        _ if ["yes", "true"].contains(&&*str::to_lowercase(label)) => Some("1"),
        _ if ["no", "false"].contains(&&*str::to_lowercase(label)) => Some("0"),
        _ => (is_missing(label) || label.parse::<f64>().is_ok()).then_some(label),
    };
    let numbers: Option<Vec<&str>> = values.names().map(number).collect();
    match numbers {
        Some(numbers) => {
            values.factor().codes().iter().map(|&level| numbers[level as usize]).collect()
        }
        None => values,
    }
}
