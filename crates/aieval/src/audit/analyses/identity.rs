use crate::audit::data::{Columns, Frame, Key};
use crate::{Error, Role, Spec};

/// The keys that say which cell a row belongs to.
pub(crate) struct Identity {
    /// The identifying roles present, or the object and facets if those are named.
    pub keys: Vec<Key>,
    /// The object of measurement, if one is named.
    pub object: Option<Key>,
    /// The identifying keys that `--by` splits on.
    pub sliced: Vec<Key>,
    pub cluster: Option<Key>,
}

impl Identity {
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
        // A key that `--by` splits on has one value in each slice.
        let (sliced, others): (Vec<Key>, Vec<Key>) = others
            .into_iter()
            .partition(|key| key.columns.iter().all(|column| by.columns.contains(column)));
        others
            .iter()
            .chain(&object)
            .filter_map(|key| key.role)
            .for_each(|role| columns.take_role(role));
        Ok(Self {
            keys: object.iter().cloned().chain(others).collect(),
            object,
            sliced,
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

    /// Every row must have its labels, and a case must lie in one cluster.
    pub fn check(&self, frame: &Frame) -> Result<(), Error> {
        self.all().try_for_each(|key| frame.require_labels(&key.columns))?;
        let apart = self
            .cluster
            .iter()
            .find(|cluster| self.keys.iter().all(|key| key.columns != cluster.columns));
        self.with_role(Role::Case)
            .zip(apart)
            .map_or(Ok(()), |(case, cluster)| frame.require_nested(&case.columns, &cluster.columns))
    }

    /// The keys and the cluster.
    pub fn all(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().chain(&self.cluster)
    }
}
