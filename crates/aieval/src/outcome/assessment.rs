//! A verdict as data.

use ai_core::{Caveat, Estimate};
use ai_report::{Module, Tone};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::data::POOLED_MODELS;
use crate::present::Words;

/// What some figures come to. Text, Markdown and HTML are all written from it.
///
/// ```
/// use aieval::{Demo, Spec, Verdict};
///
/// let assessment = Demo::ALL[0].audit(Spec::default())?.assessment;
/// assert_eq!(assessment.verdict, Verdict::Poor);
/// assert!(assessment.summary.contains("raters disagree") && !assessment.fixes.is_empty());
/// # Ok::<(), aieval::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// How it stands.
    pub verdict: Verdict,
    /// The answer, in a sentence or two. Backticks mark names from the data.
    pub summary: String,
    /// What to do. Those of a whole report come worst first.
    pub fixes: Vec<String>,
    /// The row of a check in an overview. A plan has none, since it judges nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<Headline>,
}

/// A check in a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Headline {
    /// What was checked.
    pub check: String,
    /// Its main figure.
    pub figure: String,
}

/// How a finding stands, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It can be relied on.
    Good,
    /// It is a fact, neither good nor bad.
    Info,
    /// It needs care.
    Caution,
    /// It cannot be relied on.
    Poor,
}

impl Verdict {
    /// Of a grade from A to F.
    pub(crate) fn of_grade(grade: char) -> Self {
        match grade {
            'A' | 'B' => Self::Good,
            'F' => Self::Poor,
            _ => Self::Caution,
        }
    }

    /// For choosing which of several to lead with. A plain fact comes last when there is a verdict.
    pub(crate) fn prominence(self) -> (bool, Self) {
        (self != Self::Info, self)
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Good => Self::Good,
            Verdict::Info => Self::Neutral,
            Verdict::Caution => Self::Caution,
            Verdict::Poor => Self::Bad,
        }
    }
}

/// The rules that turn a result's figures into a verdict. They read nothing else, so that a saved
/// report is assessed alike.
pub(crate) trait Assess {
    fn assess(&self, words: &Words) -> Judgement;

    fn caveats(&self) -> &[Caveat];

    /// Its score in an audit's dashboard, if it has one.
    fn module(&self) -> Option<ModuleEvidence> {
        None
    }

    /// What it decides as a regression gate, if it is one.
    fn gate(&self) -> Option<ai_benchmark::Verdict> {
        None
    }
}

pub(crate) struct ModuleEvidence {
    pub module: Module,
    /// From 0 to 1, where 1 is best.
    pub score: f64,
    pub derived_from: &'static str,
}

/// An assessment whose fixes still know how much they matter, so that an audit can rank them.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub summary: String,
    pub headline: Option<Headline>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub urgency: Verdict,
    pub text: String,
}

impl Fix {
    pub fn new(urgency: Verdict, text: impl Into<String>) -> Self {
        Self { urgency, text: text.into() }
    }
}

impl Judgement {
    pub fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        Self { verdict, summary: summary.into(), headline: None, fixes: Vec::new() }
    }

    pub fn headed(self, check: impl Into<String>, figure: impl Into<String>) -> Self {
        Self { headline: Some(Headline { check: check.into(), figure: figure.into() }), ..self }
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }

    /// Adds a fix that is as urgent as the verdict.
    pub fn with_fix(mut self, text: impl Into<String>) -> Self {
        self.fixes.push(Fix::new(self.verdict, text));
        self
    }

    /// Several checks of one result as one, led by the worst. `None` if there are none.
    pub fn combined(mut parts: Vec<Self>) -> Option<Self> {
        let fixes = parts.iter().flat_map(|part| part.fixes.clone()).collect();
        parts.sort_by_key(|part| std::cmp::Reverse(part.verdict.prominence()));
        let summaries: Vec<&str> = parts.iter().map(|part| part.summary.as_str()).collect();
        let summary = summaries.join(" ");
        Some(Self { summary, fixes, ..parts.into_iter().next()? })
    }

    pub(super) fn to_assessment(&self) -> Assessment {
        Assessment {
            verdict: self.verdict,
            summary: self.summary.clone(),
            fixes: self.fixes.iter().map(|fix| fix.text.clone()).collect(),
            headline: self.headline.clone(),
        }
    }

    /// Whether some fix holds these words.
    #[cfg(test)]
    pub fn advises(&self, words: &str) -> bool {
        self.fixes.iter().any(|fix| fix.text.contains(words))
    }
}

/// A result's own rules, and then the one that holds for all.
pub(super) fn judge(report: &dyn Report, words: &Words) -> Judgement {
    let mut judgement = report.assess(words);
    // One model's fault can cancel another's.
    let is_pooled = report.caveats().iter().any(|caveat| caveat.code == POOLED_MODELS);
    if judgement.verdict == Verdict::Good && is_pooled {
        judgement.verdict = Verdict::Caution;
        judgement.summary += " But that pools the models, and clears none of them.";
    }
    judgement
}

/// How a coefficient stands against the bars for relying on it and for tentative use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Reliable,
    /// Above the bar, but the interval reaches below the lower one.
    Unproven,
    Tentative,
    Unreliable,
    Undefined,
}

impl Standing {
    pub fn of(estimate: &Estimate, reliable: f64, tentative: f64) -> Self {
        match estimate.value {
            None => Self::Undefined,
            Some(value) if value >= reliable && estimate.lower >= Some(tentative) => Self::Reliable,
            Some(value) if value >= reliable => Self::Unproven,
            Some(value) if value >= tentative => Self::Tentative,
            Some(_) => Self::Unreliable,
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Reliable => Verdict::Good,
            Self::Unproven | Self::Tentative | Self::Undefined => Verdict::Caution,
            Self::Unreliable => Verdict::Poor,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{between, sample, with_words};

    #[test]
    fn a_coefficient_is_reliable_only_if_its_interval_clears_the_lower_bar() {
        let standing = |estimate| Standing::of(&estimate, 0.8, 0.7);
        assert_eq!(standing(between(0.7, 0.8, 0.9)), Standing::Reliable);
        assert_eq!(standing(between(0.69, 0.8, 0.9)), Standing::Unproven);
        assert_eq!(standing(Estimate::new(0.99)), Standing::Unproven);
        assert_eq!(standing(between(0.6, 0.7, 0.9)), Standing::Tentative);
        assert_eq!(standing(between(0.6, 0.69, 0.9)), Standing::Unreliable);
        assert_eq!(standing(Estimate::undefined("")), Standing::Undefined);
    }

    #[test]
    fn a_figure_that_pools_models_is_never_good() {
        let mut found: crate::Hallucination = sample("hallucination");
        found.rate = between(0.0, 0.01, 0.02);
        assert_eq!(
            with_words("hallucination", |words| judge(&found, words)).verdict,
            Verdict::Good
        );
        found.caveats.push(Caveat::new(POOLED_MODELS, ""));
        let judgement = with_words("hallucination", |words| judge(&found, words));
        assert_eq!(judgement.verdict, Verdict::Caution);
        assert!(judgement.summary.ends_with("clears none of them."));
    }

    #[test]
    fn the_worst_of_several_checks_leads_and_a_fact_comes_last() {
        let parts = [(Verdict::Info, "Fact."), (Verdict::Good, "Fine."), (Verdict::Poor, "Bad.")];
        let combined = |parts: &[(Verdict, &str)]| {
            let parts = parts.iter().map(|&(verdict, summary)| Judgement::new(verdict, summary));
            Judgement::combined(parts.collect()).map(|whole| (whole.verdict, whole.summary))
        };
        assert_eq!(combined(&parts), Some((Verdict::Poor, "Bad. Fine. Fact.".into())));
        assert_eq!(combined(&parts[..2]), Some((Verdict::Good, "Fine. Fact.".into())));
        assert_eq!(combined(&[]), None);
    }
}
