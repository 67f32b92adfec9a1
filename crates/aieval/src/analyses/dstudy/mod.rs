//! How many of each facet are enough, and what is the cheapest design?

mod assess;
mod charts;
mod present;
mod request;
mod saved;
mod tables;

use std::collections::BTreeMap;

use ai_core::Estimate;
use ai_gtheory::{DStudy, Model};
use ai_report::format::{count, quantity};
use serde::{Deserialize, Serialize};

use self::request::Request;
use super::gstudy::Study;
use crate::data::{FilesAre, Frame};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage};
use crate::spec::options::{agreement, design, plan};
use crate::{Analysis, Error, Role};

pub(super) const INFO: Info = Info {
    name: "dstudy",
    question: "How many cases, prompts, judges and runs are enough, and what is the cheapest design?",
    example: "runs.csv --object model --target g=0.9 --max prompt=10",
    roles: &[],
    options: &[design::ALL, &[agreement::CUTPOINT], plan::ALL],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: Some(saved::project),
};

/// How many of each facet are enough.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The role of the object of measurement, if it has one.
    pub object_role: Option<Role>,
    /// Whether costs were given. If not, a design costs its observations.
    pub priced: bool,
    /// The number of objects that costs are for.
    pub objects_costed: u64,
    /// The parents of each nested facet. Its size is for each of them.
    pub nested_in: BTreeMap<String, Vec<String>>,
    /// The facet of models, if an audit held it at its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    /// The cut point of `phi_lambda`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutpoint: Option<f64>,
    /// The projections and the plan.
    #[serde(flatten)]
    pub study: DStudy,
    /// What it was projected from. The reports of the first release lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Model>,
}

impl Plan {
    /// The coefficient of the data in hand, gaps and all.
    fn as_it_stands(&self) -> &Estimate {
        let study = &self.study;
        study.collected.as_ref().unwrap_or(&study.current.coefficients).get(study.coefficient)
    }

    fn price(&self, cost: f64) -> String {
        const LARGEST_EXACT: f64 = 1e15;
        if cost.fract() == 0.0 && cost < LARGEST_EXACT {
            count(cost as usize)
        } else if self.priced && cost >= 1.0 {
            format!("{cost:.2}")
        } else {
            quantity(cost)
        }
    }
}

/// The projections from one G-study.
struct Projecting(Study);

fn bind(cx: &Context) -> Result<Bound, Error> {
    Ok(Study::all(cx)?.into_iter().map(|study| Box::new(Projecting(study)) as _).collect())
}

impl Method for Projecting {
    fn needs(&self, cx: &Context) -> Needs {
        Needs { after: Some(self.0.reading), ..self.0.needs(cx) }
    }

    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        self.0.check(frame, cx)
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let variance = match slice.earlier {
            Some(Ok(Analysis::GStudy(variance))) => &**variance,
            Some(Err(error)) => return Err(error.clone()),
            _ => &self.0.fit(slice, cx)?,
        };
        let roles = cx.columns.taken_roles();
        Request { variance, roles: &roles, spec: cx.spec, in_audit: cx.in_audit() }.run()
    }
}
