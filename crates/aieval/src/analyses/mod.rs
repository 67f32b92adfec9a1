//! The registry. Each analysis is a folder: `mod.rs` finds its columns and runs it, `assess.rs` gives
//! the verdict, `present.rs` the report, and `tables.rs` the typed tables.

mod command;
mod registry;

// rustfmt does not look inside macros for modules, so they are declared here.
mod audit;
mod calibration;
mod compare;
mod dashboard;
mod describe;
mod dif;
mod dstudy;
mod fairness;
mod gstudy;
mod hallucination;
mod health;
mod judge;
mod reliability;
mod robustness;
mod scoring_bias;

// Help, audits and reports follow this order.
registry::registry! {
    Audit => audit {}
    Reliability => reliability { Reliability(reliability::Agreement) }
    GStudy => gstudy { GStudy(gstudy::Variance) }
    DStudy => dstudy { DStudy(dstudy::Plan) }
    Dif => dif { Dif(dif::Bias) }
    ScoringBias => scoring_bias { ScoringBias(scoring_bias::ItemBias) }
    Calibration => calibration {
        Calibration(ai_calibration::Calibration)
        OutputSpread(calibration::OutputSpread)
    }
    Fairness => fairness { Fairness(fairness::Disparity) }
    Robustness => robustness { Robustness(robustness::Robustness) }
    Hallucination => hallucination { Hallucination(hallucination::Hallucination) }
    Health => health { Health(ai_benchmark::Health) }
    Compare => compare { Compare(ai_benchmark::Comparison) }
    Judge => judge { Judge(judge::JudgePanel) }
    Describe => describe { Describe(describe::Description) }
    Dashboard => dashboard { Dashboard(dashboard::Scorecard) }
}
