//! A finished bundle.

use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use ninebit_check::{BUNDLE_FILE, Build, Caveats, CompiledBundle};
use ninebit_link::{Draft, Share};
use ninebit_program::{Diagnostic, Files, Program};
use ninebit_syntax::{Lines, Source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A program as one file.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// The file.
    pub text: String,
    /// The edition that it must be compiled in.
    pub edition: Edition,
    /// How it may differ from the program. There are none unless it was
    /// [forced](crate::Bundler::force).
    pub doubts: Vec<Diagnostic>,
    /// The target's version of Rust, if that is another than this machine's and has not compiled it.
    pub untried_rust: Option<Version>,
    /// rustup's arguments that install what is missing of the target's compiler, if anything is.
    pub install: Vec<String>,
    /// The name of rustup's toolchain of the target's version, if that does not work. It must be removed
    /// before the install.
    pub broken_toolchain: Option<String>,
    /// What else may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// What else the user should know: what was not checked, or could be smaller.
    pub notes: Vec<Diagnostic>,
    /// The file as `rustc -O` makes it: with the target's flags, and its Rust if rustup has that. With no
    /// target it is built plainly, and again with `--cfg ONLINE_JUDGE` if it mentions that.
    pub builds: Vec<Build>,
    /// The libraries in it, largest first.
    pub libraries: Vec<Share>,
    /// The modules of the program's own crate, largest first. Nothing in them is pruned.
    pub own_modules: Vec<Share>,
    /// For each crate in it that the target has in another form, what would leave that crate out.
    pub avoidable_crates: Vec<Diagnostic>,
    /// The files and lines at which a run on the judge can reach `dbg!`, `eprint!` or `eprintln!`. For
    /// one in another macro, that is where the outermost is called. A library's own may be missing.
    pub stderr_writes: Vec<(PathBuf, usize)>,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
    /// How many times rustc compiled something for it, not counting cargo's own runs. That is 0 if
    /// nothing has changed since the last bundle.
    pub compilations: usize,
    /// The folder of the builds, which goes when this does.
    #[serde(skip)]
    pub(crate) _scratch: Option<tempfile::TempDir>,
    /// Other paths that the bundle depends on, such as a module's file that was looked for and is
    /// not there. The bundle is outdated if one of them changes.
    pub(crate) other_paths: Vec<PathBuf>,
    /// The solution's text, from which the next run guesses what its bundle will be.
    pub(crate) solution: Option<Source>,
    pub(crate) source: Source,
    pub(crate) files: Files,
}

impl Output {
    pub(crate) fn new(
        program: &Program,
        draft: &Draft,
        compiled: CompiledBundle,
        caveats: Caveats,
    ) -> Output {
        let read_by_rustc = Vec::from_iter(program.crates.iter().flat_map(|it| it.files.clone()));
        let looked_at = BTreeSet::from_iter(draft.files.accesses.iter().map(|(_, path)| path));
        let other_paths = &looked_at - &BTreeSet::from_iter(&read_by_rustc);
        let libraries = draft.text.libraries().map(|(_, id)| &program.crates[id]);
        let avoidable_crates =
            Vec::from_iter(libraries.filter_map(|library| library.not_provided.clone()));
        Output {
            text: compiled.source.text.clone(),
            edition: draft.edition,
            doubts: [caveats.doubts, compiled.doubts].concat(),
            untried_rust: compiled.untried_rust,
            install: Vec::new(),
            broken_toolchain: None,
            warnings: [caveats.warnings, compiled.warnings].concat(),
            notes: [caveats.notes, avoidable_crates.clone()].concat(),
            builds: compiled.builds,
            libraries: draft.shares(),
            own_modules: draft.own_shares(),
            avoidable_crates,
            stderr_writes: Vec::new(),
            other_paths: other_paths.into_iter().cloned().collect(),
            sources: read_by_rustc.into_iter().chain(draft.files.paths()).collect(),
            compilations: 0,
            _scratch: None,
            solution: None,
            files: draft.files.only_for(&compiled.source),
            source: compiled.source,
        }
    }

    /// The file and the line that a byte of the text came from, unless the bundler wrote it.
    pub fn place_of(&self, offset: usize) -> Option<(PathBuf, usize)> {
        self.files.place(self.source.origin(offset))
    }

    /// Rewrites a message of one of the [`Output::builds`], such as a panic's, to name the user's
    /// files. For each place in the bundle, `show` gets the file and the line that the code came
    /// from.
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
