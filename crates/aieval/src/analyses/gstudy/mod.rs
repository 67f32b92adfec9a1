//! Where does the variance come from?

mod assess;
mod present;
mod sources;
mod tables;

use ai_gtheory::{Design, FacetKind, GStudy};
use serde::{Deserialize, Serialize};

use crate::data::{FilesAre, Frame, Key};
use crate::engine::{Bound, Context, Info, Method, Needs, Reading, Slice, Stage};
use crate::error::quoted;
use crate::spec::options::{agreement, design};
use crate::{Analysis, Command, Error, ErrorKind, Role};

pub(super) use self::assess::{DEPENDABLE, TENTATIVE};

pub(super) const INFO: Info = Info {
    name: "gstudy",
    question: "Where does the variance come from?",
    example: "runs.csv --object model --facets case,prompt,run",
    roles: &[],
    options: &[design::ALL, &[agreement::CUTPOINT]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// Where the variance comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variance {
    /// The object of measurement.
    pub object: String,
    /// Its role, if it has one.
    pub object_role: Option<Role>,
    /// The cut point of `phi_lambda`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutpoint: Option<f64>,
    /// The statistics.
    #[serde(flatten)]
    pub study: GStudy,
}

impl Variance {
    fn ranks_models(&self) -> bool {
        self.object_role == Some(Role::Model)
    }
}

/// The G-study of one object of measurement.
pub(super) struct Study {
    scores: Vec<usize>,
    pub object: Key,
    /// Where another analysis finds its result.
    pub reading: Reading,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    Ok(Study::all(cx)?.into_iter().map(|study| Box::new(study) as _).collect())
}

impl Study {
    /// An audit measures the cases, and then the models.
    pub fn all(cx: &Context) -> Result<Vec<Self>, Error> {
        let (scores, identity) = (cx.scores()?, &cx.identity);
        let mut objects =
            Vec::from_iter(identity.object.as_ref().or(identity.with_role(Role::Case)));
        if cx.in_audit() && identity.object.is_none() {
            objects.extend(identity.with_role(Role::Model));
        }
        if objects.is_empty() {
            return Err(cx.columns.missing(&[Role::Case]));
        }
        let study = |(index, object): (usize, &Key)| Self {
            scores: scores.clone(),
            object: object.clone(),
            reading: Reading { command: Command::GStudy, index },
        };
        Ok(objects.into_iter().enumerate().map(study).collect())
    }

    fn facets<'a>(&self, cx: &'a Context) -> Vec<&'a Key> {
        let others = cx.identity.keys.iter().filter(|key| **key != self.object);
        others.chain(cx.identity.separate_cluster()).collect()
    }

    pub fn fit(&self, slice: &Slice, cx: &Context) -> Result<Variance, Error> {
        let (data, object, spec) = (slice.scores()?, &self.object, cx.spec);
        let (frame, scores, facets) = (&data.frame, data.quantities()?, self.facets(cx));
        let objects = frame.labelled(&object.columns);
        let factors: Vec<_> = facets.iter().map(|facet| frame.labelled(&facet.columns)).collect();
        let mut design = Design::new(&object.name, &objects)
            .interactions(spec.design.interactions.unwrap_or_default());
        for (facet, factor) in facets.iter().zip(&factors) {
            design = design.facet(&facet.name, factor);
            // What a judge, a wording or a rerun adds is never a property of the object.
            if !facet.has_any(&[Role::Rater, Role::Prompt, Role::Run]) {
                design = design.grouping(&facet.name);
            }
        }
        design = self.with_options(design, &facets, cx)?;
        let mut study = ai_gtheory::gstudy(scores, &design, &spec.inference).map_err(|error| {
            use ai_gtheory::Error::{DuplicateCell, Singular, TooLarge, TooLittleData};
            match error {
                DuplicateCell { first, second } => {
                    data.duplicate_cell(&cx.identity.cell(), first, second).caused_by(error)
                }
                TooLittleData(_) | TooLarge(_) | Singular => {
                    Error::wrap(ErrorKind::Unsupported, error)
                }
                _ => Error::wrap(ErrorKind::Usage, error),
            }
        })?;
        self.require_shared_facets(&study, &facets)?;
        study.caveats.extend(data.words_as_numbers());
        let (object, object_role) = (object.name.clone(), object.role);
        Ok(Variance { object, object_role, cutpoint: spec.cutpoint, study })
    }

    fn with_options<'a>(
        &self,
        mut design: Design<'a>,
        facets: &[&Key],
        cx: &Context,
    ) -> Result<Design<'a>, Error> {
        let in_design = |name: &String, option: &'static str| {
            let columns = cx.columns.named(name, option)?.columns;
            let mut factors = facets.iter().copied().chain([&self.object]);
            factors.find(|known| known.columns == columns).ok_or_else(|| {
                let problem =
                    format!("{} is not in the design; add it with --facets", quoted(name));
                Error::of_option(option, problem)
            })
        };
        for (inner, outer) in &cx.spec.design.nested {
            design =
                design.nested(&in_design(inner, "nested")?.name, &in_design(outer, "nested")?.name);
        }
        for name in &cx.spec.design.fixed {
            let fixed = in_design(name, "fixed")?;
            // An audit also measures the models, and they are not a facet of that reading.
            if !(*fixed == self.object && self.is_extra_reading(cx)) {
                design = design.fixed(&fixed.name);
            }
        }
        if let Some(cutpoint) = cx.spec.cutpoint {
            design = design.cutpoint(cutpoint);
        }
        Ok(design)
    }

    /// Whether this is the reading of the models that an audit adds unasked.
    fn is_extra_reading(&self, cx: &Context) -> bool {
        cx.identity.object.is_none() && self.object.role == Some(Role::Model)
    }

    /// A case may well have a prompt or a seed of its own. A judge of its own is another matter.
    fn require_shared_facets(&self, study: &GStudy, facets: &[&Key]) -> Result<(), Error> {
        let object = &self.object;
        let hides_object = |key: &Key| match key.role {
            Some(Role::Rater) => true,
            Some(Role::Prompt) => object.role == Some(Role::Model),
            _ => false,
        };
        let is_one_each = |key: &Key| {
            study.model.facets().iter().any(|facet| {
                facet.name == key.name
                    && facet.kind == FacetKind::Unvaried
                    && facet.nested_in == [object.name.clone()]
            })
        };
        let Some(own) = facets.iter().find(|key| hides_object(key) && is_one_each(key)) else {
            return Ok(());
        };
        let (object, own) = (quoted(&object.name), quoted(&own.name));
        Err(Error::unsupported(format!(
            "each {object} has its own {own}, so differences between the two cannot be told apart; \
             let them share some"
        )))
    }
}

impl Method for Study {
    fn needs(&self, _: &Context) -> Needs {
        Needs::of_scores(&self.scores)
    }

    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        cx.require_several(&self.object, frame)?;
        if self.facets(cx).iter().any(|facet| frame.varies(facet)) {
            return Ok(());
        }
        let (object, cell) =
            (quoted(&self.object.name), [cx.identity.cell(), cx.by.columns.clone()].concat());
        Err(match frame.factor(&cell).first_repeat().filter(|_| cx.spec.duplicates.is_none()) {
            // Most likely a column that tells the rows apart has no role yet.
            Some((first, second)) => {
                let cause = frame.duplicate_cell(self.scores[0], &cell, first, second);
                cause.lacking(format!("nothing tells the rows of one {object} apart"))
            }
            None => {
                let lack = format!("each {object} has one score");
                let remedy = "score each with two or more raters, prompts or runs";
                Error::missing(
                    &lack,
                    format!("{lack}, so real differences cannot be told from error; {remedy}"),
                )
            }
        })
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        self.fit(slice, cx).map(Analysis::from)
    }
}
