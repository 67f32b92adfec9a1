use ai_io::TextFile;

use crate::spec::options::{intervals, output};
use crate::{Command, Error, Opt, Outcome, Spec, run_files};

/// A data set that comes with aieval.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Demo {
    /// Its name.
    pub name: &'static str,
    /// What it holds, and whose it is.
    pub about: &'static str,
    /// The name and content of its table, then of any licence that must travel with it.
    pub files: &'static [(&'static str, &'static str)],
    /// The options that it is audited with.
    pub options: &'static [(&'static str, &'static str)],
}

impl Demo {
    /// Every demo; the first is the default.
    pub const ALL: &'static [Self] = &[
        Self {
            name: "summeval",
            about: "Real data: three experts rated the coherence of 100 news articles' summaries by 16 systems, \
                    from 1 to 5 (SummEval, Fabbri et al. 2020, MIT licence).",
            files: &[
                ("summeval.csv", include_str!("../demo/summeval.csv")),
                ("summeval-LICENSE.txt", include_str!("../demo/summeval-LICENSE.txt")),
            ],
            options: &[("cluster", "document"), ("group", "family")],
        },
        Self {
            name: "simulated",
            about: "Simulated data, from no real model: 60 cases, 4 prompts, 5 models and 3 runs.",
            files: &[("simulated.csv", include_str!("../demo/simulated.csv"))],
            options: &[],
        },
        Self {
            name: "healthy",
            about: "A sound benchmark, made up for this demo; its scores and labels are simulated.",
            files: &[("healthy.jsonl", include_str!("../demo/healthy.jsonl"))],
            options: &[],
        },
        Self {
            name: "broken",
            about: "A benchmark with every fault, made up for this demo; its scores and labels are simulated.",
            files: &[("broken.jsonl", include_str!("../demo/broken.jsonl"))],
            options: &[],
        },
    ];

    /// The options that it makes sense to change for a demo: those of the intervals and the output.
    pub fn settings() -> Vec<Opt> {
        [intervals::ALL, output::ALL].concat()
    }

    /// Audits the data, with the demo's own options added to `spec`.
    ///
    /// # Errors
    ///
    /// Fails if `spec` does not fit the data.
    pub fn audit(&self, mut spec: Spec) -> Result<Outcome, Error> {
        for (option, value) in self.options {
            spec.set(option, value)?;
        }
        let (name, content) = self.files[0];
        run_files(Command::Audit, vec![TextFile::from_bytes(name, content)?], &spec)
    }
}
