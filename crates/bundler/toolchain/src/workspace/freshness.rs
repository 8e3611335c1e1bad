//! Keeps cargo from taking an old build for the code that is there now.
//!
//! Cargo goes by the times of files, so it misses `mv older.rs main.rs`. And under one target folder
//! it takes two workspaces' packages of one name and path for the same. So each local package has a
//! [`Record`] of what its files held before it was built, and a package with a change that cargo
//! would miss is removed with `cargo clean`.

use crate::cache::time_of;
use crate::error::{Error, Result, at_path, read_json, write, write_json};
use crate::snapshot::{Scope, Snapshot, Stamp};
use cargo_metadata::Package;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// An empty file that is written after each build, and removed before the next. So a source that is
/// newer than it is newer than every build.
const IDLE_SINCE: &str = "idle-since";

/// The records of the packages of one build, from before it to after it.
pub struct Records<'w> {
    dir: PathBuf,
    records: Vec<(&'w Package, Record)>,
    /// The files of all these packages, as they were before the build.
    seen: BTreeMap<PathBuf, Stamp>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Record {
    manifest: PathBuf,
    /// The package's code, and each other path that a build of it has read. A file that was not seen
    /// before that build has no stamp, and so counts as changed.
    sources: Snapshot,
    /// Whether the list of what the last build read is incomplete. The package then counts as
    /// changed.
    is_partial: bool,
}

/// What a build has read.
pub struct Reads {
    /// All those files, as they are now.
    pub inputs: Snapshot,
    /// The ones that may have changed during the build: they differ from before it, or were not
    /// known then.
    pub changed: BTreeSet<PathBuf>,
}

impl<'w> Records<'w> {
    /// Looks at the packages' files, and runs `clean` for each package with a change that cargo would
    /// miss. `dir` has the records of one profile, and no other run may use it meanwhile.
    pub fn before_build(
        dir: &Path,
        packages: &[&'w Package],
        target_dir: &Path,
        mut clean: Command,
    ) -> Result<Records<'w>> {
        let idle_since = time_of(&dir.join(IDLE_SINCE));
        let mut this = Records { dir: dir.into(), records: Vec::new(), seen: BTreeMap::new() };
        let mut outdated = Vec::new();
        let mut changed = Vec::new();
        for &package in packages {
            let old = read_json::<Record>(&this.path_of(package)).ok();
            let old = old.filter(|old| old.manifest == package.manifest_path);
            let record = Record::now(package, old.as_ref(), target_dir);
            let is_missed = match &old {
                Some(old) => {
                    old.is_partial || is_a_change_missed(&old.sources, &record.sources, idle_since)
                }
                None => this.path_of(package).exists(),
            };
            if is_missed {
                outdated.push(format!("--package={}", package.name));
            }
            if old.as_ref() != Some(&record) {
                changed.push(this.records.len());
            }
            this.seen.extend(record.sources.stamps.clone());
            this.records.push((package, record));
        }
        if !outdated.is_empty() {
            let output = clean.args(outdated).output().map_err(at_path(clean.get_program()))?;
            if !output.status.success() {
                return Err(Error::Workspace("cargo cannot remove its outdated builds".into()));
            }
        }
        // The records are saved before the build. Otherwise a build that is killed could leave new
        // artifacts beside the record of older sources, and a return to those would go unnoticed.
        changed.into_iter().try_for_each(|index| this.save(index))?;
        let _ = std::fs::remove_file(dir.join(IDLE_SINCE));
        Ok(this)
    }

    /// Notes the paths that the build has read, which `read_for` lists for each package.
    pub fn after_build(
        &mut self,
        read_for: impl Fn(&Package) -> Option<BTreeSet<PathBuf>>,
    ) -> Result<Reads> {
        let mut all = Snapshot::default();
        let mut changed = BTreeSet::new();
        for index in 0..self.records.len() {
            let (package, record) = &mut self.records[index];
            let old = record.clone();
            let outputs = record.sources.scope.outputs.clone();
            let paths = read_for(package);
            record.is_partial = paths.is_none();
            let read =
                Scope { paths: paths.unwrap_or_default(), outputs, ..Scope::default() }.snapshot();
            record.sources.scope.paths.extend(read.scope.paths.clone());
            for (file, stamp) in &read.stamps {
                if self.seen.get(file).is_some_and(|seen| seen.content == stamp.content) {
                    record.sources.stamps.insert(file.clone(), *stamp);
                } else {
                    record.sources.stamps.remove(file);
                    changed.insert(file.clone());
                }
            }
            if *record != old {
                self.save(index)?;
            }
            all.extend(read);
        }
        write(&self.dir.join(IDLE_SINCE), "")?;
        Ok(Reads { inputs: all, changed })
    }

    /// Every path that some build of the packages has read.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.records.iter().flat_map(|(_, record)| record.sources.scope.paths.clone()).collect()
    }

    /// Writes a record. That need not be atomic: a half-written one cannot be read, and its package
    /// is then built anew.
    fn save(&self, index: usize) -> Result<()> {
        let (package, record) = &self.records[index];
        write_json(&self.path_of(package), record)
    }

    /// The file of a package's record. It is named after the package alone, as cargo's own folders
    /// are, so two packages that cargo would confuse share it.
    fn path_of(&self, package: &Package) -> PathBuf {
        self.dir.join(format!("{}.json", package.name))
    }
}

impl Record {
    fn now(package: &Package, old: Option<&Record>, target_dir: &Path) -> Record {
        let manifest = PathBuf::from(&package.manifest_path);
        let scope = Scope {
            packages: manifest.parent().map(PathBuf::from).into_iter().collect(),
            paths: old.map(|old| old.sources.scope.paths.clone()).unwrap_or_default(),
            outputs: [target_dir.into()].into(),
        };
        Record {
            manifest,
            sources: scope.snapshot(),
            is_partial: old.is_some_and(|old| old.is_partial),
        }
    }
}

/// Whether a file has changed in a way that cargo may not notice. Cargo is sure to notice only a
/// file that is newer than every build, which is the time `idle_since`.
fn is_a_change_missed(old: &Snapshot, now: &Snapshot, idle_since: Option<SystemTime>) -> bool {
    let is_noticed = |stamp: &Stamp| idle_since.is_some_and(|since| stamp.time > since);
    let mut files = old.stamps.keys().chain(now.stamps.keys());
    files.any(|file| {
        let stamp = now.stamps.get(file);
        stamp != old.stamps.get(file) && !stamp.is_some_and(is_noticed)
    })
}
