use ai_core::{Caveat, Estimate, Inference, Scale};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::intervals::Intervals;
use crate::model::{Facet, FacetKind, Term, Weights};
use crate::observed::Observed;
use crate::reml::{self, Fit};
use crate::shrink::{object_scores, shrunken_scores};
use crate::structure::{Census, Exposure, Layout, Mask, OBJECT, Terms, candidates};
use crate::{Coefficients, Design, Error, Interactions, Model, ObjectScore, Solver, TermRole};

/// Where the variance of the scores comes from, and how dependable they are as collected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GStudy {
    /// The number of scores.
    pub observations: usize,
    /// Whether every combination of levels has a score.
    pub balanced: bool,
    /// The interactions modelled.
    pub interactions: Interactions,
    /// The components by name: the factors involved joined by `:`, or `residual`.
    pub components: IndexMap<String, Component>,
    /// The dependability of each object's mean over the scores that it has, gaps included.
    #[serde(flatten)]
    pub coefficients: Coefficients,
    /// The REML deviance, as lme4 prints it; `None` if the model leaves no residual at all.
    pub deviance: Option<f64>,
    /// Whether the fit reached its optimum. A component at zero is not a failure.
    pub converged: bool,
    /// The solver used.
    pub solver: Solver,
    /// The passes that it made over the data.
    pub evaluations: usize,
    /// The input of [`dstudy`](crate::dstudy).
    pub model: Model,
    /// What was done about the data's oddities, and reasons for care.
    pub caveats: Vec<Caveat>,
    /// Each object's observed and shrunken score.
    #[serde(default)]
    pub scores: Vec<ObjectScore>,
}

/// One source of variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Component {
    /// Its variance.
    #[serde(flatten)]
    pub variance: Estimate,
    /// The factors involved.
    pub factors: Vec<String>,
    /// What it does to an object's mean.
    pub role: TermRole,
    /// Its share of the variance of a single score; `None` if there is none.
    pub share: Option<f64>,
    /// Its share of the absolute error variance of an object's mean; `None` if there is none.
    pub error_share: Option<f64>,
}

/// Splits the variance of `scores` among the object, the facets and their interactions.
///
/// The estimates are REML and match lme4. Leave missing scores out: gaps need no special care.
/// Intervals treat every random facet's levels as a sample, and widen for skewed or 0/1 scores.
///
/// # Errors
///
/// Fails if two scores share a cell, if there are fewer than two objects or no random facet
/// varies within an object, or if the fit would need more than 8 GB or than is free.
///
/// # Example
///
/// ```
/// use ai_gtheory::{Design, Factor, Inference, gstudy};
///
/// let scores = [9., 2., 5., 8., 6., 1., 3., 2., 8., 4., 6., 8.];
/// let case = Factor::from_labels((0..12).map(|row| row / 4));
/// let judge = Factor::from_labels((0..12).map(|row| row % 4));
/// let design = Design::new("case", &case).facet("judge", &judge);
/// let study = gstudy(&scores, &design, &Inference::default())?;
/// assert!(study.components["judge"].share > study.components["case"].share);
/// # Ok::<(), ai_gtheory::Error>(())
/// ```
pub fn gstudy(scores: &[f64], design: &Design, inference: &Inference) -> Result<GStudy, Error> {
    if design.cutpoint.is_some_and(|cutpoint| !cutpoint.is_finite()) {
        return Err(Error::Invalid("the cut point must be a finite number".into()));
    }
    let scale = Scale::of(scores)?;
    let layout = Layout::new(scores, &scale, design)?;
    let census = Census::of(&layout);
    let full = Observed { layout: &layout, census: &census };
    require_replication(full)?;

    let reduced = if scale.constant { None } else { layout.without_identical_repeats() };
    let reduced = reduced.map(|layout| (Census::of(&layout), layout));
    let fitted = match &reduced {
        Some((census, layout)) => Observed { layout, census },
        None => full,
    };
    let terms = Terms::select(fitted.layout, fitted.census, design.interactions)?;
    let fit = reml::fit(fitted.layout, fitted.census, &terms.kept, design.solver)?;

    let model = build_model(full, fitted, &terms, &fit, &scale);
    let intervals = Intervals::new(&model, inference.confidence());
    let weights = model.collected_weights();
    let identical = layout.active - fitted.layout.active;
    let mut components = components(full, &terms.kept, &model, &weights, &intervals);
    add_identical_terms(&mut components, full, identical, design.interactions);

    let mut caveats = fit_caveats(&fit, &scale, &layout.names(identical));
    caveats.extend(full.caveats(&model.facets, &terms));
    let shrunken = shrunken_scores(fitted.layout, &terms.kept, &weights, &fit);
    let jacobian = 2.0 * (fitted.layout.keys.len() - 1) as f64 * scale.unit.ln();
    Ok(GStudy {
        observations: scores.len(),
        balanced: layout.is_complete(),
        interactions: design.interactions,
        components,
        coefficients: intervals.coefficients(&weights, design.cutpoint),
        deviance: fit.deviance.map(|deviance| deviance + jacobian),
        converged: fit.converged,
        solver: fit.solver,
        evaluations: fit.evaluations,
        scores: object_scores(&layout, design, &shrunken, &scale),
        model,
        caveats,
    })
}

fn require_replication(observed: Observed) -> Result<(), Error> {
    let layout = observed.layout;
    let object = &layout.axes[OBJECT].name;
    let facets = layout.active - layout.object_side();
    if layout.objects.len() < 2 {
        let count = layout.objects.len();
        Err(Error::TooLittleData(format!(
            "a G-study needs at least two levels of `{object}`, and the data has {count}"
        )))
    } else if facets.is_empty() {
        Err(Error::TooLittleData(format!(
            "each `{object}` has one score, so real differences cannot be told from error; score \
             each with two or more raters, prompts or runs"
        )))
    } else if observed.fixed() == facets {
        Err(Error::Invalid(
            "every facet is fixed, which leaves no error to estimate; leave at least one random"
                .into(),
        ))
    } else {
        Ok(())
    }
}

fn component_name(layout: &Layout, term: Mask) -> String {
    if term == layout.active { "residual".into() } else { layout.term_name(term) }
}

fn build_model(full: Observed, fitted: Observed, terms: &Terms, fit: &Fit, scale: &Scale) -> Model {
    let confounded = terms.confounded(fitted.layout) - full.fixed();
    let facets: Vec<Facet> = full.facets(confounded);
    let cells = fitted.layout.keys.len() as f64;
    let inflation = crate::tails::inflation(fitted.layout, fitted.census, &terms.kept, fit);
    let term = |(index, &mask): (usize, &Mask)| {
        let of_kind = |kind: FacetKind| {
            let indices = (mask - Mask::of(OBJECT)).axes().map(|axis| axis - 1);
            indices.filter(|&facet| facets[facet].kind == kind).collect::<Vec<_>>()
        };
        let fixed_size: f64 =
            of_kind(FacetKind::Fixed).iter().map(|&facet| facets[facet].size).product();
        let locked = fitted.layout.closure(mask & confounded);
        let counted_twice: f64 =
            (locked & full.fixed()).axes().map(|axis| facets[axis - 1].size).product();
        let (held, collected) = (fitted.census.exposure(locked), fitted.census.exposure(mask));
        let role = full.role(mask);
        Term {
            name: component_name(full.layout, mask),
            role,
            variance: scale.restore_variance(fit.variances[index]),
            divided_by: of_kind(FacetKind::Random),
            held_weight: Exposure {
                own: held.own * counted_twice / fixed_size,
                shared: held.shared * counted_twice / fixed_size,
            },
            collected_weight: collected,
            mean_weight: if role == TermRole::Constant {
                0.0
            } else {
                fitted.census.partition(mask).pairs as f64 / cells / cells
            },
            mean_square: scale.restore_variance(fit.mean_square(index)),
            df: fit.strata.df[index] / inflation[index],
            loadings: fit.strata.loadings[index][index + 1..].to_vec(),
        }
    };
    Model {
        object: full.layout.axes[OBJECT].name.clone(),
        objects: full.layout.objects.len(),
        mean: scale.restore(fit.prediction.mean),
        terms: terms.kept.iter().enumerate().map(term).collect(),
        facets,
    }
}

fn components(
    full: Observed,
    masks: &[Mask],
    model: &Model,
    weights: &[Weights],
    intervals: &Intervals,
) -> IndexMap<String, Component> {
    let total: f64 = model.terms.iter().map(|term| term.variance).sum();
    let error = model.variances(weights.iter().copied()).absolute;
    let component = |index: usize| {
        let term = &model.terms[index];
        let component = Component {
            variance: intervals.component(index),
            factors: full.layout.names(masks[index]),
            role: term.role,
            share: (total > 0.0).then(|| term.variance / total),
            error_share: (error > 0.0).then(|| term.variance * weights[index].absolute / error),
        };
        (term.name.clone(), component)
    };
    (0..masks.len()).map(component).collect()
}

/// The terms of facets along which scores never change were not fitted. Each is exactly zero.
fn add_identical_terms(
    components: &mut IndexMap<String, Component>,
    full: Observed,
    identical: Mask,
    interactions: Interactions,
) {
    let error_share = components[0].error_share.map(|_| 0.0);
    for term in candidates(full.layout, interactions) {
        if (term & identical).is_empty() {
            continue;
        }
        let zero = Component {
            variance: Estimate::new(0.0).with_interval((0.0, 0.0), "identical repeats"),
            factors: full.layout.names(term),
            role: full.role(term),
            share: Some(0.0),
            error_share,
        };
        components.insert(component_name(full.layout, term), zero);
    }
}

fn fit_caveats(fit: &Fit, scale: &Scale, identical: &[String]) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    if !fit.converged {
        let message =
            "The fit did not converge, so these figures are not final. Try fewer interactions.";
        caveats.push(Caveat::new("not_converged", message));
    }
    if !identical.is_empty() {
        let message = format!(
            "Scores are identical across `{}`, so the model was fitted to one score for each \
             such set. More of them add nothing.",
            identical.join("` and `")
        );
        caveats.push(Caveat::new("identical_repeats", message));
    }
    if scale.constant {
        caveats.push(Caveat::new(
            "constant_scores",
            "Every score is the same, so there is no variance to split.",
        ));
    } else if fit.deviance.is_none() {
        let message = "The effects explain every score exactly. Check that no column of scores was \
                       computed from another.";
        caveats.push(Caveat::new("no_residual", message));
    }
    caveats
}
