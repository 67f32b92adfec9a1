//! A paragraph that can be pasted into a paper, with its references.

use std::collections::BTreeSet;

use ai_report::Section;
use ai_report::format::count;

use super::Words;

/// A publication.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    /// Its authors and year, as the text cites it.
    pub cited: &'static str,
    /// The rest of its reference.
    pub rest: &'static str,
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({})", self.cited)
    }
}

pub(crate) const BRENNAN: Source =
    Source { cited: "Brennan, 2001", rest: "Generalizability Theory. Springer." };
pub(crate) const EFRON: Source = Source {
    cited: "Efron, 1987",
    rest: "Better bootstrap confidence intervals. Journal of the American Statistical \
        Association, 82(397), 171–185.",
};
pub(crate) const HOLM: Source = Source {
    cited: "Holm, 1979",
    rest: "A simple sequentially rejective multiple test procedure. Scandinavian Journal of \
        Statistics, 6(2), 65–70.",
};
pub(crate) const KRIPPENDORFF: Source = Source {
    cited: "Krippendorff, 2004",
    rest: "Content Analysis: An Introduction to Its Methodology, 2nd edition. Sage.",
};
pub(crate) const PATTERSON: Source = Source {
    cited: "Patterson and Thompson, 1971",
    rest: "Recovery of inter-block information when block sizes are unequal. Biometrika, 58(3), \
        545–554.",
};
pub(crate) const WILSON: Source = Source {
    cited: "Wilson, 1927",
    rest: "Probable inference, the law of succession, and statistical inference. Journal of the \
        American Statistical Association, 22(158), 209–212.",
};
pub(crate) const ZOU: Source = Source {
    cited: "Zou and Donner, 2008",
    rest: "Construction of confidence limits about effect measures: A general approach. \
        Statistics in Medicine, 27(10), 1693–1702.",
};

/// The sources that several analyses cite.
const SHARED: [Source; 7] = [BRENNAN, EFRON, HOLM, KRIPPENDORFF, PATTERSON, WILSON, ZOU];

pub(crate) struct Methods {
    text: String,
    sources: &'static [Source],
}

impl Methods {
    /// `sources` are those of its own that the text may cite.
    pub fn new(text: impl Into<String>, sources: &'static [Source]) -> Self {
        Self { text: text.into(), sources }
    }

    /// Adds a sentence, if it applies to this result.
    pub fn and_if(mut self, applies: bool, sentence: impl AsRef<str>) -> Self {
        if applies {
            self.text = format!("{} {}", self.text, sentence.as_ref());
        }
        self
    }

    pub(super) fn section(&self, words: &Words) -> Section {
        let (text, version) = (&self.text, env!("CARGO_PKG_VERSION"));
        let known = self.sources.iter().chain(&SHARED);
        let cited: BTreeSet<&Source> = known.filter(|source| text.contains(source.cited)).collect();
        let closing =
            format!("Intervals are {}s. The analysis was run in aieval {version}.", words.interval);
        let references = cited.iter().map(|source| format!("{}. {}", source.cited, source.rest));
        Section::new("Methods")
            .paragraph(format!("{text} {closing}"))
            .bullets("References", references)
    }
}

pub(crate) fn bootstrap(words: &Words) -> String {
    let (resamples, seed) = (count(words.settings.resamples()), words.settings.seed());
    format!(
        "a bias-corrected and accelerated bootstrap {EFRON} with {resamples} resamples and seed {seed}"
    )
}

pub(crate) fn mover() -> String {
    format!("the method of variance estimates recovery {ZOU}")
}
