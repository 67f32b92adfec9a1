use std::borrow::Cow;

use ai_core::{Caveat, Factor};

use super::{Columns, Frame, Key, Ledger, Scored};
use crate::{Duplicates, Error, Role, Spec};

/// The code of the caveat that one figure is about several models.
pub(crate) const POOLED_MODELS: &str = "pooled_models";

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
        let object = match (design.object.is_empty(), design.facets.is_empty()) {
            (false, _) => Some(columns.joined(&design.object, "object")?),
            (true, false) => Some(columns.required(Role::Case)?),
            (true, true) => None,
        };
        let mut others = Vec::new();
        if design.facets.is_empty() {
            for &role in Role::IDENTIFYING {
                others.extend(columns.optional(role)?);
            }
        }
        for name in &design.facets {
            others.push(columns.named(name, "facets")?);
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
        for role in others.iter().chain(&object).filter_map(|key| key.role) {
            columns.take_role(role);
        }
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

    /// The key with a role, if it has several values here.
    pub fn varying(&self, role: Role, frame: &Frame) -> Option<&Key> {
        self.with_role(role).filter(|key| frame.varies(key))
    }

    /// The columns of a cell.
    pub fn cell(&self) -> Vec<usize> {
        self.keys.iter().flat_map(|key| key.columns.iter().copied()).collect()
    }

    /// Every row must have its labels, and a case must lie in one cluster.
    pub fn check(&self, frame: &Frame) -> Result<(), Error> {
        self.check_but(frame, &[])
    }

    /// As [`Identity::check`], where some roles may be empty.
    pub fn check_but(&self, frame: &Frame, optional: &[Role]) -> Result<(), Error> {
        for key in self.all().filter(|key| !key.has_any(optional)) {
            frame.require_labels(&key.columns)?;
        }
        match self.with_role(Role::Case).zip(self.separate_cluster()) {
            Some((case, cluster)) => frame.require_nested(&case.columns, &cluster.columns),
            None => Ok(()),
        }
    }

    /// The cluster, unless it is one of the keys too.
    pub fn separate_cluster(&self) -> Option<&Key> {
        self.cluster
            .as_ref()
            .filter(|cluster| self.keys.iter().all(|key| key.columns != cluster.columns))
    }

    /// The independent unit: the cluster, else the case.
    pub fn sampled(&self) -> Option<&Key> {
        self.cluster.as_ref().or(self.with_role(Role::Case))
    }

    /// The independent unit of each row.
    pub fn sampled_units<'a>(&self, frame: &'a Frame) -> Option<Cow<'a, Factor>> {
        self.sampled().map(|unit| frame.factor(&unit.columns))
    }

    /// The columns of a cell, but for those of some roles.
    pub fn cell_without(&self, roles: &[Role]) -> Vec<usize> {
        self.keys
            .iter()
            .filter(|key| !key.has_any(roles))
            .flat_map(|key| key.columns.iter().copied())
            .collect()
    }

    /// The rows that have a value in each of `columns`, one for each cell. Without a case, each
    /// row is a cell.
    pub fn complete_rows<'a>(
        &self,
        columns: Vec<Scored<'a>>,
        needed: usize,
        policy: Option<Duplicates>,
        ledger: &Ledger,
    ) -> Result<Vec<Scored<'a>>, Error> {
        let mut columns = Scored::complete(columns, needed, ledger)?;
        let first = columns[0].clone();
        self.check(&first.frame)?;
        if self.with_role(Role::Case).is_none() {
            ledger.use_rows(&first.frame);
            return Ok(columns);
        }
        if policy == Some(Duplicates::Mean) {
            return Err(Error::unsupported(
                "outcomes and decisions cannot be averaged; pass --duplicates first or last",
            ));
        }
        let kept = first.one_per_cell(&self.cell(), policy, ledger)?;
        kept.require_one_per_cell(&self.cell())?;
        if kept.frame.len() < columns[0].frame.len() {
            let origins: Vec<usize> =
                (0..kept.frame.len()).map(|row| kept.frame.origin(row)).collect();
            let rows = columns[0]
                .frame
                .rows_where(|row| origins.binary_search(&columns[0].frame.origin(row)).is_ok());
            for column in &mut columns {
                *column = column.take(&rows);
            }
        }
        Ok(columns)
    }

    /// A warning, if one figure is about several models at once.
    pub fn pooled_models(&self, frame: &Frame) -> Option<Caveat> {
        let models = self.varying(Role::Model, frame)?;
        Some(Caveat::new(
            POOLED_MODELS,
            format!(
                "These figures pool all the models. For each one's own, add `--by {}`.",
                models.name.replace(':', ",")
            ),
        ))
    }

    /// The keys and the cluster.
    pub fn all(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().chain(&self.cluster)
    }
}
