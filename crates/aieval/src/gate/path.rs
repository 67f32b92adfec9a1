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

/// What a path leads to, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Nothing,
    /// A condition holds for all of its items, as when no case is disputed.
    EmptyList,
    Values,
}

/// Adds the values at a path. A list stands for each of its items, and so does `*` for an object's.
pub(super) fn resolve<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) -> Reach {
    let mut reach = Reach::Nothing;
    match value {
        Value::Object(members)
            if members.contains_key("value")
                && (path.is_empty() || PARTS_OF_A_STATISTIC.contains(&path)) =>
        {
            found.push(&value[if path.is_empty() { "value" } else { path }]);
            reach = Reach::Values;
        }
        Value::Object(members) => {
            for (key, member) in members {
                if let Some(rest) =
                    after(path, key).or(after(path, "*")).filter(|_| !path.is_empty())
                {
                    reach = reach.max(resolve(member, rest, found));
                }
            }
        }
        Value::Array(items) => {
            let (first, rest) = path.split_once('.').unwrap_or((path, ""));
            if let Ok(index) = first.parse::<usize>() {
                return items.get(index).map_or(reach, |item| resolve(item, rest, found));
            }
            if items.is_empty() {
                reach = Reach::EmptyList;
            }
            for item in items {
                reach = reach.max(resolve(item, path, found));
            }
        }
        _ if path.is_empty() || value.is_null() => {
            found.push(value);
            reach = Reach::Values;
        }
        _ => {}
    }
    reach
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
