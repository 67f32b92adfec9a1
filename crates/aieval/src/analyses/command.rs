use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Command;
use crate::engine::Stage;
use crate::spec::options::{intervals, output, reading};
use crate::{Opt, Role};

impl Command {
    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The command with this name.
    ///
    /// ```
    /// use aieval::Command;
    ///
    /// assert_eq!(Command::named("scoring-bias"), Some(Command::ScoringBias));
    /// ```
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|command| command.name() == name)
    }

    /// The question that it answers.
    pub fn question(self) -> &'static str {
        self.info().question
    }

    /// Arguments that show its use on the command line.
    pub fn example(self) -> &'static str {
        self.info().example
    }

    /// Every option that it takes, with the roles and the `files`.
    pub fn options(self) -> Vec<Opt> {
        let mut options: Vec<Opt> = self.roles().into_iter().map(Opt::of_role).collect();
        if self.reads_data() {
            options.extend(reading::ALL);
        }
        for analysis in self.analyses() {
            options.extend(analysis.info().options.iter().copied().flatten());
        }
        options.extend(self.info().options_alone);
        if self.reads_data() {
            options.extend(intervals::ALL);
        }
        options.extend(output::ALL);
        Opt::distinct(options.into_iter())
    }

    /// The analyses that it runs.
    pub(crate) fn analyses(self) -> Vec<Self> {
        match self.info().stage {
            Stage::Audit => {
                Self::ALL.iter().copied().filter(|other| other.info().audited).collect()
            }
            _ => vec![self],
        }
    }

    pub(crate) fn reads_data(self) -> bool {
        !matches!(self.info().stage, Stage::Summary { .. })
    }

    /// The roles that it reads. A command on the table as a whole has those of an audit.
    pub(crate) fn roles(self) -> Vec<Role> {
        let analyses = match self.info().stage {
            Stage::Summary { .. } => return Vec::new(),
            Stage::Table(_) => Self::Audit.analyses(),
            Stage::Audit | Stage::Slices(_) => self.analyses(),
        };
        let is_read = |role: &Role| {
            Role::COMMON.contains(role)
                || analyses.iter().any(|analysis| analysis.info().roles.contains(role))
        };
        Role::ALL.iter().copied().filter(is_read).collect()
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::custom(format!("there is no command `{name}`")))
    }
}
