//! The ways in which bundling ends without a bundle.

use crate::compiler::Finding;
use crate::files::Files;
use crate::source::Source;
use cargo_metadata::Edition;
use std::fmt;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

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
    /// The program builds, but cannot be bundled faithfully.
    #[error("{0}")]
    Refused(Problem),
    /// The sources are larger or more deeply nested than the bundler takes.
    #[error("{0}")]
    Limit(Problem),
    /// A file or a program could not be used.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}

impl Error {
    /// The same error again, for a second thread that waited for the same result.
    pub(crate) fn duplicate(&self) -> Error {
        match self {
            Error::Build => Error::Build,
            Error::Workspace(message) => Error::Workspace(message.clone()),
            Error::Refused(problem) => Error::Refused(problem.clone()),
            Error::Limit(problem) => Error::Limit(problem.clone()),
            Error::Io { path, cause } => {
                at_path(path)(std::io::Error::new(cause.kind(), cause.to_string()))
            }
        }
    }
}

/// Something in the sources that a bundle cannot reproduce.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The file and line, where one is to blame.
    pub place: Option<(PathBuf, usize)>,
    /// What is wrong.
    pub cause: String,
    /// What the user can do.
    pub way_out: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((path, line)) = &self.place {
            write!(f, "{}:{line}: ", path.display())?;
        }
        write!(f, "{}\n  help: {}", self.cause, self.way_out)
    }
}

pub type Attempt<T> = std::result::Result<T, Setback>;

/// Why one attempt at a bundle ends.
pub enum Setback {
    /// This crate cannot be taken as it was loaded. There may be another way, or no need of it.
    Crate(usize, Problem),
    /// These crates were postponed, and the solution needs them after all.
    Needed(Vec<usize>),
    /// The judge's crates have their own copy of this inlined one, and the two do not fit together.
    Shared(usize),
    /// The file is to be made in this edition.
    Edition(Edition),
    Final(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        Setback::Final(error)
    }
}

impl Setback {
    pub fn uncompilable(krate: usize, error: &Finding, source: &Source, files: &Files) -> Setback {
        let origin = source.origin_of(error.offset());
        let cause = format!("the crate does not compile as one file: {}", error.message);
        Setback::Crate(krate, files.problem(origin, cause, "write out what a macro makes of this"))
    }
}

/// For `map_err`: names the file that an I/O error is about.
pub fn at_path(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Error {
    |cause| Error::Io { path: path.into(), cause }
}
