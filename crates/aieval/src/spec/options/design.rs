//! The design of a G-study.

use ai_gtheory::{Interactions, Notation};

use super::parse::variant;
use super::{Opt, Setter, add, put};
use crate::{Error, ErrorKind};

/// The design of a G-study. Each name is a column's or a role's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DesignSpec {
    /// The columns whose combination is measured. The default is the case.
    pub object: Vec<String>,
    /// The facets. The default is the other identifying roles, and the cluster.
    pub facets: Vec<String>,
    /// The interactions to model. The default is all.
    pub interactions: Option<Interactions>,
    /// Each inner facet with a factor that holds it.
    pub nested: Vec<(String, String)>,
    /// The facets whose observed levels are the only ones of interest.
    pub fixed: Vec<String>,
    /// The object, facets and nesting at once. Beside `object`, its own object is a facet.
    pub notation: Option<Notation>,
}

impl DesignSpec {
    /// The object's columns and the facets, however they were given.
    pub(crate) fn factors(&self) -> impl Iterator<Item = &String> {
        let noted =
            self.notation.iter().flat_map(|noted| noted.facets.iter().chain([&noted.object]));
        self.object.iter().chain(&self.facets).chain(noted)
    }

    /// Moves what the notation says into the other fields.
    pub(crate) fn spell_out(&mut self) -> Result<(), Error> {
        let Some(Notation { object, facets, nested, .. }) = self.notation.take() else {
            return Ok(());
        };
        if !self.facets.is_empty() {
            return Err(Error::of_option("design", "it names the facets; leave out --facets"));
        }
        if self.object.is_empty() {
            self.object.push(object);
        } else {
            self.facets.push(object);
        }
        self.facets.extend(facets);
        self.nested.extend(nested);
        Ok(())
    }
}

pub(crate) const ALL: &[Opt] = &[OBJECT, FACETS, DESIGN, NESTED, INTERACTIONS, FIXED];

const OBJECT: Opt = Opt {
    name: "object",
    heading: "Design",
    placeholder: "COL",
    help: "What is being measured",
    default: Some("the case"),
    repeats: false,
    setter: Setter::Columns(|spec| &mut spec.design.object),
};

const FACETS: Opt = Opt {
    name: "facets",
    heading: "Design",
    placeholder: "COLUMNS",
    help: "The conditions of measurement",
    default: Some("the other identifying roles"),
    repeats: true,
    setter: Setter::Columns(|spec| &mut spec.design.facets),
};

const DESIGN: Opt = Opt {
    name: "design",
    heading: "Design",
    placeholder: "NOTATION",
    help: "Object, facets and nesting at once, as in 'person x (rater:task)'",
    default: None,
    repeats: false,
    setter: Setter::Text(|spec, text| {
        let notation =
            text.parse::<Notation>().map_err(|error| Error::wrap(ErrorKind::Usage, error))?;
        put(&mut spec.design.notation, Some(notation))
    }),
};

const NESTED: Opt = Opt {
    name: "nested",
    heading: "Design",
    placeholder: "INNER:OUTER",
    help: "Each OUTER has its own INNERs, although their labels are reused",
    default: None,
    repeats: true,
    setter: Setter::Entries(
        |spec, text| add(&mut spec.design.nested, nestings(text)?),
        |spec| spec.design.nested.clear(),
    ),
};

const INTERACTIONS: Opt = Opt {
    name: "interactions",
    heading: "Design",
    placeholder: "",
    help: "The interactions to model",
    default: Some("all"),
    repeats: false,
    setter: Setter::Choice(&["all", "object", "none"], |spec, word| {
        put(&mut spec.design.interactions, Some(variant(word)?))
    }),
};

pub(crate) const FIXED: Opt = Opt {
    name: "fixed",
    heading: "Design",
    placeholder: "COL",
    help: "A facet whose observed levels are the only ones of interest",
    default: None,
    repeats: true,
    setter: Setter::Columns(|spec| &mut spec.design.fixed),
};

/// `a:b:c`, or several such chains. A comma that leaves no chain on one side is part of a name.
fn nestings(text: &str) -> Result<Vec<(String, String)>, Error> {
    let is_list = text.split(',').all(|chain| chain.contains(':'));
    let chains = if is_list { text.split(',').collect() } else { vec![text] };
    let mut pairs = Vec::new();
    for chain in chains {
        let names: Vec<&str> = chain.split(':').map(str::trim).collect();
        if names.len() < 2 {
            let form = "write it as INNER:OUTER, such as rater:task for raters within tasks";
            return Err(Error::usage(form));
        }
        pairs.extend(names.windows(2).map(|pair| (pair[0].to_owned(), pair[1].to_owned())));
    }
    Ok(pairs)
}
