//! Takes what looks like a credential out of a label. No list of signs is complete, so this guards
//! only text that its author wrote to be shown. A test's variables are never shown at all.

use serde_json::Value;

/// Stands where something was taken out.
pub(super) const GAP: &str = "…";
const NAME_ENDINGS: [&str; 11] = [
    "key",
    "token",
    "secret",
    "passwd",
    "pwd",
    "auth",
    "credential",
    "credentials",
    "cookie",
    "signature",
    "bearer",
];
const NAME_PARTS: [&str; 4] = ["apikey", "accesskey", "password", "authorization"];
const KEY_PREFIXES: [&str; 10] =
    ["sk-", "sk_", "hf_", "gsk_", "ghp_", "github_pat_", "xoxb-", "AIza", "AKIA", "eyJ"];
/// After one of those prefixes, as `hf_model` is no key.
const SHORTEST_PREFIXED_KEY: usize = 20;
/// A run of this many letters in both cases and digits is no word.
const SHORTEST_BARE_KEY: usize = 24;

/// Whether a variable, a parameter or a piece of metadata is named like a credential.
pub(super) fn is_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
    NAME_ENDINGS.iter().any(|word| letters.ends_with(word))
        || NAME_PARTS.iter().any(|word| letters.contains(word))
}

/// `text` without the passwords of addresses, settings named like credentials, and keys.
pub(super) fn scrubbed(text: &str) -> String {
    let (mut out, mut is_announced) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let is_scheme = word.eq_ignore_ascii_case("bearer") || (is_announced && word == "Basic");
        if is_announced && !is_scheme && !word.is_empty() {
            out += GAP;
        } else {
            out += &without_keys(&without_settings(&without_login(word)));
        }
        out += &piece[word.len()..];
        if !word.is_empty() {
            let names_a_value = word.ends_with([':', '=']) || word.starts_with("--");
            is_announced = is_scheme || (names_a_value && is_secret(word));
        }
    }
    out
}

/// A value without its credentials at any depth. Those that have names of their own go to `found`.
pub(super) fn stripped(value: &Value, found: &mut Vec<String>) -> Value {
    match value {
        Value::String(text) => scrubbed(text).into(),
        Value::Array(items) => items.iter().map(|item| stripped(item, found)).collect(),
        Value::Object(members) => {
            let mut kept = serde_json::Map::new();
            for (name, member) in members {
                if is_secret(name) {
                    found.push(super::cell(member));
                } else {
                    kept.insert(name.clone(), stripped(member, found));
                }
            }
            kept.into()
        }
        other => other.clone(),
    }
}

/// A password may hold any mark, so all that is before the last `@` goes.
fn without_login(word: &str) -> String {
    let Some((before, after)) = word.rsplit_once('@') else { return word.to_owned() };
    match before.split_once("://") {
        // The `@` may as well be inside a key among the parameters.
        Some((scheme, login)) if login.contains('?') && login.contains('=') => {
            format!("{scheme}://{GAP}")
        }
        Some((scheme, login)) if login.contains(':') || !login.contains('/') => {
            format!("{scheme}://{after}")
        }
        None if before.contains(':') && starts_with_host(after) => format!("{GAP}@{after}"),
        _ => word.to_owned(),
    }
}

/// As against the version in `vertex:claude@20240229`, or the owner in `chat:@cf/llama`.
fn starts_with_host(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or_default();
    let is_name = |(_, last): (_, &str)| last.starts_with(char::is_alphabetic);
    host.contains(':')
        || host == "localhost"
        || host.parse::<std::net::Ipv4Addr>().is_ok()
        || host.rsplit_once('.').is_some_and(is_name)
}

fn without_settings(word: &str) -> String {
    let mut out = String::new();
    for setting in word.split_inclusive(['&', '?', ',', ';']) {
        let mut marks = setting.match_indices(['=', ':']).map(|(at, _)| at + 1);
        match marks.find(|&end| end < setting.len() && is_secret(&setting[..end])) {
            Some(end) => out.extend([&setting[..end], GAP]),
            None => out += setting,
        }
    }
    out
}

fn without_keys(word: &str) -> String {
    let is_outside = |letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter);
    let mut out = String::new();
    for piece in word.split_inclusive(is_outside) {
        let token = piece.trim_end_matches(is_outside);
        out.extend([if is_key(token) { GAP } else { token }, &piece[token.len()..]]);
    }
    out
}

fn is_key(token: &str) -> bool {
    let is_random = |run: &str| {
        let kinds = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
        run.len() >= SHORTEST_BARE_KEY && kinds.iter().all(|kind| run.as_bytes().iter().any(kind))
    };
    let has_prefix = KEY_PREFIXES.iter().any(|prefix| token.starts_with(prefix));
    token.starts_with("sk-")
        || (has_prefix && token.split(['-', '_']).any(|run| run.len() >= SHORTEST_PREFIXED_KEY))
        || token.split(['-', '_']).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go() {
        for (text, left) in [
            ("see https://u:a/b@c@host/v1 now", "see https://host/v1 now"),
            ("u:pw@db.example:5432", "…@db.example:5432"),
            ("https://host/?model=a&api_key=pw", "https://host/?model=a&api_key=…"),
            ("https://host/?key=p@w", "https://…"),
            ("Authorization: Bearer pw then", "Authorization: Bearer … then"),
            ("run --api-key pw", "run --api-key …"),
            ("gpt (sk-proj-abc)", "gpt (…)"),
        ] {
            assert_eq!(scrubbed(text), left);
        }
    }

    #[test]
    fn ordinary_names_stay() {
        for name in [
            "vertex:claude-3-5-sonnet@20240620",
            "cloudflare-ai:chat:@cf/meta/llama-3.1-8b",
            "hf_org/Meta-Llama-3.1-405B-Instruct-FP8",
            "task-oriented risk-free\n dialogue",
        ] {
            assert_eq!(scrubbed(name), name);
        }
    }
}
