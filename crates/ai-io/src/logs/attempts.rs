//! Which of a folder's logs count, where evals failed or were retried.

use foldhash::{HashMap, HashSet};

use super::Log;

/// The logs that have scores. A retry repeats the samples of the attempt before it, so only the
/// last attempt is kept.
pub(crate) fn usable(logs: Vec<Log>, notes: &mut Vec<String>) -> Vec<Log> {
    let scored = without_failures(logs, notes);
    last_attempts(scored, notes)
}

/// Lists those of a folder's files that no log accounts for, such as earlier attempts, beside the
/// first log. They are inputs all the same, and must not be written over.
pub(crate) fn list_as_read(mut files: Vec<String>, logs: &mut [Log]) {
    let of_logs = logs.iter().flat_map(|log| log.info.side_files.iter().chain([&log.info.name]));
    let listed: HashSet<&String> = of_logs.collect();
    files.retain(|file| !listed.contains(file));
    if let Some(first) = logs.first_mut() {
        first.info.side_files.extend(files);
    }
}

fn without_failures(logs: Vec<Log>, notes: &mut Vec<String>) -> Vec<Log> {
    let (mut scored, mut failed) = (Vec::new(), Vec::new());
    for log in logs {
        if let Some(why) = log.emptiness() {
            notes.push(format!("{} {why}, and was left out.", log.info.name));
            failed.push(log);
        } else {
            scored.push(log);
        }
    }
    for log in &mut scored {
        // Names hold the time, so a later one without scores is a run that failed since.
        let is_later =
            |other: &&Log| other.subject == log.subject && other.info.name > log.info.name;
        if let Some(later) = failed.iter().find(is_later) {
            let why = format!("A later run of it, {}, has no scores.", later.info.name);
            log.info.incomplete.get_or_insert(why);
        }
    }
    scored
}

fn last_attempts(logs: Vec<Log>, notes: &mut Vec<String>) -> Vec<Log> {
    // For each eval, when its last attempt began and that attempt's file.
    let mut latest: HashMap<String, (String, String)> = HashMap::default();
    for log in &logs {
        let Some(attempt) = &log.attempt else { continue };
        let own = (attempt.began.clone(), log.info.name.clone());
        let known = latest.entry(attempt.eval.clone()).or_default();
        if own > *known {
            *known = own;
        }
    }
    let mut kept = Vec::new();
    for log in logs {
        let name = &log.info.name;
        match log.attempt.as_ref().map(|attempt| &latest[&attempt.eval]) {
            Some((_, last)) if last != name => {
                notes.push(format!(
                    "{name} is an earlier attempt or a copy of {last}, and was left out."
                ));
            }
            _ => kept.push(log),
        }
    }
    kept
}
