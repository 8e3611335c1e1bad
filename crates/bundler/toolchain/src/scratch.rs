//! Folders for temporary files, and the sweeping of those that a killed run has left.

use crate::cache::children;
use fs4::FileExt;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::TempDir;

const PREFIX: &str = ".tmp";

/// The shared lock that this process holds in each folder in which it has made temporary ones. That
/// keeps other processes from removing them, until this one ends in whatever way.
static LOCKS: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());

/// A new folder in `parent`. If no other process uses `parent`, the first call removes the old ones.
pub fn create(parent: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(parent)?;
    let mut locks = LOCKS.lock().unwrap_or_else(PoisonError::into_inner);
    let path = parent.join("lock");
    // `cargo clean` may have removed the file that was locked.
    if !locks.contains_key(parent) || !path.exists() {
        let lock = File::create(path)?;
        if FileExt::try_lock(&lock).is_ok() {
            let is_ours = |dir: &PathBuf| {
                dir.file_name().is_some_and(|it| it.to_string_lossy().starts_with(PREFIX))
            };
            children(parent).filter(is_ours).for_each(|dir| drop(fs::remove_dir_all(dir)));
            FileExt::unlock(&lock)?;
        }
        // On a drive that has no locks, nothing is ever swept.
        let _ = FileExt::lock_shared(&lock);
        locks.insert(parent.into(), lock);
    }
    tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)
}

/// A new folder in `parent` that nothing removes, for the files of a [`Log`](crate::Log).
pub fn create_lasting(parent: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(parent)?;
    tempfile::Builder::new().prefix("log-").disable_cleanup(true).tempdir_in(parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_temporary_folders_of_ended_runs_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let left_behind = parent.path().join(".tmpOld");
        let log = create_lasting(parent.path());
        let log = log.unwrap().path().to_owned();
        fs::create_dir(&left_behind).unwrap();
        let first = create(parent.path()).unwrap();
        let _second = create(parent.path()).unwrap();
        assert!(!left_behind.exists() && log.exists() && first.path().exists());
    }
}
