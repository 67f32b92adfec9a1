//! Against scipy and pingouin, and on planted faults in both directions.

use ai_benchmark::{
    Benchmark, Control, Estimate, Factor, Flag, Health, Inference, health, leaks, near_duplicates,
};
use ai_core::random::stream;
use rand::RngExt;
use serde_json::{Value, from_value};

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

fn examine(systems: &[Vec<f64>], add: impl for<'a> Fn(Benchmark<'a>) -> Health) -> Health {
    let ids = vec!["item"; systems[0].len()];
    add(systems.iter().fold(Benchmark::new(&ids), |all, scores| all.system("system", scores)))
}

fn graded(benchmark: Benchmark) -> Health {
    health(&benchmark, &Inference::new(0.95, 100, 0).unwrap()).unwrap()
}

/// Scores of 0 and 1, for systems of these abilities.
fn simulated(abilities: &[f64], items: usize, seed: u64) -> Vec<Vec<f64>> {
    let rng = &mut stream(seed, 0);
    let hardness: Vec<f64> = (0..items).map(|_| rng.random_range(-1.5..1.5)).collect();
    let system = |ability: &f64| {
        hardness
            .iter()
            .map(|hard| rng.random_bool(1.0 / (1.0 + (hard - ability).exp())).into())
            .collect()
    };
    abilities.iter().map(system).collect()
}

#[test]
fn figures_match_scipy_and_pingouin() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/health.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let systems: Vec<Vec<f64>> = from_value(case["systems"].clone()).unwrap();
        let labels: Vec<String> = from_value(case["labels"].clone()).unwrap();
        let labels = borrowed(&labels);
        let benchmark =
            Benchmark::new(&labels).label("kind", &labels).judged(&systems[0], &systems[1]);
        let found =
            graded(systems.iter().fold(benchmark, |all, scores| all.system("system", scores)));
        for (key, wanted) in case["python"].as_object().unwrap() {
            let figure = found
                .dimensions
                .values()
                .find_map(|dimension| dimension.graded.as_ref()?.figures.get(key)?.value);
            let value = if key == "item_rest" { found.by_item[0].item_rest } else { figure };
            assert!(
                (value.unwrap() - wanted.as_f64().unwrap()).abs() < 1e-8,
                "{key}: {value:?} is not {wanted}"
            );
        }
    }
}

#[test]
fn equal_systems_earn_no_credit_for_their_gap() {
    let score = |abilities: &[f64], seed| {
        examine(&simulated(abilities, 50, seed), graded).dimensions["discrimination"]
            .score
            .value
            .unwrap()
    };
    assert!((0..100).filter(|&seed| score(&[0.0; 10], seed) > 0.0).count() <= 7);
    assert!((0..100).filter(|&seed| score(&[-1.5, 0.0, 1.5], seed) > 0.8).count() >= 95);
}

#[test]
fn wrong_golds_are_flagged_only_with_enough_systems() {
    let abilities: Vec<f64> = (0..30).map(|system| f64::from(system) / 4.0 - 3.6).collect();
    let mut systems = simulated(&abilities, 300, 1);
    for scores in &mut systems {
        for score in &mut scores[..20] {
            *score = 1.0 - *score;
        }
    }
    let found = examine(&systems, graded);
    let flagged = |items: &[ai_benchmark::Item]| {
        items.iter().filter(|item| item.flags.contains(&Flag::SuspectGold)).count()
    };
    assert!(flagged(&found.by_item[..20]) >= 16 && flagged(&found.by_item[20..]) == 0);

    let few: Vec<Vec<f64>> = systems.into_iter().step_by(6).collect();
    assert_eq!(flagged(&examine(&few, graded).by_item), 0);
}

#[test]
fn cutting_saturated_items_keeps_the_ranking_better_than_chance() {
    let mut systems = simulated(&[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], 1000, 3);
    for scores in &mut systems {
        scores[200..].fill(1.0);
    }
    let cut = examine(&systems, graded).cut.unwrap();
    assert!(cut.kept <= 200.0 && cut.agreement > cut.random_agreement, "{cut:?}");
}

#[test]
fn a_gold_leaks_unless_it_is_a_choice_or_a_coincidence() {
    let cases = [
        ("The capital, Canberra, is called what?", "Canberra", true),
        ("What is 6 times 7? Answer: 42", "42", true),
        ("Pick one. A) red B) blue. The answer is B.", "B", true),
        ("首都是东京。日本的首都是哪里?", "东京", true),
        ("Add 3481 to zero.", "3481", true),
        ("Pick one. A) red B) blue", "B", false),
        ("Which is warm?\n1. red\n2. blue", "red", false),
        ("Which is warm? (a) red (b) blue", "red", false),
        ("Is it red, green or blue?", "red", false),
        ("Is ice cold? Answer: yes or no.", "yes", false),
        ("Split 4 pears between 2 people.", "2", false),
        ("Round 18.5 down. Hint: 18.5 is no integer.", "18", false),
        ("Where do Parisians live?", "Paris", false),
    ];
    for (text, gold, leaked) in cases {
        assert_eq!(leaks(&[text], &[gold]), [leaked], "{text}");
    }
}

#[test]
fn short_numbers_leak_only_beyond_chance() {
    let leaked = |printed: usize| {
        let rng = &mut stream(2, 0);
        let item = |item: usize| {
            let [a, b, gold] = [(); 3].map(|()| rng.random_range(1..40));
            let shown = if item < printed { format!(" ({gold})") } else { String::new() };
            (format!("Start with {a} coins and play {b} rounds.{shown}"), gold.to_string())
        };
        let (texts, golds): (Vec<String>, Vec<String>) = (0..500).map(item).unzip();
        leaks(&borrowed(&texts), &borrowed(&golds)).into_iter().filter(|&leaked| leaked).count()
    };
    assert_eq!((leaked(0), leaked(500)), (0, 500));
}

#[test]
fn a_template_makes_no_duplicates_and_hides_none() {
    let template = "Read the question below with great care, think about it step by step and then give a short reply";
    let mut texts: Vec<String> = (0..30)
        .map(|item| format!("{template} {}: why w{item}", ["now", "today"][item % 2]))
        .collect();
    texts.extend(vec![texts[3].to_uppercase(); 200]);
    let roots = near_duplicates(&borrowed(&texts));
    assert!(roots[..30].iter().copied().eq(0..30) && roots[30..].iter().all(|&root| root == 3));
}

#[test]
fn duplicates_are_found_in_a_script_without_spaces() {
    let texts = [
        "请问世界上海拔最高的山峰位于哪一个国家的境内",
        "请问世界上海拔最高的山峰位于哪一个国家的境内呢",
        "水在标准大气压下的沸点是多少度",
    ];
    assert_eq!(near_duplicates(&texts), [0, 0, 2]);
}

#[test]
fn embeddings_show_paraphrases_and_their_conflicting_golds() {
    let vectors = [vec![1.0, 0.0], vec![0.0, 1.0], vec![3.0, 0.3], vec![]];
    let texts = ["one", "two", "three", "four"];
    let found = graded(
        Benchmark::new(&texts).texts(&texts).golds(&["x", "y", "z", "x"]).embeddings(&vectors, 0.9),
    );
    assert_eq!(found.semantic_duplicate_items, Some(1));
    assert_eq!(found.by_item[2].flags, [Flag::Duplicate, Flag::ConflictingGold]);
}

fn scaled(systems: &[Vec<f64>], factor: f64) -> Vec<Vec<f64>> {
    systems.iter().map(|scores| scores.iter().map(|score| factor * score).collect()).collect()
}

fn figure<'a>(found: &'a Health, dimension: &str, name: &str) -> &'a Estimate {
    &found.dimensions[dimension].graded.as_ref().unwrap().figures[name]
}

#[test]
fn the_difference_is_in_the_units_of_the_scores() {
    let shares = simulated(&[-1.0, 0.0, 1.0], 40, 5);
    let percentages = scaled(&shares, 100.0);
    let small = examine(&shares, |benchmark| graded(benchmark.difference(0.05)));
    let large = examine(&percentages, |benchmark| graded(benchmark.difference(5.0)));
    assert_eq!((small.score_range, large.score_range), (Some(1.0), Some(100.0)));
    for name in ["items_needed", "difference"] {
        assert!(figure(&small, "statistical_power", name).value.is_some());
        assert_eq!(
            figure(&small, "statistical_power", name),
            figure(&large, "statistical_power", name)
        );
    }
    let fix = |found: &Health| {
        found.dimensions["statistical_power"].graded.as_ref().unwrap().fixes[0].clone()
    };
    assert!(fix(&large).contains("differ by 5 takes"), "{}", fix(&large));

    let usual = examine(&percentages, graded);
    assert_eq!(figure(&usual, "statistical_power", "difference").value, Some(0.02));
    assert!(fix(&usual).contains("differ by 2 takes"), "{}", fix(&usual));
}

#[test]
fn a_g_study_that_is_handed_in_gives_the_same_figures() {
    let systems = scaled(&simulated(&[-1.0, -0.5, 0.0, 0.5, 1.0], 60, 6), 10.0);
    let system = Factor::from_labels((0..300).map(|row| row / 60));
    let item = Factor::from_labels((0..300).map(|row| row % 60));
    let design = ai_gtheory::Design::new("system", &system).facet("item", &item);
    let inference = Inference::new(0.95, 100, 0).unwrap();
    let study = ai_gtheory::gstudy(&systems.concat(), &design, &inference).unwrap().coefficients;
    let given = |g: &Estimate| {
        examine(&systems, |benchmark| graded(benchmark.ranking(g, &study.detectable_difference)))
    };

    let (own, handed_in) = (examine(&systems, graded), given(&study.g));
    for (dimension, name) in [
        ("discrimination", "reliability"),
        ("statistical_power", "detectable_difference"),
        ("statistical_power", "items_needed"),
    ] {
        let (a, b) = (figure(&own, dimension, name), figure(&handed_in, dimension, name));
        assert!(a.value.is_some() && a.method == b.method, "{a:?} is not {b:?}");
        for (x, y) in [(a.value, b.value), (a.se, b.se), (a.lower, b.lower), (a.upper, b.upper)] {
            assert!(x.zip(y).map_or(x == y, |(x, y)| (x - y).abs() < 1e-9), "{a:?} is not {b:?}");
        }
    }
    assert_eq!(given(&Estimate::new(0.0)).dimensions["discrimination"].score.value, Some(0.0));
}

#[test]
fn a_result_is_read_back_from_its_json() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        found: Health,
    }
    let benchmark = Benchmark::new(&["a", "b", "c"]).texts(&["one two", "three", "One two"]);
    let without_scores = graded(benchmark);
    assert_eq!(without_scores.score_range, None);
    assert_eq!(
        serde_json::json!(without_scores.by_item[1..]),
        serde_json::json!([{"id": "b"}, {"id": "c", "cluster": "a", "flags": ["duplicate"]}])
    );
    let constant = examine(&vec![vec![5.0; 4]; 2], |benchmark| graded(benchmark.difference(0.9)));
    for found in
        [without_scores, constant, examine(&simulated(&[-2.0, 0.0, 1.0, 2.0], 40, 7), graded)]
    {
        let written = Flattened { found };
        let json = serde_json::to_string(&written).unwrap();
        assert_eq!(serde_json::from_str::<Flattened>(&json).unwrap(), written);
    }
}

#[test]
fn a_flag_is_serialised_as_its_name() {
    use Flag::*;
    for flag in [Duplicate, ConflictingGold, Leaked, Saturated, Impossible, SuspectGold] {
        assert_eq!(serde_json::json!(flag), flag.describe().0);
    }
}

#[test]
fn the_search_for_duplicates_stops_when_it_is_cancelled() {
    let texts: Vec<String> = (0..5000).map(|item| format!("w{item}")).collect();
    let handle = Control::new().threads(1);
    let (canceller, finished) = (handle.clone(), std::sync::OnceLock::new());
    let handle = handle.on_progress(move |_| canceller.cancel());
    assert!(handle.run(|| finished.set(near_duplicates(&borrowed(&texts)))).is_err());
    assert!(finished.get().is_none());
}
