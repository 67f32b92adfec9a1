//! The questions of a D-study.

use ai_gtheory::Coefficient;

use super::parse::{assignments, number, sizes, variant, whole};
use super::{Opt, Setter, add, put};
use crate::{Error, Spec};

/// The questions of a D-study; see [`ai_gtheory::Plan`]. Each name is a column's or a role's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlanSpec {
    /// The sizes to project.
    pub sizes: Vec<(String, Vec<u64>)>,
    /// The coefficient to plan for.
    pub coefficient: Option<Coefficient>,
    /// The value that it should reach.
    pub target: Option<f64>,
    /// The coefficient that the target names, which overrides `coefficient`.
    pub target_coefficient: Option<Coefficient>,
    /// The most to spend.
    pub budget: Option<f64>,
    /// The cost of a level of each facet, or of an `observation`.
    pub costs: Vec<(String, f64)>,
    /// The number of objects that costs are for.
    pub objects: Option<u64>,
    /// The least size of each facet.
    pub minimums: Vec<(String, u64)>,
    /// The greatest size of each facet.
    pub maximums: Vec<(String, u64)>,
}

impl PlanSpec {
    /// Every facet that is given a size, a bound or a cost.
    pub(crate) fn facets(&self) -> impl Iterator<Item = &String> {
        let bounds = self.minimums.iter().chain(&self.maximums).map(|(name, _)| name);
        self.sizes
            .iter()
            .map(|(name, _)| name)
            .chain(bounds)
            .chain(self.costs.iter().map(|(name, _)| name))
    }
}

pub(crate) const ALL: &[Opt] = &[N, COEFFICIENT, TARGET, BUDGET, COST, OBJECTS, MIN, MAX];

const N: Opt = Opt {
    name: "n",
    heading: "Planning",
    placeholder: "COL=SIZES",
    help: "Project a facet to 8, 1..10 or 2,4,8 levels; several facets give a grid",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| {
            let example = "judge=5, judge=1..10 or judge=2,4,8";
            add(&mut spec.plan.sizes, assignments(text, example, sizes)?)
        },
        |spec| spec.plan.sizes.clear(),
    ),
};

const COEFFICIENT: Opt = Opt {
    name: "coefficient",
    heading: "Planning",
    placeholder: "",
    help: "The coefficient to plan for, unless --target names one",
    default: Some("phi, but g for models without --budget"),
    repeats: false,
    setter: Setter::Choice(&["g", "phi"], |spec, word| {
        put(&mut spec.plan.coefficient, Some(variant(word)?))
    }),
};

const TARGET: Opt = Opt {
    name: "target",
    heading: "Planning",
    placeholder: "phi=X|g=X",
    help: "Find the cheapest design that reaches X",
    default: Some("0.8, without --n or --budget"),
    repeats: false,
    setter: Setter::Text(set_target),
};

const BUDGET: Opt = Opt {
    name: "budget",
    heading: "Planning",
    placeholder: "X",
    help: "Find the best design that costs at most X",
    default: None,
    repeats: false,
    setter: Setter::Number(|spec, number| put(&mut spec.plan.budget, Some(number))),
};

const COST: Opt = Opt {
    name: "cost",
    heading: "Planning",
    placeholder: "COL=X",
    help: "The cost of each level of a facet, or of each `observation`",
    default: Some("observation=1, if no cost is given"),
    repeats: true,
    setter: Setter::Entries(
        |spec, text| {
            let example = "judge=50 or observation=0.02";
            add(&mut spec.plan.costs, assignments(text, example, number)?)
        },
        |spec| spec.plan.costs.clear(),
    ),
};

const OBJECTS: Opt = Opt {
    name: "objects",
    heading: "Planning",
    placeholder: "N",
    help: "Price a study of N objects",
    default: Some("1"),
    repeats: false,
    setter: Setter::Whole(|spec, objects| put(&mut spec.plan.objects, Some(objects))),
};

const MIN: Opt = Opt {
    name: "min",
    heading: "Planning",
    placeholder: "COL=N",
    help: "The fewest levels that a plan may have",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| add(&mut spec.plan.minimums, assignments(text, "judge=2", whole)?),
        |spec| spec.plan.minimums.clear(),
    ),
};

const MAX: Opt = Opt {
    name: "max",
    heading: "Planning",
    placeholder: "COL=N",
    help: "The most levels that a plan may have",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| add(&mut spec.plan.maximums, assignments(text, "judge=5", whole)?),
        |spec| spec.plan.maximums.clear(),
    ),
};

fn set_target(spec: &mut Spec, text: &str) -> Result<(), Error> {
    let Some((coefficient, target)) = text.split_once('=') else {
        return Err(Error::usage("write it as phi=0.8 or g=0.9"));
    };
    let coefficient = variant(coefficient.trim_end_matches('>').trim())?;
    spec.plan.target = Some(number(target)?);
    spec.plan.target_coefficient = Some(coefficient);
    Ok(())
}
