#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The stages. `run_stages` below has their order.
mod edition;
mod expand;
mod format;
mod link;
mod load;
mod prune;
mod resolve;
mod verify;

// What the stages share.
mod error;
mod files;
mod predicate;
mod rustc;
mod source;
mod syntax;
mod threads;
mod workspace;
mod world;

pub use error::{Error, Problem};
pub use verify::Executable;
pub use workspace::{Binary, Workspace};

use error::Result;
use files::Files;
use source::Source;
use std::path::PathBuf;
use std::thread;

/// Enough for syn to recurse through the deepest nesting that the lexer lets in.
const STACK_SIZE: usize = 256 << 20;

/// How to bundle.
pub struct Options<'a> {
    /// Lines of text for the comment that starts the file.
    pub header: &'a [String],
    /// Whether to remove the library code that the solution does not use.
    pub prune: bool,
    /// Whether to make [`Bundle::executables`]. Without them the bundle is still type-checked.
    pub build: bool,
    /// Called as each long stage starts.
    pub progress: &'a (dyn Fn(Stage) + Sync),
}

/// The stages that can take long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Proc macros are being expanded.
    Expanding,
    /// Unused code is being removed.
    Pruning,
    /// The finished file is being compiled.
    Verifying,
}

/// A program as one file.
pub struct Bundle {
    /// The file.
    pub text: String,
    /// What the user should know about it.
    pub warnings: Vec<Problem>,
    /// The file compiled with `rustc -O`, and again with `--cfg ONLINE_JUDGE` if it mentions that.
    pub executables: Vec<Executable>,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
    _scratch: tempfile::TempDir,
}

/// Bundles a binary. Cargo reports its progress, and any compile error, on standard error.
pub fn bundle(workspace: &Workspace, binary: Binary, options: &Options) -> Result<Bundle> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE);
        let thread = thread
            .spawn_scoped(scope, || run_stages(workspace, binary, options))
            .map_err(error::at_path("a new thread"))?;
        threads::join(thread)
    })
}

fn run_stages(workspace: &Workspace, binary: Binary, options: &Options) -> Result<Bundle> {
    load::check_limits(workspace, binary)?;
    let program = resolve::resolve(workspace, binary)?;
    let (mut files, scratch) = (Files::default(), workspace.scratch()?);
    let dir = scratch.path();

    let mut sources = load::load(&program, &mut files)?;
    edition::migrate(&program, &mut sources, &mut files, dir)?;
    if program.crates.iter().any(|krate| krate.is_proc_macro()) {
        (options.progress)(Stage::Expanding);
    }
    let expansion = expand::expand(&program, &mut sources, &mut files, dir)?;
    let linked = link::link(&program, &sources, &expansion, &mut files)?;

    let finish = |source: &Source| {
        let body = format::format(source, &files)?;
        let warnings = files.review(&body)?;
        let scratch = workspace.scratch()?;
        let verifier = verify::Verifier {
            program: &program,
            linked: &linked,
            expansion: &expansion,
            files: &files,
            dir: scratch.path(),
            builds: options.build,
        };
        let (text, executables) =
            verifier.verify(Source::join([format::comment(options.header), body]))?;
        let read_by_rustc = program.crates.iter().flat_map(|krate| krate.files.iter().cloned());
        let sources = read_by_rustc.chain(files.paths()).collect();
        Ok(Bundle { text, warnings, executables, sources, _scratch: scratch })
    };
    if !options.prune || linked.libraries.is_empty() {
        (options.progress)(Stage::Verifying);
        return finish(&linked.source);
    }

    (options.progress)(Stage::Pruning);
    thread::scope(|scope| {
        // The first guess is finished on another core while it is on trial.
        let mut early = None;
        let pruned = prune::prune(&program, &linked, &files, dir, |guess| {
            early = Some((guess.text.clone(), scope.spawn(move || finish(&guess))));
        })?;
        (options.progress)(Stage::Verifying);
        let mut bundle = match early.filter(|(guess, _)| *guess == pruned.source.text) {
            Some((_, finishing)) => threads::join(finishing)?,
            None => finish(&pruned.source)?,
        };
        bundle.warnings.extend(pruned.warnings);
        Ok(bundle)
    })
}
