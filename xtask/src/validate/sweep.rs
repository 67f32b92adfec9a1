//! Every interval in a command's JSON, against the same figure on a huge sample of the same kind.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ai_core::random::stream;
use aieval::io::Input;
use aieval::{Command, Estimate, Spec};
use anyhow::{Result, anyhow};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use super::{Bounds, Scenario, Trial};
use crate::grouped::csv_of_groups;
use crate::judged::Judged;
use crate::predicted::Classifier;
use crate::simulate::{Recipe, Scale};

/// The cases or clusters of the sample that stands for the truth.
const POPULATION: usize = 150_000;
/// The keys whose members are raters, groups or the like, and are counted together.
const NAMED: [&str; 7] =
    ["by_rater", "groups", "perturbations", "judges", "models", "raters", "by_judge"];
/// Classical figures, kept under their own names for comparison.
const CLASSICAL: [&str; 6] = [
    "icc.mcgraw_wong",
    "icc.one_way",
    "icc.consistency",
    "contrasts.r2_change",
    "contrasts.log_odds",
    "contrasts.mantel_haenszel",
];
/// Figures whose truth changes with the number of cases, or with the range of a sample.
const RELATIVE: [&str; 9] = [
    "conditional_sem",
    "curve",
    "curves",
    "corp",
    "coverage",
    "detectable_difference",
    "discrimination.reliability",
    "items_needed",
    "pairs",
];

const SCALES: [(&str, Scale); 3] =
    [("normal", Scale::Decimals(4)), ("skewed", Scale::Ceiling), ("0 or 1", Scale::Binary)];

type Options = &'static [(&'static str, &'static str)];

fn results(command: Command, options: Options, csv: String, resamples: &str) -> Result<Value> {
    let mut spec = Spec::default();
    options
        .iter()
        .chain(&[("resamples", resamples)])
        .try_for_each(|(option, value)| spec.set(option, value))?;
    Ok(serde_json::to_value(
        &aieval::run_files(command, vec![Input::bytes("sample", csv)], &spec)?.results[0],
    )?)
}

/// Each statistic by its path, with the name that it is counted under.
fn statistics(
    value: &Value,
    path: &str,
    name: &str,
    all: &mut BTreeMap<String, (String, Estimate)>,
) {
    let join = |outer: &str, key: &str| {
        if outer.is_empty() { key.to_owned() } else { format!("{outer}.{key}") }
    };
    match value {
        _ if RELATIVE.iter().any(|relative| name.ends_with(relative)) => {}
        Value::Object(members) if members.contains_key("value") => all.extend(
            serde_json::from_value(value.clone())
                .ok()
                .map(|estimate| (path.to_owned(), (name.to_owned(), estimate))),
        ),
        Value::Object(members) => {
            let is_named = NAMED.iter().any(|named| name.rsplit('.').next() == Some(named));
            for (key, member) in members {
                statistics(
                    member,
                    &join(path, key),
                    &join(name, if is_named { "*" } else { key }),
                    all,
                );
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                statistics(item, &join(path, &index.to_string()), name, all);
            }
        }
        _ => {}
    }
}

/// `csv` gives a sample with so many cases or clusters.
fn scenario(
    name: String,
    command: Command,
    options: Options,
    size: usize,
    csv: impl Fn(usize, &mut ChaCha8Rng) -> String + Sync + 'static,
) -> Scenario {
    let truths = OnceLock::new();
    let simulate = move |rng: &mut ChaCha8Rng, inference: &aieval::Inference| {
        let of_sample = |size, rng: &mut ChaCha8Rng, resamples: &str| {
            let mut all = BTreeMap::new();
            results(command, options, csv(size, rng), resamples)
                .map(|results| statistics(&results, "", "", &mut all))
                .map(|()| all)
        };
        let truths = truths
            .get_or_init(|| of_sample(POPULATION, &mut stream(8, 0), "100"))
            .as_ref()
            .map_err(|error| anyhow!("{error}"))?;
        // A sample that is refused, such as one without any variance, makes no claim.
        let found = of_sample(size, rng, &inference.resamples().to_string()).unwrap_or_default();
        let trial = |(path, (name, estimate)): (&String, &(String, Estimate))| {
            let is_classical = CLASSICAL.iter().any(|classical| name.starts_with(classical));
            let (family, bounds) = if is_classical {
                ("Classical", Bounds::EXEMPT)
            } else {
                ("Coverage", Bounds::RESAMPLED)
            };
            // Many figures have no interval by design, and nor has a sample that does not vary.
            estimate.lower.or(estimate.upper)?;
            Trial::covers(family, name, bounds, estimate, truths.get(path)?.1.value?)
        };
        Ok(found.iter().filter_map(trial).collect())
    };
    Scenario { name: format!("`{command}`, {name}"), simulate: Box::new(simulate) }
}

pub(super) fn scenarios() -> Vec<Scenario> {
    let mut all = Vec::new();
    for (command, options, design, size, recipe) in designs() {
        for (kind, scale) in SCALES {
            let recipe = recipe.clone().scale(scale);
            let csv =
                move |size, rng: &mut ChaCha8Rng| recipe.resized(size).sample(rng).to_csv(None);
            all.push(scenario(format!("{design}, {kind}"), command, options, size, csv));
        }
    }
    all.extend(benchmarks());
    all.extend(panels());
    all.extend(predictions());
    all
}

fn crossed(facets: &[(&'static str, usize)]) -> Recipe {
    Recipe::new(&[&[("case", 0)], facets].concat(), 0.8).effects(&[("case", 1.0)])
}

/// Each with its name and its number of cases or clusters.
fn designs() -> [(Command, Options, &'static str, usize, Recipe); 13] {
    use Command::{Compare, GStudy, Reliability, Robustness};
    const INTERVAL: Options = &[("level", "interval")];
    const BASELINE: Options = &[("baseline", "p1")];
    let clustered = |facet| {
        Recipe::new(&[("cluster", 0), ("case", 4), facet], 0.8)
            .nested("case", "cluster")
            .effects(&[("cluster", 0.7), ("case:cluster", 0.7)])
    };
    let gappy_panel = crossed(&[("rater", 4)]).missing(0.25);
    let prompts =
        crossed(&[("prompt", 3), ("run", 2)]).effects(&[("case:prompt", 0.5)]).missing(0.1);
    let reruns = crossed(&[("perturbation", 2), ("run", 2)])
        .effects(&[("case:perturbation", 0.5)])
        .missing(0.1);
    [
        (Reliability, INTERVAL, "20 cases × 2 raters", 20, crossed(&[("rater", 2)])),
        (Reliability, INTERVAL, "20 cases × 4 raters", 20, crossed(&[("rater", 4)])),
        (Reliability, &[("cutpoint", "1")], "100 cases × 4 raters, 25% missing", 100, gappy_panel),
        (Reliability, INTERVAL, "20 clusters × 3 raters", 20, clustered(("rater", 3))),
        (GStudy, &[], "20 cases × 3 raters", 20, crossed(&[("rater", 3)])),
        (GStudy, &[], "500 cases × 3 raters", 500, crossed(&[("rater", 3)])),
        (GStudy, &[], "100 cases × 3 prompts × 2 runs, 10% missing", 100, prompts),
        (GStudy, &[], "20 clusters × 3 raters", 20, clustered(("rater", 3))),
        (Robustness, BASELINE, "20 cases", 20, crossed(&[("perturbation", 3)])),
        (Robustness, BASELINE, "100 cases × 2 runs, 10% missing", 100, reruns),
        (Robustness, &[], "20 cases × 3 prompts", 20, crossed(&[("prompt", 3)])),
        (Robustness, BASELINE, "20 clusters", 20, clustered(("perturbation", 2))),
        (Compare, &[], "20 cases × 4 runs", 20, crossed(&[("run", 4)])),
    ]
}

fn benchmarks() -> [Scenario; 3] {
    let scales =
        [("even", Scale::Share(0.0)), ("skewed", Scale::Share(2.0)), ("0 or 1", Scale::Binary)];
    scales.map(|(kind, scale)| {
        let models = crossed(&[("model", 4)]).scale(scale).sloped(0.3);
        let csv = move |size, rng: &mut ChaCha8Rng| models.resized(size).sample(rng).to_csv(None);
        scenario(format!("40 items × 4 models, {kind}"), Command::Health, &[], 40, csv)
    })
}

fn panels() -> Vec<Scenario> {
    const HUMANS: Options = &[("humans", "r1,r2,r3"), ("level", "interval")];
    const REFERENCE: Options = &[("reference", "g0")];
    let mut all = Vec::new();
    for (kind, scale) in SCALES {
        let judged = move |size: usize, rng: &mut ChaCha8Rng| {
            let clusters = size as u32;
            let panel = Judged {
                clusters,
                cluster_size: 1,
                labelled: clusters,
                scale,
                ..Judged::default()
            };
            panel.sample(rng).to_csv(None)
        };
        all.push(scenario(format!("40 cases, {kind}"), Command::Judge, HUMANS, 40, judged));
        let grouped = move |size, rng: &mut ChaCha8Rng| csv_of_groups(size, scale, rng);
        all.push(scenario(
            format!("40 cases × 3 raters, {kind}"),
            Command::Dif,
            REFERENCE,
            40,
            grouped,
        ));
    }
    all
}

fn predictions() -> Vec<Scenario> {
    let sizes = [
        ("20 predictions", 20, 1),
        ("200 predictions", 200, 1),
        ("40 clusters of predictions", 40, 5),
    ];
    let mut all = Vec::new();
    for (name, size, cluster_size) in sizes {
        let csv = move |size: usize, rng: &mut ChaCha8Rng| {
            let rows = size * cluster_size;
            let classifier = Classifier {
                rows,
                cluster_size,
                sharpness: 1.6,
                groups: 2,
                ..Classifier::default()
            };
            classifier.sample(rng).to_clustered_csv()
        };
        for command in [Command::Calibration, Command::Fairness] {
            all.push(scenario(name.into(), command, &[], size, csv));
        }
        let name = name.replace("predictions", "verdicts");
        all.push(scenario(name, Command::Hallucination, &[("verdict", "outcome")], size, csv));
    }
    all
}
