use std::collections::BTreeMap;

use ai_core::summary::grade;
use serde::{Deserialize, Serialize};

/// One of the five things that a dashboard scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Module {
    /// Repeats agree.
    Reliability,
    /// Groups fare alike.
    Fairness,
    /// Outputs survive perturbation.
    Robustness,
    /// Confidence matches outcomes.
    Calibration,
    /// Claims are supported.
    Hallucination,
}

impl Module {
    /// Every module.
    pub const ALL: &'static [Self] = &[
        Self::Reliability,
        Self::Fairness,
        Self::Robustness,
        Self::Calibration,
        Self::Hallucination,
    ];

    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reliability => "reliability",
            Self::Fairness => "fairness",
            Self::Robustness => "robustness",
            Self::Calibration => "calibration",
            Self::Hallucination => "hallucination",
        }
    }
}

/// Why scores make no dashboard.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DashboardError {
    /// A score is outside [0, 1].
    #[error("the {} score is {}; give one from 0 to 1, where 1 is best", .0.name(), .1)]
    Score(Module, f64),
    /// There is nothing to average.
    #[error("give at least one module a score and a positive weight, and no weight below zero")]
    Weights,
    /// Some modules have a weight, and this one has none.
    #[error("{} has a score but no weight; give every such module a weight, or none of them", .0.name())]
    Unweighted(Module),
}

/// One index from up to five module scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dashboard {
    /// The weighted mean of the scores given. A module without one does not count as zero.
    pub index: f64,
    /// Its grade.
    pub grade: char,
    /// The modules whose own grade is F, worst first. Read these before the index.
    pub failing: Vec<Module>,
    /// The modules that have a score.
    pub modules: BTreeMap<Module, ModuleScore>,
}

/// One module's part in the index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModuleScore {
    /// From 0 to 1, where 1 is best.
    pub score: f64,
    /// Its grade.
    pub grade: char,
    /// Its share of the index.
    pub weight: f64,
}

impl Dashboard {
    /// Weights are relative. With none, the modules count equally.
    ///
    /// ```
    /// use ai_report::{Dashboard, Module};
    ///
    /// let scores = [(Module::Reliability, 1.0), (Module::Calibration, 1.0), (Module::Fairness, 0.4)];
    /// let dashboard = Dashboard::new(&scores.into(), &Default::default())?;
    /// assert_eq!((dashboard.grade, &dashboard.failing[..]), ('B', &[Module::Fairness][..]));
    /// # Ok::<(), ai_report::DashboardError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a score is outside [0, 1], a weight is negative or missing, or no scored module has any weight.
    pub fn new(
        scores: &BTreeMap<Module, f64>,
        weights: &BTreeMap<Module, f64>,
    ) -> Result<Self, DashboardError> {
        for (&module, &score) in scores {
            if !(0.0..=1.0).contains(&score) {
                return Err(DashboardError::Score(module, score));
            }
        }
        for &module in scores.keys() {
            if !weights.is_empty() && !weights.contains_key(&module) {
                return Err(DashboardError::Unweighted(module));
            }
        }
        let weight = |module: &Module| weights.get(module).copied().unwrap_or(1.0);
        let total: f64 = scores.keys().map(weight).sum();
        if !total.is_normal() || weights.values().any(|weight| *weight < 0.0) {
            return Err(DashboardError::Weights);
        }
        let part = |(module, &score): (&Module, &f64)| {
            (*module, ModuleScore { score, grade: grade(score), weight: weight(module) / total })
        };
        let modules: BTreeMap<Module, ModuleScore> = scores.iter().map(part).collect();
        let index = modules.values().map(|module| module.weight * module.score).sum();
        let mut failing: Vec<Module> = modules
            .iter()
            .filter(|(_, part)| part.grade == 'F')
            .map(|(&module, _)| module)
            .collect();
        failing.sort_by(|a, b| scores[a].total_cmp(&scores[b]));
        Ok(Self { index, grade: grade(index), failing, modules })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dashboard_is_read_back_from_its_json() {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        struct Wrapper {
            name: String,
            #[serde(flatten)]
            dashboard: Dashboard,
        }
        let scores = Module::ALL.iter().copied().zip([0.9, 0.1, 1.0, 0.0, 0.7]).collect();
        let dashboard = Dashboard::new(&scores, &BTreeMap::new()).unwrap();
        let json = serde_json::to_string(&dashboard).unwrap();
        assert_eq!(serde_json::from_str::<Dashboard>(&json).unwrap(), dashboard);

        let wrapper = Wrapper { name: "all".into(), dashboard };
        let json = serde_json::to_string(&wrapper).unwrap();
        assert_eq!(serde_json::from_str::<Wrapper>(&json).unwrap(), wrapper);
    }
}
