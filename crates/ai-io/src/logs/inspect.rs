//! Inspect's logs: one JSON object, or an archive with a member for each sample.

use std::io::{BufReader, Read};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::Value;
use zip::ZipArchive;

use super::assemble::HASH;
use super::names::{fingerprint, model_name};
use super::rows::{Rows, metric_column};
use super::{Log, cell, with_choices};
use crate::input::Seekable;
use crate::json::stream::{Keep, LARGEST_LOG, Stream, is_among};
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

fn keep_of_sample(path: &str, with_text: bool) -> bool {
    match path.split_once('.').unwrap_or((path, "")) {
        ("id" | "epoch" | "error" | "scores" | "score" | "metadata", "") => true,
        ("metadata", key) => !key.contains('.'),
        ("scores", rest) => ![".explanation", ".answer", ".metadata", ".history"]
            .iter()
            .any(|key| rest.ends_with(key) && !rest.contains(".value.")),
        ("score", rest) => is_among(rest, &["value"]),
        _ => {
            is_among(path, &["input.role", "input.content.text"])
                || (with_text && is_among(path, &["target", "choices"]))
        }
    }
}

pub(super) fn read_json(
    input: &Input,
    stream: &mut Stream<impl Read>,
    with_text: bool,
) -> Result<Log, Error> {
    let (mut header, mut samples) = (Value::Null, Samples { with_text, ..Samples::default() });
    stream.members(|stream, key| match key {
        "samples" => stream.items(|stream| {
            stream.value(&|path| keep_of_sample(path, with_text)).map(|sample| samples.add(&sample))
        }),
        "status" | "eval" | "results" => stream
            .value(&|path| is_among(&format!("{key}.{path}"), &HEADER))
            .map(|value| header[key] = value),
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

pub(crate) fn is_log(input: &Input) -> Result<bool, Error> {
    let archive = open(input)?;
    Ok(HEADERS.iter().any(|name| archive.index_for_name(name).is_some()))
}

fn member(input: &Input, archive: &mut Archive, index: usize, keep: Keep) -> Result<Value, Error> {
    let member = archive.by_index(index).map_err(|error| damaged(input, error))?;
    let name = format!("{}, member {}", input.name, member.name().unwrap_or_default());
    let mut stream = Stream::new(&name, member);
    let value = stream.value(keep)?;
    stream.finish().map(|()| value)
}

pub(crate) fn read_archive(input: &Input, reader: &Reader) -> Result<Log, Error> {
    let mut archive = open(input)?;
    if archive.decompressed_size() > Some(LARGEST_LOG.into()) {
        return Err(Error::file(
            &input.name,
            "the log unpacks to more than the limit of 200 GB; split the eval",
        ));
    }
    let header = HEADERS.iter().find_map(|name| archive.index_for_name(name)).unwrap_or(0);
    let header = member(input, &mut archive, header, &|path| is_among(path, &HEADER))?;
    // A sample that was run again is stored again, and the last counts. A chunked one is a folder.
    let sample_of = |(index, name): (usize, &[u8])| {
        let name = name.strip_prefix(b"samples/")?;
        let sample = name.strip_suffix(b"/sample.json").or(name.strip_suffix(b".json"))?;
        let epoch = &sample[memchr::memmem::rfind(sample, b"_epoch_")? + b"_epoch_".len()..];
        epoch.iter().all(u8::is_ascii_digit).then(|| (sample.to_vec(), index))
    };
    let members: IndexMap<Vec<u8>, usize> =
        archive.file_names_raw().enumerate().filter_map(sample_of).collect();
    let members: Vec<usize> = members.into_values().collect();
    let (keep, mut samples) = (
        |path: &str| keep_of_sample(path, !reader.without_text),
        Samples { with_text: !reader.without_text, ..Samples::default() },
    );
    let mut archives: Vec<Archive> = (1..rayon::current_num_threads().min(8).min(members.len()))
        .map(|_| open(input))
        .chain([Ok(archive)])
        .collect::<Result<_, _>>()?;
    for batch in members.chunks(BATCH) {
        let shares = batch.par_chunks(batch.len().div_ceil(archives.len())).zip(&mut archives);
        let read = |(share, archive): (&[usize], &mut Archive)| {
            share.iter().map(|&index| member(input, archive, index, &keep)).collect()
        };
        for share in shares.map(read).collect::<Vec<Result<Vec<Value>, Error>>>() {
            share?.iter().for_each(|sample| samples.add(sample));
        }
    }
    Ok(samples.finish(input, &header))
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
        let named = sample["scores"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(scorer, score)| (scorer.as_str(), score));
        for (scorer, score) in named.chain(sample.get("score").map(|score| ("score", score))) {
            let parts: Vec<(String, String, &Value)> = match &score["value"] {
                Value::Object(parts) => parts
                    .iter()
                    .map(|(key, value)| (format!("{scorer}.{key}"), key.clone(), value))
                    .collect(),
                Value::Array(parts) => parts
                    .iter()
                    .enumerate()
                    .map(|(index, value)| {
                        (format!("{scorer}.{index}"), format!("{scorer}.{index}"), value)
                    })
                    .collect(),
                value => vec![(scorer.to_owned(), scorer.to_owned(), value)],
            };
            for (full, short, value) in parts {
                self.rows.set(&format!("{SCORER}{full}"), &cell(value));
                self.names.entry(full).or_insert(short);
            }
        }
        for (key, value) in sample["metadata"].as_object().into_iter().flatten() {
            self.rows.set_metadata(&format!("metadata.{key}"), value);
        }
        let question = question(&sample["input"]);
        self.rows
            .set(HASH, &format!("{:08x}", fingerprint(question.as_deref().unwrap_or_default())));
        if let Some(question) = question.filter(|_| self.with_text) {
            self.rows.set("text", &with_choices(question, &sample["choices"]));
            self.rows.set(
                "gold",
                &cell(sample["target"].get(0).unwrap_or(&sample["target"])).replace("[]", ""),
            );
        }
        self.rows.end_row();
    }

    fn finish(self, input: &Input, header: &Value) -> Log {
        let (eval, rows) = (&header["eval"], self.rows.len);
        let names = [("task", cell(&eval["task"])), ("model", model_name(&cell(&eval["model"])))];
        let constant = |(column, name): (&str, String)| {
            (column.to_owned(), std::iter::repeat_n(name, rows).collect())
        };
        let (mut columns, mut scores) = (IndexMap::from(names.map(constant)), Vec::new());
        let mut found = self.rows.finish();
        for (full, short) in &self.names {
            let Some(values) = found.shift_remove(&format!("{SCORER}{full}")) else { continue };
            let is_unique = self.names.values().filter(|other| *other == short).count() == 1;
            scores.push(metric_column(if is_unique { short } else { full }));
            columns.insert(scores[scores.len() - 1].clone(), as_numbers(values));
        }
        columns.extend(found);
        let planned =
            header["results"]["total_samples"].as_u64().filter(|&planned| planned > rows as u64);
        let incomplete = match (header["status"].as_str().unwrap_or("started"), planned) {
            ("success", None) => None,
            ("success", Some(planned)) => Some(format!("It holds {rows} of {planned} samples.")),
            (status, _) => Some(format!("The eval did not finish: its status is `{status:.20}`.")),
        };
        let errors = (self.errored > 0).then(|| {
            format!(
                "{} of the {rows} samples in {} ended in an error. None is scored 0 for that.",
                self.errored, input.name
            )
        });
        let reducers = eval["config"]["epochs_reducer"]
            .as_array()
            .filter(|all| !all.is_empty() && !all.contains(&"mean".into()));
        let reducers = reducers.map(|_| format!("{} combines epochs by another rule than the mean, so its own totals differ from these.", input.name));
        Log {
            info: FileInfo { incomplete, ..FileInfo::new(&input.name, Format::Inspect) },
            settings: fingerprint(
                &Vec::from_iter(SAMPLING.map(|key| eval["model_generate_config"][key].to_string()))
                    .concat(),
            ) ^ fingerprint(&eval["model_args"].to_string()),
            subject: ["task", "model"].map(|key| cell(&eval[key])),
            variant: Some(fingerprint(&eval["task_args"].to_string())),
            columns,
            scores,
            notes: errors.into_iter().chain(reducers).collect(),
            attempt: eval["task_id"]
                .as_str()
                .filter(|id| !id.is_empty())
                .map(|id| (id.to_owned(), cell(&eval["created"]))),
        }
    }
}

/// A string, or what the user says in a list of messages.
fn question(input: &Value) -> Option<String> {
    let of_message = |message: &Value| match &message["content"] {
        Value::Array(parts) => {
            Vec::from_iter(parts.iter().map(|part| cell(&part["text"]))).join("\n")
        }
        content => cell(content),
    };
    let text = match input {
        Value::Array(messages) => Vec::from_iter(
            messages.iter().filter(|message| message["role"] == "user").map(of_message),
        )
        .join("\n"),
        other => cell(other),
    };
    Some(text).filter(|text| !text.is_empty() && !text.starts_with("attachment://"))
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
    numbers
        .map(|numbers| {
            values.factor().codes().iter().map(|&level| numbers[level as usize]).collect()
        })
        .unwrap_or_else(|| values.clone())
}
