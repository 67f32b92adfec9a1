//! Decides which column takes which role.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use ai_io::Table;
use ai_report::format::{counted, listed};

use crate::error::{nearest, quoted, sample_of};
use crate::{Error, Role, Spec};

/// One column, or several whose combination is one identifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    /// The columns' names, joined by `:`.
    pub name: String,
    pub columns: Vec<usize>,
    pub role: Option<Role>,
}

impl Key {
    pub fn has_any(&self, roles: &[Role]) -> bool {
        self.role.is_some_and(|role| roles.contains(&role))
    }
}

pub(crate) struct Columns<'a> {
    pub table: &'a Table,
    /// The columns of each role, or its rival candidates.
    roles: BTreeMap<Role, Result<Vec<usize>, Vec<usize>>>,
    /// The roles that were asked for and found, which the report lists.
    taken: Mutex<BTreeSet<Role>>,
}

fn same_header(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, spec: &Spec) -> Result<Self, Error> {
        let mut columns = Self { table, roles: BTreeMap::new(), taken: Mutex::default() };
        let named = columns.assign_named(spec)?;
        for &role in Role::ALL {
            // `item` is also a synonym of the case, so it takes its own role only when told to.
            let is_declined =
                role == Role::Cluster && spec.roles.get(&role).is_some_and(Vec::is_empty);
            if role != Role::Item && !columns.has(role) && !is_declined {
                columns.assign_by_header(role, &named);
            }
        }
        columns.settle_rivals(spec);
        Ok(columns)
    }

    /// Gives roles to the columns that options name, and lists those columns.
    fn assign_named(&mut self, spec: &Spec) -> Result<Vec<(usize, Role)>, Error> {
        let mut named: Vec<(usize, Role)> = Vec::new();
        for (&role, names) in spec.roles.iter().filter(|(_, names)| !names.is_empty()) {
            let mut found = Vec::new();
            for name in names {
                let column = self.by_header(name, role.name())?;
                let clashes = |&&(taken, other): &&(usize, Role)| {
                    taken == column && role.is_exclusive() && other.is_exclusive()
                };
                if let Some((_, other)) = named.iter().find(clashes) {
                    let name = quoted(self.header(column));
                    let problem = format!(
                        "{name} is named by both --{other} and --{role}; give it one role, once"
                    );
                    return Err(Error::usage(problem).blaming(role.name()));
                }
                named.push((column, role));
                found.push(column);
            }
            self.roles.insert(role, Ok(found));
        }
        Ok(named)
    }

    /// A role's own name wins over its synonyms. It also holds for a column that is named for a
    /// role which can be shared.
    fn assign_by_header(&mut self, role: Role, named: &[(usize, Role)]) {
        let matching = |headers: &[&str], keeps_it: fn(Role) -> bool| -> Vec<usize> {
            let is_free =
                |&column: &usize| !named.iter().any(|&(taken, by)| taken == column && keeps_it(by));
            let fits = |&column: &usize| {
                headers.iter().any(|header| same_header(header, self.header(column)))
            };
            (0..self.table.names().len()).filter(fits).filter(is_free).collect()
        };
        let mut found = matching(&[role.name()], Role::is_exclusive);
        if found.is_empty() {
            found = matching(&role.headers()[1..], |_| true);
        }
        if !found.is_empty() {
            self.roles.insert(role, Ok(found));
        }
    }

    pub fn header(&self, column: usize) -> &'a str {
        &self.table.names()[column]
    }

    /// A column that another option names gives way to its rival, as `person` does to `item`
    /// under `--object person`. Any rivals left are an error once the role is needed.
    fn settle_rivals(&mut self, spec: &Spec) {
        let names = self.table.names();
        for (role, found) in &mut self.roles {
            let Ok(rivals) = found else { continue };
            if rivals.len() > 1 && spec.roles.get(role).is_none_or(Vec::is_empty) {
                let mentioned = |column: &usize| {
                    spec.by
                        .iter()
                        .chain(&spec.design.object)
                        .any(|name| same_header(name, &names[*column]))
                };
                let left: Vec<usize> =
                    rivals.iter().copied().filter(|column| !mentioned(column)).collect();
                *found = if left.len() == 1 { Ok(left) } else { Err(rivals.clone()) };
            }
        }
    }

    pub fn by_header(&self, name: &str, option: &'static str) -> Result<usize, Error> {
        let (table, names) = (self.table, self.table.names());
        let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&column| same(&names[column], name)).collect()
        };
        let mut found = matching(|header, name| header == name);
        if found.is_empty() {
            found = matching(same_header);
        }
        let problem = match found[..] {
            [column] => return Ok(column),
            [] => {
                let hint = nearest(name, names.iter());
                format!("{table} has no column {}{hint}; {}", quoted(name), self.inventory())
            }
            _ => format!("{table} has two columns called {}; rename one", quoted(name)),
        };
        Err(Error::of_option(option, problem))
    }

    fn inventory(&self) -> String {
        let title = match self.table.files().map(|file| file.title_rows).max() {
            Some(lines @ 1..) => format!(", under {} taken for a title", counted(lines, "line")),
            _ => String::new(),
        };
        match self.table.names() {
            [] => "it has no columns".into(),
            [only] => format!(
                "its only column is {}, so check that commas, semicolons or tabs separate them",
                quoted(only)
            ),
            names => format!("its columns are {}{title}", sample_of(names.iter())),
        }
    }

    fn key(&self, columns: Vec<usize>) -> Key {
        let names: Vec<&str> =
            columns.iter().map(|&column| self.table.names()[column].as_str()).collect();
        let role = self
            .roles
            .iter()
            .find(|(_, found)| found.as_ref() == Ok(&columns))
            .map(|(&role, _)| role);
        Key { name: names.join(":"), columns, role }
    }

    /// The columns that take a role, or that compete for it.
    pub fn candidates(&self, role: Role) -> Vec<usize> {
        self.roles
            .get(&role)
            .map(|(Ok(columns) | Err(columns))| columns.clone())
            .unwrap_or_default()
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains_key(&role)
    }

    pub fn without_a_role(&self) -> impl Iterator<Item = usize> + use<> {
        let taken: BTreeSet<usize> = Role::ALL
            .iter()
            .flat_map(|&role| self.candidates(role))
            .chain(self.table.index_column())
            .chain(self.table.file_column())
            .collect();
        (0..self.table.names().len()).filter(move |column| !taken.contains(column))
    }

    /// The columns that no role or option has a use for.
    pub fn unused<'b>(&'b self, spec: &'b Spec) -> impl Iterator<Item = usize> + 'b {
        let filtered = |name: &str| {
            spec.filters
                .iter()
                .map(|filter| &filter.column)
                .chain(&spec.groups.conditioners)
                .any(|column| same_header(column, name))
        };
        let named = move |name: &String| spec.gives_a_role(name) || filtered(name);
        self.without_a_role().filter(move |&column| !named(&self.table.names()[column]))
    }

    /// The columns that take a role, if any do.
    pub fn optional(&self, role: Role) -> Result<Option<Key>, Error> {
        match self.roles.get(&role) {
            None => Ok(None),
            Some(Ok(columns)) => {
                self.take_role(role);
                Ok(Some(Key { role: Some(role), ..self.key(columns.clone()) }))
            }
            Some(Err(rivals)) => {
                let names: Vec<&str> =
                    rivals.iter().map(|&column| self.table.names()[column].as_str()).collect();
                let design = if role == Role::Case {
                    ", or for a G-study give --object and --facets"
                } else {
                    ""
                };
                Err(Error::usage(format!(
                    "{}: {} could each be the {role}; choose one, as in --{role} {}{design}",
                    self.table,
                    listed(names.iter().map(|name| quoted(name))),
                    names[0]
                )))
            }
        }
    }

    pub fn required(&self, role: Role) -> Result<Key, Error> {
        self.optional(role)?.ok_or_else(|| self.missing(&[role]))
    }

    /// The one column that takes a role, if any does.
    pub fn single(&self, role: Role) -> Result<Option<usize>, Error> {
        match self.optional(role)?.map(|key| key.columns).as_deref() {
            None => Ok(None),
            Some(&[column]) => Ok(Some(column)),
            Some(_) => {
                Err(Error::usage(format!("--{role} takes one column here")).blaming(role.name()))
            }
        }
    }

    /// The one column that takes a role.
    pub fn required_single(&self, role: Role) -> Result<usize, Error> {
        self.single(role)?.ok_or_else(|| self.missing(&[role]))
    }

    /// The error for a table that has none of these roles.
    pub fn missing(&self, roles: &[Role]) -> Error {
        let any_of = |prefix: &str| {
            roles.iter().map(|role| format!("{prefix}{role}")).collect::<Vec<_>>().join(" or ")
        };
        let what = format!("no {} column", any_of(""));
        let wide = if roles == [Role::Score] && self.table.names().len() > 2 {
            ". If each rater or model has a column of its own, pass --wide rater or --wide model"
        } else {
            ""
        };
        let free: Vec<&str> = self.without_a_role().map(|column| self.header(column)).collect();
        let guess = super::suggest::likeliest(roles, &free);
        let guess = guess
            .map(|(role, header)| format!(". The likeliest {role} is {}", quoted(header)))
            .unwrap_or_default();
        let message = format!(
            "{} has {what}; name one with {} ({}){guess}{wide}",
            self.table,
            any_of("--"),
            self.inventory()
        );
        Error::missing(what, message)
    }

    /// Records that the report should list this role.
    pub fn take_role(&self, role: Role) {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner).insert(role);
    }

    /// The columns of each role that was taken.
    pub fn taken_roles(&self) -> BTreeMap<Role, Vec<String>> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let mut roles = BTreeMap::new();
        for role in taken.iter() {
            if let Some(Ok(columns)) = self.roles.get(role) {
                let headers = columns.iter().map(|&column| self.header(column).to_owned());
                roles.insert(*role, headers.collect());
            }
        }
        roles
    }

    /// The first column with one of these headers.
    pub fn find(&self, headers: &[&str]) -> Option<usize> {
        headers
            .iter()
            .find_map(|header| self.table.names().iter().position(|name| same_header(name, header)))
    }

    /// The column with this header or, failing that, the columns of the role with this name.
    pub fn named(&self, name: &str, option: &'static str) -> Result<Key, Error> {
        self.by_header(name, option).map(|column| self.key(vec![column])).or_else(|error| {
            match Role::named(name) {
                Some(role) => self.optional(role)?.ok_or(error),
                None => Err(error),
            }
        })
    }

    /// One key made of everything that `names` stand for.
    pub fn joined(&self, names: &[String], option: &'static str) -> Result<Key, Error> {
        let keys =
            names.iter().map(|name| self.named(name, option)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.key(keys.into_iter().flat_map(|key| key.columns).collect()))
    }
}
