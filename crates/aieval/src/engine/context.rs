use crate::data::{Columns, Frame, Identity, Key, Ledger, Scored};
use crate::{Command, Error, ErrorKind, Role, Spec};

/// What every analysis of one command has to go on.
pub(crate) struct Context<'a> {
    pub command: Command,
    pub spec: &'a Spec,
    pub columns: &'a Columns<'a>,
    pub identity: Identity,
    /// The columns of `--by`.
    pub by: Key,
    pub ledger: &'a Ledger,
}

impl<'a> Context<'a> {
    pub fn new(
        command: Command,
        columns: &'a Columns<'a>,
        spec: &'a Spec,
        ledger: &'a Ledger,
    ) -> Result<Self, Error> {
        let by = columns.joined(&spec.by, "by")?;
        let identity = Identity::new(columns, spec, &by)?;
        Ok(Self { command, spec, columns, identity, by, ledger })
    }

    pub fn in_audit(&self) -> bool {
        self.command == Command::Audit
    }

    /// The columns of scores.
    pub fn scores(&self) -> Result<Vec<usize>, Error> {
        Ok(self.columns.required(Role::Score)?.columns)
    }

    /// The identifying key with a role.
    pub fn key(&self, role: Role) -> Result<&Key, Error> {
        self.identity.with_role(role).ok_or_else(|| self.columns.missing(&[role]))
    }

    /// A column that only happens to be called `confidence`, such as a rating from 1 to 5, must not
    /// stop an audit.
    pub fn probabilities<'b>(&self, stated: &'b Scored) -> Result<&'b [f64], Error> {
        let is_unasked = self.in_audit() && !self.spec.roles.contains_key(&Role::Confidence);
        stated
            .probabilities()
            .map_err(|error| if is_unasked { error.of_kind(ErrorKind::Unsupported) } else { error })
    }

    /// Fails unless a key has several values.
    pub fn require_several(&self, key: &Key, frame: &Frame) -> Result<(), Error> {
        if frame.varies(key) {
            return Ok(());
        }
        let lack = format!("{} has one value", crate::error::quoted(&key.name));
        Err(Error::missing(&lack, format!("{lack}, and this needs at least two")))
    }
}
