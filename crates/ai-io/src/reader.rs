use std::path::Path;

use ai_core::control;
use rayon::prelude::*;

use crate::head::Head;
use crate::input::HEAD;
use crate::kind::Kind;
use crate::logs::{self, Claim, Harness, Log};
use crate::progress::Tally;
use crate::{Error, Input, Table, TextFile, folder, plain, saved_dataset};

/// Opens files and folders as [`Table`]s, telling each format from the content.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) expected: Vec<String>,
    pub(crate) sheet: Option<String>,
    pub(crate) every_sheet: bool,
    pub(crate) without_text: bool,
    pub(crate) hides_variables: bool,
}

/// What a file or a folder holds. Logs become tables together, since their runs are numbered
/// across files.
#[derive(Default)]
struct Contents {
    tables: Vec<Table>,
    logs: Vec<Log>,
    notes: Vec<String>,
}

/// Who wrote a file.
#[derive(Clone, Copy)]
enum Writer {
    Harness(&'static dyn Harness, Claim),
    /// It is a saved report.
    Aieval,
    /// It can only be a plain table.
    Unknown,
}

impl Writer {
    fn of(head: &Head) -> Result<Self, Error> {
        if head.is_report() {
            return Ok(Self::Aieval);
        }
        Ok(match logs::claimant(head)? {
            Some((harness, claim)) => Self::Harness(harness, claim),
            None => Self::Unknown,
        })
    }
}

impl Reader {
    /// A reader that expects no particular columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names columns that the file is likely to have, which tells its header from a title above it.
    #[must_use]
    pub fn expecting<S: AsRef<str>>(mut self, names: impl IntoIterator<Item = S>) -> Self {
        self.expected.extend(names.into_iter().map(|name| name.as_ref().trim().to_lowercase()));
        self
    }

    /// Picks a workbook's sheet by its name, or by its number from 1.
    #[must_use]
    pub fn sheet(self, sheet: &str) -> Self {
        Self { sheet: Some(sheet.to_owned()), ..self }
    }

    /// Stacks all of a workbook's visible sheets that hold the data, with each row's sheet in a
    /// column `sheet`. Nothing changes for a table that has such a column, or for other formats.
    #[must_use]
    pub fn every_sheet(self) -> Self {
        Self { every_sheet: true, ..self }
    }

    /// Leaves out the text and the gold of a log's items, so that memory follows the scores alone.
    #[must_use]
    pub fn without_text(self) -> Self {
        Self { without_text: true, ..self }
    }

    /// Gives digests for the text and the gold of promptfoo's tests, whose variables may hold
    /// keys. Use it wherever those columns could be shown.
    #[must_use]
    pub fn hiding_variables(self) -> Self {
        Self { hides_variables: true, ..self }
    }

    /// Reads a file or a folder.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read, is past a limit, or is in none of the formats.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table, Error> {
        self.read_all(vec![Input::path(path)])
    }

    /// Finds the table in a file that is already read.
    ///
    /// # Errors
    ///
    /// Fails if it is in none of the formats.
    pub fn parse(&self, file: TextFile) -> Result<Table, Error> {
        self.read_all(vec![file.into()])
    }

    /// Reads files and folders into one table, with [`Table::with_file_column`]. Under a
    /// [`Control`](crate::Control) it reports its progress and can be cancelled, as can [`Table::load`].
    ///
    /// ```
    /// use ai_io::{Input, Reader};
    ///
    /// let old = Input::bytes("old.csv", "case,score\na,0\n");
    /// let new = Input::bytes("new.json", r#"[{"case": "a", "score": 1}]"#);
    /// assert_eq!(Reader::new().read_all(vec![old, new])?.names(), ["case", "score", "file"]);
    /// # Ok::<(), ai_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Reader::read`], and if there is no input.
    pub fn read_all(&self, inputs: Vec<Input>) -> Result<Table, Error> {
        let several = inputs.len() > 1;
        let (mut tables, mut logs, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let names: Vec<String> = inputs.iter().map(|input| input.name.clone()).collect();
        let files = Tally::of_files();
        let found = in_parallel(inputs, |input| self.contents(input.settled()?, &files))?;
        for (name, contents) in names.iter().zip(found) {
            // Where a folder is one of several inputs, its files go by its name.
            let origin = several.then(|| name.trim_end_matches(['/', '\\']).to_owned());
            tables
                .extend(contents.tables.into_iter().map(|table| table.with_origin(origin.clone())));
            logs.extend(contents.logs.into_iter().map(|log| (log, origin.clone())));
            notes.extend(contents.notes);
        }
        let all = tables.into_iter().chain(logs::assemble(logs)?).reduce(Table::stack);
        let all = all.ok_or_else(|| Error::file("the input", "name at least one file"))?;
        if self.sheet.is_some() && all.files().all(|file| file.sheet.is_none()) {
            return Err(Error::file(
                &all.to_string(),
                "this is not a workbook, so it has no sheets; leave out --sheet",
            ));
        }
        Ok(all.with_notes(notes).with_file_column())
    }

    fn contents(&self, input: Input, tally: &Tally) -> Result<Contents, Error> {
        if let Some(path) = input.path.as_deref().filter(|path| path.is_dir()) {
            return self.of_folder(&input, path, tally);
        }
        let contents = self.of_file(input)?;
        tally.add(1);
        Ok(contents)
    }

    /// A folder with logs gives only those, since harnesses leave other files beside them.
    fn of_folder(&self, folder: &Input, path: &Path, tally: &Tally) -> Result<Contents, Error> {
        let (mut paths, mut others) = folder::data_files(path, &logs::hidden_names())
            .map_err(|cause| folder.unreadable(cause))?;
        let mut tables = saved_dataset::take(&mut paths, self)?;
        let files = in_parallel(paths, |path| {
            let input = Input::path(path);
            let writer = Writer::of(&Head::new(&input, &input.open()?.head))?;
            Ok((input, writer))
        })?;
        let has_logs =
            files.iter().any(|(_, writer)| matches!(writer, Writer::Harness(_, Claim::Log)));
        let of_harness = files.iter().filter(|(_, writer)| matches!(writer, Writer::Harness(..)));
        let claimed = Vec::from_iter(of_harness.map(|(input, _)| input.name.clone()));
        let mut wanted = Vec::new();
        for (input, writer) in files {
            match writer {
                Writer::Harness(_, Claim::SideFile) if has_logs => {}
                Writer::Unknown if has_logs => others += 1,
                Writer::Aieval => others += 1,
                Writer::Harness(..) | Writer::Unknown => wanted.push((input, writer)),
            }
        }
        let found = in_parallel(wanted, |(input, writer)| {
            let contents = match writer {
                Writer::Harness(harness, claim) => self.of_log(harness, claim, &input)?,
                Writer::Aieval | Writer::Unknown => self.of_file(input)?,
            };
            tally.add(1);
            Ok(contents)
        })?;

        let (mut logs, mut notes) = (Vec::new(), Vec::new());
        if has_logs {
            others += tables.drain(..).count();
        }
        for contents in found {
            tables.extend(contents.tables);
            logs.extend(contents.logs);
        }
        let mut logs = logs::usable(logs, &mut notes);
        logs::list_as_read(claimed, &mut logs);
        let name = &folder.name;
        if tables.is_empty() && logs.is_empty() {
            let why = notes.first().map(|note| format!(" ({})", note.trim_end_matches('.')));
            let why = why.unwrap_or_default();
            let problem = format!(
                "this folder holds no table and no log with scores{why}; name the files to read"
            );
            return Err(Error::file(name, problem));
        }
        if others > 0 {
            let what = if has_logs { "logs" } else { "tables" };
            notes.push(format!(
                "Of the files in {name}, only the {what} were read, which leaves out {others}."
            ));
        }
        Ok(Contents { tables, logs, notes })
    }

    fn of_file(&self, input: Input) -> Result<Contents, Error> {
        let opened = input.open()?;
        let kind = Kind::of(&opened.head);
        // An archive is read out of order, which a compressed stream cannot be.
        if kind == Kind::Zip && opened.size.is_none() {
            return self.of_file(input.with_bytes(opened.into_bytes(&input.name)?));
        }
        let table = match Writer::of(&Head::new(&input, &opened.head))? {
            Writer::Harness(harness, claim) => return self.of_log(harness, claim, &input),
            Writer::Aieval => {
                let problem =
                    "this is a saved report, not data; only `dstudy` reads those, one at a time";
                return Err(Error::file(&input.name, problem));
            }
            Writer::Unknown if kind == Kind::Text => {
                let starts_in_ascii = opened.head.first().is_some_and(u8::is_ascii);
                // Bytes in memory are taken without a copy, so only the name and the path are kept.
                let place = input.with_bytes(Vec::new());
                let file = TextFile::from_bytes(&place.name, input.into_bytes(opened)?)?;
                // A byte-order mark hides a log until the text is decoded.
                if !starts_in_ascii && is_log_or_report(&place, &file.text) {
                    return self.of_file(place.with_bytes(file.text.into()));
                }
                plain::of_text(file, self)?
            }
            Writer::Unknown => plain::read(&input, opened, self)?,
        };
        Ok(Contents { tables: vec![table], ..Contents::default() })
    }

    fn of_log(
        &self,
        harness: &dyn Harness,
        claim: Claim,
        input: &Input,
    ) -> Result<Contents, Error> {
        Ok(Contents { logs: harness.read(input, claim, self)?, ..Contents::default() })
    }
}

/// By the start of its decoded text, which is all that a reader can open of it.
fn is_log_or_report(place: &Input, text: &str) -> bool {
    let start = &text.as_bytes()[..text.len().min(HEAD as usize)];
    let input = place.with_bytes(start.to_vec());
    let writer = Writer::of(&Head::new(&input, start));
    matches!(writer, Ok(Writer::Harness(_, Claim::Log) | Writer::Aieval))
}

/// Of several errors it gives the first in order, so that the threads do not decide which.
fn in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    read: impl Fn(T) -> Result<U, Error> + Sync,
) -> Result<Vec<U>, Error> {
    let unless_cancelled = |item| {
        control::checkpoint();
        read(item)
    };
    let results: Vec<_> = items.into_par_iter().map(unless_cancelled).collect();
    results.into_iter().collect()
}
