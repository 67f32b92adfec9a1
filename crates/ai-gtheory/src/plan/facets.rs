//! Which of a model's facets a plan may resize.

use crate::{Error, FacetKind, Model};

pub(super) fn default_sizes(model: &Model) -> Vec<u64> {
    model.facets.iter().map(|facet| facet.default_size).collect()
}

pub(super) fn random_facets(model: &Model) -> impl Iterator<Item = usize> + '_ {
    (0..model.facets.len()).filter(|&facet| model.facets[facet].kind == FacetKind::Random)
}

/// The index of a facet that may take other sizes.
pub(super) fn resizable(model: &Model, name: &str) -> Result<usize, Error> {
    if name == model.object {
        return Err(Error::Invalid(format!(
            "`{name}` is the object of measurement, and having more of them makes no score more \
             dependable; to size `{name}`, make another column the object"
        )));
    }
    let known = || model.facets.iter().map(|facet| facet.name.clone()).collect();
    let index = model.facets.iter().position(|facet| facet.name == name);
    let index =
        index.ok_or_else(|| Error::UnknownFacet { name: name.to_owned(), known: known() })?;
    let object = &model.object;
    let reason = match model.facets[index].kind {
        FacetKind::Random => return Ok(index),
        FacetKind::Unvaried if model.facets[index].levels > 1 => {
            format!(
                "there is one for each `{}`; size that instead",
                model.facets[index].nested_in.join("` and `")
            )
        }
        FacetKind::Unvaried => {
            "it had one level, so its variance is unknown, not zero; collect two or more".to_owned()
        }
        FacetKind::Fixed => {
            "it is fixed, and other levels would change what is measured; treat it as random"
                .to_owned()
        }
        FacetKind::Confounded => {
            "its effects cannot be told from another facet's; collect data in which they vary apart"
                .to_owned()
        }
        FacetKind::Grouping | FacetKind::OnePerObject => {
            format!("each `{object}` has only one; score some under two or more")
        }
    };
    Err(Error::Invalid(format!("`{name}` cannot be projected to another size: {reason}")))
}
