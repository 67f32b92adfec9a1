//! A list of chat messages stands for what the user says in it.

use serde_json::Value;

/// In a column named so, the user's words are not what is meant.
const OUTPUTS: [&str; 9] = [
    "output",
    "response",
    "completion",
    "answer",
    "prediction",
    "generation",
    "chosen",
    "rejected",
    "target",
];
/// The keys of the speaker and of the words, in OpenAI's form and in ShareGPT's.
pub(crate) const FORMS: [[&str; 2]; 2] = [["role", "content"], ["from", "value"]];
const USERS: [&str; 2] = ["user", "human"];

/// Whether a column of messages would be read as the user's text.
pub(crate) fn may_be_asked(column: &str) -> bool {
    let name = column.rsplit('.').next().unwrap_or(column).to_lowercase();
    !OUTPUTS.iter().any(|output| name.contains(output))
}

pub(crate) fn note(file: &str, column: &str) -> String {
    format!("In {file}, `{column}` holds chat messages, and is read as what the user says.")
}

/// The user's turns, one on a line; `None` unless `json` is a list of messages that has one.
#[inline]
pub(crate) fn user_text(json: &[u8]) -> Option<String> {
    let starts_with_object = json.strip_prefix(b"[")?.trim_ascii_start().starts_with(b"{");
    starts_with_object.then(|| of_messages(json))?
}

fn of_messages(json: &[u8]) -> Option<String> {
    let messages: Vec<Value> = serde_json::from_slice(json).ok()?;
    let [speaker, words] =
        FORMS.into_iter().find(|form| form.iter().all(|key| messages[0].get(key).is_some()))?;
    let mut turns = Vec::new();
    for message in &messages {
        if !USERS.contains(&&*message[speaker].as_str()?.to_lowercase()) {
            continue;
        }
        match &message[words] {
            Value::Array(parts) => {
                turns.extend(
                    parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())),
                );
            }
            text => turns.push(text.as_str()?),
        }
    }
    (!turns.is_empty()).then(|| turns.join("\n"))
}
