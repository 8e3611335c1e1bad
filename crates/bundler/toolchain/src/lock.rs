//! A lock between processes. On a drive that has no locks, it holds nobody back.

use crate::error::{Result, at_path};
use fs4::{FileExt, TryLockError};
use std::fs::File;
use std::path::Path;

/// A lock that is held until it is dropped, or its process ends in whatever way.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock on the file at `path`, and waits if another process has it.
    pub fn take(path: &Path) -> Result<Lock> {
        let file = File::create(path).map_err(at_path(path))?;
        let _ = FileExt::lock(&file);
        Ok(Lock { _file: file })
    }

    /// Opens and locks a file, to be handed to a child process. It stays locked for as long as the
    /// child has it open. Returns `None` if it is locked already.
    pub fn for_a_child(path: &Path) -> Option<File> {
        let mut options = File::options();
        // On Windows a lock ends with the process that took it, so the child could not inherit it.
        // The sole right to open the file does pass to the child.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
        let file = options.read(true).append(true).create(true).open(path).ok()?;
        FileExt::try_lock(&file).is_ok().then_some(file)
    }

    /// Whether a child has the file of [`Lock::for_a_child`] now.
    pub fn is_a_childs(path: &Path) -> bool {
        let is_held =
            |file: File| matches!(FileExt::try_lock_shared(&file), Err(TryLockError::WouldBlock));
        // On Windows the child's file cannot be opened.
        path.exists() && File::open(path).map_or(cfg!(windows), is_held)
    }
}
