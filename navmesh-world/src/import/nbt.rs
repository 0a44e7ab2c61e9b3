//! Java Edition's NBT, read in place. Nothing is allocated, so a declared size cannot cost memory, and
//! tags that nobody asks for are only stepped over.

/// The deepest nesting, which is Minecraft's own limit.
const MAX_DEPTH: usize = 512;

const END: u8 = 0;
const BYTE: u8 = 1;
const SHORT: u8 = 2;
const INT: u8 = 3;
const LONG: u8 = 4;
const BYTE_ARRAY: u8 = 7;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const INT_ARRAY: u8 = 11;
const LONG_ARRAY: u8 = 12;

/// A value that has been checked to be whole.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    kind: u8,
    payload: &'a [u8],
}

/// Checks a whole document, and gives its root compound.
pub(super) fn parse(bytes: &[u8]) -> Result<Tag<'_>, String> {
    let mut rest = bytes;
    let mut root = || {
        if take(&mut rest, 1)? != [COMPOUND] {
            return Err(Fault::NoRoot);
        }
        string(&mut rest)?;
        value(&mut rest, COMPOUND)
    };
    root().map_err(|fault| {
        let at = bytes.len() - rest.len();
        match fault {
            Fault::NoRoot => "it is not NBT: it does not start with a compound".into(),
            Fault::Short(wanted) => {
                format!("the NBT needs {wanted} bytes at byte {at}, and {} are left", rest.len())
            }
            Fault::Negative(length) => format!("the NBT has a length of {length} before byte {at}"),
            Fault::Kind(kind) => format!("the NBT has a value of the unknown type {kind} at byte {at}"),
            Fault::Deep => format!("the NBT is nested deeper than the limit of {MAX_DEPTH}"),
        }
    })
}

impl<'a> Tag<'a> {
    /// A compound's members; nothing for any other value.
    pub fn entries(self) -> impl Iterator<Item = (&'a [u8], Tag<'a>)> {
        let mut rest = if self.is_compound() { self.payload } else { &[] };
        std::iter::from_fn(move || {
            let kind = *rest.split_off_first().filter(|&&kind| kind != END)?;
            Some((string(&mut rest).ok()?, value(&mut rest, kind).ok()?))
        })
    }

    /// Several members of a compound, in one pass over it.
    pub fn fields<const N: usize>(self, names: [&str; N]) -> [Option<Tag<'a>>; N] {
        let mut found = [None; N];
        for (name, tag) in self.entries() {
            if let Some(index) = names.iter().position(|wanted| wanted.as_bytes() == name) {
                found[index] = Some(tag);
            }
        }
        found
    }

    pub fn get(self, name: &str) -> Option<Tag<'a>> {
        self.entries().find(|(key, _)| *key == name.as_bytes()).map(|(_, tag)| tag)
    }

    /// A list's items.
    pub fn items(self) -> Option<impl Iterator<Item = Tag<'a>>> {
        let (&[kind, ..], mut rest) = self.payload.split_first_chunk::<5>().filter(|_| self.kind == LIST)?;
        Some(std::iter::from_fn(move || if rest.is_empty() { None } else { value(&mut rest, kind).ok() }))
    }

    pub fn is_compound(self) -> bool {
        self.kind == COMPOUND
    }

    /// An integer of any width that fits.
    pub fn int(self) -> Option<i32> {
        match (self.kind, self.payload) {
            (BYTE, &[byte]) => Some((byte as i8).into()),
            (SHORT, &[high, low]) => Some(i16::from_be_bytes([high, low]).into()),
            (INT, bytes) => Some(i32::from_be_bytes(bytes.try_into().ok()?)),
            (LONG, bytes) => i64::from_be_bytes(bytes.try_into().ok()?).try_into().ok(),
            _ => None,
        }
    }

    /// A short, read as unsigned, or any other integer.
    pub fn unsigned(self) -> Option<i32> {
        self.int().map(|value| if self.kind == SHORT { value & 0xffff } else { value })
    }

    /// Three integers: a list, an array, or a compound of `x`, `y` and `z`.
    pub fn triple(self) -> Option<[i32; 3]> {
        let [x, y, z] = match self.kind {
            COMPOUND => self.fields(["x", "y", "z"]).map(|tag| tag?.int()),
            INT_ARRAY => <[[u8; 4]; 3]>::try_from(self.payload[4..].as_chunks().0)
                .ok()?
                .map(i32::from_be_bytes)
                .map(Some),
            _ => {
                let mut items = self.items()?;
                let three = [(); 3].map(|()| items.next()?.int());
                items.next().is_none().then_some(three)?
            }
        };
        Some([x?, y?, z?])
    }

    /// A string that is plain UTF-8, as every block's name is.
    pub fn text(self) -> Option<&'a str> {
        std::str::from_utf8(self.payload.get(2..).filter(|_| self.kind == STRING)?).ok()
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        self.payload.get(4..).filter(|_| self.kind == BYTE_ARRAY)
    }

    /// A long array's items, each big-endian.
    pub fn longs(self) -> Option<&'a [[u8; 8]]> {
        Some(self.payload.get(4..).filter(|_| self.kind == LONG_ARRAY)?.as_chunks().0)
    }

    /// The bytes that encode it.
    pub fn encoded(self) -> &'a [u8] {
        self.payload
    }
}

/// Why bytes are not NBT.
enum Fault {
    NoRoot,
    Short(usize),
    Negative(i32),
    Kind(u8),
    Deep,
}

#[inline]
fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], Fault> {
    rest.split_off(..count).ok_or(Fault::Short(count))
}

#[inline]
fn string<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Fault> {
    let length = take(rest, 2)?;
    take(rest, usize::from(length[0]) << 8 | usize::from(length[1]))
}

fn length(rest: &mut &[u8]) -> Result<usize, Fault> {
    let bytes = take(rest, 4)?;
    let length = i32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
    length.try_into().map_err(|_| Fault::Negative(length))
}

fn value<'a>(rest: &mut &'a [u8], kind: u8) -> Result<Tag<'a>, Fault> {
    let start = *rest;
    skip(rest, kind, 0)?;
    Ok(Tag { kind, payload: &start[..start.len() - rest.len()] })
}

/// The bytes that a byte, short, int, long, float or double takes.
fn number_width(kind: u8) -> Option<usize> {
    [None, Some(1), Some(2), Some(4), Some(8), Some(4), Some(8)].get(usize::from(kind)).copied().flatten()
}

/// Steps over one value.
fn skip(rest: &mut &[u8], kind: u8, depth: usize) -> Result<(), Fault> {
    let bytes = match kind {
        STRING => return string(rest).map(drop),
        BYTE_ARRAY => length(rest)?,
        INT_ARRAY => length(rest)?.saturating_mul(4),
        LONG_ARRAY => length(rest)?.saturating_mul(8),
        LIST | COMPOUND if depth == MAX_DEPTH => return Err(Fault::Deep),
        LIST => {
            let kind = take(rest, 1)?[0];
            let count = length(rest)?;
            match number_width(kind) {
                Some(width) => count.saturating_mul(width),
                None => return (0..count).try_for_each(|_| skip(rest, kind, depth + 1)),
            }
        }
        COMPOUND => loop {
            let kind = take(rest, 1)?[0];
            if kind == END {
                return Ok(());
            }
            string(rest)?;
            if kind == STRING {
                string(rest)?;
            } else {
                skip(rest, kind, depth + 1)?;
            }
        },
        _ => number_width(kind).ok_or(Fault::Kind(kind))?,
    };
    take(rest, bytes).map(drop)
}
