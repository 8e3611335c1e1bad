//! Results that depend only on the libraries, kept under a hash of all that went into them.

use crate::error::{Result, at_path};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Past this many bytes, the entries that were used longest ago go.
const SIZE_LIMIT: u64 = 1 << 30;
const AGE_LIMIT: Duration = Duration::from_secs(14 * 24 * 3600);
/// Another bundler may be reading an entry that was used this recently.
const IN_USE: Duration = Duration::from_secs(600);
/// The file whose time tells when an entry was last used.
const STAMP: &str = "used";

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Stands for the bundler's own code, in the key of what depends on that.
pub fn own_identity() -> Option<SystemTime> {
    std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok()
}

pub struct Cache {
    dir: PathBuf,
}

impl Cache {
    /// Opens the cache in a folder, and removes what has piled up there.
    pub fn open(dir: PathBuf) -> Result<Cache> {
        fs::create_dir_all(&dir).map_err(at_path(&dir))?;
        let cache = Cache { dir };
        let swept = cache.dir.join(STAMP);
        if age(&swept).is_none_or(|age| age > IN_USE) {
            File::create(&swept).map_err(at_path(&swept))?;
            cache.sweep(SIZE_LIMIT);
        }
        Ok(cache)
    }

    /// The folder of an entry. If there is none, `make` fills it, and no one sees it half made.
    pub fn entry(&self, key: u64, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.dir.join(format!("{:016x}", digest((key, env!("CARGO_PKG_VERSION")))));
        if !entry.is_dir() {
            let draft = tempfile::tempdir_in(&self.dir).map_err(at_path(&self.dir))?;
            make(draft.path())?;
            // Another bundler may have got there first, with the same content.
            fs::rename(draft.path(), &entry)
                .or_else(|error| if entry.is_dir() { Ok(()) } else { Err(error) })
                .map_err(at_path(&entry))?;
        }
        let stamp = File::create(entry.join(STAMP));
        stamp.and_then(|file| file.set_modified(SystemTime::now())).map_err(at_path(&entry))?;
        Ok(entry)
    }

    fn sweep(&self, mut room: u64) {
        let dirs = children(&self.dir).filter(|path| path.is_dir());
        let aged = dirs.filter_map(|dir| Some((age(&dir.join(STAMP)).or(age(&dir))?, dir)));
        let mut entries: Vec<(Duration, PathBuf)> = aged.collect();
        entries.sort();
        for (age, dir) in entries {
            let sizes = children(&dir).filter_map(|file| Some(file.metadata().ok()?.len()));
            room = room.saturating_sub(sizes.sum());
            if age > AGE_LIMIT || (room == 0 && age > IN_USE) {
                // Under another name first, so that no entry is ever half there.
                let doomed = dir.with_extension("old");
                let _ = fs::rename(&dir, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
            }
        }
    }
}

fn children(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_entries_go_and_so_do_the_least_used_past_the_size() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().into()).unwrap();
        let entry = |minutes: u64| {
            let fill = |dir: &Path| fs::write(dir.join("data"), [0; 100]).map_err(at_path(dir));
            let entry = cache.entry(minutes, fill).unwrap();
            let used = SystemTime::now() - Duration::from_secs(60 * minutes);
            File::create(entry.join(STAMP)).unwrap().set_modified(used).unwrap();
            entry
        };
        let entries = [1, 20, 30, 15 * 24 * 60].map(entry);
        let left = || entries.each_ref().map(|entry| entry.exists());
        cache.sweep(1000);
        assert_eq!(left(), [true, true, true, false]);
        cache.sweep(250);
        assert_eq!(left(), [true, true, false, false]);
        cache.sweep(0);
        assert_eq!(left(), [true, false, false, false]);
    }

    #[test]
    fn an_entry_is_made_once_and_a_failure_leaves_none() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().into()).unwrap();
        let fail = |_: &Path| Err(crate::Error::Build);
        assert!(cache.entry(1, fail).is_err());
        assert!(cache.entry(1, fail).is_err());
        assert_eq!(cache.entry(1, |_| Ok(())).unwrap(), cache.entry(1, fail).unwrap());
    }
}
