//! A finished bundle.

use crate::error::Problem;
use crate::files::Files;
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use ninebit_syntax::{Lines, Source};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The name under which a bundle is compiled.
pub const BUNDLE_FILE: &str = "ninebit_bundle.rs";

/// A program as one file.
#[non_exhaustive]
pub struct Output {
    /// The file.
    pub text: String,
    /// The edition that it must be compiled in.
    pub edition: Edition,
    /// How it may differ from the program. There are none unless it was
    /// [forced](crate::Bundler::force).
    pub doubts: Vec<Problem>,
    /// The target's version of Rust, if that is another than this machine's and has not compiled it.
    pub untried_rust: Option<Version>,
    /// rustup's arguments that install what is missing of the target's compiler, if anything is.
    pub install: Vec<String>,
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
    /// How many times rustc compiled something for it, not counting cargo's own runs. That is 0 if
    /// nothing has changed since the last bundle.
    pub compilations: usize,
    /// The folder of the builds, which goes when this does.
    pub(crate) _scratch: tempfile::TempDir,
    pub(crate) source: Source,
    pub(crate) files: Files,
}

impl Output {
    /// The file and the line that a byte of the text came from, unless the bundler wrote it.
    pub fn place_of(&self, offset: usize) -> Option<(PathBuf, usize)> {
        self.files.place(self.source.origin(offset))
    }

    /// A message of one of the [`Output::builds`], such as a panic's, with each place in the bundle
    /// replaced by `show` of the file and the line that the code came from.
    pub fn with_own_places(&self, message: &str, show: impl Fn(&Path, usize) -> String) -> String {
        let lines = Lines::of(&self.text);
        let replace = |rest: &str| {
            let (line, rest) = split_number(rest)?;
            let (column, rest) = split_number(rest)?;
            let offset = lines.offset(&self.text, line, column)?;
            let (file, line) = self.place_of(offset)?;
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
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// The program. It lasts as long as its [`Output`].
    pub path: PathBuf,
    /// What was passed to `--cfg`.
    pub cfgs: Vec<String>,
}

/// The room that a library or a module takes in a bundle.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Share {
    /// Its name.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// Its modules, largest first.
    pub modules: Vec<Share>,
}
