//! The text in case files and in what programs print.

use crate::error::{Result, at_path};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

const TAIL_SIZE: u64 = 64 << 10;

/// Copies a case file as a judge would have it. This undoes what editors and PowerShell do: UTF-16,
/// a byte order mark, CRLF, and no newline at the end.
pub fn copy_clean(source: impl Read, copy: impl Write) -> io::Result<()> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut source = BufReader::new(decoded);
    let mut copy = BufWriter::new(copy);
    let mut line = vec![];
    while source.read_until(b'\n', &mut line)? > 0 {
        let ([text @ .., b'\r', b'\n'] | [text @ .., b'\n'] | text) = &line[..];
        copy.write_all(text)?;
        copy.write_all(b"\n")?;
        line.clear();
    }
    copy.flush()
}

/// Makes `copy` a clean copy of `source`, or empty if there is none.
pub(crate) fn stage(source: Option<&Path>, copy: &Path) -> Result<()> {
    let copy = File::create(copy).map_err(at_path(copy))?;
    let Some(source) = source else { return Ok(()) };
    File::open(source).and_then(|file| copy_clean(file, copy)).map_err(at_path(source))
}

/// The end of a text that may be very long.
#[derive(Clone, Debug, Default)]
pub struct Tail {
    /// Its last 64 KiB.
    pub bytes: Vec<u8>,
    /// The size of all of it.
    pub size: u64,
}

impl Tail {
    /// Reads the end of a file.
    pub fn of(path: &Path) -> Result<Tail> {
        let read = || {
            let mut file = File::open(path)?;
            let mut bytes = Vec::new();
            let size = file.metadata()?.len();
            file.seek(SeekFrom::Start(size.saturating_sub(TAIL_SIZE)))?;
            file.take(TAIL_SIZE).read_to_end(&mut bytes)?;
            Ok(Tail { bytes, size })
        };
        read().map_err(at_path(path))
    }
}

#[cfg(test)]
mod tests {
    fn clean(bytes: &[u8]) -> Vec<u8> {
        let mut copy = Vec::new();
        super::copy_clean(bytes, &mut copy).unwrap();
        copy
    }

    #[test]
    fn a_file_is_the_same_however_it_was_saved() {
        let saved = "\u{feff}é 1\r\n\r\n2";
        let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect();
        for bytes in [Vec::from(saved), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(clean(&bytes), "é 1\n\n2\n".as_bytes());
        }
    }

    #[test]
    fn other_bytes_are_kept() {
        for bytes in [&b""[..], b"\n", b"a\xE9 \rb\n"] {
            assert_eq!(clean(bytes), bytes);
        }
    }
}
