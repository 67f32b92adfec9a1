//! The start of a file, from which its writer is recognised.

use jiter::{JiterError, Peek};

use crate::Input;
use crate::json::{mend_surrogates, parser};
use crate::kind::Kind;

pub(crate) struct Head<'a> {
    /// The file, for what its start cannot tell, such as an archive's members.
    pub input: &'a Input,
    /// Its first megabyte, with any gzip or zstd layer taken off.
    pub bytes: &'a [u8],
    pub kind: Kind,
    /// Those of the JSON object that it starts with; none if it starts otherwise.
    pub keys: Keys,
}

impl<'a> Head<'a> {
    pub fn new(input: &'a Input, bytes: &'a [u8]) -> Self {
        Self { input, bytes, kind: Kind::of(bytes), keys: Keys::of(bytes) }
    }

    /// Whether a word stands in quotes anywhere, as a key at any depth does.
    pub fn mentions(&self, key: &str) -> bool {
        memchr::memmem::find(self.bytes, format!("\"{key}\"").as_bytes()).is_some()
    }

    /// Whether it is a report that aieval saved.
    pub fn is_report(&self) -> bool {
        let keys = &self.keys;
        keys.has("results")
            && keys.has_object("input")
            && (keys.has("schema_version") || keys.has("command"))
    }
}

/// The keys of a JSON object, as far as they can be read.
pub(crate) struct Keys {
    /// Each with the kind of its value.
    members: Vec<(String, Peek)>,
    /// Whether the object was read to its end.
    pub is_whole: bool,
}

impl Keys {
    pub fn of(json: &[u8]) -> Self {
        let mut members = Vec::new();
        let is_whole = read_members(json, &mut members).is_ok();
        if !is_whole && !members.is_empty() {
            let mut mended = json.to_vec();
            if mend_surrogates(&mut mended) {
                return Self::of(&mended);
            }
        }
        Self { members, is_whole }
    }

    pub fn has(&self, key: &str) -> bool {
        self.members.iter().any(|(known, _)| known == key)
    }

    pub fn has_object(&self, key: &str) -> bool {
        self.members.iter().any(|(known, kind)| known == key && *kind == Peek::Object)
    }
}

fn read_members(json: &[u8], members: &mut Vec<(String, Peek)>) -> Result<(), JiterError> {
    let mut json = parser(json);
    let mut key = json.next_object()?.map(str::to_owned);
    while let Some(name) = key {
        let kind = json.peek()?;
        members.push((name, kind));
        json.known_skip(kind)?;
        key = json.next_key()?.map(str::to_owned);
    }
    Ok(())
}
