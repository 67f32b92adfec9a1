//! What must hold on any data.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ai_core::random::stream;
use ai_gtheory::{Control, Plan, Solver, dstudy};
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::data::{Data, assert_close, config, quick};

fn designs(fewest: u32, missing: impl Strategy<Value = f64>) -> impl Strategy<Value = Data> {
    let sizes = (fewest * 3..14, prop::collection::vec(fewest..5, 1..3));
    (sizes, missing, any::<u64>()).prop_map(|((cases, facets), missing, seed)| {
        Data::crossed(&[&[cases], &facets[..]].concat(), missing, seed)
    })
}

fn ordinary() -> impl Strategy<Value = Data> {
    designs(3, prop_oneof![Just(0.0), 0.0..0.25])
}

proptest! {
    #![proptest_config(config(48, 1))]

    #[test]
    fn the_solvers_agree(data in ordinary()) {
        let [grid, sparse] = [Solver::Grid, Solver::Sparse]
            .map(|solver| data.try_fit(|design| design.solver(solver)).unwrap());
        prop_assert!(grid.converged && sparse.converged);
        assert_close(grid.deviance, sparse.deviance, 1e-8);
        assert_close(grid.coefficients.phi.value, sparse.coefficients.phi.value, 1e-5);
        assert_close(grid.coefficients.phi.lower, sparse.coefficients.phi.lower, 1e-4);
    }

    #[test]
    fn row_order_changes_no_bit(data in ordinary()) {
        let mut shuffled = data.clone();
        shuffled.rows.shuffle(&mut stream(0, 0));
        let json = |data: &Data| serde_json::to_string(&data.fit()).unwrap();
        prop_assert_eq!(json(&data), json(&shuffled));
    }

    #[test]
    fn renaming_levels_changes_no_estimate(data in ordinary()) {
        let renamed = data.clone().map(|cell, _| {
            for level in cell {
                *level = *level * 7 % 17;
            }
        });
        assert_close(data.fit().coefficients.phi.value, renamed.fit().coefficients.phi.value, 1e-6);
    }

    #[test]
    fn a_huge_offset_or_a_tiny_scale_costs_nothing(data in ordinary()) {
        // Multiples of 1/64 stay exact under the offset.
        let data = data.map(|_, score| *score = (*score * 64.0).round() / 64.0);
        let (plain, far) = (data.fit(), data.clone().map(|_, score| *score += 1e13).fit());
        prop_assert_eq!(&plain.components, &far.components);
        let tiny = data.map(|_, score| *score *= 1e-60).fit();
        assert_close(tiny.coefficients.phi.value, plain.coefficients.phi.value, 1e-6);
    }

    #[test]
    fn more_of_a_facet_never_lowers_a_coefficient(data in ordinary()) {
        let plan = dstudy(&data.fit().model, &Plan::new().sizes("prompt", 1..9), &quick()).unwrap();
        for pair in plan.projections.windows(2) {
            let (fewer, more) = (&pair[0].coefficients, &pair[1].coefficients);
            prop_assert!(fewer.g.value <= more.g.value && fewer.phi.value <= more.phi.value );
            prop_assert!(more.phi.value <= more.g.value);
        }
    }
}

proptest! {
    #![proptest_config(config(400, 2))]

    #[test]
    fn scraps_of_data_give_an_error_or_sane_figures(data in designs(1, 0.0..0.85), binary in any::<bool>()) {
        let data = data.map(|_, score| *score = if binary { f64::from(*score > 0.8) } else { *score });
        match data.try_fit(|design| design) {
            Err(error) => prop_assert!(matches!(error, ai_gtheory::Error::TooLittleData(_)), "{error}"),
            Ok(study) => {
                prop_assert!(study.converged);
                prop_assert!(study.scores.iter().all(|score| score.shrunken.is_finite()));
                let plan = dstudy(&study.model, &Plan::new(), &quick()).unwrap();
                for phi in [&study.coefficients.phi, &plan.current.coefficients.phi] {
                    let order = [Some(0.0), phi.lower, phi.value, phi.upper, Some(1.0)];
                    prop_assert!(phi.value.is_none() || order.is_sorted(), "{phi:?}");
                }
            }
        }
    }
}

#[test]
fn a_fit_reports_its_progress_and_stops_when_cancelled() {
    let control = Control::new();
    let (handle, steps) = (control.clone(), Arc::new(AtomicUsize::new(0)));
    let heard = Arc::clone(&steps);
    let control = control.on_progress(move |_| {
        heard.fetch_add(1, Ordering::Relaxed);
        handle.cancel();
    });
    assert!(control.run(|| Data::crossed(&[20, 4, 3], 0.2, 1).fit()).is_err());
    assert_eq!(steps.load(Ordering::Relaxed), 1);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let gappy = Data::crossed(&[60, 20, 15], 0.1, 1);
    let crowd = Data::crossed(&[700, 300], 0.98, 1);
    for data in [gappy, crowd] {
        let on = |threads| Control::new().threads(threads).run(|| data.fit()).unwrap();
        assert_eq!(on(1), on(5));
    }
}
