//! What can go wrong here, and file access that names the file when it does.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    /// Cargo cannot read the workspace, or it does not name one binary.
    #[error("{0}")]
    Workspace(String),
    #[error("rustc may run only {limit} times")]
    TooManyRuns { limit: usize },
}

/// For `map_err`: names the file or the program that an I/O error is about.
pub fn at_path(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Error {
    |cause| Error::Io { path: path.into(), cause }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(at_path(path))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json =
        serde_json::to_string(value).map_err(std::io::Error::other).map_err(at_path(path))?;
    write(path, &json)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).map_err(std::io::Error::other).map_err(at_path(path))
}

pub fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(at_path(path))
}
