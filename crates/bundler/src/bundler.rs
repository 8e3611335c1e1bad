//! The request for a bundle, and its result.

use crate::compiler::BUNDLE_FILE;
use crate::error::{Problem, Result};
use crate::files::Files;
use crate::source::{Source, line_starts};
use crate::target::Target;
use crate::threads::{guarded, join, spawn};
use crate::workspace::{Binary, Workspace};
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use std::path::{Path, PathBuf};

/// The source limit of most judges. A larger file is slow to compile even where it is taken.
const LARGE_FILE: usize = 64 << 10;

/// A request to bundle one binary.
pub struct Bundler<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) binary: Binary<'a>,
    pub(crate) header: Vec<String>,
    pub(crate) header_for: Option<&'a (dyn Fn(Edition) -> Vec<String> + Sync)>,
    pub(crate) prunes: bool,
    pub(crate) forces: bool,
    pub(crate) size_limit: usize,
    pub(crate) builds: bool,
    pub(crate) target: Option<Target>,
    pub(crate) linker_arguments: Vec<String>,
    pub(crate) progress: &'a (dyn Fn(Step) + Sync),
}

impl<'a> Bundler<'a> {
    /// A request for a pruned bundle, for any judge, with no header and no [`Output::builds`].
    pub fn new(workspace: &'a Workspace, binary: Binary<'a>) -> Bundler<'a> {
        Bundler {
            workspace,
            binary,
            header: Vec::new(),
            header_for: None,
            prunes: true,
            forces: false,
            size_limit: LARGE_FILE,
            builds: false,
            target: None,
            linker_arguments: Vec::new(),
            progress: &|_| {},
        }
    }

    /// Sets the lines of the comment that starts the file.
    pub fn header(self, lines: impl IntoIterator<Item = String>) -> Self {
        Bundler { header: lines.into_iter().collect(), ..self }
    }

    /// Sets further lines of that comment, which may name the file's edition.
    pub fn header_for(self, lines: &'a (dyn Fn(Edition) -> Vec<String> + Sync)) -> Self {
        Bundler { header_for: Some(lines), ..self }
    }

    /// Sets whether a file that compiles, but may not do what the program does, is given with its
    /// [`Output::doubts`]. Otherwise the first of them is a refusal.
    pub fn force(self, forces: bool) -> Self {
        Bundler { forces, ..self }
    }

    /// Lowers the size, of 64 KiB, from which the bodies that never run are left out.
    pub fn size_limit(self, bytes: usize) -> Self {
        Bundler { size_limit: bytes.min(LARGE_FILE), ..self }
    }

    /// Sets whether to remove the library code that the solution does not use.
    pub fn prune(self, prunes: bool) -> Self {
        Bundler { prunes, ..self }
    }

    /// Sets whether to make [`Output::builds`]. Without them the bundle is still checked.
    pub fn build(self, builds: bool) -> Self {
        Bundler { builds, ..self }
    }

    /// Makes the bundle for one judge.
    pub fn target(self, target: Target) -> Self {
        Bundler { target: Some(target), ..self }
    }

    /// Adds an argument for the linker of [`Output::builds`], such as a stack size.
    pub fn linker_argument(mut self, argument: impl Into<String>) -> Self {
        self.linker_arguments.push(argument.into());
        self
    }

    /// Sets what to call as each long step starts.
    pub fn progress(self, progress: &'a (dyn Fn(Step) + Sync)) -> Self {
        Bundler { progress, ..self }
    }

    /// Makes the bundle. Cargo reports its progress, and any compile error, on standard error.
    pub fn run(&self) -> Result<Output> {
        std::thread::scope(|scope| join(spawn(scope, || guarded(|| crate::pipeline::run(self)))))
    }

    pub(crate) fn header_lines(&self, edition: Edition) -> Vec<String> {
        [self.header.clone(), self.header_for.map_or(Vec::new(), |lines| lines(edition))].concat()
    }
}

/// The steps that can take long.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step<'a> {
    /// The library of this name is being compiled, because it is new or has changed.
    Studying(&'a str),
    /// Proc macros are being expanded.
    Expanding,
    /// Unused code is being removed.
    Pruning,
    /// The finished file is being compiled.
    Verifying,
}

/// A program as one file.
#[non_exhaustive]
pub struct Output {
    /// The file.
    pub text: String,
    /// The edition that it must be compiled in.
    pub edition: Edition,
    /// How it may differ from the program. There are none unless it was [forced](Bundler::force).
    pub doubts: Vec<Problem>,
    /// The target's version of Rust, if that is older than this machine's and is not installed.
    pub untried_rust: Option<Version>,
    /// What else may be wrong with it.
    pub warnings: Vec<Problem>,
    /// What else the user should know: what was not checked, or could be smaller.
    pub notes: Vec<Problem>,
    /// The file as `rustc -O` makes it: with the target's `cfg`s, or, with no target, plainly and
    /// again with `--cfg ONLINE_JUDGE` if it mentions that.
    pub builds: Vec<Build>,
    /// The libraries in it, largest first.
    pub libraries: Vec<Share>,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
    /// How many times rustc compiled something for it, not counting cargo's own runs.
    pub compilations: usize,
    pub(crate) scratch: tempfile::TempDir,
    pub(crate) source: Source,
    pub(crate) files: Files,
}

impl Output {
    /// A message of one of the [`Output::builds`], such as a panic's, with each place in the bundle
    /// replaced by `show` of the file and the line that the code came from.
    pub fn with_own_places(&self, message: &str, show: impl Fn(&Path, usize) -> String) -> String {
        let starts = line_starts(&self.text);
        let replace = |rest: &str| {
            let (line, rest) = split_number(rest)?;
            let (column, rest) = split_number(rest)?;
            let start = *starts.get(line.checked_sub(1)?)?;
            let (offset, _) = self.text[start..].char_indices().nth(column.checked_sub(1)?)?;
            let (file, line) = self.files.place(self.source.origin(start + offset))?;
            Some(show(&file, line) + rest)
        };
        let mut parts = message.split(BUNDLE_FILE);
        let before = parts.next().unwrap_or_default().to_owned();
        parts.fold(before, |done, rest| {
            done + &replace(rest).unwrap_or(BUNDLE_FILE.to_owned() + rest)
        })
    }
}

/// Splits `:12` off the start of a text.
fn split_number(text: &str) -> Option<(usize, &str)> {
    let text = text.strip_prefix(':')?;
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The bundle, compiled.
#[non_exhaustive]
pub struct Build {
    /// The program. It lasts as long as its [`Output`].
    pub path: PathBuf,
    /// What was passed to `--cfg`.
    pub cfgs: Vec<String>,
}

/// The room that a library or a module takes in a bundle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share {
    /// Its name.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// Its modules, largest first.
    pub modules: Vec<Share>,
}
