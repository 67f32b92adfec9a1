use crate::Coefficient;

/// The most designs that one plan may project.
pub(super) const MOST_PROJECTIONS: usize = 10_000;

/// What to ask of a D-study: designs to project, and a target or budget to plan for.
///
/// A nested facet's size counts its levels within each parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub(crate) sizes: Vec<(String, Vec<u64>)>,
    pub(crate) coefficient: Coefficient,
    pub(crate) target: Option<f64>,
    pub(crate) budget: Option<f64>,
    pub(crate) observation_cost: Option<f64>,
    pub(crate) level_costs: Vec<(String, f64)>,
    pub(crate) objects: Option<u64>,
    pub(crate) minimums: Vec<(String, u64)>,
    pub(crate) maximums: Vec<(String, u64)>,
    pub(crate) cutpoint: Option<f64>,
}

impl Plan {
    /// A plan that projects the observed design, then varies one facet at a time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Projects these sizes of a facet, in every combination with those of other facets. A search
    /// for a target or budget stays within their range.
    #[must_use]
    pub fn sizes(mut self, facet: &str, sizes: impl IntoIterator<Item = u64>) -> Self {
        self.sizes.push((facet.to_owned(), sizes.into_iter().take(MOST_PROJECTIONS + 1).collect()));
        self
    }

    /// Chooses the coefficient that a budget and the advice are about. The default is Phi.
    #[must_use]
    pub fn coefficient(mut self, coefficient: Coefficient) -> Self {
        self.coefficient = coefficient;
        self
    }

    /// Finds the cheapest design whose coefficient reaches `value`.
    #[must_use]
    pub fn target(mut self, coefficient: Coefficient, value: f64) -> Self {
        self.target = Some(value);
        self.coefficient(coefficient)
    }

    /// Finds the best design that costs at most `budget`. With a target too, it finds the cheapest
    /// that reaches the target, or else the best that is affordable.
    #[must_use]
    pub fn budget(mut self, budget: f64) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Sets the cost of one observation. It is 1 if no cost at all is set, and otherwise 0.
    #[must_use]
    pub fn observation_cost(mut self, cost: f64) -> Self {
        self.observation_cost = Some(cost);
        self
    }

    /// Sets the cost of each level of a facet, such as writing a prompt or hiring a rater.
    #[must_use]
    pub fn level_cost(mut self, facet: &str, cost: f64) -> Self {
        self.level_costs.push((facet.to_owned(), cost));
        self
    }

    /// Prices a study of this many objects. By default costs are for one.
    #[must_use]
    pub fn objects(mut self, objects: u64) -> Self {
        self.objects = Some(objects);
        self
    }

    /// Keeps the search at or above this size of a facet.
    #[must_use]
    pub fn at_least(mut self, facet: &str, size: u64) -> Self {
        self.minimums.push((facet.to_owned(), size));
        self
    }

    /// Keeps the search at or below this size of a facet.
    #[must_use]
    pub fn at_most(mut self, facet: &str, size: u64) -> Self {
        self.maximums.push((facet.to_owned(), size));
        self
    }

    /// Also projects Phi(λ) at this score.
    #[must_use]
    pub fn cutpoint(mut self, cutpoint: f64) -> Self {
        self.cutpoint = Some(cutpoint);
        self
    }
}
