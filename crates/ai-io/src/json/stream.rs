//! Walks JSON of any size with one record in memory, and keeps only the members asked for.

use std::io::Read;

use jiter::{Jiter, JiterError, Peek};
use serde_json::{Map, Value};

use super::{mend_surrogates, parser};
use crate::{Error, Place};

/// The largest record of a log, and the most that a whole log may unpack to.
const LARGEST_RECORD: usize = 1_000_000_000;
pub(crate) const LARGEST_LOG: u64 = 200_000_000_000;
const BLOCK: usize = 1 << 20;
/// Members nested deeper than this are never kept.
const DEEPEST: usize = 16;

/// Whether to keep the member at a dotted path. Arrays add nothing to a path.
pub(crate) type Keep<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub(crate) struct Stream<R> {
    file: String,
    source: R,
    buffer: Vec<u8>,
    position: usize,
    ended: bool,
    /// The lines and bytes before the buffer.
    lines: usize,
    bytes: u64,
}

impl<R: Read> Stream<R> {
    pub fn new(file: &str, source: R) -> Self {
        Self {
            file: file.to_owned(),
            source,
            buffer: Vec::new(),
            position: 0,
            ended: false,
            lines: 0,
            bytes: 0,
        }
    }

    /// Drops what is consumed, and reads at least as much again as is left.
    fn refill(&mut self) -> Result<(), Error> {
        ai_core::control::checkpoint();
        self.lines += memchr::memchr_iter(b'\n', &self.buffer[..self.position]).count();
        self.bytes += self.position as u64;
        self.buffer.drain(..self.position);
        self.position = 0;
        if self.buffer.len() > LARGEST_RECORD || self.bytes > LARGEST_LOG {
            return Err(
                self.fault(0, "a record is larger than the limit of 1 GB, or the log than 200 GB")
            );
        }
        let wanted = BLOCK.max(self.buffer.len());
        self.buffer.reserve(wanted);
        let read = self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.ended =
            read.map_err(|cause| Error::Unreadable { file: self.file.clone(), cause })? < wanted;
        Ok(())
    }

    pub fn fault(&self, offset: usize, problem: &str) -> Error {
        let before = &self.buffer[..(self.position + offset).min(self.buffer.len())];
        let line = 1 + self.lines + memchr::memchr_iter(b'\n', before).count();
        Error::record(Place { file: self.file.clone(), line: Some(line), record: None }, problem)
    }

    fn invalid(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        self.fault(
            offset,
            &format!(
                "this is not valid JSON: {cause}. The log is cut short or damaged; copy it again"
            ),
        )
    }

    /// The next byte that is not space; `None` at the end.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            self.position =
                self.buffer.len() - self.buffer[self.position..].trim_ascii_start().len();
            if self.position < self.buffer.len() || self.ended {
                return Ok(self.buffer.get(self.position).copied());
            }
            self.refill()?;
        }
    }

    fn take(&mut self, choices: &[u8]) -> Result<u8, Error> {
        let found = self.peek()?.filter(|byte| choices.contains(byte));
        let found = found.ok_or_else(|| {
            self.invalid(0, format_args!("expected one of `{}`", choices.escape_ascii()))
        })?;
        self.position += 1;
        Ok(found)
    }

    /// Parses one value, again with more of the file if it runs past the buffer.
    fn parse<T>(
        &mut self,
        parse: impl Fn(&mut Jiter) -> Result<T, JiterError>,
    ) -> Result<T, Error> {
        /// The longest token that a cut can turn into another fault.
        const TOKEN: usize = 16;
        loop {
            let rest = &self.buffer[self.position..];
            let mut json = parser(rest);
            match parse(&mut json) {
                Ok(value) if self.ended || json.current_index() < rest.len() => {
                    self.position += json.current_index();
                    return Ok(value);
                }
                Err(error) if self.ended || error.index + TOKEN < rest.len() => {
                    if !mend_surrogates(&mut self.buffer[self.position..]) {
                        return Err(self.invalid(error.index, &error.error_type).caused_by(error));
                    }
                }
                _ => self.refill()?,
            }
        }
    }

    /// The next value, with only the members that `keep` wants. A number that is not finite is null.
    pub fn value(&mut self, keep: Keep) -> Result<Value, Error> {
        self.parse(|json| {
            json.peek().and_then(|kind| pruned(json, kind, keep, &mut String::new(), 0))
        })
    }

    /// Calls `visit` with each key of an object. It must consume the value.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.each(*b"{}", |stream| {
            let key = stream.parse(|json| json.next_str().map(str::to_owned))?;
            stream.take(b":")?;
            visit(stream, &key)
        })
    }

    /// Calls `visit` on each item of an array, which it must consume. Any other value has no items.
    pub fn items(
        &mut self,
        visit: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.peek()? == Some(b'[') { self.each(*b"[]", visit) } else { self.skip() }
    }

    fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut visit: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.take(&[open])?;
        if self.peek()? == Some(close) {
            return self.take(&[close]).map(drop);
        }
        loop {
            visit(self)?;
            if self.take(&[b',', close])? == close {
                return Ok(());
            }
        }
    }

    /// Passes over a value, without holding the whole of a large one.
    pub fn skip(&mut self) -> Result<(), Error> {
        /// Deep enough to reach the samples of any log.
        const LEVELS: usize = 3;
        self.skip_in_parts(LEVELS)
    }

    fn skip_in_parts(&mut self, depth: usize) -> Result<(), Error> {
        match self.peek()? {
            Some(b'{') if depth > 0 => self.members(|stream, _| stream.skip_in_parts(depth - 1)),
            Some(b'[') if depth > 0 => self.items(|stream| stream.skip_in_parts(depth - 1)),
            _ => self.parse(|json| json.next_skip()),
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        match self.peek()? {
            Some(_) => Err(self.invalid(0, "more follows its end")),
            None => Ok(()),
        }
    }
}

fn pruned(
    json: &mut Jiter,
    kind: Peek,
    keep: Keep,
    path: &mut String,
    depth: usize,
) -> Result<Value, JiterError> {
    Ok(match kind {
        Peek::Object if depth < DEEPEST => {
            let (mut members, prefix) = (Map::new(), path.len());
            let mut member = json.known_object()?;
            while let Some(key) = member {
                if prefix > 0 {
                    path.push('.');
                }
                let start = path.len();
                path.push_str(key);
                let kind = json.peek()?;
                if keep(path) {
                    let value = pruned(json, kind, keep, path, depth + 1)?;
                    members.insert(path[start..].to_owned(), value);
                } else {
                    json.known_skip(kind)?;
                }
                path.truncate(prefix);
                member = json.next_key()?;
            }
            members.into()
        }
        Peek::Array if depth < DEEPEST => {
            let (mut items, mut next) = (Vec::new(), json.known_array()?);
            while let Some(kind) = next {
                items.push(pruned(json, kind, keep, path, depth + 1)?);
                next = json.array_step()?;
            }
            items.into()
        }
        Peek::String => json.known_str()?.into(),
        Peek::True | Peek::False => json.known_bool(kind)?.into(),
        _ => {
            let start = json.current_index();
            json.known_skip(kind)?;
            serde_json::from_slice(json.slice_to_current(start)).map_or(Value::Null, Value::Number)
        }
    })
}

/// Whether `path` is one of `wanted`, lies inside one, or leads to one.
pub(crate) fn is_among(path: &str, wanted: &[&str]) -> bool {
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    wanted.iter().any(|wanted| holds(wanted, path) || holds(path, wanted))
}
