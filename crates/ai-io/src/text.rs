use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Place};

/// The largest input, in bytes. Offsets into it fit in 32 bits.
pub(crate) const LARGEST_FILE: u64 = 4_000_000_000;
const MEGABYTE: usize = 1_000_000;
/// The bytes between two reports of progress.
const CHUNK: u64 = 16 * MEGABYTE as u64;

/// The content of a file, decoded from whatever encoding it was saved in.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl TextFile {
    /// Reads a file.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read, is larger than 4 GB, or is not text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let unreadable = |cause| Error::Unreadable { file: name.clone(), cause };
        let file = File::open(&path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        Self::from_bytes(&name, read_all(&name, file, size)?)
    }

    /// Reads a stream, such as standard input, to its end.
    ///
    /// # Errors
    ///
    /// As for [`TextFile::read`].
    pub fn from_stream(name: &str, stream: impl Read) -> Result<Self, Error> {
        Self::from_bytes(name, read_all(name, stream, 0)?)
    }

    /// Decodes the content of a file.
    ///
    /// # Errors
    ///
    /// As for [`TextFile::read`].
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let text = decode(name, bytes.into())?;
        check_size(name, text.len() as u64)?;
        Ok(Self { name: name.to_owned(), text })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its content.
    pub fn text(&self) -> &str {
        &self.text
    }
}

fn check_size(name: &str, size: u64) -> Result<(), Error> {
    if size > LARGEST_FILE {
        Err(Error::file(
            name,
            "the file is larger than the limit of 4 GB; leave out the columns that are not needed",
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn read_all(name: &str, stream: impl Read, size: u64) -> Result<Vec<u8>, Error> {
    check_size(name, size)?;
    let unreadable = |cause| Error::Unreadable { file: name.to_owned(), cause };
    if let Some(shortage) = ai_core::memory::shortage(size as f64) {
        return Err(Error::file(
            name,
            format!("reading it {shortage}; leave out the columns that are not needed"),
        ));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1).map_err(|cause| unreadable(cause.into()))?;
    let mut stream = stream.take(LARGEST_FILE + 1);
    while stream.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(unreadable)? as u64 == CHUNK {
        ai_core::control::report("reading megabytes", bytes.len() / MEGABYTE);
    }
    check_size(name, bytes.len() as u64)?;
    Ok(bytes)
}

/// The library's guess, from the start of what is not ASCII.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector is slow, and learns nothing from ASCII.
    const SAMPLE: usize = 4096;
    // It judges a letter by those before it.
    const CONTEXT: usize = 16;
    // It gives up UTF-8 at one broken byte, so it is fed no further once it has held to it for
    // this many that are not ASCII.
    const CONVINCING: usize = 9;
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(CONTEXT)..];
    let sample = &rest[..rest.len().min(SAMPLE)];
    let pause = (0..sample.len()).filter(|&at| !sample[at].is_ascii()).nth(CONVINCING - 1);
    let (start, more) = sample.split_at(pause.map_or(0, |at| at + 1));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(start, false);
    if start.is_empty() || detector.guess(None, Utf8Detection::Allow) != UTF_8 {
        detector.feed(more, rest.len() <= SAMPLE);
    }
    detector.guess(None, Utf8Detection::Allow)
}

fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Error> {
    let (text, encoding, malformed) = guess(&bytes).decode(&bytes);
    let is_binary = memchr::memchr(0, text.as_bytes()).is_some();
    if malformed && !is_binary && encoding == UTF_8 {
        let before = String::from_utf8_lossy(&bytes[..Encoding::utf8_valid_up_to(&bytes)]);
        let problem = "a character here is cut short or is not UTF-8, unlike the text before it; \
                       mend or remove it, and save the file in UTF-8";
        return Err(Error::record(Place::at_offset(name, &before, before.len()), problem));
    }
    if malformed || is_binary {
        return Err(Error::file(
            name,
            format!(
                "this is not {} text throughout; save it as CSV or JSON in UTF-8",
                encoding.name()
            ),
        ));
    }
    Ok(match text {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    })
}
