use std::collections::BTreeMap;

use crate::audit::data::{Columns, Key};
use crate::{Error, Role, Spec};

/// The keys that say which cell a row belongs to.
pub(crate) struct Identity {
    /// The identifying roles present, or the object and facets if those are named.
    pub keys: Vec<Key>,
    /// The object of measurement, if one is named.
    pub object: Option<Key>,
    pub cluster: Option<Key>,
}

impl Identity {
    /// A key made only of `by` columns has one value in each slice, and is left out.
    pub fn new(columns: &Columns, spec: &Spec, by: &Key) -> Result<Self, Error> {
        let design = &spec.design;
        let mut object = (!design.object.is_empty())
            .then(|| columns.joined(&design.object, "object"))
            .transpose()?;
        let mut others = Vec::new();
        if design.facets.is_empty() {
            for role in Role::IDENTIFYING {
                others.extend(columns.optional(role)?);
            }
            others.retain(|key| !key.columns.iter().all(|column| by.columns.contains(column)));
        } else {
            object = Some(object.map_or_else(|| columns.required(Role::Case), Ok)?);
            others = design
                .facets
                .iter()
                .map(|name| columns.named(name, "facets"))
                .collect::<Result<_, _>>()?;
        }
        let inside_object = |key: &Key| {
            object.as_ref().is_some_and(|object| {
                key.columns.iter().all(|column| object.columns.contains(column))
            })
        };
        others.retain(|key| !inside_object(key));
        Ok(Self {
            keys: object.iter().cloned().chain(others).collect(),
            object,
            cluster: columns.optional(Role::Cluster)?,
        })
    }

    pub fn with_role(&self, role: Role) -> Option<&Key> {
        self.keys.iter().find(|key| key.role == Some(role))
    }

    /// The columns of a cell.
    pub fn cell(&self) -> Vec<usize> {
        self.keys.iter().flat_map(|key| key.columns.iter().copied()).collect()
    }

    /// The keys and the cluster.
    pub fn all(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().chain(&self.cluster)
    }

    pub fn roles(&self, names: &[String]) -> BTreeMap<Role, Vec<String>> {
        self.all()
            .filter_map(|key| {
                Some((key.role?, key.columns.iter().map(|&column| names[column].clone()).collect()))
            })
            .collect()
    }
}
