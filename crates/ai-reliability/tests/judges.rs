//! Judges against people: the oracles' figures, and the verdicts.

use ai_reliability::{Error, Factor, Inference, Judges, Level, Panel, Ratings, judges};
use serde_json::{Value, from_value};

fn quick() -> Inference {
    Inference::new(0.95, 100, 0).unwrap()
}

#[test]
fn figures_match_scipy_and_statsmodels() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/judges.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let (data, oracle) = (&case["data"], &case["python"]);
        let [cases, rater] = ["case", "rater"]
            .map(|name| Factor::from_codes(from_value(data[name].clone()).unwrap()));
        let ratings =
            Ratings::new(&cases, &rater, &from_value::<Vec<f64>>(data["score"].clone()).unwrap())
                .unwrap();
        let panel = Panel::new(&ratings, &["0", "1", "2"], Level::Ordinal);
        let model = Factor::from_labels((0..ratings.cases()).map(|case| case % 5));
        let (found, by_model) =
            (judges(&panel, &quick()).unwrap(), judges(&panel.models(&model), &quick()).unwrap());
        let (judge, test) = (&found.judges[0], found.judges[0].alt_test.as_ref().unwrap());
        let figures = [
            (judge.bias.value, &oracle["bias"][0]),
            (judge.bias.se, &oracle["bias"][1]),
            (judge.alpha.value, &oracle["alpha"]),
            (found.human_alpha.value, &oracle["human_alpha"]),
            (found.effective_judges.value, &oracle["effective"]),
            (Some(test.winning_rate), &oracle["winning_rate"]),
            (judge.constant_baseline.as_ref().unwrap().gain.value, &oracle["gain"]),
            (judge.models["all"].powered.as_ref().unwrap().mean.value, &oracle["powered"]),
            (
                by_model.judges[0].ranking.as_ref().unwrap().kendall_tau.value,
                &oracle["kendall_tau"],
            ),
        ];
        for (found, wanted) in figures
            .into_iter()
            .chain(test.p.iter().map(|&p| Some(p)).zip(oracle["p"].as_array().unwrap()))
        {
            assert!(
                (found.unwrap() - wanted.as_f64().unwrap()).abs() < 1e-9,
                "{found:?} is not {wanted}"
            );
        }
        assert_eq!(
            serde_json::json!(judge.confusion.as_ref().unwrap().counts),
            oracle["confusion"]
        );
    }
}

fn examine<const N: usize>(
    cases: usize,
    humans: &[&str],
    row: impl Fn(usize, [f64; N]) -> [f64; N],
) -> Judges {
    let noise = ai_core::random::normals(cases * N, ai_core::random::stream(5, 0));
    let rows: Vec<_> =
        noise.as_chunks().0.iter().enumerate().map(|(case, &noise)| row(case, noise)).collect();
    judges(&Panel::new(&Ratings::from_rows(&rows).unwrap(), humans, Level::Interval), &quick())
        .unwrap()
}

#[test]
fn a_constant_that_passes_the_alternative_annotator_test_cannot_replace_people() {
    let found = examine(200, &["0", "1", "2"], |_, [a, b, c, _]| {
        [a, b, c, 0.0].map(|noise| (4.0 + 0.6 * noise).round())
    });
    let judge = &found.judges[0];
    assert!(judge.alt_test.as_ref().unwrap().passed);
    assert_eq!(judge.can_replace, Some(false));
}

#[test]
fn too_few_people_or_cases_give_no_verdict() {
    let alone = &examine(100, &["0"], |case, _| [case as f64; 2]).judges[0];
    assert!(
        alone.can_replace.is_none() && alone.undecided.as_ref().unwrap().contains("second person")
    );
    let few = &examine(29, &["0", "1"], |case, _| [case as f64; 3]).judges[0];
    assert!(few.can_replace.is_none() && few.undecided.as_ref().unwrap().contains("there are 29"));
}

#[test]
fn copies_of_a_judge_are_worth_one_and_independent_judges_their_number() {
    let effective = |row: fn(usize, [f64; 5]) -> [f64; 5]| {
        examine(3000, &["0", "1"], row).effective_judges.value.unwrap()
    };
    assert!(effective(|_, noise| noise) > 2.7);
    assert!(effective(|_, [a, b, c, ..]| [a, b, c, c, c]) < 1.001);
}

#[test]
fn labelling_as_many_more_as_advised_gives_the_width() {
    let at = |labelled: usize| {
        let found = examine(6000, &["0"], |case, [quality, noise]| {
            [if case < labelled { quality } else { f64::NAN }, quality + 1.0 + noise]
        });
        found.judges[0].models["all"].powered.clone().map(|powered| (powered, found.width)).unwrap()
    };
    let (first, width) = at(12);
    let more = first.more_labels_needed.value.unwrap();
    let (lower, upper) = at(12 + more as usize).0.mean.interval().unwrap();
    assert!(
        more > 0.0 && lower < 0.0 && 0.0 < upper && (0.5..1.5).contains(&((upper - lower) / width))
    );
}

/// Two people, and a judge who overrates the weak model so far as to put it first.
fn labelled_panel(humans: &[&str]) -> Result<Judges, Error> {
    let case = Factor::from_labels((0..240).map(|row| row / 3));
    let rater = Factor::from_labels((0..240).map(|row| ["zoe", "llm", "al"][row % 3]));
    let score = |row: u32| {
        let (case, is_judge) = (row / 3, row % 3 == 1);
        let is_favoured = (case % 2 == 0) == is_judge;
        f64::from(case % 3 + 2 * u32::from(is_favoured))
    };
    let ratings = Ratings::new(&case, &rater, &Vec::from_iter((0..240).map(score)))?;
    let model = Factor::from_labels((0..80).map(|case| ["weak", "strong"][case % 2]));
    let group = Factor::from_labels((0..80).map(|case| ["", "en", "de"][case % 3]));
    judges(&Panel::new(&ratings, humans, Level::Interval).models(&model).groups(&group), &quick())
}

#[test]
fn the_json_holds_the_judges_under_their_labels() {
    let json = serde_json::to_value(labelled_panel(&["zoe", "al"]).unwrap()).unwrap();
    let judge = &json["judges"]["llm"];
    assert_eq!(json["humans"], serde_json::json!(["al", "zoe"]));
    assert_eq!(judge["models"]["weak"]["bias"]["value"], 2.0);
    assert_eq!(judge["reversed"], serde_json::json!([["strong", "weak"]]));
    assert!(judge["groups"].as_object().unwrap().keys().eq(["de", "en"]));
}

#[test]
fn the_people_must_be_some_of_the_raters() {
    assert!(matches!(labelled_panel(&["zoe", "Al"]), Err(Error::UnknownLabel(_))));
    for humans in [&[][..], &["zoe", "al", "llm"]] {
        assert!(matches!(labelled_panel(humans), Err(Error::Invalid(_))));
    }
}
