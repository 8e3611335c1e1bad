//! Names that are safe for a file or a folder on any system.

use crate::terminal::plain;
use anyhow::{Result, ensure};

/// An id becomes a file name, a folder name and a package name, on any system.
pub fn check_id(id: &str) -> Result<()> {
    let is_plain = id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.chars().all(fits_id);
    ensure!(
        is_plain && id.len() <= 64,
        "`{}` is no safe id: use up to 64 letters, digits, `_` and `-`, starting with a letter or digit",
        plain(id)
    );
    ensure!(!is_reserved(id), "`{id}` is no safe id: Windows reserves the name");
    Ok(())
}

pub fn fits_id(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

/// Whether Windows takes the name for a device.
pub fn is_reserved(name: &str) -> bool {
    matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}
