use csv_core::{ReadRecordResult, ReaderBuilder};

/// Walks the records of delimited text, skipping those in which every field is blank.
pub(super) struct Records<'a> {
    parser: csv_core::Reader,
    input: &'a [u8],
    /// Where the current record starts, give or take line ends, and where the next does.
    start: usize,
    position: usize,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    width: usize,
    /// Whether the input ended inside quotes.
    pub unclosed: bool,
}

impl<'a> Records<'a> {
    pub fn new(input: &'a [u8], delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            parser,
            input,
            start: 0,
            position: 0,
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            width: 0,
            unclosed: false,
        }
    }

    /// Moves to the next record, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        while self.read() {
            let content = &self.bytes[..self.ends[self.width - 1]];
            if content.iter().any(|byte| !byte.is_ascii_whitespace()) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn read(&mut self) -> bool {
        self.start = self.position;
        self.width = 0;
        let (mut written, mut padded) = (0, false);
        loop {
            // One more line end closes a last record that lacks it, but not an open quote.
            let at_end = self.position == self.input.len();
            let rest = if at_end { b"\n" } else { &self.input[self.position..] };
            let (result, read, bytes, fields) = self.parser.read_record(
                rest,
                &mut self.bytes[written..],
                &mut self.ends[self.width..],
            );
            self.position += if at_end { 0 } else { read };
            padded |= at_end && read > 0;
            written += bytes;
            self.width += fields;
            match result {
                ReadRecordResult::Record => return true,
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty if !padded => {}
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {
                    self.unclosed = written > 0;
                    return false;
                }
            }
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn field(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[index]]
    }

    /// Adds empty fields, up to `width`.
    pub fn pad(&mut self, width: usize) {
        if self.width < width {
            let end = self.ends[self.width - 1];
            self.ends.resize(self.ends.len().max(width), 0);
            self.ends[self.width..width].fill(end);
            self.width = width;
        }
    }

    /// The width without blank fields at the end.
    pub fn filled_width(&self) -> usize {
        (0..self.width)
            .rfind(|&index| !self.field(index).trim_ascii().is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The offset of the current record.
    pub fn start(&self) -> usize {
        self.start
            + self.input[self.start..].iter().take_while(|byte| b"\r\n".contains(byte)).count()
    }

    /// The offset just after it.
    pub fn end(&self) -> usize {
        self.position
    }
}
