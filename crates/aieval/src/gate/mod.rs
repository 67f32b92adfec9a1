//! Conditions on results, for CI.

mod path;

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};
use std::str::FromStr;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use self::path::Reach;
use crate::error::{nearest, quoted};
use crate::{Command, Error, Finding, Outcome, Verdict};

/// The key of the assessment. A path that starts with it is about the whole report.
const ASSESSMENT: &str = "assessment";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    AtLeast,
    AtMost,
    Above,
    Below,
    Equal,
    Unequal,
}

impl Comparison {
    /// The longer signs come first.
    const SIGNS: [(&str, Self); 7] = [
        (">=", Self::AtLeast),
        ("<=", Self::AtMost),
        ("!=", Self::Unequal),
        ("==", Self::Equal),
        (">", Self::Above),
        ("<", Self::Below),
        ("=", Self::Equal),
    ];

    fn needs_an_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    fn holds(self, order: Ordering) -> bool {
        match self {
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::Below => order.is_lt(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
        }
    }
}

/// A condition on a JSON path of the results, such as `alpha.lower>=0.667`.
///
/// ```
/// use aieval::{Demo, Gate, Spec};
///
/// let outcome = Demo::ALL[0].audit(Spec::default())?;
/// let gate: Gate = "assessment.verdict!=poor".parse()?;
/// assert_eq!(gate.failures(&outcome)?, [r#"assessment.verdict!=poor: it is "poor""#]);
/// # Ok::<(), aieval::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gate {
    text: String,
    path: String,
    comparison: Comparison,
    bound: String,
}

/// What decides whether CI passes; see [`Outcome::check`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// A sentence for each place where a [`Gate`] fails.
    pub failures: Vec<String>,
    /// That of [`Outcome::verdict`].
    pub verdict: Option<ai_benchmark::Verdict>,
}

impl Check {
    /// The binary's exit status: 1 if a gate failed, 3 if a regression gate is inconclusive, or 0.
    pub fn exit_status(&self) -> u8 {
        match self.verdict {
            _ if !self.failures.is_empty() => 1,
            Some(ai_benchmark::Verdict::Fail) => 1,
            Some(ai_benchmark::Verdict::Inconclusive) => 3,
            Some(ai_benchmark::Verdict::Pass) | None => 0,
        }
    }
}

impl Outcome {
    /// Applies some gates, such as those of [`OutputSpec::require`](crate::OutputSpec::require),
    /// and any regression gate.
    ///
    /// # Errors
    ///
    /// Fails if no result has the path of one of the gates.
    pub fn check(&self, gates: &[Gate]) -> Result<Check, Error> {
        let mut failures = Vec::new();
        for gate in gates {
            failures.extend(gate.failures(self)?);
        }
        Ok(Check { failures, verdict: self.verdict() })
    }
}

impl FromStr for Gate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let placed = |problem: &str| format!("--require {}: {problem}", quoted(text));
        Self::parse(text).map_err(|error| error.reworded(placed).blaming("require"))
    }
}

impl Gate {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let split = |&(sign, comparison): &(&str, Comparison)| {
            text.split_once(sign).map(|(path, bound)| (path.trim(), comparison, bound.trim()))
        };
        let parts = Comparison::SIGNS.iter().find_map(split);
        let Some((path, comparison, bound)) =
            parts.filter(|(path, _, bound)| !path.is_empty() && !bound.is_empty())
        else {
            let form =
                "write a path, a comparison and a value, in quotes, as in 'alpha.lower>=0.667'";
            return Err(Error::usage(form));
        };
        if comparison.needs_an_order() && !bound.parse().is_ok_and(f64::is_finite) {
            let remedy = "only numbers have an order; compare with a number, or use == or !=";
            return Err(Error::usage(remedy));
        }
        let path = path.replace("[]", "").replace('[', ".").replace(']', "");
        // A mistyped verdict would never be equal, and so pass `!=` for ever.
        let is_verdict = serde_json::from_value::<Verdict>(bound.to_lowercase().into()).is_ok();
        if path.ends_with("assessment.verdict") && !is_verdict {
            return Err(Error::usage("a verdict is good, caution, poor or info"));
        }
        Ok(Self { text: text.to_owned(), path, comparison, bound: bound.to_owned() })
    }

    /// A sentence for each place where the gate fails. It must hold in every result that has its
    /// path. An undefined value, a slice that lacks it or could not be run, and an incomplete log
    /// never pass.
    ///
    /// # Errors
    ///
    /// Fails if no result has the path.
    pub fn failures(&self, outcome: &Outcome) -> Result<Vec<String>, Error> {
        let mut failures = Vec::new();
        let matched = match path::after(&self.path, ASSESSMENT) {
            Some(rest) => self.test_the_whole(outcome, rest, &mut failures),
            None => self.test_each_result(outcome, &mut failures),
        };
        if matched.is_empty() {
            return Err(self.unknown_path(outcome));
        }
        if let Some((name, _)) = outcome.input.incomplete().next() {
            failures.push(format!("{}: {name} is incomplete", self.text));
        }
        failures.extend(self.skipped_slices(outcome, matched));
        Ok(Vec::from_iter(IndexSet::<String>::from_iter(failures)))
    }

    /// Returns the analyses that the assessment rests on, if it has the path.
    fn test_the_whole(
        &self,
        outcome: &Outcome,
        path: &str,
        failures: &mut Vec<String>,
    ) -> BTreeSet<Command> {
        if self.test(&json(&outcome.assessment), path, &IndexMap::new(), failures) != Reach::Values
        {
            return BTreeSet::new();
        }
        outcome
            .results
            .iter()
            .map(|finding| finding.analysis.command())
            .chain([outcome.command])
            .collect()
    }

    /// Returns the analyses that have the path. Each of their slices must have it in some result.
    fn test_each_result(&self, outcome: &Outcome, failures: &mut Vec<String>) -> BTreeSet<Command> {
        let (mut matched, mut reached) = (BTreeSet::new(), HashSet::new());
        for finding in &outcome.results {
            let analysis = finding.analysis.command();
            let own = path::after(&self.path, analysis.name()).filter(|rest| !rest.is_empty());
            let reach =
                self.test(&json(finding), own.unwrap_or(&self.path), &finding.slice, failures);
            if reach == Reach::Values {
                matched.insert(analysis);
            }
            if reach != Reach::Nothing {
                reached.insert((analysis, finding.slice.as_slice()));
            }
        }
        for Finding { analysis, slice, .. } in &outcome.results {
            let analysis = analysis.command();
            if matched.contains(&analysis) && !reached.contains(&(analysis, slice.as_slice())) {
                failures.push(self.not_measured(slice));
            }
        }
        matched
    }

    fn not_measured(&self, slice: &IndexMap<String, String>) -> String {
        format!("{}: it was not measured{}", self.text, for_slice(slice))
    }

    /// Notes where the values at a path fail.
    fn test(
        &self,
        within: &Value,
        path: &str,
        slice: &IndexMap<String, String>,
        failures: &mut Vec<String>,
    ) -> Reach {
        let mut values = Vec::new();
        let reach = path::resolve(within, path, &mut values);
        for value in values.iter().filter(|value| !self.passes(value)) {
            let shown = if value.is_null() { "undefined".to_owned() } else { value.to_string() };
            failures.push(format!("{}: it is {shown}{}", self.text, for_slice(slice)));
        }
        reach
    }

    fn passes(&self, value: &Value) -> bool {
        let order = match value {
            Value::Number(number) => {
                let numbers = number.as_f64().zip(self.bound.parse().ok());
                numbers.and_then(|(found, bound)| found.partial_cmp(&bound))
            }
            _ if self.comparison.needs_an_order() => None,
            Value::Bool(found) => {
                self.bound.to_lowercase().parse().ok().map(|bound| found.cmp(&bound))
            }
            Value::String(found) => Some(found.to_lowercase().cmp(&self.bound.to_lowercase())),
            _ => None,
        };
        order.is_some_and(|order| self.comparison.holds(order))
    }

    /// The slices that an analysis with the path skipped.
    fn skipped_slices(&self, outcome: &Outcome, mut matched: BTreeSet<Command>) -> Vec<String> {
        // A summary stands on the analyses that gave it a score.
        if matched.iter().any(|analysis| !analysis.reads_data()) {
            let scored = outcome.results.iter().map(|finding| &finding.analysis);
            matched.extend(
                scored
                    .filter(|found| found.report().module().is_some())
                    .map(|found| found.command()),
            );
        }
        let skipped = outcome.skipped.iter();
        skipped
            .filter(|skipped| !skipped.slice.is_empty() && matched.contains(&skipped.analysis))
            .map(|skipped| self.not_measured(&skipped.slice))
            .collect()
    }

    fn unknown_path(&self, outcome: &Outcome) -> Error {
        let mut known = BTreeSet::new();
        for finding in &outcome.results {
            path::collect(&json(finding), "", &mut known);
        }
        // Only the whole report's assessment goes by the bare name.
        known.retain(|path| path::after(path, ASSESSMENT).is_none());
        path::collect(&json(&outcome.assessment), &format!("{ASSESSMENT}."), &mut known);
        let (path, hint) = (quoted(&self.path), nearest(&self.path, known.iter()));
        let problem =
            format!("no result has a value at {path}{hint}; --format json shows the paths");
        Error::of_option("require", problem)
    }
}

fn json(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn for_slice(slice: &IndexMap<String, String>) -> String {
    let values: Vec<String> = slice.values().map(|value| quoted(value)).collect();
    if values.is_empty() { String::new() } else { format!(" for {}", values.join(", ")) }
}
