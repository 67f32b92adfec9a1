//! What the name of an output stands for: a file to replace, or a stream that is already open.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use anyhow::{Context, Result};

use crate::files;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Target {
    StandardOutput,
    /// Another descriptor of this process. Opening its name anew would empty a redirected log.
    Descriptor(i32),
    File(PathBuf),
}

impl Target {
    pub fn named(path: &Path) -> Self {
        if path == Path::new("-") {
            return Self::StandardOutput;
        }
        match descriptor(path) {
            Some(1) => Self::StandardOutput,
            Some(number) => Self::Descriptor(number),
            None => Self::File(path.to_owned()),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::StandardOutput, Self::StandardOutput) => true,
            (Self::Descriptor(own), Self::Descriptor(other)) => own == other,
            (Self::File(own), Self::File(other)) => files::are_same(own, other),
            _ => false,
        }
    }

    pub fn write(&self, content: &str) -> Result<()> {
        match self {
            Self::StandardOutput => print(content.as_bytes()),
            Self::Descriptor(number) => unless_closed(write_to(*number, content))
                .with_context(|| format!("cannot write to descriptor {number}")),
            Self::File(file) => files::replace(file, content),
        }
    }
}

pub fn print(text: &[u8]) -> Result<()> {
    unless_closed(AutoStream::always(io::stdout().lock()).write_all(text))
        .context("cannot write to standard output")
}

/// A reader such as `head` has seen enough.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// The descriptor that a path leads to, as `/dev/stderr` does by way of `/proc/self/fd/2`.
fn descriptor(path: &Path) -> Option<i32> {
    let lists = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];
    let lists = Vec::from_iter(lists.iter().filter_map(|list| Path::new(list).canonicalize().ok()));
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent()?.canonicalize().ok()?;
        if lists.contains(&folder) {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

/// A duplicate shares the stream's position, so what the shell writes next follows on.
#[cfg(unix)]
fn write_to(descriptor: i32, content: &str) -> io::Result<()> {
    let mut stream = filedescriptor::FileDescriptor::dup(&descriptor)
        .map_err(|_| io::Error::other("it is not open"))?;
    stream.write_all(content.as_bytes())
}

#[cfg(not(unix))]
fn write_to(_: i32, _: &str) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
