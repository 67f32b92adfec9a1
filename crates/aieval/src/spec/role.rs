use std::fmt;

use serde::{Deserialize, Serialize};

/// What a column is to an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The question, task or output that was scored.
    Case,
    /// The number or label given.
    Score,
    /// The person or LLM judge that gave it.
    Rater,
    /// The system under test.
    Model,
    /// The wording used.
    Prompt,
    /// The repetition.
    Run,
    /// The change made to the input.
    Perturbation,
    /// The unit that cases were sampled in, such as a document.
    Cluster,
    /// The kind of case or person that may be treated unfairly.
    Group,
    /// One question of a test that each case answers. Only `scoring-bias` has it.
    Item,
    /// What really happened, or whether the answer was right.
    Outcome,
    /// The stated probability of that.
    Confidence,
    /// The decision made.
    Predicted,
    /// Whether a claim was judged unsupported.
    Verdict,
    /// The sources that an answer cites.
    Citation,
    /// What an answer asserts.
    Claim,
    /// The text that should support it.
    Passage,
    /// What a benchmark's item asks.
    Text,
    /// Its right answer.
    Gold,
    /// A vector of its meaning.
    Embedding,
    /// The name of a row's score, in a table that lists its scores one a row.
    Metric,
}

impl Role {
    /// Every role.
    pub const ALL: &'static [Self] = &[
        Self::Case,
        Self::Score,
        Self::Rater,
        Self::Model,
        Self::Prompt,
        Self::Run,
        Self::Perturbation,
        Self::Cluster,
        Self::Group,
        Self::Item,
        Self::Outcome,
        Self::Confidence,
        Self::Predicted,
        Self::Verdict,
        Self::Citation,
        Self::Claim,
        Self::Passage,
        Self::Text,
        Self::Gold,
        Self::Embedding,
        Self::Metric,
    ];

    /// The roles whose combination is a cell.
    pub const IDENTIFYING: &'static [Self] =
        &[Self::Case, Self::Rater, Self::Model, Self::Prompt, Self::Run, Self::Perturbation];

    /// The roles that every command on a table takes.
    pub(crate) const COMMON: &'static [Self] = &[
        Self::Case,
        Self::Score,
        Self::Rater,
        Self::Model,
        Self::Prompt,
        Self::Run,
        Self::Perturbation,
        Self::Cluster,
        Self::Group,
        Self::Metric,
    ];

    /// The headers that take this role without being named: its own name, then its synonyms.
    pub fn headers(self) -> &'static [&'static str] {
        match self {
            Self::Case => &["case", "item", "id", "sample", "question_id", "doc_id", "person"],
            Self::Score => &["score", "rating", "reward", "correct"],
            Self::Rater => &["rater", "judge", "annotator", "worker", "coder"],
            Self::Model => &["model", "system", "llm"],
            Self::Prompt => &["prompt", "template", "paraphrase"],
            Self::Run => &["run", "epoch", "trial", "seed", "occasion", "repeat"],
            Self::Perturbation => &["perturbation", "condition"],
            Self::Cluster => &["cluster"],
            Self::Group => &["group", "stratum"],
            Self::Item => &["item"],
            Self::Outcome => &["outcome", "correct", "label"],
            Self::Confidence => &["confidence", "probability", "prob"],
            Self::Predicted => &["predicted", "prediction", "decision"],
            Self::Verdict => &["verdict", "hallucinated", "unsupported"],
            Self::Citation => &["citation", "citations", "cited"],
            Self::Claim => &["claim"],
            Self::Passage => &["passage", "context", "evidence"],
            Self::Text => &["text", "question"],
            Self::Gold => &["gold", "answer", "target"],
            Self::Embedding => &["embedding"],
            Self::Metric => &["metric"],
        }
    }

    /// The headers that take it if none of those does, and if the rows bear it out.
    pub fn likely_headers(self) -> &'static [&'static str] {
        match self {
            Self::Case => &["task_id", "example_id", "sample_id", "instance_id"],
            Self::Cluster => {
                &["conversation_id", "session_id", "thread_id", "document", "passage_id"]
            }
            _ => &[],
        }
    }

    /// Its name, which is also that of its option.
    pub fn name(self) -> &'static str {
        self.headers()[0]
    }

    /// Other roles can share a column, as when the score is also the outcome.
    pub(crate) fn is_exclusive(self) -> bool {
        Self::IDENTIFYING.contains(&self) || matches!(self, Self::Score | Self::Item)
    }

    /// The role with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|role| role.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
