//! The scores in a fixed order, with repeated runs averaged.

use std::borrow::Cow;
use std::ops::Range;

use ai_core::{Factor, Scale};

use super::trials::Trials;
use crate::Error;

/// One model's mean on one case under one combination of the facets, in standard units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    pub case: u32,
    pub condition: u32,
    pub value: f64,
}

pub(super) struct Grid {
    /// Each model's label.
    pub names: Vec<String>,
    /// Each model's attempts without a score.
    pub unscored: Vec<u32>,
    /// By model, cluster, case and condition.
    pub cells: Vec<Cell>,
    /// How many runs each cell has; empty if all have one.
    pub runs: Vec<u32>,
    pub spans: Vec<Range<usize>>,
    pub cases: usize,
    /// Each case's cluster and its level as given, if clusters hold several cases.
    clustered: Option<(Vec<u32>, Vec<u32>)>,
    /// The random facets that cut across the sampled units, with each condition's level.
    pub facets: Vec<(String, Factor)>,
    pub has_conditions: bool,
    pub scale: Scale,
    /// The greatest score less the least, in standard units.
    pub range: f64,
    pub binary: bool,
}

impl Grid {
    pub fn new(trials: &Trials) -> Result<Self, Error> {
        let scores = trials.scores;
        let binary = scores.iter().all(|&score| score == 0.0 || score == 1.0);
        let scale = Scale::of(if binary { &[0.0, 1.0] } else { scores })
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let cluster = trials.cluster.filter(|cluster| *cluster != trials.case);
        let case = cluster
            .map_or(Cow::Borrowed(trials.case), |cluster| Cow::Owned(cluster.cross(trials.case)));
        if case.levels() > trials.case.levels() {
            return Err(Error::Invalid("a case lies in two clusters; give each case one".into()));
        }
        let cluster = cluster.filter(|cluster| cluster.levels() < case.levels());
        let varying = || trials.facets().filter(|facet| facet.levels() > 1);
        let condition = varying().next().map(|_| Factor::cross_all(scores.len(), varying()));
        let mut cell = trials.model.cross(&case);
        if let Some(condition) = &condition {
            cell = cell.cross(condition);
        }
        let of_row = |row: usize| Cell {
            case: case.codes()[row],
            condition: condition.as_ref().map_or(0, |condition| condition.codes()[row]),
            value: scale.standardise(scores[row]),
        };
        let (mut cells, mut runs) = (cell.arrange((0..scores.len()).map(of_row)), Vec::new());
        let mut sizes = trials.model.counts();
        if cells.len() < scores.len() {
            let mut values = Vec::new();
            sizes.fill(0);
            for (rows, cell) in cell.groups().iter().zip(&mut cells) {
                values.clear();
                values.extend(rows.iter().map(|&row| scale.standardise(scores[row as usize])));
                cell.value = ai_core::summary::orderless_mean(&mut values);
                runs.push(rows.len() as u32);
                sizes[trials.model.codes()[rows[0] as usize] as usize] += 1;
            }
        }
        let (mut spans, mut start) = (Vec::new(), 0);
        for size in sizes {
            spans.push(start..start + size as usize);
            start += size as usize;
        }
        let unit = cluster.unwrap_or(&case);
        let crosses =
            |(_, facet): &&(&str, &Factor)| facet.levels() > 1 && facet.parents_in(unit).is_err();
        let by_condition = |&(name, facet): &(&str, &Factor)| {
            Some((name.to_owned(), facet.take(&condition.as_ref()?.first_rows())))
        };
        let by_case = |factor: &Factor| case.arrange(factor.codes().iter().copied());
        let most = scores.iter().copied().fold(f64::MIN, f64::max);
        Ok(Self {
            names: trials.model.labels().map(Cow::into_owned).collect(),
            unscored: trials.unscored_counts(),
            cells,
            runs,
            spans,
            cases: case.levels(),
            clustered: cluster.map(|cluster| (by_case(cluster), by_case(trials.case))),
            facets: trials.random.iter().filter(crosses).filter_map(by_condition).collect(),
            has_conditions: condition.is_some(),
            range: 2.0 * scale.standardise(if binary { 1.0 } else { most }),
            scale,
            binary,
        })
    }

    pub fn of_model(&self, model: usize) -> &[Cell] {
        &self.cells[self.spans[model].clone()]
    }

    /// The greatest score less the least, in the units of the scores.
    pub fn score_range(&self) -> f64 {
        self.scale.unit * self.range
    }

    /// The independent unit that holds a case.
    pub fn unit(&self, case: u32) -> u32 {
        self.clustered.as_ref().map_or(case, |(clusters, _)| clusters[case as usize])
    }

    /// A case's level in the factor that was given.
    pub fn given_level(&self, case: u32) -> usize {
        self.clustered.as_ref().map_or(case, |(_, levels)| levels[case as usize]) as usize
    }

    pub fn is_clustered(&self) -> bool {
        self.clustered.is_some()
    }

    /// Whether cases are independent and each model has at most one cell for each.
    pub fn is_plain(&self) -> bool {
        !self.has_conditions && !self.is_clustered()
    }

    /// Whether each case is one independent pass or fail.
    pub fn is_bernoulli(&self) -> bool {
        self.binary && self.is_plain() && self.runs.is_empty()
    }

    /// Whether some case was tried by two models.
    pub fn is_paired(&self) -> bool {
        let mut owner = vec![usize::MAX; self.cases];
        for model in 0..self.spans.len() {
            for cell in self.of_model(model) {
                let owner = &mut owner[cell.case as usize];
                if *owner < model {
                    return true;
                }
                *owner = model;
            }
        }
        false
    }

    /// Two models' cells on the cases that they share. Where they also share some of a case's
    /// conditions, only those.
    pub fn shared(&self, a: usize, b: usize) -> [Vec<Cell>; 2] {
        let (a, b) = (self.of_model(a), self.of_model(b));
        let mut kept = [(); 2].map(|()| Vec::with_capacity(a.len().min(b.len())));
        let mut others = by_case(b).peekable();
        for own in by_case(a) {
            while others.next_if(|other| other[0].case < own[0].case).is_some() {}
            let Some(other) = others.next_if(|other| other[0].case == own[0].case) else {
                continue;
            };
            let (before, mut rest) = (kept[0].len(), other.iter().peekable());
            for cell in own {
                while rest.next_if(|twin| twin.condition < cell.condition).is_some() {}
                if let Some(twin) = rest.next_if(|twin| twin.condition == cell.condition) {
                    kept[0].push(*cell);
                    kept[1].push(*twin);
                }
            }
            if kept[0].len() == before {
                kept[0].extend(own);
                kept[1].extend(other);
            }
        }
        kept
    }
}

pub(super) fn by_case(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> + Clone {
    cells.chunk_by(|a, b| a.case == b.case)
}

/// Each case with its mean.
pub(super) fn case_means(cells: &[Cell]) -> impl Iterator<Item = (u32, f64)> + Clone {
    by_case(cells).map(|cells| {
        (cells[0].case, cells.iter().map(|cell| cell.value).sum::<f64>() / cells.len() as f64)
    })
}
