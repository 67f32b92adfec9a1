//! Settings from a file, so that a team can commit its audit.

use std::collections::BTreeMap;
use std::path::Path;

use ai_io::{Place, TextFile};
use indexmap::IndexMap;
use toml::Value;

use super::Origin;
use crate::error::{nearest, quoted};
use crate::{Command, Error, Opt, OptKind, Spec};

/// The version of the file's layout.
const VERSION: i64 = 1;

/// Each option's values, as on the command line.
type Settings = IndexMap<&'static str, Vec<String>>;

/// The content of an `aieval.toml`. Its keys are the options' names. Those at the top are for every
/// command that has them, and those under a command's name for that command alone.
///
/// ```
/// use aieval::{Command, Config, Spec, io::TextFile};
///
/// let text = "cluster = 'document'\n[compare]\nbaseline = 'old'\nmargin = 0.01";
/// let config = Config::parse(&TextFile::from_bytes("aieval.toml", text)?)?;
/// let mut spec = Spec::default();
/// config.apply(Command::Compare, &mut spec)?;
/// assert_eq!(spec.comparison.margin, Some(0.01));
/// # Ok::<(), aieval::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    file: String,
    shared: Settings,
    own: BTreeMap<Command, Settings>,
}

impl Config {
    /// Checks every setting. Paths are relative to the folder in the file's name.
    ///
    /// # Errors
    ///
    /// Fails if the file is not TOML, or a setting is unknown or malformed.
    pub fn parse(file: &TextFile) -> Result<Self, Error> {
        let mut top: toml::Table = file.text().parse().map_err(|error| not_toml(file, error))?;
        let mut config = Self { file: file.name().to_owned(), ..Self::default() };
        if top.remove("version").is_some_and(|version| version != Value::Integer(VERSION)) {
            return Err(config.fault(Error::usage(format!(
                "this aieval reads version {VERSION} of the file; upgrade, or correct `version`"
            ))));
        }
        for (key, value) in top {
            match (Command::named(&key), value) {
                (Some(command), Value::Table(section)) => {
                    let settings = section.iter().map(|(key, value)| config.setting(key, value));
                    let settings = settings.collect::<Result<_, _>>()?;
                    config.own.insert(command, settings);
                }
                (_, value) => {
                    let (name, values) = config.setting(&key, &value)?;
                    config.shared.insert(name, values);
                }
            }
        }
        Ok(config)
    }

    /// Sets the options that a command has. Those set by [`Spec::set`] override them, whether
    /// before or after, as the command line does.
    ///
    /// # Errors
    ///
    /// Fails if the command's own section has an option that it lacks, or if a file that a setting
    /// names cannot be read.
    pub fn apply(&self, command: Command, spec: &mut Spec) -> Result<(), Error> {
        let (options, own) = (command.options(), self.own.get(&command));
        let has = |name: &str| options.iter().any(|option| option.name() == name);
        if let Some(name) = own.into_iter().flat_map(Settings::keys).find(|name| !has(name)) {
            let problem =
                format!("`{command}` has no option `{name}`; move it to a command that has");
            return Err(self.fault(Error::usage(problem).blaming(name)));
        }
        for option in &options {
            let name = option.name();
            if let Some(values) = own.and_then(|own| own.get(name)).or(self.shared.get(name)) {
                spec.take(option, values, Origin::File).map_err(|error| self.fault(error))?;
            }
        }
        Ok(())
    }

    fn fault(&self, error: Error) -> Error {
        let message = format!("{}: {}", self.file, error.spelled(str::to_owned));
        error.reworded(|_| message)
    }

    fn setting(&self, key: &str, value: &Value) -> Result<(&'static str, Vec<String>), Error> {
        let name = key.replace('_', "-");
        let Some(option) = Opt::named(&name) else {
            let commands = Command::ALL.iter().map(|command| command.name());
            return Err(self.fault(Error::usage(format!(
                "there is no setting {}{}; the names are those of `aieval audit --help`",
                quoted(&name),
                nearest(&name, Spec::options().chain(commands))
            ))));
        };
        let Some(mut values) = entries(value) else {
            let problem = format!("{} must be text, a number, or a list of those", quoted(&name));
            return Err(self.fault(Error::usage(problem).blaming(option.name())));
        };
        if matches!(option.kind(), OptKind::Path | OptKind::NameOrPath) {
            // A file is opened only for the command that reads it.
            for value in &mut values {
                *value = self.located(option, value);
            }
        } else {
            option.apply(&mut Spec::default(), &values).map_err(|error| self.fault(error))?;
        }
        Ok((option.name(), values))
    }

    /// A path as seen from where the settings are, if the value is one.
    fn located(&self, option: &Opt, value: &str) -> String {
        let path = Path::new(&self.file).parent().unwrap_or(Path::new("")).join(value);
        let is_path = match option.kind() {
            OptKind::Path => value != "-",
            _ => value.contains(['.', '/']) && path.exists(),
        };
        if is_path { path.display().to_string() } else { value.to_owned() }
    }
}

fn not_toml(file: &TextFile, error: toml::de::Error) -> Error {
    let offset = error.span().map_or(0, |span| span.start);
    let place = Place::at_offset(file.name(), file.text(), offset);
    let message = format!(
        "{place}: this is not valid TOML: {}; write each setting as name = \"value\"",
        error.message()
    );
    Error::usage(message).at(place).caused_by(error)
}

/// A table such as `{ judge = 3 }` stands for `judge=3`.
fn entries(value: &Value) -> Option<Vec<String>> {
    let Value::Table(pairs) = value else { return texts(value) };
    pairs.iter().map(|(key, value)| Some(format!("{key}={}", texts(value)?.join(",")))).collect()
}

fn texts(value: &Value) -> Option<Vec<String>> {
    Some(match value {
        Value::String(text) => vec![text.clone()],
        Value::Integer(number) => vec![number.to_string()],
        Value::Float(number) => vec![number.to_string()],
        Value::Boolean(holds) => vec![holds.to_string()],
        Value::Array(items) => items.iter().map(texts).collect::<Option<Vec<_>>>()?.concat(),
        Value::Datetime(_) | Value::Table(_) => return None,
    })
}
