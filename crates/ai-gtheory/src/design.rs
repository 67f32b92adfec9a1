use ai_core::Factor;
use serde::{Deserialize, Serialize};

use crate::Solver;

/// Which interactions get a variance component of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interactions {
    /// Every interaction that the data can identify.
    #[default]
    All,
    /// Only the object with each facet, as in aiEvalR. The rest stays in the residual, which a
    /// D-study divides by every size, so projections are optimistic if the rest is not zero.
    Object,
    /// Main effects only.
    None,
}

/// What was measured (the *object*) and under which conditions (the *facets*).
///
/// Facets are random and crossed unless declared otherwise. Nesting that shows in the labels,
/// such as each case having prompts of its own, is found without being declared.
#[derive(Clone, Debug)]
pub struct Design<'a> {
    /// The object, then the facets.
    pub(crate) factors: Vec<(String, &'a Factor)>,
    pub(crate) nested: Vec<(String, String)>,
    pub(crate) fixed: Vec<String>,
    pub(crate) groupings: Vec<String>,
    pub(crate) interactions: Interactions,
    pub(crate) cutpoint: Option<f64>,
    pub(crate) solver: Option<Solver>,
}

impl<'a> Design<'a> {
    /// A design that measures the levels of `object`, such as cases or models.
    pub fn new(name: &str, object: &'a Factor) -> Self {
        Self {
            factors: vec![(name.to_owned(), object)],
            nested: Vec::new(),
            fixed: Vec::new(),
            groupings: Vec::new(),
            interactions: Interactions::default(),
            cutpoint: None,
            solver: None,
        }
    }

    /// Adds a facet, such as the judge, the prompt or the run.
    #[must_use]
    pub fn facet(mut self, name: &str, levels: &'a Factor) -> Self {
        self.factors.push((name.to_owned(), levels));
        self
    }

    /// Declares that each level of `outer` has its own levels of `inner`, although they reuse
    /// labels: rater 1 of task A is not rater 1 of task B.
    #[must_use]
    pub fn nested(mut self, inner: &str, outer: &str) -> Self {
        self.nested.push((inner.to_owned(), outer.to_owned()));
        self
    }

    /// Declares that the observed levels of a facet are the only ones of interest. Its
    /// interaction with the object then joins the universe score (Brennan, 2001).
    #[must_use]
    pub fn fixed(mut self, facet: &str) -> Self {
        self.fixed.push(facet.to_owned());
        self
    }

    /// Declares that, if each object lies in one level of this facet, differences between its
    /// levels are real differences between objects, as with the system that wrote a summary.
    /// Otherwise they count as error, as with the one judge who happened to score it.
    #[must_use]
    pub fn grouping(mut self, facet: &str) -> Self {
        self.groupings.push(facet.to_owned());
        self
    }

    /// Chooses the interactions to model.
    #[must_use]
    pub fn interactions(mut self, interactions: Interactions) -> Self {
        self.interactions = interactions;
        self
    }

    /// Also reports Phi(λ), the dependability of pass or fail decisions at this score.
    #[must_use]
    pub fn cutpoint(mut self, cutpoint: f64) -> Self {
        self.cutpoint = Some(cutpoint);
        self
    }

    /// Overrides the choice of solver. All give the same fit; by default the fastest is used.
    #[must_use]
    pub fn solver(mut self, solver: Solver) -> Self {
        self.solver = Some(solver);
        self
    }
}
