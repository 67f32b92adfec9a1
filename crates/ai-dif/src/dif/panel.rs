use ai_core::Factor;

/// Scores of cases that each belong to a group, and how to compare them.
#[derive(Clone, Debug)]
pub struct Panel<'a> {
    pub(super) case: &'a Factor,
    pub(super) group: &'a Factor,
    pub(super) scores: &'a [f64],
    pub(super) rater: Option<&'a Factor>,
    pub(super) cluster: Option<&'a Factor>,
    pub(super) conditioners: Vec<&'a [f64]>,
    pub(super) reference: Option<&'a str>,
    pub(super) focal: Option<&'a str>,
    pub(super) strata: Option<usize>,
}

impl<'a> Panel<'a> {
    /// Three parallel columns. Leave missing scores out.
    pub fn new(case: &'a Factor, group: &'a Factor, scores: &'a [f64]) -> Self {
        Self {
            case,
            group,
            scores,
            rater: None,
            cluster: None,
            conditioners: Vec::new(),
            reference: None,
            focal: None,
            strata: None,
        }
    }

    /// Says who gave each score. Without a conditioner, each score is then matched on the mean of
    /// the case's other scores, its *rest score*.
    #[must_use]
    pub fn raters(self, rater: &'a Factor) -> Self {
        Self { rater: Some(rater), ..self }
    }

    /// Says which independent unit each case lies in. If groups are assigned to whole systems or
    /// documents, those are the units.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into(), ..self }
    }

    /// Matches on an outside measure of quality, with NaN where it is missing. Call it once for
    /// each separate rating of quality: two or more let the test allow for their noise.
    #[must_use]
    pub fn conditioner(mut self, quality: &'a [f64]) -> Self {
        self.conditioners.push(quality);
        self
    }

    /// The exact label of the group that others are compared with. The default is that of
    /// [`reference_group`](crate::reference_group), where a group's size is its number of cases.
    #[must_use]
    pub fn reference(self, label: &'a str) -> Self {
        Self { reference: Some(label), ..self }
    }

    /// The exact label of the one group to compare. The default is every other.
    #[must_use]
    pub fn focal(self, label: &'a str) -> Self {
        Self { focal: Some(label), ..self }
    }

    /// Makes Mantel-Haenszel match on this many bins, where the default is the exact value.
    /// Bins are too coarse when groups differ in quality, and raise false alarms.
    #[must_use]
    pub fn strata(self, strata: usize) -> Self {
        Self { strata: Some(strata), ..self }
    }
}
