//! A binary's last bundle, in the cache. It is given again if nothing has changed.

use crate::output::Output;
use crate::request::Bundler;
use ninebit_check::{Build, Precedent};
use ninebit_program::{Program, Result, Tools, at_path};
use ninebit_toolchain::{digest, executable_time, read_json, time_of, write_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const FILE: &str = "bundle";

/// The place in the cache for the last bundle of one binary. Each judge and each set of options has
/// its own.
pub struct Last<'a> {
    tools: &'a Tools<'a>,
    key: u64,
    /// A digest of the libraries, the header, and what this machine has.
    surroundings: u64,
    /// A digest of all that is known beforehand to go into the bundle.
    inputs: u64,
}

/// What the cache holds of a bundle, beside its programs.
#[derive(Serialize, Deserialize)]
struct Stored<F> {
    /// [`Last::seen`] at the time of the bundle.
    seen: u64,
    /// [`Last::surroundings`] at the time of the bundle.
    surroundings: u64,
    file: F,
}

pub enum Found {
    /// The last bundle, of which no input has changed.
    Current(Box<Output>),
    /// There is no bundle that is still right. If only the solution has changed, the old one serves
    /// for a guess at the new.
    Outdated(Option<Precedent>),
}

impl<'a> Last<'a> {
    pub fn of(request: &Bundler, program: &Program, tools: &'a Tools) -> Last<'a> {
        let binary = &program.crates[program.binary()];
        let key =
            digest(("last", binary.fingerprint, tools.options, program.judge, executable_time()));
        let libraries = Vec::from_iter(program.libraries().map(|it| program.crates[it].content));
        let headers = Vec::from_iter(program.editions().into_iter().map(request.header));
        let own = &tools.rustc;
        let judges = &tools.judges_rust;
        let judges = (judges.rustc.as_ref().map(|rustc| &rustc.release), &judges.system);
        let own = (&own.program, &own.release, &own.environment, own.clippy().is_some());
        let surroundings = digest((libraries, headers, own, judges));
        Last {
            tools,
            key,
            surroundings,
            inputs: digest((surroundings, binary.content, variables(program))),
        }
    }

    pub fn find(&self) -> Found {
        let Some(dir) = self.tools.cache.find(self.key) else { return Found::Outdated(None) };
        let Ok(Stored { seen, surroundings, mut file }) =
            read_json::<Stored<Output>>(&dir.join(FILE))
        else {
            return Found::Outdated(None);
        };
        if seen == self.seen(&file) && self.copy_out(&mut file.builds, &dir, seen).is_some() {
            self.tools.log.line("nothing has changed since the last bundle");
            return Found::Current(Box::new(file));
        }
        match file.solution {
            Some(solution) if surroundings == self.surroundings => {
                Found::Outdated(Some(Precedent {
                    solution,
                    bundle: file.source,
                    edition: file.edition,
                }))
            }
            _ => Found::Outdated(None),
        }
    }

    /// Copies a bundle's programs from the cache's `dir` to the scratch folder. Another run may
    /// replace the cache's entry while they are in use.
    fn copy_out(&self, builds: &mut [Build], dir: &Path, seen: u64) -> Option<()> {
        for (index, build) in builds.iter_mut().enumerate() {
            build.path = self.tools.scratch_dir().ok()?.join(build.path.file_name()?);
            fs::copy(stored_build(dir, seen, index), &build.path).ok()?;
        }
        Some(())
    }

    /// Stores a new bundle in the cache, and gives it back. It is not stored if a source was saved
    /// after the `start` of bundling, since it may then have other code than its digests describe.
    pub fn replace(&self, file: Output, start: SystemTime) -> Result<Output> {
        let seen = self.seen(&file);
        let is_newer = |path: &PathBuf| time_of(path).is_some_and(|time| time > start);
        // Files in the target folder do not count, as a build script may have written them during
        // this very run.
        let target_dir = self.tools.workspace.metadata.target_directory.as_std_path();
        let paths = file.sources.iter().chain(&file.other_paths);
        if !paths.filter(|path| !path.starts_with(target_dir)).any(is_newer) {
            self.tools.cache.replace(self.key, |dir| {
                for (index, build) in file.builds.iter().enumerate() {
                    let stored = stored_build(dir, seen, index);
                    fs::copy(&build.path, stored).map_err(at_path(&build.path))?;
                }
                let stored = Stored { seen, surroundings: self.surroundings, file: &file };
                Result::<_>::Ok(write_json(&dir.join(FILE), &stored)?)
            })?;
        }
        Ok(file)
    }

    /// A digest that changes whenever the bundle could: of its known inputs, and of what its
    /// [`Output::other_paths`] hold now.
    fn seen(&self, file: &Output) -> u64 {
        digest((self.inputs, Vec::from_iter(file.other_paths.iter().map(|it| fs::read(it).ok()))))
    }
}

/// Where the cache keeps one of a bundle's programs. The name has the bundle's digest, so that a
/// program of a newer bundle is never taken for this one's.
fn stored_build(dir: &Path, seen: u64, index: usize) -> PathBuf {
    dir.join(format!("{seen:x}-{index}"))
}

/// The environment variables whose names the code mentions, with their values. The bundle may
/// depend on one that cargo does not track, as when a proc macro reads it.
fn variables(program: &Program) -> BTreeSet<(OsString, OsString)> {
    let is_mentioned = |(name, _): &(OsString, OsString)| {
        program.crates.iter().any(|it| it.vocabulary.mentions(&name.to_string_lossy()))
    };
    std::env::vars_os().filter(is_mentioned).collect()
}
