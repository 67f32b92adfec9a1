//! Data for the tests.

use ai_core::random::{normals, stream};
use ai_gtheory::{Design, Error, Factor, GStudy, Inference, gstudy};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

pub const NAMES: [&str; 4] = ["case", "prompt", "model", "run"];

#[derive(Clone, Debug)]
pub struct Data {
    pub names: Vec<String>,
    /// Each row's levels and score.
    pub rows: Vec<(Vec<u32>, f64)>,
}

impl Data {
    /// A crossed design in which every term has some variance.
    pub fn crossed(sizes: &[u32], missing: f64, seed: u64) -> Self {
        let mut cells: Vec<Vec<u32>> = vec![vec![]];
        for &size in sizes {
            cells = cells
                .iter()
                .flat_map(|cell| (0..size).map(move |level| [&cell[..], &[level]].concat()))
                .collect();
        }
        let mut scores = vec![0.0; cells.len()];
        for term in 1..1u64 << sizes.len() {
            let part = |cell: &Vec<u32>| {
                (0..cell.len())
                    .filter(|axis| term >> axis & 1 == 1)
                    .map(|axis| cell[axis])
                    .collect::<Vec<_>>()
            };
            let level = Factor::from_values(cells.iter().map(part));
            let effects = normals(level.levels(), stream(seed, term));
            let deviation = if term == 1 { 1.0 } else { 0.5 };
            for (score, &level) in scores.iter_mut().zip(level.codes()) {
                *score += deviation * effects[level as usize];
            }
        }
        let mut rng = stream(seed, 0);
        let rows = cells.into_iter().zip(scores).filter(|_| !rng.random_bool(missing)).collect();
        Self { names: NAMES[..sizes.len()].iter().map(|name| name.to_string()).collect(), rows }
    }

    pub fn map(mut self, change: impl Fn(&mut Vec<u32>, &mut f64)) -> Self {
        for (cell, score) in &mut self.rows {
            change(cell, score);
        }
        self
    }

    pub fn keep(mut self, keep: impl Fn(&[u32]) -> bool) -> Self {
        self.rows.retain(|(cell, _)| keep(cell));
        self
    }

    pub fn try_fit(
        &self,
        adjust: impl for<'a> Fn(Design<'a>) -> Design<'a>,
    ) -> Result<GStudy, Error> {
        let factor =
            |axis: usize| Factor::from_labels(self.rows.iter().map(|(cell, _)| cell[axis]));
        let factors: Vec<Factor> = (0..self.names.len()).map(factor).collect();
        let mut design = Design::new(&self.names[0], &factors[0]);
        for (name, factor) in self.names.iter().zip(&factors).skip(1) {
            design = design.facet(name, factor);
        }
        gstudy(&self.rows.iter().map(|row| row.1).collect::<Vec<_>>(), &adjust(design), &quick())
    }

    pub fn fit(&self) -> GStudy {
        self.try_fit(|design| design).unwrap()
    }
}

/// The same cases on every run.
pub fn config(cases: u32, seed: u64) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

pub fn quick() -> Inference {
    Inference::new(0.95, 100, 0).unwrap()
}

pub fn variance(study: &GStudy, term: &str) -> f64 {
    study.components[term].variance.value.unwrap()
}

pub fn has_caveat(study: &GStudy, code: &str) -> bool {
    study.caveats.iter().any(|caveat| caveat.code == code)
}

#[track_caller]
pub fn assert_close(found: impl Into<Option<f64>>, wanted: impl Into<Option<f64>>, tolerance: f64) {
    let (found, wanted) = (found.into().unwrap(), wanted.into().unwrap());
    assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted}");
}
