//! Tells how a file is encoded from its first bytes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A workbook, or a harness's archive.
    Zip,
    Xls,
    Parquet,
    ArrowFile,
    ArrowStream,
    Text,
}

impl Kind {
    pub fn of(head: &[u8]) -> Self {
        const MARKS: [(&[u8], Kind); 5] = [
            (b"PK\x03\x04", Kind::Zip),
            (b"\xd0\xcf\x11\xe0", Kind::Xls),
            (b"PAR1\x15", Kind::Parquet),
            (b"ARROW1\0", Kind::ArrowFile),
            (b"\xff\xff\xff\xff", Kind::ArrowStream),
        ];
        let marked = MARKS.into_iter().find(|(mark, _)| head.starts_with(mark));
        marked.map_or(Self::Text, |(_, kind)| kind)
    }
}
