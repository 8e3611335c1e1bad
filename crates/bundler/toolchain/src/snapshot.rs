//! Some files, and what they held at one moment.

use crate::cache::digest;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::{DirEntry, WalkDir};

/// A set of files to watch for changes. They need not exist yet. Within a folder, hidden files and
/// other packages do not count.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Folders whose Rust and TOML files count.
    pub packages: BTreeSet<PathBuf>,
    /// Files, and folders of which every file counts.
    pub paths: BTreeSet<PathBuf>,
    /// Files and folders that do not count although they are within the above, such as the target
    /// folder.
    pub outputs: BTreeSet<PathBuf>,
}

/// The files of a scope, by their real paths.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub scope: Scope,
    pub stamps: BTreeMap<PathBuf, Stamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub time: SystemTime,
    size: u64,
    /// A digest, if the file was read.
    pub content: Option<u64>,
}

impl Scope {
    /// Reads each file, to remember its content.
    pub fn snapshot(self) -> Snapshot {
        let stamps = self.stamps(content_of);
        Snapshot { scope: self, stamps }
    }

    /// Each file's time and size, which is quick enough for looking many times a second.
    pub fn glance(&self) -> BTreeMap<PathBuf, Stamp> {
        self.stamps(|_| None)
    }

    /// A stamp for each file. A file whose name is not Unicode gets none, as JSON could not hold
    /// the name.
    fn stamps(&self, content: impl Fn(&Path) -> Option<u64>) -> BTreeMap<PathBuf, Stamp> {
        let outputs = Vec::from_iter(self.outputs.iter().flat_map(|path| path.canonicalize()));
        let is_foreign = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_package = entry.file_type().is_dir() && entry.path().join("Cargo.toml").exists();
            entry.depth() > 0
                && (is_hidden || is_package || outputs.iter().any(|it| it == entry.path()))
        };
        let files_in = |root: PathBuf| {
            let entries = WalkDir::new(root).follow_links(true).into_iter();
            let entries = entries.filter_entry(|entry| !is_foreign(entry)).flatten();
            entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
        };
        let [packages, paths] = [&self.packages, &self.paths]
            .map(|roots| roots.iter().flat_map(|root| root.canonicalize()).flat_map(files_in));
        let code =
            packages.filter(|it| it.extension().is_some_and(|it| it == "rs" || it == "toml"));
        let stamp = |path: PathBuf| {
            let file = path.to_str().and_then(|path| fs::metadata(path).ok())?;
            let stamp =
                Stamp { time: file.modified().ok()?, size: file.len(), content: content(&path) };
            Some((path, stamp))
        };
        BTreeSet::from_iter(code.chain(paths)).into_iter().filter_map(stamp).collect()
    }
}

impl Snapshot {
    /// A file that has other content now, or has come or gone.
    pub fn change(&self) -> Option<PathBuf> {
        self.change_by(|_, _| true)
    }

    /// Like [`Snapshot::change`], but quicker: a file that still has its time and size is taken to
    /// be unchanged.
    pub fn evident_change(&self) -> Option<PathBuf> {
        self.change_by(|old, now| (old.time, old.size) != (now.time, now.size))
    }

    fn change_by(&self, is_read: impl Fn(&Stamp, &Stamp) -> bool) -> Option<PathBuf> {
        let now = self.scope.glance();
        let differs = |path: &&PathBuf| match (self.stamps.get(*path), now.get(*path)) {
            (Some(old), Some(now)) => is_read(old, now) && content_of(path) != old.content,
            _ => true,
        };
        let gone = self.stamps.keys().filter(|it| !now.contains_key(*it));
        now.keys().chain(gone).find(differs).cloned()
    }

    /// Adds the files of a later snapshot. A file that is in both keeps its earlier stamp.
    pub fn extend(&mut self, later: Snapshot) {
        self.scope.packages.extend(later.scope.packages);
        self.scope.paths.extend(later.scope.paths);
        self.scope.outputs.extend(later.scope.outputs);
        for (path, stamp) in later.stamps {
            self.stamps.entry(path).or_insert(stamp);
        }
    }
}

fn content_of(file: &Path) -> Option<u64> {
    fs::read(file).ok().map(digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_one_of_content_whatever_the_time() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let write = |name: &str, text: &str, time: SystemTime| {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
            fs::File::options()
                .write(true)
                .open(root.join(name))
                .unwrap()
                .set_modified(time)
                .unwrap();
        };
        write("a.rs", "1", SystemTime::UNIX_EPOCH);
        let [packages, paths, outputs] = ["", "data", "out"].map(|it| [root.join(it)].into());
        let snapshot = Scope { packages, paths, outputs }.snapshot();
        for name in ["a.rs", "a.txt", ".b.rs", "out/c.rs", "inner/Cargo.toml"] {
            write(name, "1", SystemTime::now());
        }
        assert_eq!(snapshot.change(), None);
        write("a.rs", "2", SystemTime::UNIX_EPOCH);
        assert_eq!((snapshot.change(), snapshot.evident_change()), (Some(root.join("a.rs")), None));
        fs::remove_file(root.join("a.rs")).unwrap();
        assert_eq!(snapshot.evident_change(), Some(root.join("a.rs")));
        write("data/new.txt", "", SystemTime::UNIX_EPOCH);
        assert_eq!(snapshot.evident_change(), Some(root.join("data/new.txt")));
    }
}
