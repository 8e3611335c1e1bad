//! A binary's last bundle, in the cache. If nothing has changed, it is given again. Otherwise it only
//! serves for a [`Forecast`].

use super::caveats::Caveats;
use super::fallback::Candidate;
use crate::check::{Forecast, Precedent};
use crate::error::{Result, at_path};
use crate::files::Files;
use crate::output::{Build, Share};
use crate::program::Program;
use crate::request::Bundler;
use crate::tools::Tools;
use cargo_metadata::semver::Version;
use cargo_metadata::{Edition, PackageId};
use ninebit_syntax::Source;
use ninebit_toolchain::{digest, executable_time, read_json, time_of, write_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const FILE: &str = "bundle";

/// What an [`Output`](crate::Output) is made from.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub source: Source,
    pub files: Files,
    pub edition: Edition,
    pub caveats: Caveats,
    pub untried_rust: Option<Version>,
    pub builds: Vec<Build>,
    pub libraries: Vec<Share>,
    pub sources: Vec<PathBuf>,
    /// These three are for the next bundle's [`Forecast`].
    solution: Source,
    tidyings: usize,
    linked: Vec<PackageId>,
    /// The paths that loading looked at, and that are among no crate's files.
    other_paths: Vec<PathBuf>,
}

impl Finished {
    pub fn new(candidate: Candidate, program: &Program) -> Finished {
        let Candidate { solution, draft, source, builds, untried_rust, edition, caveats } =
            candidate;
        let read_by_rustc = Vec::from_iter(program.crates.iter().flat_map(|it| it.files.clone()));
        let looked_at = BTreeSet::from_iter(draft.files.accesses.iter().map(|(_, path)| path));
        let other_paths = &looked_at - &BTreeSet::from_iter(&read_by_rustc);
        let linked = draft.text.modules.libraries.values();
        Finished {
            linked: linked.map(|&it| program.crates[it].package.id.clone()).collect(),
            files: draft.files.only_for(&source),
            libraries: draft.shares(),
            other_paths: other_paths.into_iter().cloned().collect(),
            sources: read_by_rustc.into_iter().chain(draft.files.paths()).collect(),
            tidyings: draft.tidyings,
            solution,
            source,
            edition,
            caveats,
            untried_rust,
            builds,
        }
    }
}

/// Digests of all that goes into a bundle.
#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
struct Inputs {
    solution: u64,
    variables: u64,
    /// The libraries, the header, and what this machine has.
    surroundings: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored<F = Finished> {
    inputs: Inputs,
    /// A digest of what the [`Finished::other_paths`] held.
    other_contents: u64,
    bundle: F,
}

/// The cache has one bundle for each binary and kind of request.
pub struct Last<'a> {
    tools: &'a Tools<'a>,
    key: u64,
    /// As they are now.
    inputs: Inputs,
    stored: Option<(PathBuf, Stored)>,
}

impl<'a> Last<'a> {
    pub fn find(request: &Bundler, program: &Program, tools: &'a Tools) -> Last<'a> {
        let binary = &program.crates[program.binary()];
        let Bundler {
            prunes, size_limit, builds, is_interactive, target, linker_arguments, ..
        } = request;
        let settings = (prunes, size_limit, builds, is_interactive, target, linker_arguments);
        let key = digest(("last", binary.fingerprint, settings, executable_time()));
        let read = |dir: PathBuf| read_json(&dir.join(FILE)).ok().map(|stored| (dir, stored));
        let inputs = Inputs {
            solution: binary.content,
            variables: variables(program),
            surroundings: surroundings(request, program, tools),
        };
        Last { tools, key, inputs, stored: tools.cache.find(key).and_then(read) }
    }

    /// The bundle, if all that went into it is the same now.
    pub fn take_if_current(&mut self) -> Option<Finished> {
        let (dir, Stored { mut bundle, .. }) = self.stored.take_if(|(_, stored)| {
            stored.inputs == self.inputs
                && stored.other_contents == contents_of(&stored.bundle.other_paths)
        })?;
        // The next bundle replaces the entry, perhaps while these programs are in use.
        for (index, build) in bundle.builds.iter_mut().enumerate() {
            build.path = self.tools.scratch_dir().ok()?.join(build.path.file_name()?);
            fs::copy(self.stored_build(&dir, index), &build.path).ok()?;
        }
        Some(bundle)
    }

    pub fn forecast(&self) -> Forecast {
        let Some((_, Stored { inputs, bundle, .. })) = &self.stored else {
            return Forecast::default();
        };
        let may_be_alike = inputs.surroundings == self.inputs.surroundings;
        let precedent = (may_be_alike && !bundle.builds.is_empty()).then(|| Precedent {
            solution: bundle.solution.clone(),
            bundle: bundle.source.clone(),
            edition: bundle.edition,
            cfgs: bundle.builds.iter().map(|build| build.cfgs.clone()).collect(),
        });
        Forecast::new(bundle.tidyings, bundle.linked.clone(), precedent)
    }

    /// Stores a new bundle, unless a file was saved after the `start` of making it. The bundle may then
    /// have other code than the digests tell.
    pub fn replace(self, bundle: &Finished, start: SystemTime) -> Result<()> {
        let other_contents = contents_of(&bundle.other_paths);
        let is_newer = |path: &PathBuf| time_of(path).is_some_and(|time| time > start);
        // A build script may just have written its files.
        let target_dir = self.tools.workspace.metadata.target_directory.as_std_path();
        let mut paths = bundle.sources.iter().chain(&bundle.other_paths);
        if paths.any(|path| !path.starts_with(target_dir) && is_newer(path)) {
            return Ok(());
        }
        self.tools.cache.replace(self.key, |dir| {
            for (index, Build { path, .. }) in bundle.builds.iter().enumerate() {
                fs::copy(path, self.stored_build(dir, index)).map_err(at_path(path))?;
            }
            let stored = Stored { inputs: self.inputs, other_contents, bundle };
            Result::Ok(write_json(&dir.join(FILE), &stored)?)
        })?;
        Ok(())
    }

    /// Its name has the inputs, so that it is never taken for that of a bundle which replaced it.
    fn stored_build(&self, dir: &Path, index: usize) -> PathBuf {
        dir.join(format!("{:x}-{index}", digest(self.inputs)))
    }
}

fn surroundings(request: &Bundler, program: &Program, tools: &Tools) -> u64 {
    let libraries = Vec::from_iter(program.libraries().map(|it| program.crates[it].content));
    let editions = [Edition::E2018, Edition::E2021, Edition::E2024];
    let headers = editions.map(|edition| request.header_lines(edition));
    let (own, judges) = (tools.rustc(), &tools.judges_rust);
    let judges = (judges.rustc.as_ref().map(|rustc| &rustc.release), &judges.system);
    let compilers = (&own.program, &own.release, &own.environment, own.clippy().is_some(), judges);
    digest((libraries, headers, compilers))
}

/// The variables that the code mentions. A macro may read one that cargo does not know of.
fn variables(program: &Program) -> u64 {
    let is_mentioned = |(name, _): &(OsString, OsString)| {
        program.crates.iter().any(|it| it.vocabulary.mentions(&name.to_string_lossy()))
    };
    digest(BTreeSet::from_iter(std::env::vars_os().filter(is_mentioned)))
}

fn contents_of(paths: &[PathBuf]) -> u64 {
    digest(Vec::from_iter(paths.iter().map(|path| fs::read(path).ok())))
}
