//! From the options to a plan for one G-study.

use std::collections::BTreeMap;

use ai_gtheory::{Coefficient, Facet, FacetKind, Model};

use super::Plan;
use crate::analyses::gstudy::{DEPENDABLE, Variance};
use crate::{Analysis, Error, ErrorKind, Role, Spec};

/// The G-study's caveats that bear on its projections too.
const INHERITED: [&str; 5] =
    ["not_converged", "sparse_facet", "identical_repeats", "one_level", "constant_scores"];

pub(super) struct Request<'a> {
    pub variance: &'a Variance,
    /// The columns of each role, so that a facet can be named by its role.
    pub roles: &'a BTreeMap<Role, Vec<String>>,
    pub spec: &'a Spec,
    pub in_audit: bool,
}

impl Request<'_> {
    pub fn run(&self) -> Result<Analysis, Error> {
        let (model, spec, held) = (self.model(), self.spec, self.held());
        let mut plan = self.with_sizes(self.goal());
        if let Some(Facet { name, default_size, .. }) = held {
            plan = plan.at_least(name, *default_size).at_most(name, *default_size);
        }
        let mut study = ai_gtheory::dstudy(model, &plan, &spec.inference)
            .map_err(|error| Error::wrap(ErrorKind::Usage, error))?;
        let caveats = self.variance.study.caveats.iter();
        study.caveats.extend(caveats.filter(|caveat| INHERITED.contains(&&*caveat.code)).cloned());
        let nested = model.facets().iter().filter(|facet| !facet.nested_in.is_empty());
        Ok(Analysis::from(Plan {
            object_role: self.object_role(),
            priced: !spec.plan.costs.is_empty(),
            objects_costed: self.objects(),
            nested_in: nested.map(|facet| (facet.name.clone(), facet.nested_in.clone())).collect(),
            held: held.map(|models| models.name.clone()),
            cutpoint: self.cutpoint(),
            study,
            model: Some(model.clone()),
        }))
    }

    fn model(&self) -> &Model {
        &self.variance.study.model
    }

    fn objects(&self) -> u64 {
        self.spec.plan.objects.unwrap_or(1)
    }

    fn cutpoint(&self) -> Option<f64> {
        self.spec.cutpoint.or(self.variance.cutpoint)
    }

    fn factor_of(&self, role: Role) -> Option<String> {
        self.roles.get(&role).map(|columns| columns.join(":"))
    }

    fn object_role(&self) -> Option<Role> {
        let is_object =
            |&role: &Role| self.factor_of(role).as_deref() == Some(self.model().object());
        self.roles.keys().copied().find(is_object)
    }

    fn factors(&self) -> impl Iterator<Item = &str> {
        self.model().facets().iter().map(|facet| facet.name.as_str()).chain([self.model().object()])
    }

    /// The factor that an option names, by its header or else its role.
    fn resolve(&self, name: &str) -> String {
        let exact = self.factors().find(|known| *known == name);
        let alike = || self.factors().find(|known| known.to_lowercase() == name.to_lowercase());
        let by_role = || self.factor_of(Role::named(name)?);
        exact.or_else(alike).map(str::to_owned).or_else(by_role).unwrap_or_else(|| name.to_owned())
    }

    fn goal(&self) -> ai_gtheory::Plan {
        let asked = &self.spec.plan;
        let ranks_models = asked.budget.is_none() && self.object_role() == Some(Role::Model);
        let usual = if ranks_models { Coefficient::G } else { Coefficient::Phi };
        let coefficient = asked.target_coefficient.or(asked.coefficient).unwrap_or(usual);
        let mut plan = ai_gtheory::Plan::new().coefficient(coefficient).objects(self.objects());
        let asks_nothing_else = asked.sizes.is_empty() && asked.budget.is_none();
        if let Some(target) = asked.target.or(asks_nothing_else.then_some(DEPENDABLE)) {
            plan = plan.target(coefficient, target);
        }
        if let Some(budget) = asked.budget {
            plan = plan.budget(budget);
        }
        if let Some(cutpoint) = self.cutpoint() {
            plan = plan.cutpoint(cutpoint);
        }
        plan
    }

    fn with_sizes(&self, mut plan: ai_gtheory::Plan) -> ai_gtheory::Plan {
        let asked = &self.spec.plan;
        // An audit measures cases and then models, so a size can be for one reading only.
        let applies = |name: &String| !self.in_audit || self.resolve(name) != self.model().object();
        for (name, sizes) in asked.sizes.iter().filter(|(name, _)| applies(name)) {
            plan = plan.sizes(&self.resolve(name), sizes.iter().copied());
        }
        for (name, cost) in asked.costs.iter().filter(|(name, _)| applies(name)) {
            let is_a_factor = self.factors().any(|known| known == name);
            plan = if name.eq_ignore_ascii_case("observation") && !is_a_factor {
                plan.observation_cost(*cost)
            } else {
                plan.level_cost(&self.resolve(name), *cost)
            };
        }
        for (name, size) in asked.minimums.iter().filter(|(name, _)| applies(name)) {
            plan = plan.at_least(&self.resolve(name), *size);
        }
        for (name, size) in asked.maximums.iter().filter(|(name, _)| applies(name)) {
            plan = plan.at_most(&self.resolve(name), *size);
        }
        plan
    }

    /// Nobody adds or drops models to make the scores of cases more dependable.
    fn held(&self) -> Option<&Facet> {
        let models = self.factor_of(Role::Model)?;
        let is_sized = self.spec.plan.facets().any(|name| self.resolve(name) == models);
        if !self.in_audit || is_sized {
            return None;
        }
        self.model()
            .facets()
            .iter()
            .find(|facet| facet.kind == FacetKind::Random && facet.name == models)
    }
}
