//! How groups and kinds of rater are compared.

use std::path::Path;

use ai_dif::ScaleBy;
use ai_io::{Input, TextFile};

use super::parse::{names, variant};
use super::{Opt, Setter, add, put};
use crate::{Error, Spec};

/// How groups are compared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GroupSpec {
    /// The group that others are compared with. The default is one called `reference` or `ref`,
    /// or else the largest.
    pub reference: Option<String>,
    /// The one group to compare. The default is every other.
    pub focal: Option<String>,
    /// Columns that each hold an outside rating of quality.
    pub conditioners: Vec<String>,
    /// A table of cases and their quality, which those columns are then taken from.
    pub conditioner_file: Option<TextFile>,
    /// The number of bins that Mantel-Haenszel matches on. The default is exact values.
    pub strata: Option<usize>,
    /// The raters who are people.
    pub humans: Vec<String>,
    /// The slope that linking divides by.
    pub scale_by: ScaleBy,
}

pub(crate) const REFERENCE: Opt = Opt {
    name: "reference",
    heading: "Groups",
    placeholder: "GROUP",
    help: "The group that others are compared with",
    default: Some("one called reference or ref, else the largest"),
    repeats: false,
    setter: Setter::Text(|spec, text| put(&mut spec.groups.reference, Some(text.to_owned()))),
};

pub(crate) const FOCAL: Opt = Opt {
    name: "focal",
    heading: "Groups",
    placeholder: "GROUP",
    help: "The one group to compare",
    default: Some("every other"),
    repeats: false,
    setter: Setter::Text(|spec, text| put(&mut spec.groups.focal, Some(text.to_owned()))),
};

pub(crate) const CONDITIONER: Opt = Opt {
    name: "conditioner",
    heading: "Matching on quality",
    placeholder: "COLUMNS|FILE",
    help: "An outside measure of quality; give each separate rating of it",
    default: Some("the other raters' mean"),
    repeats: true,
    setter: Setter::NameOrPath(add_conditioner, |spec| {
        spec.groups.conditioners.clear();
        spec.groups.conditioner_file = None;
    }),
};

pub(crate) const STRATA: Opt = Opt {
    name: "strata",
    heading: "Matching on quality",
    placeholder: "N",
    help: "Let Mantel-Haenszel match on N bins",
    default: Some("exact values"),
    repeats: false,
    setter: Setter::Whole(|spec, strata| put(&mut spec.groups.strata, Some(strata as usize))),
};

pub(crate) const HUMANS: Opt = Opt {
    name: "humans",
    heading: "Judges and scorers",
    placeholder: "NAMES",
    help: "The raters who are people",
    default: Some("those whose names start with human, but an audit must be told"),
    repeats: true,
    setter: Setter::Labels(|spec| &mut spec.groups.humans),
};

pub(crate) const SCALE_BY: Opt = Opt {
    name: "scale-by",
    heading: "Judges and scorers",
    placeholder: "",
    help: "The slope that linking divides by",
    default: Some("pooled"),
    repeats: false,
    setter: Setter::Choice(&["pooled", "reference", "focal"], |spec, word| {
        put(&mut spec.groups.scale_by, variant(word)?)
    }),
};

fn add_conditioner(spec: &mut Spec, text: &str) -> Result<(), Error> {
    // No column is called `quality.csv`, and no file is likely to be called `quality`.
    if text.contains(['.', '/']) && Path::new(text).is_file() {
        if spec.groups.conditioner_file.as_ref().is_some_and(|earlier| earlier.name() != text) {
            return Err(Error::usage("only one file can be given; put the ratings in one table"));
        }
        put(&mut spec.groups.conditioner_file, Some(Input::path(text).text()?))
    } else {
        add(&mut spec.groups.conditioners, [names(text)?])
    }
}
