//! Seeded data with known variance components.

use std::fmt::Write;

use ai_core::Factor;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

pub const MEAN: f64 = 5.0;

/// How a latent value becomes a score.
#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// Around [`MEAN`], with this many decimals.
    Decimals(i32),
    Binary,
    OneToFive,
    /// From 1 to 5, with half of the scores at the top.
    Ceiling,
    /// The logistic of the latent value plus this.
    Share(f64),
    /// The exponential of half the latent value.
    Skewed,
}

impl Scale {
    pub fn score(self, latent: f64) -> f64 {
        match self {
            Self::Decimals(decimals) => {
                ((MEAN + latent) * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
            }
            Self::Binary => f64::from(latent > 0.0),
            Self::OneToFive => (latent + 3.0).round().clamp(1.0, 5.0),
            Self::Ceiling => (latent + 4.5).round().clamp(1.0, 5.0),
            Self::Share(shift) => 1.0 / (1.0 + (-latent - shift).exp()),
            Self::Skewed => (latent / 2.0).exp(),
        }
    }
}

/// Which cells have a score.
#[derive(Clone, Copy, Debug)]
pub enum Gaps {
    /// Each cell is absent with this probability.
    Random(f64),
    /// Each level of the first factor meets this many levels of the second.
    Sparse(usize),
    /// As `Random`, and the first level of the second factor never meets that of the third.
    Hole(f64),
    /// Level i of the second factor keeps only i + 2 levels of the third, or a cycle of such sizes.
    Ragged,
}

/// A random-effects model and a design to sample it on.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Each factor's name and size; the first is the object.
    pub factors: Vec<(&'static str, usize)>,
    /// Each inner factor with the factor that holds it. Inner labels are unique.
    pub nested: Vec<(&'static str, &'static str)>,
    /// The standard deviation of each term, named as in `case:prompt`, and of the `residual`.
    pub effects: Vec<(String, f64)>,
    pub gaps: Gaps,
    /// What each level of the second factor adds to the one before.
    pub slope: f64,
    pub scale: Scale,
}

pub struct Sample {
    pub names: Vec<&'static str>,
    /// Each factor's level on each row.
    pub levels: Vec<Vec<u32>>,
    pub scores: Vec<f64>,
}

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

impl Recipe {
    /// A complete crossed design with no effects yet but a residual.
    pub fn new(factors: &[(&'static str, usize)], residual: f64) -> Self {
        let effects = vec![("residual".into(), residual)];
        Self {
            factors: factors.to_vec(),
            nested: Vec::new(),
            effects,
            gaps: Gaps::Random(0.0),
            slope: 0.0,
            scale: Scale::Decimals(4),
        }
    }

    /// An eval of cases × prompts × models × runs, with effects of the usual sizes.
    pub fn eval([cases, prompts, models, runs]: [usize; 4]) -> Self {
        Self::new(&[("case", cases), ("prompt", prompts), ("model", models), ("run", runs)], 0.6)
            .effects(&[("case", 1.0), ("prompt", 0.3), ("model", 0.5), ("run", 0.05)])
            .effects(&[
                ("case:prompt", 0.4),
                ("case:model", 0.5),
                ("case:run", 0.1),
                ("prompt:model", 0.2),
            ])
    }

    /// Raters who differ in severity, on a scale of 1 to 5.
    pub fn panel(cases: usize, raters: usize) -> Self {
        Self::new(&[("case", cases), ("rater", raters)], 0.8)
            .effects(&[("case", 1.0), ("rater", 0.4)])
            .scale(Scale::OneToFive)
    }

    pub fn effects(mut self, effects: &[(&str, f64)]) -> Self {
        self.effects.extend(effects.iter().map(|&(term, deviation)| (term.to_owned(), deviation)));
        self
    }

    pub fn nested(mut self, inner: &'static str, outer: &'static str) -> Self {
        self.nested.push((inner, outer));
        self
    }

    pub fn gaps(self, gaps: Gaps) -> Self {
        Self { gaps, ..self }
    }

    pub fn missing(self, share: f64) -> Self {
        self.gaps(Gaps::Random(share))
    }

    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    pub fn sloped(self, slope: f64) -> Self {
        Self { slope, ..self }
    }

    /// With this many levels of the first factor.
    pub fn resized(&self, size: usize) -> Self {
        let mut recipe = self.clone();
        recipe.factors[0].1 = size;
        recipe
    }

    fn index(&self, name: &str) -> usize {
        self.factors
            .iter()
            .position(|(known, _)| *known == name)
            .unwrap_or_else(|| panic!("no factor {name}"))
    }

    /// Every term that the nesting allows, but the residual; main effects come first.
    pub fn all_terms(&self) -> Vec<String> {
        let names = |set: u32| {
            self.factors
                .iter()
                .enumerate()
                .filter(move |(index, _)| set >> index & 1 == 1)
                .map(|(_, (name, _))| *name)
        };
        let allowed = |&set: &u32| {
            self.nested
                .iter()
                .all(|(inner, outer)| set >> self.index(inner) & 1 <= set >> self.index(outer) & 1)
        };
        let mut sets: Vec<u32> = (1..(1 << self.factors.len()) - 1).filter(allowed).collect();
        sets.sort_by_key(|set| set.count_ones());
        sets.into_iter().map(|set| names(set).collect::<Vec<_>>().join(":")).collect()
    }

    /// The terms of a crossed design under `--interactions`.
    pub fn terms(&self, interactions: &str) -> Vec<String> {
        let wanted =
            |term: &String| match (interactions, term.split(':').collect::<Vec<_>>().as_slice()) {
                ("all", _) | (_, [_]) => true,
                ("object", [first, _]) => *first == self.factors[0].0,
                _ => false,
            };
        self.all_terms().into_iter().filter(wanted).collect()
    }

    /// The true mean of the scores.
    pub fn mean(&self) -> f64 {
        let variance: f64 = self.effects.iter().map(|(_, deviation)| deviation * deviation).sum();
        match self.scale {
            Scale::Binary => 0.5,
            Scale::Skewed => (variance / 8.0).exp(),
            symmetric => symmetric.score(0.0),
        }
    }

    /// The true variance of a term, whatever the order of its parts.
    pub fn variance(&self, term: &str) -> f64 {
        let parts = |term: &str| {
            term.split(':').map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        self.effects
            .iter()
            .filter(|(known, _)| parts(known) == parts(term))
            .map(|(_, deviation)| deviation * deviation)
            .sum()
    }

    /// The position along each factor of every cell that has a score.
    fn cells(&self, rng: &mut ChaCha8Rng) -> Vec<Vec<u32>> {
        let sizes: Vec<usize> = self.factors.iter().map(|&(_, size)| size).collect();
        let mut positions = vec![Vec::new(); sizes.len()];
        let mut cell = vec![0; sizes.len()];
        for object in 0..sizes[0] {
            let met: Vec<usize> = match self.gaps {
                Gaps::Sparse(count) => rand::seq::index::sample(rng, sizes[1], count).into_vec(),
                _ => (0..sizes[1]).collect(),
            };
            for (second, mut rest) in met.into_iter().flat_map(|second| {
                (0..sizes[2..].iter().product()).map(move |rest: usize| (second, rest))
            }) {
                (cell[0], cell[1]) = (object, second);
                for axis in (2..sizes.len()).rev() {
                    (cell[axis], rest) = (rest % sizes[axis], rest / sizes[axis]);
                }
                let absent = match self.gaps {
                    Gaps::Sparse(_) => false,
                    Gaps::Random(share) => rng.random_bool(share),
                    Gaps::Hole(share) => cell[1] + cell[2] == 0 || rng.random_bool(share),
                    Gaps::Ragged => cell[2] >= 2 + cell[1] % (sizes[2] - 1),
                };
                if !absent {
                    for (positions, &position) in positions.iter_mut().zip(&cell) {
                        positions.push(position as u32);
                    }
                }
            }
        }
        positions
    }

    pub fn sample(&self, rng: &mut ChaCha8Rng) -> Sample {
        let positions = self.cells(rng);
        let rows = positions[0].len();
        let crossed = |names: &mut dyn Iterator<Item = &str>| {
            let factors: Vec<Factor> =
                names.map(|name| Factor::from_codes(positions[self.index(name)].clone())).collect();
            Factor::cross_all(rows, &factors)
        };
        let mut latent: Vec<f64> =
            positions[1].iter().map(|&level| self.slope * f64::from(level)).collect();
        for (term, deviation) in &self.effects {
            let level = if term == "residual" {
                Factor::from_codes((0..rows as u32).collect())
            } else {
                crossed(&mut term.split(':'))
            };
            let effects: Vec<f64> = (0..level.levels()).map(|_| deviation * normal(rng)).collect();
            for (value, &level) in latent.iter_mut().zip(level.codes()) {
                *value += effects[level as usize];
            }
        }
        let labels = |&(name, _): &(&str, usize)| {
            let outers =
                self.nested.iter().filter(|(inner, _)| *inner == name).map(|(_, outer)| *outer);
            crossed(&mut outers.chain([name])).codes().to_vec()
        };
        Sample {
            names: self.factors.iter().map(|&(name, _)| name).collect(),
            levels: self.factors.iter().map(labels).collect(),
            scores: latent.into_iter().map(|latent| self.scale.score(latent)).collect(),
        }
    }
}

impl Sample {
    pub fn factors(&self) -> Vec<Factor> {
        self.levels.iter().cloned().map(Factor::from_codes).collect()
    }

    /// A column for each factor, and the `score`.
    pub fn to_json(&self) -> Value {
        let columns = self
            .names
            .iter()
            .zip(&self.levels)
            .map(|(name, levels)| (name.to_string(), json!(levels)));
        Value::Object(columns.chain([("score".into(), json!(self.scores))]).collect())
    }

    /// With an `rng`, the rows are shuffled.
    pub fn to_csv(&self, rng: Option<&mut ChaCha8Rng>) -> String {
        let mut rows: Vec<usize> = (0..self.scores.len()).collect();
        if let Some(rng) = rng {
            rows.shuffle(rng);
        }
        let mut text = format!("{},score\n", self.names.join(","));
        for row in rows {
            for (name, levels) in self.names.iter().zip(&self.levels) {
                write!(text, "{}{},", &name[..1], levels[row] + 1).expect("a string has room");
            }
            writeln!(text, "{}", self.scores[row]).expect("a string has room");
        }
        text
    }
}
