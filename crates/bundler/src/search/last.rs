//! A binary's last bundle, in the cache. It is given again if nothing has changed.

use crate::output::Output;
use crate::request::Bundler;
use ninebit_check::{Build, Precedent};
use ninebit_program::{Program, Result, Tools, at_path};
use ninebit_toolchain::{digest, executable_time, read_json, time_of, write_json};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const FILE: &str = "bundle";

/// The cache has one bundle for each binary and kind of request.
pub struct Last<'a> {
    tools: &'a Tools<'a>,
    key: u64,
    /// A digest of the libraries, the header, and what this machine has.
    surroundings: u64,
    /// A digest of all that is known beforehand to go into the bundle.
    inputs: u64,
}

pub enum Found {
    /// All that went into it is the same now.
    Current(Box<Output>),
    /// There is none, or it only serves for a guess at the next.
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
        let read =
            |dir: PathBuf| Some((read_json::<(u64, u64, Output)>(&dir.join(FILE)).ok()?, dir));
        let Some(((seen, surroundings, mut file), dir)) =
            self.tools.cache.find(self.key).and_then(read)
        else {
            return Found::Outdated(None);
        };
        // The next bundle replaces the entry, perhaps while these programs are in use.
        let copy_out = |(index, build): (usize, &mut Build)| {
            build.path = self.tools.scratch_dir().ok()?.join(build.path.file_name()?);
            fs::copy(stored_build(&dir, seen, index), &build.path).ok().map(drop)
        };
        if seen == self.seen(&file)
            && file.builds.iter_mut().enumerate().try_for_each(copy_out).is_some()
        {
            self.tools.log.line("nothing has changed since the last bundle");
            return Found::Current(Box::new(file));
        }
        let solution = file.solution.filter(|_| surroundings == self.surroundings);
        let precedent =
            |solution| Precedent { solution, bundle: file.source, edition: file.edition };
        Found::Outdated(solution.map(precedent))
    }

    /// Stores a new bundle, unless a file was saved after the `start` of making it. The bundle may then
    /// have other code than the digests tell.
    pub fn replace(&self, file: Output, start: SystemTime) -> Result<Output> {
        let seen = self.seen(&file);
        let is_newer = |path: &PathBuf| time_of(path).is_some_and(|time| time > start);
        // A build script may just have written its files.
        let target_dir = self.tools.workspace.metadata.target_directory.as_std_path();
        let paths = file.sources.iter().chain(&file.other_paths);
        if !paths.filter(|path| !path.starts_with(target_dir)).any(is_newer) {
            self.tools.cache.replace(self.key, |dir| {
                for (index, build) in file.builds.iter().enumerate() {
                    let stored = stored_build(dir, seen, index);
                    fs::copy(&build.path, stored).map_err(at_path(&build.path))?;
                }
                Result::<_>::Ok(write_json(&dir.join(FILE), &(seen, self.surroundings, &file))?)
            })?;
        }
        Ok(file)
    }

    /// A digest of the inputs, and of what the other paths that loading looked at hold now.
    fn seen(&self, file: &Output) -> u64 {
        digest((self.inputs, Vec::from_iter(file.other_paths.iter().map(|it| fs::read(it).ok()))))
    }
}

/// Its name has the digest, so that it is never taken for that of a bundle which replaced it.
fn stored_build(dir: &Path, seen: u64, index: usize) -> PathBuf {
    dir.join(format!("{seen:x}-{index}"))
}

/// The variables that the code mentions. A macro may read one that cargo does not know of.
fn variables(program: &Program) -> BTreeSet<(OsString, OsString)> {
    let is_mentioned = |(name, _): &(OsString, OsString)| {
        program.crates.iter().any(|it| it.vocabulary.mentions(&name.to_string_lossy()))
    };
    std::env::vars_os().filter(is_mentioned).collect()
}
