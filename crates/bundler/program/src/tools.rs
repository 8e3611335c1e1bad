//! What one bundling works with: the compiler, its folders, and the ways to tell what goes on.

use crate::error::{Diagnostic, Result, at_path};
use ninebit_toolchain::{Cache, JudgesRust, Log, Runner, Rustc, Workspace};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The steps that can take long.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step<'a> {
    /// The library of this name is being compiled, because it is new or has changed.
    Studying(&'a str),
    /// A large library is about to be studied, although the judge has a crate of its name. The note
    /// tells how to use the judge's instead. If the library ends up in the file, the bundle has the
    /// note too.
    Inlining(&'a Diagnostic),
    /// Proc macros are being expanded.
    Expanding,
    /// Unused code is being removed.
    Pruning,
    /// The finished file is being compiled.
    Verifying,
}

/// The settings of a request. The methods of `Bundler` that set them tell what each means.
#[derive(Hash)]
pub struct Options {
    pub prunes: bool,
    pub size_limit: usize,
    pub builds: bool,
    pub may_be_dialogue: bool,
    pub linker_arguments: Vec<String>,
}

pub struct Tools<'a> {
    pub options: &'a Options,
    pub workspace: &'a Workspace,
    /// The workspace's compiler, without the variables that the judge lacks.
    pub rustc: Rustc,
    pub judges_rust: JudgesRust,
    pub cache: &'a Cache,
    pub runner: Runner,
    pub log: Log,
    pub scratch: &'a Path,
    pub progress: Progress<'a>,
}

impl Tools<'_> {
    /// A new folder that lasts as long as the bundle.
    pub fn scratch_dir(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(self.scratch).map_err(at_path(self.scratch))?.keep())
    }
}

/// Tells the caller of each step once, however often the step is taken.
pub struct Progress<'a> {
    callback: &'a (dyn Fn(Step) + Sync),
    told: Mutex<HashSet<String>>,
}

impl<'a> Progress<'a> {
    pub fn new(callback: &'a (dyn Fn(Step) + Sync)) -> Progress<'a> {
        Progress { callback, told: Mutex::default() }
    }

    pub fn announce(&self, step: Step) {
        if self.told.lock().is_ok_and(|mut told| told.insert(format!("{step:?}"))) {
            (self.callback)(step);
        }
    }
}
