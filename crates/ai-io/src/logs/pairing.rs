//! Makes a case's name mean one item in every log, although a harness may only number its samples.

use ai_core::control;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::Log;
use super::assemble::HASH;

/// How much of an item's digest goes into the name of its case.
const SHOWN_DIGITS: usize = 8;

/// A sample's id, and the digest of its input.
type Sample<'a> = (&'a str, &'a str);

/// The cases of one task in the logs so far.
#[derive(Default)]
struct Known {
    /// Each one's digest and its log's variant, when it was first seen.
    by_name: HashMap<String, (String, Option<u32>)>,
    by_input: HashMap<String, IndexSet<String>>,
}

/// How a log's samples stand to the known cases.
#[derive(Default)]
struct Matches<'a> {
    /// How many have the id and the input of one.
    same: usize,
    /// Those with the input of a case that has another id, and that id.
    moved: HashMap<Sample<'a>, String>,
    /// How many of these had several cases to choose from.
    ambiguous: usize,
    /// Those with a new input under a known id.
    changed: Vec<Sample<'a>>,
}

pub(super) fn pair_cases(logs: &mut [Log]) {
    if logs.len() < 2 {
        return;
    }
    let mut tasks: HashMap<String, Known> = HashMap::default();
    for log in logs.iter_mut().filter(|log| log.columns.contains_key(HASH)) {
        control::checkpoint();
        let known = tasks.entry(log.label("task", 0).to_owned()).or_default();
        let (names, notes) = known.renamings(log);
        if !names.is_empty() {
            let name = |row| {
                let sample = sample(log, row);
                names.get(&sample).map_or(sample.0, String::as_str)
            };
            let cases = (0..log.rows()).map(name).collect();
            log.columns.insert("case".to_owned(), cases);
        }
        log.notes.extend(notes);
        known.learn(log);
    }
}

fn sample(log: &Log, row: usize) -> Sample<'_> {
    (log.label("case", row), log.label(HASH, row))
}

impl Known {
    fn learn(&mut self, log: &Log) {
        for (name, input) in (0..log.rows()).map(|row| sample(log, row)) {
            if !self.by_name.contains_key(name) {
                self.by_name.insert(name.to_owned(), (input.to_owned(), log.variant));
            }
            if !input.is_empty() && !self.has((name, input)) {
                self.by_input.entry(input.to_owned()).or_default().insert(name.to_owned());
            }
        }
    }

    fn has(&self, (name, input): Sample) -> bool {
        self.by_input.get(input).is_some_and(|names| names.contains(name))
    }

    fn matches<'a>(&self, log: &'a Log) -> Matches<'a> {
        let samples: IndexSet<Sample> = (0..log.rows()).map(|row| sample(log, row)).collect();
        let (same, others): (Vec<Sample>, Vec<Sample>) =
            samples.into_iter().partition(|&sample| self.has(sample));
        let mut taken: HashSet<&str> = same.iter().map(|&(name, _)| name).collect();
        let mut matches = Matches { same: same.len(), ..Matches::default() };
        let mut candidates = HashMap::default();
        for (name, input) in others {
            let alike = self.by_input.get(input);
            let left = candidates.entry(input).or_insert_with(|| alike.into_iter().flatten());
            if let Some(earlier) = left.find(|earlier| taken.insert(earlier)) {
                matches.ambiguous += usize::from(alike.is_some_and(|names| names.len() > 1));
                matches.moved.insert((name, input), earlier.clone());
            } else if self.by_name.get(name).is_some_and(|(first, _)| first != input) {
                matches.changed.push((name, input));
            }
        }
        matches
    }

    /// The samples whose case is not their id, and what to say of them.
    fn renamings<'a>(&self, log: &'a Log) -> (HashMap<Sample<'a>, String>, Vec<String>) {
        let Matches { same, moved: mut names, ambiguous, mut changed } = self.matches(log);
        let (file, moved, mut notes) = (&log.info.name, names.len(), Vec::new());
        // Among many reworded inputs and many that stayed, a few may match others by chance.
        let is_renumbered = moved > 0 && (moved >= changed.len() || moved > same);
        if is_renumbered {
            notes.push(format!(
                "In {file}, {moved} samples have the input of another id in an earlier log, as \
                 after a shuffle. They are paired by their input, under the earlier id."
            ));
            if ambiguous > 0 {
                notes.push(format!(
                    "{ambiguous} of those in {file} share their input with other samples, and \
                     are paired in order. Give the samples ids of their own to settle it."
                ));
            }
        } else {
            let ids = std::mem::take(&mut names).into_keys();
            changed.extend(ids.filter(|(name, _)| self.by_name.contains_key(*name)));
            changed
                .retain(|(name, _)| log.variant.is_none() || self.by_name[*name].1 != log.variant);
        }
        if !changed.is_empty() {
            let parted: HashSet<&Sample> = changed.iter().collect();
            let rows = (0..log.rows()).filter(|&row| parted.contains(&sample(log, row))).count();
            notes.push(format!(
                "In {rows} rows of {file}, the id is that of another item in an earlier log, \
                 so they count as other cases."
            ));
        }
        for (name, input) in changed {
            names.insert((name, input), format!("{name} #{input:.SHOWN_DIGITS$}"));
        }
        (names, notes)
    }
}
