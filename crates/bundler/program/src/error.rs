//! The ways in which bundling ends without a bundle.

use ninebit_syntax::CrateId;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no bundle.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program does not build. Cargo has shown why on standard error.
    #[error("the program does not compile")]
    Build,
    /// Cargo cannot read the workspace, or it does not name one binary.
    #[error("{0}")]
    Workspace(String),
    /// The program builds, but no file can be made of it that the judge compiles.
    #[error("{0}")]
    Refused(Diagnostic),
    /// There is a file that compiles, but it may not do what the program does. A forced request
    /// gives it.
    #[error("{0}")]
    Doubt(Diagnostic),
    /// The bundler has stopped looking for a file. Nothing is known to be wrong with the program.
    #[error("ninebit gave up after {limit} runs of rustc, which is no fault of your program")]
    TooManyRuns {
        /// How often rustc may run for this program.
        limit: usize,
    },
    /// The sources are larger or more deeply nested than the bundler takes.
    #[error("{0}")]
    Limit(Diagnostic),
    /// A file or a program could not be used.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bundler itself has panicked, with this message. The program is not at fault.
    #[error("ninebit has a bug, which is no fault of your program: {0}")]
    Bug(String),
}

impl From<ninebit_toolchain::Error> for Error {
    fn from(error: ninebit_toolchain::Error) -> Error {
        match error {
            ninebit_toolchain::Error::Io { path, cause } => Error::Io { path, cause },
            ninebit_toolchain::Error::Workspace(message) => Error::Workspace(message),
            ninebit_toolchain::Error::TooManyRuns { limit } => Error::TooManyRuns { limit },
        }
    }
}

/// What the user is told about a place in the sources: in a refusal, a doubt, a warning or a note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The file and line, where one is to blame.
    pub place: Option<(PathBuf, usize)>,
    /// What is wrong.
    pub cause: String,
    /// What the user can do.
    pub way_out: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((path, line)) = &self.place {
            write!(f, "{}:{line}: ", path.display())?;
        }
        write!(f, "{}\n  help: {}", self.cause, self.way_out)
    }
}

/// For `map_err`: names the file that an I/O error is about.
pub fn at_path(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Error {
    |cause| Error::Io { path: path.into(), cause }
}

/// How loading or studying the crates can fail. But for `Fatal`, another way of reading the crates
/// may help.
pub enum ReadingFailure {
    /// The crate does not compile, or does something else, as it was loaded.
    Crate(CrateId, Diagnostic),
    /// A proc macro's output means something else as it was pasted into the crate.
    Paste(CrateId, Diagnostic),
    /// A crate is needed that was set aside, because only a proc macro seemed to use it.
    Neighbour,
    Fatal(Error),
}

impl From<Error> for ReadingFailure {
    fn from(error: Error) -> ReadingFailure {
        ReadingFailure::Fatal(error)
    }
}
