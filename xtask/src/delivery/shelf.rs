//! The folder `target/bundle`, and what each file in it was made from. With that, a watcher takes away
//! the files that are stale, so that none of them is submitted.

use super::header;
use anyhow::{Context, Result};
use cargo_metadata::PackageId;
use ninebit_bundler::{Output, Workspace};
use ninebit_toolchain::{Lock, Scope, Snapshot, digest, read_json, write_json};
use ninebit_workspace::project::settings_files;
use ninebit_workspace::terminal::{self, plain};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use walkdir::WalkDir;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// The pause after a look at the files is at least this many times as long as the look, so that
/// many files do not keep a core busy.
const PAUSE_PER_LOOK: u32 = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Shelf {
    pub dir: PathBuf,
    /// Where a stale file is moved. It is not deleted, as it may be the last one that worked.
    stale_dir: PathBuf,
    records_dir: PathBuf,
    /// The published packages that the workspace has now.
    published: BTreeSet<PackageId>,
}

/// What one bundle was made from.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub files: Snapshot,
    published: BTreeSet<PackageId>,
}

impl Record {
    pub fn of(workspace: &Workspace, bundle: &Output) -> Record {
        let mut paths = BTreeSet::from_iter(settings_files(&workspace.metadata));
        let mut published = BTreeSet::new();
        for package in &workspace.metadata.packages {
            let mut roots = package.targets.iter().map(|target| target.src_path.as_std_path());
            if !roots.any(|root| bundle.sources.iter().any(|source| source == root)) {
                continue;
            }
            match package.source {
                Some(_) => published.insert(package.id.clone()),
                None => paths.insert(package.manifest_path.clone().into()),
            };
        }
        paths.extend(bundle.sources.iter().filter(|source| workspace.is_users(source)).cloned());
        Record { files: Scope { paths, ..Scope::default() }.snapshot(), published }
    }

    /// Adds the files that cargo has read, as they were when it did.
    pub fn with_inputs(self, mut inputs: Snapshot) -> Record {
        inputs.extend(self.files);
        Record { files: inputs, ..self }
    }
}

impl Shelf {
    pub fn of(workspace: &Workspace) -> Shelf {
        let target_dir = workspace.metadata.target_directory.as_std_path();
        let published = workspace.metadata.packages.iter().filter(|it| it.source.is_some());
        Shelf {
            dir: target_dir.join("bundle"),
            stale_dir: target_dir.join("stale"),
            records_dir: workspace.own_dir().join("made-from"),
            published: published.map(|package| package.id.clone()).collect(),
        }
    }

    /// Calls `write`, which writes a bundle and returns its path. If that is in `target/bundle`,
    /// the `record` of its sources is saved with it.
    pub fn put(
        &self,
        record: &Record,
        write: impl FnOnce() -> Result<Option<PathBuf>>,
    ) -> Result<()> {
        let _lock = self.lock()?;
        let file = write()?.unwrap_or_default();
        let dir = self.dir.canonicalize();
        if let Some(name) = dir.ok().and_then(|dir| file.strip_prefix(dir).ok()) {
            write_json(&self.record_path(name), record)?;
        }
        Ok(())
    }

    /// Takes away each bundle whose sources have changed, or are not known.
    pub fn clear_stale(&self) {
        let files = WalkDir::new(&self.dir).into_iter().flatten().map(|entry| entry.into_path());
        for file in files.filter(|file| header::is_bundle(file)) {
            let cannot = || format!("{} is stale, and cannot be removed", terminal::path(&file));
            if let Err(error) = self.clear_if_stale(&file).with_context(cannot) {
                terminal::error(&error);
            }
        }
    }

    /// Takes away stale bundles again and again, for as long as the process lasts.
    pub fn keep_clear(self) {
        std::thread::spawn(move || {
            loop {
                let start = Instant::now();
                self.clear_stale();
                std::thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_LOOK));
            }
        });
    }

    fn clear_if_stale(&self, file: &Path) -> Result<()> {
        let _lock = self.lock()?;
        let name = file.strip_prefix(&self.dir)?;
        let Some(reason) = self.why_stale(name) else { return Ok(()) };
        if !file.exists() {
            return Ok(());
        }
        let kept = self.stale_dir.join(name);
        fs::create_dir_all(kept.parent().unwrap_or(&self.stale_dir))?;
        fs::rename(file, &kept)?;
        let [file, kept] = [file, &kept].map(terminal::path);
        terminal::status("Moved", plain(&format!("{file} to {kept}: {reason}")));
        Ok(())
    }

    fn why_stale(&self, name: &Path) -> Option<String> {
        let Ok(record) = read_json::<Record>(&self.record_path(name)) else {
            return Some("its sources are not known".into());
        };
        match record.files.evident_change() {
            Some(changed) => Some(format!("{} has changed", terminal::path(&changed))),
            None if record.published.is_subset(&self.published) => None,
            None => Some("a dependency has changed".into()),
        }
    }

    fn record_path(&self, name: &Path) -> PathBuf {
        self.records_dir.join(format!("{:016x}.json", digest(name)))
    }

    /// While this is held, each bundle and its record belong together.
    fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.records_dir)?;
        Ok(Lock::take(&self.records_dir.join("lock"))?)
    }
}
