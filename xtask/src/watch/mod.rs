//! Runs a command again whenever a file that it depends on changes.
//!
//! Each round is a [`process`] of its own, so that a save can end it at once, with the compilers that
//! it has started. The round itself looks for changes of what is on its [`list`], and leaves that list
//! in a file for the next.

mod follow;
mod list;
mod process;

use crate::delivery::shelf::Shelf;
use anyhow::{Context, Result, ensure};
use cargo_metadata::Metadata;
use follow::Follower;
use list::Watchlist;
use ninebit_bundler::{Binary, Workspace, named_files};
use ninebit_toolchain::{dir_of, has_build_script};
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::entry::Entry;
use ninebit_workspace::problem::Problem;
use ninebit_workspace::terminal;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

/// The variable that tells a process that it is one round of a watcher. Its value is the file with
/// the [`Memory`].
const MEMORY_VARIABLE: &str = "NINEBIT_WATCH_MEMORY";

const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// The pause after a look at the files is at least this many times as long as the look, so that
/// many files do not keep a core busy.
const PAUSE_PER_LOOK: u32 = 20;

/// What lasts from round to round.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    pub list: Watchlist,
    /// The default file of the solution that `bundle` took last. With a broken manifest, only this
    /// tells which file is stale.
    pub output: Option<PathBuf>,
    /// The folder of all bundles, which is kept here for the same reason.
    pub shelf: Option<Shelf>,
    pub has_copied: bool,
    pub follower: Follower,
}

pub struct Watch(Mutex<Memory>);

impl Watch {
    /// Locks the memory. A change of a file cannot end the round while the lock is held.
    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The saved solutions that are to be done, the last saved first.
    pub fn follow<'c, 'w>(
        &self,
        catalog: &'c Catalog<'w>,
        metadata: &Metadata,
    ) -> Vec<&'c Entry<'w>> {
        let Memory { follower, list, .. } = &mut *self.memory();
        follower.choose(catalog, metadata, list)
    }

    /// Does some work on a problem, and watches all that the work depends on, even if it fails.
    pub fn during<T>(
        &self,
        workspace: &Workspace,
        problem: &Problem,
        cases: Option<&Path>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.memory().list.add_problem(workspace, problem, cases);
        let outcome = work();
        if self.memory().list.round_start().is_some() {
            let sources = sources_of(workspace, problem);
            let list = &mut self.memory().list;
            list.add(&workspace.metadata, &[], sources);
            list.add_inputs(workspace.take_inputs());
        }
        outcome
    }

    /// Waits for a change, and then ends this process.
    fn end_at_change(&self, file: &Path) -> ! {
        loop {
            let memory = self.memory();
            let start = Instant::now();
            end_if_changed(memory, file);
            thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_LOOK));
        }
    }
}

/// The files that a problem's programs name, whether or not they compile. Those that a build script may
/// have written are left to the round's inputs.
fn sources_of(workspace: &Workspace, problem: &Problem) -> Vec<PathBuf> {
    let jury = problem.jury_names().filter_map(|name| problem.example(name));
    let programs = jury.map(|target| Binary { target, ..problem.binary }).chain([problem.binary]);
    let named = programs.flat_map(|program| named_files(workspace, program)).flatten();
    let mut scripted = workspace.local_packages(problem.binary.package);
    scripted.retain(|package| has_build_script(package));
    let may_be_written = |file: &Path| {
        let Ok(file) = file.canonicalize() else { return false };
        let mut dirs = scripted.iter().flat_map(|package| dir_of(package).canonicalize());
        dirs.any(|dir| file.starts_with(dir))
    };
    named.filter(|file| !may_be_written(file)).collect()
}

fn end_if_changed(mut memory: MutexGuard<Memory>, file: &Path) {
    let Some(changed) = memory.list.take_change() else { return };
    terminal::status("Changed", terminal::plain(&terminal::path(&changed)));
    let saved = serde_json::to_vec(&*memory).map_err(io::Error::from);
    if let Err(error) = saved.and_then(|json| fs::write(file, json)) {
        terminal::error(&anyhow::Error::from(error).context("cannot go on watching"));
    }
    process::end_round();
}

/// Runs one round, or with `watches`, one after each change.
pub fn run(watches: bool, round: impl FnOnce(&Watch) -> Result<()>) -> Result<ExitCode> {
    if !watches {
        return round(&Watch(Mutex::default())).map(|()| ExitCode::SUCCESS);
    }
    match std::env::var_os(MEMORY_VARIABLE) {
        Some(file) => be_round(file.as_ref(), round),
        None => start_rounds(),
    }
}

fn start_rounds() -> Result<ExitCode> {
    let file = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    fs::write(&file, serde_json::to_vec(&Memory::default())?)?;
    loop {
        let status = process::run_round(MEMORY_VARIABLE, file.path()).context("cannot watch")?;
        // A round empties the file, and fills it again only when it has seen a change.
        if file.as_file().metadata()?.len() == 0 {
            ensure!(status.code().is_some(), "watching has stopped ({status})");
            return Ok(ExitCode::FAILURE);
        }
    }
}

fn be_round(file: &Path, round: impl FnOnce(&Watch) -> Result<()>) -> Result<ExitCode> {
    let memory = fs::read(file).and_then(|json| fs::write(file, "").map(|()| json))?;
    let watch = Arc::new(Watch(Mutex::new(serde_json::from_slice(&memory)?)));
    // The round's start is the time of the file that was just written. Files get their times from a
    // coarser clock than `SystemTime::now`, and the start is compared with those.
    watch.memory().list.begin_round(fs::metadata(file)?.modified()?);
    process::begin_round(file.into())?;
    let watcher = {
        let watch = watch.clone();
        let file = file.to_owned();
        thread::spawn(move || watch.end_at_change(&file))
    };
    let outcome = round(&watch);
    if watch.memory().list.is_empty() {
        return outcome.map(|()| ExitCode::SUCCESS);
    }
    if let Err(error) = outcome {
        terminal::error(&error);
    }
    end_if_changed(watch.memory(), file);
    terminal::status("Watching", "for changes; Ctrl-C stops");
    let _ = watcher.join();
    Ok(ExitCode::FAILURE)
}
