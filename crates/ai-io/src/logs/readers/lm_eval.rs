//! The samples of lm-evaluation-harness, with the results file beside them.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::Value;

use crate::head::Head;
use crate::json::stream::is_among;
use crate::logs::assemble::HASH;
use crate::logs::names::{fingerprint, model_name};
use crate::logs::rows::{Rows, metric_column};
use crate::logs::{Claim, Harness, Log, Subject, cell, members, with_choices};
use crate::tagged::without_extension;
use crate::{Error, FileInfo, Format, Input, Reader};

/// A sample's members that are not metrics.
const FIXED: [&str; 11] = [
    "doc_id",
    "doc",
    "target",
    "arguments",
    "resps",
    "filtered_resps",
    "filter",
    "metrics",
    "doc_hash",
    "prompt_hash",
    "target_hash",
];
const QUESTIONS: [&str; 11] = [
    "question", "Question", "problem", "query", "input", "prompt", "text", "goal", "sentence",
    "ctx", "premise",
];
/// Metrics with one number a sample, which the harness does not simply average.
const NO_MEANS: [&str; 2] = ["perplexity", "bits_per_byte"];
const KINDS: [&str; 3] = ["category", "subject", "topic"];
/// What is kept of the results file.
const RESULTS: [&str; 5] =
    ["model_name", "results", "n-samples", "config.model_args", "config.gen_kwargs"];
/// The metric that says whether the likeliest choice was right.
const ACCURACY: &str = "acc";
/// How far our mean may be from the harness's, as a share of it or of 1, by rounding alone.
const ROUNDING: f64 = 1e-6;

/// Enough of `doc_hash` that no two of millions share it.
const HASH_DIGITS: usize = 16;

pub(super) struct LmEval;

impl Harness for LmEval {
    fn recognise(&self, head: &Head) -> Result<Option<Claim>, Error> {
        let keys = &head.keys;
        // A long document can hide the responses that follow it.
        let is_long = keys.has_object("doc") && !keys.is_whole;
        if keys.has("doc_id") && (keys.has("filtered_resps") || keys.has("resps") || is_long) {
            return Ok(Some(Claim::Log));
        }
        let has_counts =
            ["configs", "n-shot", "n-samples", "versions"].iter().any(|key| keys.has(key));
        Ok((keys.has_object("results") && has_counts).then_some(Claim::SideFile))
    }

    fn read(&self, input: &Input, claim: Claim, reader: &Reader) -> Result<Vec<Log>, Error> {
        let files = match claim {
            Claim::Log => vec![input.clone()],
            Claim::SideFile => samples_beside(input)?,
        };
        files.iter().map(|samples| read_samples(samples, !reader.without_text)).collect()
    }

    fn hidden_names(&self) -> &[&str] {
        &[]
    }
}

/// The task and the timestamp in `samples_TASK_TIMESTAMP.jsonl`.
fn task_and_time(file: &str) -> Option<(&str, &str)> {
    let stem = without_extension(file).rsplit(['/', '\\']).next()?;
    stem.strip_prefix("samples_")?.rsplit_once('_').filter(|(_, time)| {
        time.starts_with(|first: char| first.is_ascii_digit()) && time.contains('T')
    })
}

fn samples_beside(results: &Input) -> Result<Vec<Input>, Error> {
    let stem = without_extension(&results.name);
    let samples =
        results.siblings(|name| task_and_time(name).is_some_and(|(_, time)| stem.ends_with(time)));
    if samples.is_empty() {
        let problem = "this holds only the totals of lm-evaluation-harness, and its samples are not \
                       beside it; run it with --log_samples";
        return Err(Error::file(&results.name, problem));
    }
    Ok(samples)
}

/// The file with the model, the totals and the counts of the same run.
fn results_beside(samples: &Input) -> Option<Input> {
    let (_, time) = task_and_time(&samples.name)?;
    let found = samples
        .siblings(|name| !name.starts_with("samples_") && without_extension(name).ends_with(time));
    found.into_iter().next()
}

/// The samples name neither their task nor their model. The harness names their file after the one,
/// and its folder after the other.
fn subject(samples: &Input, results: &Value) -> Subject {
    let Some((task, _)) = task_and_time(&samples.name) else {
        return Subject { task: String::new(), model: String::new() };
    };
    let model = match results["model_name"].as_str() {
        Some(name) if !name.is_empty() => model_name(name),
        _ => model_name(&folder_name(samples).unwrap_or_default()),
    };
    Subject { task: task.to_owned(), model }
}

fn folder_name(file: &Input) -> Option<String> {
    let path = std::path::absolute(file.path.as_deref()?).ok()?;
    Some(path.parent()?.file_name()?.to_string_lossy().into_owned())
}

fn read_samples(input: &Input, with_text: bool) -> Result<Log, Error> {
    let keep = |path: &str| match path.split_once('.').unwrap_or((path, "")) {
        ("arguments" | "resps", _) => false,
        ("doc", key) => with_text || key.is_empty() || KINDS.contains(&key),
        ("target", _) => with_text,
        _ => true,
    };
    let mut stream = input.json()?;
    let side_file = results_beside(input);
    let results = match &side_file {
        Some(results) => results.json()?.value(&|path| is_among(path, &RESULTS))?,
        None => Value::Null,
    };
    let subject = subject(input, &results);
    let mut samples = Samples::default();
    while stream.peek()?.is_some() {
        let sample = stream.value(&keep)?;
        if sample["doc_id"].is_null() {
            return Err(stream.fault(0, "this sample has no `doc_id`, unlike the first; remove it"));
        }
        samples.rows.set("task", &subject.task);
        samples.rows.set("model", &subject.model);
        samples.add(&sample, with_text);
    }
    let mut log = samples.finish(input, subject, &results);
    log.info.side_files.extend(side_file.map(|results| results.name));
    Ok(log)
}

#[derive(Default)]
struct Samples {
    rows: Rows,
    /// By metric, and then by filter.
    sums: IndexMap<String, IndexMap<String, Sum>>,
    /// The metrics that are lists on some sample.
    lists: Vec<String>,
    /// How many rows each item has had.
    seen: HashMap<String, usize>,
}

#[derive(Default)]
struct Sum {
    total: f64,
    count: f64,
}

impl Samples {
    fn add(&mut self, sample: &Value, with_text: bool) {
        let case = cell(&sample["doc_id"]);
        self.rows.set("case", &case);
        let seen = self.seen.entry(case).or_default();
        *seen += 1;
        // Older versions write a row for each filter without naming it.
        let filter = match sample["filter"].as_str() {
            Some(name) => name.to_owned(),
            None if *seen == 1 => "none".to_owned(),
            None => format!("filter {seen}"),
        };
        self.rows.set("filter", &filter);
        self.rows.set(HASH, &format!("{:.HASH_DIGITS$}", cell(&sample["doc_hash"])));
        for (key, value) in members(sample) {
            let is_metric = match sample["metrics"].as_array() {
                Some(metrics) => metrics.iter().any(|metric| metric == key),
                None => !FIXED.contains(&key.as_str()),
            };
            if is_metric {
                self.add_metric(key, &filter, value);
            }
        }
        let choices = choice_likelihoods(sample);
        if choices.len() > 1 && !sample[ACCURACY].is_null() {
            self.rows.set("confidence", &confidence(&choices).to_string());
        }
        let doc = &sample["doc"];
        for kind in KINDS {
            self.rows.set_metadata(kind, &doc[kind]);
        }
        if with_text && let Some(text) = question(doc) {
            self.rows.set("text", &text);
            self.rows.set("gold", &gold(&cell(&sample["target"]), choices.len()));
        }
        self.rows.end_row();
    }

    fn add_metric(&mut self, metric: &String, filter: &str, value: &Value) {
        let text = if value.is_array() || value.is_object() {
            if !self.lists.contains(metric) {
                self.lists.push(metric.clone());
            }
            share_passed(value).map_or(String::new(), |share| share.to_string())
        } else {
            cell(value)
        };
        let sum =
            self.sums.entry(metric.clone()).or_default().entry(filter.to_owned()).or_default();
        if let Ok(number) = text.parse::<f64>() {
            sum.total += number;
            sum.count += 1.0;
        }
        self.rows.set(&metric_column(metric), &text);
    }

    fn finish(self, input: &Input, subject: Subject, results: &Value) -> Log {
        let mut info = FileInfo::new(&input.name, Format::LmEval);
        let items = self.seen.len() as u64;
        let scored = results["n-samples"][&subject.task]["effective"].as_u64().unwrap_or(0);
        if scored > items {
            info.incomplete =
                Some(format!("It holds {items} of the {scored} samples that the harness scored."));
        }
        let (mut scores, mut notes) = (Vec::new(), Vec::new());
        for (metric, filters) in &self.sums {
            if self.lists.contains(metric) || NO_MEANS.iter().any(|name| metric.contains(name)) {
                notes.push(format!(
                    "In {}, the harness's `{metric}` is not a mean of one number for each sample, \
                     so it is not a default score.",
                    input.name
                ));
                continue;
            }
            scores.push(metric_column(metric));
            if info.incomplete.is_none() {
                info.incomplete = mismatch(metric, filters, &results["results"][&subject.task]);
            }
        }
        let columns = self.rows.finish();
        scores.retain(|score| columns.contains_key(score));
        Log {
            info,
            outcome: columns.contains_key("confidence").then(|| ACCURACY.to_owned()),
            columns,
            scores,
            notes,
            subject,
            attempt: None,
            settings: fingerprint(&results["config"].to_string()),
            variant: None,
        }
    }
}

/// How a metric's mean differs from the harness's own, under the first filter where it does.
fn mismatch(metric: &str, filters: &IndexMap<String, Sum>, totals: &Value) -> Option<String> {
    for (filter, sum) in filters {
        let Some(theirs) = totals[format!("{metric},{filter}")].as_f64() else { continue };
        let ours = sum.total / sum.count;
        if (theirs - ours).abs() > ROUNDING * theirs.abs().max(1.0) {
            return Some(format!(
                "Its samples' `{metric}` averages {ours:.4}, where the results file says {theirs:.4}."
            ));
        }
    }
    None
}

/// The share of a list that is true, if it holds only true and false.
fn share_passed(list: &Value) -> Option<f64> {
    let passes: Vec<bool> = list.as_array()?.iter().map(Value::as_bool).collect::<Option<_>>()?;
    Some(passes.iter().filter(|&&passed| passed).count() as f64 / passes.len() as f64)
}

/// The softmax of the likeliest choice.
fn confidence(likelihoods: &[f64]) -> f64 {
    let best = likelihoods.iter().copied().fold(f64::MIN, f64::max);
    likelihoods.iter().map(|likelihood| (likelihood - best).exp()).sum::<f64>().recip()
}

fn question(doc: &Value) -> Option<String> {
    let question = QUESTIONS.iter().find_map(|key| doc[key].as_str())?;
    let lists = [&doc["choices"]["text"], &doc["choices"], &doc["options"], &doc["endings"]];
    let choices = lists.into_iter().find(|list| list.is_array()).unwrap_or(&Value::Null);
    Some(with_choices(question.to_owned(), choices))
}

/// The letter of a choice, or else the answer itself.
fn gold(target: &str, choices: usize) -> String {
    if let Ok(index) = target.parse::<usize>()
        && index < choices
        && let Some(letter) = ('A'..).nth(index)
    {
        return letter.to_string();
    }
    // GSM8K's target is a worked solution that ends in the answer.
    target.rsplit("####").next().unwrap_or_default().to_owned()
}

/// The log-likelihood of each choice; none unless the task is multiple choice.
fn choice_likelihoods(sample: &Value) -> Vec<f64> {
    let of_choice = |response: &Value| {
        cell(response.as_array().filter(|pair| pair.len() == 2)?.first()?).parse().ok()
    };
    let mut all: Vec<f64> = sample["filtered_resps"]
        .as_array()
        .and_then(|responses| responses.iter().map(of_choice).collect())
        .unwrap_or_default();
    // This metric asks for each choice again, without the question.
    if !sample["acc_mutual_info"].is_null() {
        all.truncate(all.len() / 2);
    }
    all
}
