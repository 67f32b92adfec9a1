//! Which factors are crossed, and which nested.

use serde::{Deserialize, Serialize};

use crate::data::{Frame, Identity, Key};

/// One factor of the design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DesignFactor {
    /// Its columns, joined by `:`.
    pub name: String,
    /// Its different values.
    pub levels: usize,
    /// The factors that each of its levels lies within one level of.
    pub nested_in: Vec<String>,
}

pub(super) struct Design {
    pub factors: Vec<DesignFactor>,
    pub cells: usize,
    pub filled: f64,
}

impl Design {
    pub fn of(frame: &Frame, identity: Option<&Identity>) -> Self {
        let Some(identity) = identity else {
            return Self { factors: Vec::new(), cells: 1, filled: 1.0 };
        };
        let keys: Vec<(&Key, _)> =
            identity.all().map(|key| (key, frame.factor(&key.columns))).collect();
        let mut factors = Vec::new();
        for (key, own) in &keys {
            let holders = keys.iter().filter(|(_, other)| {
                (2..own.levels()).contains(&other.levels()) && own.parents_in(other).is_ok()
            });
            let nested_in = holders.map(|(holder, _)| holder.name.clone()).collect();
            factors.push(DesignFactor { name: key.name.clone(), levels: own.levels(), nested_in });
        }
        // A factor that holds another adds no combinations of its own.
        let holds_none =
            |own: &&DesignFactor| !factors.iter().any(|other| other.nested_in.contains(&own.name));
        let crossed = factors[..identity.keys.len()].iter().filter(holds_none);
        let possible: f64 = crossed.map(|factor| factor.levels as f64).product();
        let cells = frame.factor(&identity.cell()).levels();
        Self { factors, cells, filled: (cells as f64 / possible).min(1.0) }
    }
}
