//! Walks a Parquet file's footer, in Thrift's compact protocol, without keeping any of it. The
//! decoder allocates whatever a list says it holds, and running out of memory cannot be caught.

/// No footer nests half as deep.
const DEEPEST: usize = 32;
const STOP: u8 = 0;
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;
/// A list's size of this much follows its header, and a smaller one is within it.
const LONG_LIST: u8 = 15;

/// Whether the footer holds all that it says it does.
pub(super) fn is_whole(file: &[u8]) -> bool {
    let walk = || {
        let (rest, length) = file.strip_suffix(b"PAR1")?.split_last_chunk()?;
        let start = rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?;
        Footer(&rest[start..]).value(STRUCT, DEEPEST)
    };
    walk().is_some()
}

/// The bytes that are left.
struct Footer<'a>(&'a [u8]);

impl Footer<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn skip(&mut self, bytes: usize) -> Option<()> {
        self.0.split_off(..bytes).map(drop)
    }

    /// Seven bits to a byte, whose eighth says that more follow.
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Some(number);
            }
        }
        None
    }

    /// Every value takes at least a byte, so a list that is too long soon runs out.
    fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        match kind {
            TRUE | FALSE | BYTE => self.skip(1),
            I16..=I64 => self.number().map(drop),
            DOUBLE => self.skip(size_of::<f64>()),
            BINARY => self.number().and_then(|length| self.skip(length.try_into().ok()?)),
            LIST => {
                let (size, kind) = halves(self.byte()?);
                let size = if size == LONG_LIST { self.number()? } else { size.into() };
                (0..size).try_for_each(|_| self.value(kind, depth))
            }
            STRUCT => self.members(depth),
            _ => None,
        }
    }

    fn members(&mut self, depth: usize) -> Option<()> {
        loop {
            let (step, kind) = halves(self.byte()?);
            if kind == STOP {
                return Some(());
            }
            // A member's number follows unless it is a small step from the last.
            if step == 0 {
                self.number()?;
            }
            // A truth value is told by its kind alone.
            if kind != TRUE && kind != FALSE {
                self.value(kind, depth)?;
            }
        }
    }
}

fn halves(byte: u8) -> (u8, u8) {
    (byte >> 4, byte & 0x0f)
}
