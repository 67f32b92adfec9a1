//! The table of options. Each topic's file holds its part of [`Spec`] and the entries that set it;
//! each analysis lists the entries that it takes.

pub(crate) mod agreement;
pub(crate) mod comparison;
pub(crate) mod dashboard;
pub(crate) mod design;
pub(crate) mod groups;
pub(crate) mod health;
pub(crate) mod intervals;
pub(crate) mod outcomes;
pub(crate) mod output;
mod parse;
pub(crate) mod plan;
pub(crate) mod reading;
mod reference;

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::error::quoted;
use crate::{Command, Error, Role, Spec};

/// One option, as the command line, `aieval.toml` and [`Spec::set`] all take it.
///
/// ```
/// use aieval::{Command, OptKind};
///
/// let options = Command::Compare.options();
/// let margin = options.iter().find(|option| option.name() == "margin").unwrap();
/// assert_eq!((margin.kind(), margin.default().as_deref()), (OptKind::Number, Some("0")));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Opt {
    name: &'static str,
    heading: &'static str,
    /// What stands for the value in help. A choice lists its words instead.
    placeholder: &'static str,
    help: &'static str,
    default: Option<&'static str>,
    repeats: bool,
    setter: Setter,
}

/// The type of an option's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptKind {
    /// Text in a form of the option's own.
    Text,
    /// A finite number.
    Number,
    /// A whole number of zero or more.
    Whole,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    /// Names of columns or roles.
    Columns,
    /// Labels from the data.
    Labels,
    /// A file or folder. In `aieval.toml` it is relative to that file.
    Path,
    /// A path if there is such a file or folder, and otherwise a name.
    NameOrPath,
}

/// What a setter gives. An error says only what was wrong; the option and value are added to it.
type Set = Result<(), Error>;
type Clear = fn(&mut Spec);

/// How a value of each kind gets into a [`Spec`].
#[derive(Clone, Copy, Debug)]
enum Setter {
    Text(fn(&mut Spec, &str) -> Set),
    Number(fn(&mut Spec, f64) -> Set),
    Whole(fn(&mut Spec, u64) -> Set),
    Choice(&'static [&'static str], fn(&mut Spec, &str) -> Set),
    Role(Role),
    Columns(fn(&mut Spec) -> &mut Vec<String>),
    Labels(fn(&mut Spec) -> &mut Vec<String>),
    /// Texts that add up, such as conditions.
    Entries(fn(&mut Spec, &str) -> Set, Clear),
    Path(fn(&mut Spec, &Path) -> Set, Clear),
    NameOrPath(fn(&mut Spec, &str) -> Set, Clear),
}

/// Stores a value that cannot be wrong.
fn put<T>(field: &mut T, value: T) -> Set {
    *field = value;
    Ok(())
}

fn add<T>(field: &mut impl Extend<T>, values: impl IntoIterator<Item = T>) -> Set {
    field.extend(values);
    Ok(())
}

impl Opt {
    /// Every option of any command, once.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Opt>> = LazyLock::new(|| {
            Opt::distinct(Command::ALL.iter().flat_map(|command| command.options()))
        });
        &ALL
    }

    /// The option with this name, without the dashes.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|option| option.name == name)
    }

    /// Its name, without the dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The heading that it stands under in help.
    pub fn heading(&self) -> &'static str {
        self.heading
    }

    /// What stands for its value in help.
    pub fn placeholder(&self) -> String {
        match self.setter {
            Setter::Choice(choices, _) if self.placeholder.is_empty() => choices.join("|"),
            _ => self.placeholder.to_owned(),
        }
    }

    /// What it does.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// What holds without it, in words.
    pub fn default(&self) -> Option<String> {
        match self.setter {
            Setter::Role(role) => Some(format!(
                "a column called {}",
                [role.headers(), role.likely_headers()].concat().join(", ")
            )),
            _ => self.default.map(str::to_owned),
        }
    }

    /// Whether setting it again adds to it.
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// The type of its value.
    pub fn kind(&self) -> OptKind {
        match self.setter {
            Setter::Text(_) | Setter::Entries(..) => OptKind::Text,
            Setter::Number(_) => OptKind::Number,
            Setter::Whole(_) => OptKind::Whole,
            Setter::Choice(choices, _) => OptKind::Choice(choices),
            Setter::Role(_) | Setter::Columns(_) => OptKind::Columns,
            Setter::Labels(_) => OptKind::Labels,
            Setter::Path(..) => OptKind::Path,
            Setter::NameOrPath(..) => OptKind::NameOrPath,
        }
    }

    /// Messages and fixes write an option as `--name`. This writes each as `spell` gives it, for a
    /// front end that has keywords. What stands in backticks is the user's, and stays.
    ///
    /// ```
    /// let text = "`--by` is empty; pass --label-case keep";
    /// let keyword = |name: &str| name.replace('-', "_");
    /// assert_eq!(aieval::Opt::respell(text, keyword), "`--by` is empty; pass label_case keep");
    /// ```
    pub fn respell(text: &str, spell: impl Fn(&str) -> String) -> String {
        let respell_ours = |ours: &str| {
            let mut pieces = ours.split("--");
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let end = piece.find(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
                let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
                let starts_a_word = !text.ends_with(|letter: char| letter.is_alphanumeric());
                if starts_a_word && Self::named(name).is_some() {
                    text += &(spell(name) + rest);
                } else {
                    text += &format!("--{piece}");
                }
            }
            text
        };
        let part = |(index, part): (usize, &str)| {
            if index % 2 == 0 { respell_ours(part) } else { part.to_owned() }
        };
        text.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
    }

    pub(crate) fn of_role(role: Role) -> Self {
        let help = match role {
            Role::Score => "Several give a result each",
            Role::Cluster => "Several make one key, and `none` declines one",
            Role::Group | Role::Item => "Several make one key",
            _ if Role::IDENTIFYING.contains(&role) => "Several make one key",
            _ => "One column",
        };
        Self {
            name: role.name(),
            heading: "Column roles",
            placeholder: "COLUMNS",
            help,
            default: None,
            repeats: true,
            setter: Setter::Role(role),
        }
    }

    /// The first option of each name.
    pub(crate) fn distinct(options: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut by_name = IndexMap::new();
        for option in options {
            by_name.entry(option.name).or_insert(option);
        }
        by_name.into_values().collect()
    }

    /// The list of columns that it sets, if it has set one.
    pub(super) fn columns<'a>(&self, spec: &'a mut Spec) -> Option<&'a mut Vec<String>> {
        match self.setter {
            Setter::Role(role) => spec.roles.get_mut(&role),
            Setter::Columns(list) => Some(list(spec)),
            _ => None,
        }
    }

    /// Empties what the values add to. Any other option is simply replaced by its next value.
    pub(super) fn clear(&self, spec: &mut Spec) {
        match self.setter {
            Setter::Role(role) => drop(spec.roles.remove(&role)),
            Setter::Columns(list) | Setter::Labels(list) => list(spec).clear(),
            Setter::Entries(_, clear) | Setter::Path(_, clear) | Setter::NameOrPath(_, clear) => {
                clear(spec);
            }
            Setter::Text(_) | Setter::Number(_) | Setter::Whole(_) | Setter::Choice(..) => {}
        }
    }

    pub(super) fn apply(&self, spec: &mut Spec, values: &[impl AsRef<OsStr>]) -> Set {
        let is_list = self.repeats || matches!(self.kind(), OptKind::Columns | OptKind::Labels);
        if values.len() != 1 && !is_list {
            return Err(Error::of_option(self.name, "give one value, not a list"));
        }
        for value in values {
            self.apply_one(spec, value.as_ref()).map_err(|error| {
                let value = quoted(&value.as_ref().to_string_lossy());
                let placed = |problem: &str| format!("--{} {value}: {problem}", self.name);
                error.reworded(placed).blaming(self.name)
            })?;
        }
        Ok(())
    }

    fn apply_one(&self, spec: &mut Spec, value: &OsStr) -> Set {
        let text = || value.to_str().map(str::trim).ok_or_else(|| Error::usage("it is not UTF-8"));
        match self.setter {
            Setter::Text(set) | Setter::Entries(set, _) | Setter::NameOrPath(set, _) => {
                set(spec, text()?)
            }
            Setter::Number(set) => set(spec, parse::number(text()?)?),
            Setter::Whole(set) => set(spec, parse::whole(text()?)?),
            Setter::Choice(choices, set) => set(spec, parse::one_of(choices, text()?)?),
            Setter::Role(role) => {
                let names = parse::names(text()?)?;
                add(spec.roles.entry(role).or_default(), [names])
            }
            Setter::Columns(list) | Setter::Labels(list) => {
                add(list(spec), [parse::names(text()?)?])
            }
            Setter::Path(set, _) => set(spec, Path::new(value)),
        }
    }
}
