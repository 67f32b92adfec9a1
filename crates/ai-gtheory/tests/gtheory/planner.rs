//! The planner against brute force.

use ai_gtheory::{Coefficient, Model, Plan, Projection, dstudy};
use proptest::prelude::*;

use crate::data::{Data, NAMES, assert_close, config, quick};

const MOST: u64 = 7;

fn model(seed: u64) -> Model {
    Data::crossed(&[25, 3, 3, 2], 0.0, seed).fit().model
}

fn phi(design: &Projection) -> f64 {
    design.coefficients.phi.value.unwrap()
}

proptest! {
    #![proptest_config(config(32, 1))]

    #[test]
    fn the_search_finds_what_brute_force_finds(
        seed in 0u64..1000,
        costs in [0u8..9, 0u8..9, 0u8..9, 0u8..3],
        target in 0.4..0.93,
        budget in 30u8..200,
    ) {
        let mut plan = Plan::new().observation_cost(costs[3].into());
        for (facet, cost) in NAMES[1..].iter().zip(costs) {
            plan = plan.level_cost(facet, cost.into()).sizes(facet, 1..=MOST);
        }
        let (model, budget) = (model(seed), f64::from(budget));
        let cheapest = dstudy(&model, &plan.clone().target(Coefficient::Phi, target), &quick()).unwrap();
        let every = &cheapest.projections;
        let enough = every
            .iter()
            .filter(|design| phi(design) >= target)
            .min_by(|a, b| a.cost.total_cmp(&b.cost).then(phi(b).total_cmp(&phi(a))));
        let merits = |design: &Projection| (design.cost, phi(design));
        prop_assert_eq!(cheapest.best.as_ref().map(merits), enough.map(merits));
        prop_assert_eq!(cheapest.ceiling.is_some(), enough.is_none());

        let best = dstudy(&model, &plan.budget(budget), &quick()).unwrap().best.unwrap();
        let affordable = every
            .iter()
            .filter(|design| design.cost <= budget)
            .max_by(|a, b| phi(a).total_cmp(&phi(b)).then(b.cost.total_cmp(&a.cost)));
        prop_assert_eq!(Some(merits(&best)), affordable.map(merits));
    }
}

#[test]
fn an_unbounded_search_is_proven_even_for_a_demanding_target() {
    for seed in 0..6 {
        let study =
            dstudy(&model(seed), &Plan::new().target(Coefficient::Phi, 0.99), &quick()).unwrap();
        assert!(
            phi(&study.best.unwrap()) >= 0.99 && study.caveats.is_empty(),
            "{:?}",
            study.caveats
        );
        let study = dstudy(&model(seed), &Plan::new().budget(1e6), &quick()).unwrap();
        assert!(study.best.unwrap().cost <= 1e6 && study.caveats.is_empty(), "{:?}", study.caveats);
    }
}

#[test]
fn an_unreachable_target_names_its_ceiling_and_the_facet_that_sets_it() {
    let study = Data::crossed(&[60, 4, 3], 0.0, 1).fit();
    let plan = dstudy(
        &study.model,
        &Plan::new().target(Coefficient::G, 0.99).at_most("prompt", 2),
        &quick(),
    )
    .unwrap();
    let [case, with_prompt] =
        ["case", "case:prompt"].map(|term| crate::data::variance(&study, term));
    let ceiling = plan.ceiling.unwrap();
    assert_close(ceiling.value, case / (case + with_prompt / 2.0), 1e-6);
    assert_eq!((ceiling.facet.as_deref(), plan.best), (Some("prompt"), None));
}

#[test]
fn a_nested_facet_is_paid_for_in_every_parent() {
    let study = Data::crossed(&[10, 3, 4], 0.0, 2)
        .try_fit(|design| design.nested("model", "prompt"))
        .unwrap();
    let plan = Plan::new()
        .observation_cost(0.5)
        .objects(100)
        .level_cost("prompt", 7.0)
        .level_cost("model", 2.0);
    assert_eq!(
        dstudy(&study.model, &plan, &quick()).unwrap().current.cost,
        0.5 * 100.0 * 12.0 + 7.0 * 3.0 + 2.0 * 12.0
    );
}

#[test]
fn plans_that_make_no_sense_are_refused() {
    let plans = [
        Plan::new().target(Coefficient::Phi, 80.0),
        Plan::new().budget(0.5),
        Plan::new().sizes("case", [10]),
        Plan::new().sizes("run", [0]),
        Plan::new().sizes("run", 1..u64::MAX),
        Plan::new().at_least("run", 5).at_most("run", 4),
        Plan::new().level_cost("run", -1.0),
    ];
    for plan in plans {
        assert!(dstudy(&model(4), &plan, &quick()).is_err(), "{plan:?}");
    }
}
