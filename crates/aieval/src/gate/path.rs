//! Paths into JSON, such as `models.*.mean.lower`.

use std::collections::BTreeSet;

use serde_json::Value;

const PARTS_OF_A_STATISTIC: [&str; 3] = ["lower", "upper", "se"];

/// The rest of a path that starts with `key`, which may itself hold dots.
pub(super) fn after<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    match path.strip_prefix(key)? {
        "" => Some(""),
        rest => rest.strip_prefix('.'),
    }
}

/// The values at a path. A list stands for each of its items, and so does `*` for an object's.
pub(super) fn resolve<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    match value {
        Value::Null => vec![value],
        Value::Object(members) if path.is_empty() => members.get("value").into_iter().collect(),
        Value::Object(members)
            if members.contains_key("value") && PARTS_OF_A_STATISTIC.contains(&path) =>
        {
            vec![&value[path]]
        }
        Value::Object(members) => {
            let mut found = Vec::new();
            for (key, member) in members {
                if let Some(rest) = after(path, key).or(after(path, "*")) {
                    found.extend(resolve(member, rest));
                }
            }
            found
        }
        Value::Array(items) => {
            let (first, rest) = path.split_once('.').unwrap_or((path, ""));
            match first.parse::<usize>() {
                Ok(index) => items.get(index).map(|item| resolve(item, rest)).unwrap_or_default(),
                Err(_) => items.iter().flat_map(|item| resolve(item, path)).collect(),
            }
        }
        _ if path.is_empty() => vec![value],
        _ => Vec::new(),
    }
}

/// Adds the path of every value, with a list's first item standing for all.
pub(super) fn collect(value: &Value, prefix: &str, all: &mut BTreeSet<String>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                collect(member, &format!("{prefix}{key}."), all);
            }
        }
        Value::Array(items) => {
            if let Some(first) = items.first() {
                collect(first, prefix, all);
            }
        }
        _ => {
            all.insert(prefix.trim_end_matches(".value.").trim_end_matches('.').to_owned());
        }
    }
}
