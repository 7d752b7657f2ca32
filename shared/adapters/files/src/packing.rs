//! Tells from a file's first bytes how it is packed.

use std::io::{self, Cursor, Read};

use crate::error::Problem;
use crate::stored::Bytes;

/// No more than the shortest useful line of JSON has, since a pipe may be slow to bring the next.
const MAGIC_BYTES: u64 = 6;

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Plain,
    Gzip,
    Xz,
    /// A workbook is one too.
    Zip,
}

impl Packing {
    /// Gives the bytes back whole. A format that farebox does not read is refused by its name.
    pub fn of(mut bytes: Bytes) -> Result<(Self, Bytes), Problem> {
        let mut magic = Vec::new();
        bytes.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic)?;
        let refuse = |words: &str| Err(Problem::Refused(format!("this is {words}")));
        let packing = match magic[..] {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0xfd, b'7', b'z', b'X', b'Z', 0] => Self::Xz,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
                return refuse("compressed with bzip2; unpack it, or pipe in `bzip2 -dc FILE` and name the file `-`");
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                return refuse(
                    "compressed with Zstandard; unpack it, or pipe in `zstd -dc FILE` and name the file `-`",
                );
            }
            [b'7', b'z', 0xbc, 0xaf, ..] => return refuse("a 7-Zip archive; unpack it"),
            [b'R', b'a', b'r', b'!', 0x1a, 7] => return refuse("a RAR archive; unpack it"),
            [b'P', b'A', b'R', b'1', 0x15, ..] => return refuse("a Parquet file; export it as CSV"),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return refuse("an .xls workbook, or one with a password; save it as .xlsx or CSV, without a password");
            }
            [b'%', b'P', b'D', b'F', b'-', _] => return Err(Problem::Unrelated("this is a PDF, not a table".into())),
            _ => Self::Plain,
        };
        Ok((packing, Box::new(Cursor::new(magic).chain(bytes))))
    }
}

/// A tar archive has no mark at its start, and shows only once it is decompressed.
pub(crate) fn refuse_tar(head: &[u8]) -> Result<(), Problem> {
    match head.get(257..263) {
        Some(b"ustar\0" | b"ustar ") if head[..257].contains(&0) => {
            Err(Problem::Refused("this is a tar archive; unpack it with `tar -xf FILE`".into()))
        }
        _ => Ok(()),
    }
}

pub(crate) fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}
