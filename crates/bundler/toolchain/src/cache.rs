//! Folders of results, each kept under a hash of all that went into it.

use crate::error::{Error, Result, at_path, read_json, write_json};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

/// When the cache has more bytes than this, the entries that were used longest ago are removed.
const SIZE_LIMIT: u64 = 1 << 30;
const AGE_LIMIT: Duration = Duration::from_secs(14 * 24 * 3600);
/// Another process may be reading an entry that was used this recently.
const IN_USE: Duration = Duration::from_secs(600);
/// The file whose time tells when an entry was last used.
const STAMP: &str = "used";
/// Each entry has a file that describes its other files, so that damage can be seen. Its last line
/// shows that it is complete itself.
const LISTING: &str = "listing";
const LISTING_END: &str = "end\n";
/// How many bytes at each end of a file are checked for damage. Reading all would slow each bundle.
const END_SIZE: u64 = 1024;
const VALUE: &str = "value";

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// When the running executable was built. That is a part of the key of each result that ninebit's
/// own code computes, so that a new ninebit takes none from an old one.
pub fn executable_time() -> Option<SystemTime> {
    time_of(&std::env::current_exe().ok()?)
}

/// When a file was last written, if it is there.
pub fn time_of(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|file| file.modified()).ok()
}

pub struct Cache {
    dir: PathBuf,
    /// The folder in which entries are filled, and to which they are moved for removal. So the
    /// cache never has half an entry.
    scratch: PathBuf,
    /// A lock for each key, so that two threads do not make the same entry.
    turns: Mutex<HashMap<u64, Arc<Mutex<()>>>>,
}

impl Cache {
    /// Opens the cache in a folder, and removes what has piled up there.
    pub fn open(dir: PathBuf, scratch: &Path) -> Result<Cache> {
        fs::create_dir_all(&dir).map_err(at_path(&dir))?;
        let cache = Cache { dir, scratch: scratch.into(), turns: Mutex::default() };
        let swept = cache.dir.join(STAMP);
        if age(&swept).is_none_or(|age| age > IN_USE) {
            File::create(&swept).map_err(at_path(&swept))?;
            cache.sweep(SIZE_LIMIT);
        }
        Ok(cache)
    }

    /// The folder of an entry. If there is none, or it is damaged, `make` fills it.
    pub fn entry<E: From<Error>>(
        &self,
        key: u64,
        make: impl FnOnce(&Path) -> std::result::Result<(), E>,
    ) -> std::result::Result<PathBuf, E> {
        let turn = self.turn_for(key);
        let _turn = turn.lock();
        let old = listing_of(&self.folder_of(key));
        match self.find(key) {
            Some(entry) => Ok(entry),
            None => self.fill(key, &old, make),
        }
    }

    /// The value that is stored under `key`. If there is none, `make` computes it, and may use the
    /// entry's folder for files of its own.
    pub fn value<T: Serialize + DeserializeOwned, E: From<Error>>(
        &self,
        key: impl Hash,
        make: impl FnOnce(&Path) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let store = |dir: &Path| Ok::<_, E>(write_json(&dir.join(VALUE), &make(dir)?)?);
        let entry = self.entry(digest((key, executable_time())), store)?;
        Ok(read_json(&entry.join(VALUE))?)
    }

    /// The folder of an entry, if that is there and is not damaged.
    pub fn find(&self, key: u64) -> Option<PathBuf> {
        let entry = self.folder_of(key);
        (is_intact(&entry) && note_use(&entry).is_ok()).then_some(entry)
    }

    /// Has `make` fill a new folder, which takes the place of any that the key had.
    pub fn replace<E: From<Error>>(
        &self,
        key: u64,
        make: impl FnOnce(&Path) -> std::result::Result<(), E>,
    ) -> std::result::Result<PathBuf, E> {
        self.fill(key, &listing_of(&self.folder_of(key)), make)
    }

    /// Has `make` fill a new entry for `key`. `old` is the listing that the key's entry had before,
    /// by which a change by another process is noticed.
    fn fill<E: From<Error>>(
        &self,
        key: u64,
        old: &str,
        make: impl FnOnce(&Path) -> std::result::Result<(), E>,
    ) -> std::result::Result<PathBuf, E> {
        let entry = self.folder_of(key);
        let draft = tempfile::tempdir_in(&self.scratch).map_err(at_path(&self.scratch))?;
        make(draft.path())?;
        let listing = String::from_iter(children(draft.path()).filter_map(|it| describe(&it)));
        fs::write(draft.path().join(LISTING), listing + LISTING_END)
            .map_err(at_path(draft.path()))?;
        // If another process has made the entry meanwhile, that one stays, as it may be in use.
        if listing_of(&entry) == old {
            self.remove(&entry);
        }
        fs::rename(draft.path(), &entry)
            .or_else(|error| if is_intact(&entry) { Ok(()) } else { Err(error) })
            .map_err(at_path(&entry))?;
        // This fails if another process replaces the entry just now. That process then notes a use
        // itself.
        let _ = note_use(&entry);
        Ok(entry)
    }

    fn turn_for(&self, key: u64) -> Arc<Mutex<()>> {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        turns.entry(key).or_default().clone()
    }

    fn folder_of(&self, key: u64) -> PathBuf {
        self.dir.join(format!("{:016x}", digest((key, env!("CARGO_PKG_VERSION")))))
    }

    fn remove(&self, entry: &Path) {
        if let Ok(bin) = tempfile::tempdir_in(&self.scratch) {
            let _ = fs::rename(entry, bin.path().join("old"));
        }
    }

    /// Removes the entries that are too old, and those used longest ago until the rest fit into
    /// `room` bytes.
    fn sweep(&self, mut room: u64) {
        let dirs = children(&self.dir).filter(|path| path.is_dir());
        let aged = dirs.filter_map(|dir| Some((age(&dir.join(STAMP)).or(age(&dir))?, dir)));
        let mut entries: Vec<(Duration, PathBuf)> = aged.collect();
        entries.sort();
        for (age, dir) in entries {
            let sizes = children(&dir).filter_map(|file| Some(file.metadata().ok()?.len()));
            room = room.saturating_sub(sizes.sum());
            if age > AGE_LIMIT || (room == 0 && age > IN_USE) {
                self.remove(&dir);
            }
        }
    }
}

/// Whether each file that the entry was made with is still as it was.
fn is_intact(entry: &Path) -> bool {
    let is_unchanged = |line: &str| {
        let name = line.split('/').next().unwrap_or(line);
        describe(&entry.join(name)).is_some_and(|now| now == line)
    };
    let listing = listing_of(entry);
    listing.strip_suffix(LISTING_END).is_some_and(|it| it.split_inclusive('\n').all(is_unchanged))
}

fn listing_of(entry: &Path) -> String {
    fs::read_to_string(entry.join(LISTING)).unwrap_or_default()
}

fn note_use(entry: &Path) -> std::io::Result<()> {
    File::create(entry.join(STAMP))?.set_modified(SystemTime::now())
}

/// A line with a file's name, size and time, and a digest of its first and last bytes. The digest
/// is needed because after a crash a file can have its size and time, but only zeros from some
/// point on.
fn describe(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let mut file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let time = time_of(path)?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let mut ends = Vec::new();
    for start in [0, size.saturating_sub(END_SIZE)] {
        file.seek(SeekFrom::Start(start)).ok()?;
        (&file).take(END_SIZE).read_to_end(&mut ends).ok()?;
    }
    Some(format!("{name}/{size}/{}/{}\n", time.as_nanos(), digest(ends)))
}

pub fn children(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn age(path: &Path) -> Option<Duration> {
    Some(time_of(path)?.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_entries_go_and_so_do_the_least_used_past_the_size() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().join("cache"), dir.path()).unwrap();
        let entry = |minutes: u64| {
            let fill = |dir: &Path| fs::write(dir.join("data"), [0; 1000]).map_err(at_path(dir));
            let entry = cache.entry(minutes, fill).unwrap();
            let used = SystemTime::now() - Duration::from_secs(60 * minutes);
            File::create(entry.join(STAMP)).unwrap().set_modified(used).unwrap();
            entry
        };
        let entries = [1, 20, 30, 15 * 24 * 60].map(entry);
        let left = || entries.each_ref().map(|entry| entry.exists());
        cache.sweep(10_000);
        assert_eq!(left(), [true, true, true, false]);
        cache.sweep(2500);
        assert_eq!(left(), [true, true, false, false]);
        cache.sweep(0);
        assert_eq!(left(), [true, false, false, false]);
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().join("cache"), dir.path()).unwrap();
        let fill = |dir: &Path| fs::write(dir.join("data"), "right").map_err(at_path(dir));
        let damages: [fn(&Path) -> std::io::Result<()>; 4] = [
            |entry| fs::write(entry.join("data"), "r"),
            |entry| {
                let time = time_of(&entry.join("data")).unwrap();
                fs::write(entry.join("data"), [0; 5])?;
                File::options().write(true).open(entry.join("data"))?.set_modified(time)
            },
            |entry| fs::remove_file(entry.join("data")),
            |entry| fs::write(entry.join(LISTING), ""),
        ];
        for damage in damages {
            damage(&cache.entry(1, fill).unwrap()).unwrap();
            assert!(cache.entry(1, |_| Err(Error::TooManyRuns { limit: 0 })).is_err());
            assert_eq!(fs::read(cache.entry(1, fill).unwrap().join("data")).unwrap(), b"right");
        }
    }

    #[test]
    fn a_replaced_entry_has_only_its_new_files() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().join("cache"), dir.path()).unwrap();
        assert_eq!(cache.find(1), None);
        for name in ["old", "new"] {
            cache.replace(1, |dir| fs::write(dir.join(name), "").map_err(at_path(dir))).unwrap();
        }
        let entry = cache.find(1).unwrap();
        assert!(entry.join("new").exists() && !entry.join("old").exists());
    }

    #[test]
    fn an_entry_is_made_once_and_a_failure_leaves_none() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path().join("cache"), dir.path()).unwrap();
        let fail = |_: &Path| Err(Error::TooManyRuns { limit: 0 });
        assert!(cache.entry(1, fail).is_err());
        assert!(cache.entry(1, fail).is_err());
        assert_eq!(cache.entry(1, |_| Result::Ok(())).unwrap(), cache.entry(1, fail).unwrap());
    }
}
