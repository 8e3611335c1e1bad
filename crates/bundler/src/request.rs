//! The request for a bundle. `Bundler::run` is in `search`.

use cargo_metadata::Edition;
use ninebit_program::{Options, Step, Target};
use ninebit_toolchain::{Binary, Workspace};

/// The source limit of most judges. A larger file is slow to compile even where it is taken.
const LARGE_FILE: usize = 64 << 10;

/// A request to bundle one binary.
pub struct Bundler<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) binary: Binary<'a>,
    pub(crate) target: Option<Target>,
    pub(crate) options: Options,
    pub(crate) forces: bool,
    pub(crate) header: &'a (dyn Fn(Edition) -> Vec<String> + Sync),
    pub(crate) progress: &'a (dyn Fn(Step) + Sync),
}

impl<'a> Bundler<'a> {
    /// A request for a pruned bundle, for any judge, with no header and no
    /// [`Output::builds`](crate::Output::builds).
    pub fn new(workspace: &'a Workspace, binary: Binary<'a>) -> Bundler<'a> {
        let options = Options {
            prunes: true,
            size_limit: LARGE_FILE,
            builds: false,
            may_be_dialogue: false,
            linker_arguments: Vec::new(),
        };
        let header = &|_| Vec::new();
        let progress = &|_: Step| {};
        Bundler { workspace, binary, target: None, options, forces: false, header, progress }
    }

    /// Sets the lines of the comment that starts the file, which may name the file's edition.
    pub fn header_for(self, header: &'a (dyn Fn(Edition) -> Vec<String> + Sync)) -> Self {
        Bundler { header, ..self }
    }

    /// Sets whether a file that compiles, but may not do what the program does, is given with its
    /// [`Output::doubts`](crate::Output::doubts). Otherwise the first of them is an
    /// [`Error::Doubt`](crate::Error::Doubt).
    pub fn force(self, forces: bool) -> Self {
        Bundler { forces, ..self }
    }

    /// Sets the size from which the bodies of methods that never run are left out. It is 64 KiB by
    /// default, and cannot be more.
    pub fn size_limit(self, bytes: usize) -> Self {
        Bundler { options: Options { size_limit: bytes.min(LARGE_FILE), ..self.options }, ..self }
    }

    /// Sets whether to remove the library code that the solution does not use.
    pub fn prune(self, prunes: bool) -> Self {
        Bundler { options: Options { prunes, ..self.options }, ..self }
    }

    /// Sets whether to make [`Output::builds`](crate::Output::builds). Without them the bundle is
    /// still checked.
    pub fn build(self, builds: bool) -> Self {
        Bundler { options: Options { builds, ..self.options }, ..self }
    }

    /// Sets whether the judge may wait for the program's output before it gives more input.
    pub fn interactive(self, may_be_dialogue: bool) -> Self {
        Bundler { options: Options { may_be_dialogue, ..self.options }, ..self }
    }

    /// Makes the bundle for one judge.
    pub fn target(self, target: Target) -> Self {
        Bundler { target: Some(target), ..self }
    }

    /// Adds an argument for the linker of [`Output::builds`](crate::Output::builds), such as a stack
    /// size.
    pub fn linker_argument(mut self, argument: impl Into<String>) -> Self {
        self.options.linker_arguments.push(argument.into());
        self
    }

    /// Sets what to call as each long step starts.
    pub fn progress(self, progress: &'a (dyn Fn(Step) + Sync)) -> Self {
        Bundler { progress, ..self }
    }
}
