//! Tables from tables: stacked, labelled by file, or made long.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::Table;
use crate::long::{Long, SCORE};
use crate::table::Part;
use crate::tagged::{Tagged, short_names};

impl Table {
    /// Appends the rows of `other`. Columns match by name in any letter case, and one that a
    /// file lacks is empty there.
    #[must_use]
    pub fn stack(mut self, other: Self) -> Self {
        let known: foldhash::HashMap<String, usize> = self
            .names
            .iter()
            .enumerate()
            .map(|(index, name)| (name.to_lowercase(), index))
            .collect();
        let mut taken = vec![false; self.names.len()];
        let place = |name: String| match known.get(&name.to_lowercase()) {
            Some(&index) if !std::mem::replace(&mut taken[index], true) => index,
            _ => {
                self.names.push(name);
                self.names.len() - 1
            }
        };
        let places: Vec<usize> = other.names.into_iter().map(place).collect();
        for mut part in other.parts {
            for column in &mut part.columns {
                *column = places[*column];
            }
            self.parts.push(part);
        }
        self.layout = self.layout.or(other.layout);
        self.with_notes(other.notes)
    }

    /// Adds a column with the name of each row's file, if there are several. It is called `file`,
    /// or `source file` if that is taken.
    #[must_use]
    pub fn with_file_column(mut self) -> Self {
        if self.is_one_file() || self.file_column.is_some() {
            return self;
        }
        let is_free =
            |name: &&str| !self.names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let Some(name) = ["file", "source file"].into_iter().find(is_free) else { return self };
        let (column, labels) = (self.names.len(), self.file_labels());
        let tag = |(part, (label, _)): (Part, (String, _))| Part {
            source: Arc::new(Tagged::new(part.source, name, label)),
            columns: [part.columns, vec![column]].concat(),
            ..part
        };
        self.parts = self.parts.into_iter().zip(labels).map(tag).collect();
        self.names.push(name.to_owned());
        Self { file_column: Some(column), ..self }
    }

    /// The column that [`Table::with_file_column`] added.
    pub fn file_column(&self) -> Option<usize> {
        self.file_column
    }

    /// Each file's value in that column, with the path that it is short for: its own, or its
    /// folder's if that was one of several inputs.
    pub fn file_labels(&self) -> Vec<(String, String)> {
        let paths =
            || self.parts.iter().map(|part| part.origin.as_deref().unwrap_or(&part.info.name));
        let distinct: IndexSet<&str> = paths().collect();
        let labels = short_names(&Vec::from_iter(distinct.iter().copied()));
        paths()
            .map(|path| (labels[distinct.get_index_of(path).unwrap_or(0)].clone(), path.to_owned()))
            .collect()
    }

    /// A row for each of the columns `levels`, with its header in a column called `level` and its
    /// cell in one called `score`. With `number`, a column of that name numbers the wide rows.
    #[must_use]
    pub fn lengthened(&self, levels: &[usize], level: &str, number: Option<&str>) -> Self {
        let added: Vec<&str> = [level, SCORE].into_iter().chain(number).collect();
        let levels: foldhash::HashSet<usize> = levels.iter().copied().collect();
        let kept: Vec<usize> =
            (0..self.names.len()).filter(|column| !levels.contains(column)).collect();
        let moved = |column: usize| kept.partition_point(|&other| other < column);
        let lengthen = |(part, (label, _)): (&Part, (String, _))| {
            let own = part.columns.iter().enumerate().filter(|(_, column)| levels.contains(column));
            let own: Vec<_> = own.map(|(own, &column)| (own, self.names[column].clone())).collect();
            if own.is_empty() {
                return Part {
                    columns: part.columns.iter().copied().map(moved).collect(),
                    ..part.clone()
                };
            }
            let long = Long::new(
                Arc::clone(&part.source),
                own,
                &added,
                if self.parts.len() > 1 { format!("{label} ") } else { String::new() },
            );
            let columns = long
                .others
                .iter()
                .map(|&own| moved(part.columns[own]))
                .chain(kept.len()..kept.len() + added.len())
                .collect();
            Part { source: Arc::new(long), columns, ..part.clone() }
        };
        Self {
            names: kept
                .iter()
                .map(|&column| self.names[column].clone())
                .chain(added.iter().map(|&name| name.to_owned()))
                .collect(),
            parts: self.parts.iter().zip(self.file_labels()).map(lengthen).collect(),
            file_column: self.file_column.map(moved),
            layout: None,
            notes: self.notes.clone(),
        }
    }
}
