//! A lock between processes. On a drive that has no locks, it holds nobody back.

use crate::error::{Result, at_path};
use fs4::FileExt;
use std::fs::File;
use std::path::Path;

/// It lasts until it is dropped, or its process ends in whatever way.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits until nobody else has it.
    pub fn take(path: &Path) -> Result<Lock> {
        let file = File::create(path).map_err(at_path(path))?;
        let _ = FileExt::lock(&file);
        Ok(Lock { _file: file })
    }
}
