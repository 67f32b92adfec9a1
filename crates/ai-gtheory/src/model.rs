use serde::{Deserialize, Serialize};

use crate::Error;
use crate::structure::Exposure;

/// No factor has more levels, since its codes have 32 bits. The search multiplies two sizes.
const MOST_LEVELS: f64 = u32::MAX as f64;

/// Everything that a D-study needs from a G-study. It can be saved and read back with serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) object: String,
    pub(crate) objects: usize,
    pub(crate) mean: f64,
    pub(crate) facets: Vec<Facet>,
    /// Coarse first.
    pub(crate) terms: Vec<Term>,
}

/// A facet as it was observed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facet {
    /// Its name.
    pub name: String,
    /// How it counts.
    pub kind: FacetKind,
    /// The factors that it is nested in.
    pub nested_in: Vec<String>,
    /// Its distinct levels in the whole data.
    pub levels: usize,
    /// The levels that an object's mean effectively rests on, within each parent. The observed
    /// G and Phi assume this size; with gaps it is a harmonic mean.
    pub size: f64,
    /// The size that a projection takes when it is given none.
    pub default_size: u64,
    /// The levels that objects draw from, if each meets only a part of them.
    pub pool: Option<f64>,
}

/// How a facet counts towards error, and whether a D-study may resize it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FacetKind {
    /// Its levels are a sample from many. Only this kind can be resized.
    Random,
    /// Its levels are the only ones of interest.
    Fixed,
    /// Each object lies in one of its levels, and their differences are real.
    Grouping,
    /// Each object met one of its levels, and their differences are error.
    OnePerObject,
    /// It has one level, so its variance is unknown.
    Unvaried,
    /// One of its interactions cannot be told from another term.
    Confounded,
}

/// What a variance component does to an object's mean score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TermRole {
    /// A real difference between objects.
    Universe,
    /// Error that reorders objects. It lowers G and Phi.
    RelativeError,
    /// Error that moves alike all objects that meet the same levels. It lowers Phi.
    AbsoluteError,
    /// The effect of fixed facets, the same in every replication.
    Constant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub name: String,
    pub role: TermRole,
    pub variance: f64,
    /// The random facets whose sizes divide it.
    pub divided_by: Vec<usize>,
    /// Its weight in an object's mean from the other facets.
    pub held_weight: Exposure,
    /// Its weight from all facets, in the data as it was collected.
    pub collected_weight: Exposure,
    /// Its weight in the variance of the grand mean.
    pub mean_weight: f64,
    /// Its mean square, or with gaps the equivalent of one.
    pub mean_square: f64,
    /// The degrees of freedom of that mean square, less any that heavy tails cost it.
    pub df: f64,
    /// The multiple of each later term in the expectation of that mean square.
    pub loadings: Vec<f64>,
}

/// A term's multiple in the universe-score variance and in the two error variances.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weights {
    pub universe: f64,
    pub relative: f64,
    pub absolute: f64,
}

impl TermRole {
    /// Shares out a term's weight in an object's mean.
    pub(crate) fn weights(self, Exposure { own, shared }: Exposure) -> Weights {
        let unshared = own - shared;
        let (universe, relative, absolute) = match self {
            Self::Universe => (shared, unshared, unshared),
            Self::RelativeError => (0.0, own, own),
            Self::AbsoluteError => (0.0, unshared, own),
            Self::Constant => (0.0, unshared, unshared),
        };
        Weights { universe, relative, absolute }
    }
}

impl Model {
    /// The name of the object of measurement.
    pub fn object(&self) -> &str {
        &self.object
    }

    /// The number of objects observed.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// The estimated mean score.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The facets, as observed.
    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    /// Each term's weights in a design with these sizes, one for each facet.
    pub(crate) fn weights_at<'a>(&'a self, sizes: &'a [u64]) -> impl Iterator<Item = Weights> + 'a {
        self.terms.iter().map(move |term| {
            let mut weight = term.held_weight;
            for &facet in &term.divided_by {
                let size = sizes[facet] as f64;
                weight.own /= size;
                weight.shared /= size.max(self.facets[facet].pool.unwrap_or(0.0));
            }
            term.role.weights(weight)
        })
    }

    /// Each term's weights in the data as it was collected, gaps included.
    pub(crate) fn collected_weights(&self) -> Vec<Weights> {
        self.terms.iter().map(|term| term.role.weights(term.collected_weight)).collect()
    }

    /// The universe-score and error variances under these weights.
    pub(crate) fn variances(&self, weights: impl Iterator<Item = Weights>) -> Weights {
        let mut sum = Weights::default();
        for (term, weights) in self.terms.iter().zip(weights) {
            sum.universe += term.variance * weights.universe;
            sum.relative += term.variance * weights.relative;
            sum.absolute += term.variance * weights.absolute;
        }
        sum
    }

    /// Guards against a saved model that was edited or cut short.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let terms_are_sound =
            self.terms.iter().enumerate().all(|(index, term)| {
                term.is_sound(self.terms.len() - index - 1, self.facets.len())
            });
        if self.terms.is_empty()
            || !self.mean.is_finite()
            || !terms_are_sound
            || !self.facets.iter().all(Facet::is_sound)
        {
            return Err(Error::Invalid(
                "the saved G-study is damaged; run the G-study again".into(),
            ));
        }
        Ok(())
    }
}

impl Term {
    fn is_sound(&self, later_terms: usize, facets: usize) -> bool {
        let amounts = [
            self.variance,
            self.held_weight.own,
            self.held_weight.shared,
            self.collected_weight.own,
            self.collected_weight.shared,
            self.mean_weight,
            self.mean_square,
            self.df,
        ];
        amounts.iter().chain(&self.loadings).all(|&amount| amount.is_finite() && amount >= 0.0)
            && self.loadings.len() == later_terms
            && self.divided_by.iter().all(|&facet| facet < facets)
    }
}

impl Facet {
    fn is_sound(&self) -> bool {
        let is_size = |size: f64| size > 0.0 && size <= MOST_LEVELS;
        is_size(self.default_size as f64) && is_size(self.size) && self.pool.is_none_or(is_size)
    }
}
