//! The files that a command depends on.
//!
//! A change is found by looking at them again and again, which also works on the shared and remote
//! drives where the system sends no notices.

use cargo_metadata::{CrateType, Metadata, Package};
use ninebit_bundler::Workspace;
use ninebit_toolchain::{Scope, Snapshot, Stamp, dir_of, has_build_script};
use ninebit_workspace::problem::Problem;
use ninebit_workspace::project::settings_files;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const LOCK_FILE: &str = "Cargo.lock";

/// What a command depends on. The default list takes nothing, and serves where nothing is watched.
#[derive(Default, Serialize, Deserialize)]
pub struct Watchlist {
    /// The files to watch. None is ever taken out, so a round that fails early forgets nothing.
    scope: Scope,
    /// Each file's time and size from before the round read it, so that an edit during the round
    /// starts the next.
    seen: BTreeMap<PathBuf, Stamp>,
    /// The files that have changed since [`Watchlist::take_saved`] was last called.
    saved: Vec<PathBuf>,
    #[serde(skip)]
    round: Option<Round>,
}

struct Round {
    start: SystemTime,
    /// The files that cargo has read. They are compared by content, since a build script may write
    /// the same data again each time.
    inputs: Snapshot,
    /// A file that was saved in this round before it came on the list.
    missed: Option<PathBuf>,
}

impl Watchlist {
    pub fn begin_round(&mut self, start: SystemTime) {
        self.round = Some(Round { start, inputs: Snapshot::default(), missed: None });
    }

    pub fn round_start(&self) -> Option<SystemTime> {
        self.round.as_ref().map(|round| round.start)
    }

    pub fn is_empty(&self) -> bool {
        self.scope.paths.is_empty()
    }

    /// Adds the problem's package, the local packages that it depends on, its cases, and the paths
    /// that its jury's programs may have.
    pub fn add_problem(&mut self, workspace: &Workspace, problem: &Problem, cases: Option<&Path>) {
        let packages = workspace.local_packages(problem.binary.package);
        let cases = cases.map_or_else(|| problem.case_dirs().into(), |dir| vec![dir.into()]);
        let programs = problem.jury_names().flat_map(|name| problem.program_paths(name));
        self.add(&workspace.metadata, &packages, programs.chain(cases));
    }

    /// Adds these packages and paths, with the workspace's manifest, its lock file and cargo's
    /// settings.
    ///
    /// A build script may write Rust files each time that it runs. So of a package that has one,
    /// only the manifest and the programs' main files are added; the rest comes with the round's
    /// inputs.
    pub fn add(
        &mut self,
        metadata: &Metadata,
        packages: &[&Package],
        paths: impl IntoIterator<Item = PathBuf>,
    ) {
        let Some(round) = &mut self.round else { return };
        let lock = metadata.workspace_root.join(LOCK_FILE).into();
        for package in packages {
            if has_build_script(package) {
                let programs =
                    package.targets.iter().filter(|it| it.crate_types == [CrateType::Bin]);
                self.scope.paths.extend(programs.map(|target| target.src_path.clone().into()));
                self.scope
                    .paths
                    .extend(["Cargo.toml", "src/bin"].map(|it| dir_of(package).join(it)));
            } else {
                self.scope.packages.insert(dir_of(package).into());
            }
        }
        self.scope.paths.extend(paths.into_iter().chain([lock]).chain(settings_files(metadata)));
        self.scope.outputs.insert(metadata.target_directory.clone().into());
        for (path, stamp) in self.scope.glance() {
            // Cargo may have written the lock file for this very round.
            if !self.seen.contains_key(&path)
                && stamp.time > round.start
                && !path.ends_with(LOCK_FILE)
            {
                round.missed = Some(path.clone());
            }
            self.seen.entry(path).or_insert(stamp);
        }
    }

    pub fn add_inputs(&mut self, inputs: Snapshot) {
        if let Some(round) = &mut self.round {
            round.inputs.extend(inputs);
        }
    }

    /// Stops watching a file that the command itself has written.
    pub fn ignore(&mut self, output: &Path) {
        self.scope.outputs.insert(output.into());
        self.seen.remove(output);
    }

    /// A file that has changed since the last call.
    pub fn take_change(&mut self) -> Option<PathBuf> {
        let now = self.scope.glance();
        let round = self.round.as_mut()?;
        let paths = BTreeSet::from_iter(now.keys().chain(self.seen.keys()));
        let changed = paths.into_iter().filter(|path| now.get(*path) != self.seen.get(*path));
        let mut changed = Vec::from_iter(changed.cloned());
        self.seen = now;
        if changed.is_empty() {
            changed.extend(round.inputs.evident_change());
        }
        self.saved.extend(changed.iter().cloned());
        changed.into_iter().next().or(round.missed.take())
    }

    pub fn take_saved(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.saved)
    }
}
