//! Where bytes come from, and how they are packed.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::head::Head;
use crate::json::stream::Stream;
use crate::text::{LARGEST_FILE, read_all};
use crate::{Error, TextFile};

/// The bytes that a format is told from.
pub(crate) const HEAD: u64 = 1 << 20;

/// A file or a folder to read, or the content of a file.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) path: Option<PathBuf>,
    bytes: Option<Shared>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(crate) trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// An input that is being read, with any gzip or zstd layer taken off.
pub(crate) struct Opened {
    pub head: Vec<u8>,
    rest: Box<dyn Read>,
    /// Its size, unless it is compressed.
    pub size: Option<u64>,
}

impl Input {
    /// A file or a folder, which is read when it is needed.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self {
            name: path.as_ref().display().to_string(),
            path: Some(path.as_ref().to_owned()),
            bytes: None,
        }
    }

    /// The content of a file in any format. `name` stands for it in messages.
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), path: None, bytes: Some(Shared(Arc::new(bytes.into()))) }
    }

    /// Reads a stream, such as standard input, to its end.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read, or is larger than 4 GB.
    pub fn stream(name: &str, stream: impl Read) -> Result<Self, Error> {
        Ok(Self::bytes(name, read_all(name, stream, 0)?))
    }

    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same input, in a form that can be opened twice. A pipe cannot.
    pub(crate) fn settled(self) -> Result<Self, Error> {
        match &self.path {
            Some(path) if self.bytes.is_none() && !path.is_file() && !path.is_dir() => {
                Self::stream(&self.name, File::open(path).map_err(|cause| self.unreadable(cause))?)
            }
            _ => Ok(self),
        }
    }

    /// Other content under the same name and path.
    pub(crate) fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { path: self.path.clone(), ..Self::bytes(&self.name, bytes) }
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> Error {
        Error::Unreadable { file: self.name.clone(), cause }
    }

    /// Its bytes as they are stored.
    pub(crate) fn raw(&self) -> Result<Box<dyn Seekable>, Error> {
        Ok(match (&self.bytes, &self.path) {
            (None, Some(path)) => {
                Box::new(File::open(path).map_err(|cause| self.unreadable(cause))?)
            }
            (bytes, _) => Box::new(Cursor::new(bytes.clone().unwrap_or(Shared(Arc::default())))),
        })
    }

    pub(crate) fn open(&self) -> Result<Opened, Error> {
        Opened::new(self.raw()?).map_err(|cause| self.unreadable(cause))
    }

    /// Its JSON, to be walked one record at a time.
    pub(crate) fn json(&self) -> Result<Stream<impl Read + use<>>, Error> {
        Ok(Stream::new(&self.name, self.open()?.into_stream()))
    }

    /// The entries of its folder whose names pass a test, in order.
    pub(crate) fn siblings(&self, fits: impl Fn(&str) -> bool) -> Vec<Self> {
        let Some(folder) = self.path.as_deref().and_then(Path::parent) else { return Vec::new() };
        // The folder of a bare file name is the empty path, which cannot be listed.
        let Ok(entries) = Path::new(".").join(folder).read_dir() else { return Vec::new() };
        let mut paths = Vec::new();
        for entry in entries.flatten() {
            let name = entry.file_name();
            if name.to_str().is_some_and(&fits) {
                paths.push(folder.join(name));
            }
        }
        paths.sort();
        paths.into_iter().map(Self::path).collect()
    }

    /// The rest of what [`Input::open`] began, without a copy if it is in memory already.
    pub(crate) fn into_bytes(self, opened: Opened) -> Result<Vec<u8>, Error> {
        match self.bytes {
            Some(Shared(bytes)) if opened.size.is_some() => {
                drop(opened);
                Ok(Arc::unwrap_or_clone(bytes))
            }
            _ => opened.into_bytes(&self.name),
        }
    }

    /// Whether it is a JSON report that aieval saved.
    pub fn is_report(&self) -> bool {
        let can_reopen = self.bytes.is_some() || self.path.as_deref().is_some_and(Path::is_file);
        if !can_reopen {
            return false;
        }
        let Ok(opened) = self.open() else { return false };
        let (text, ..) = encoding_rs::UTF_8.decode(&opened.head);
        Head::new(self, text.as_bytes()).is_report()
    }

    /// The whole file as text.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read, is larger than 4 GB, or is not text.
    pub fn text(&self) -> Result<TextFile, Error> {
        TextFile::from_bytes(&self.name, self.open()?.into_bytes(&self.name)?)
    }
}

impl From<TextFile> for Input {
    fn from(file: TextFile) -> Self {
        Self::bytes(&file.name, file.text)
    }
}

impl Opened {
    fn new(mut raw: Box<dyn Seekable>) -> io::Result<Self> {
        const GZIP: &[u8] = b"\x1f\x8b";
        const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
        let size = raw.seek(io::SeekFrom::End(0))?;
        raw.rewind()?;
        let mut magic = Vec::new();
        raw.by_ref().take(ZSTD.len() as u64).read_to_end(&mut magic)?;
        raw.rewind()?;
        let (mut rest, size): (Box<dyn Read>, _) = if magic.starts_with(GZIP) {
            (Box::new(flate2::read::MultiGzDecoder::new(raw)), None)
        } else if magic == ZSTD {
            (Box::new(zstd::Decoder::new(raw)?), None)
        } else {
            (raw, Some(size))
        };
        let mut head = Vec::new();
        rest.by_ref().take(HEAD).read_to_end(&mut head)?;
        Ok(Self { head, rest, size })
    }

    pub fn into_stream(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    pub fn into_bytes(self, name: &str) -> Result<Vec<u8>, Error> {
        let size = self.size.unwrap_or(0).min(LARGEST_FILE + 1);
        read_all(name, self.into_stream(), size)
    }
}
