//! Where a bundle goes.

use super::header;
use anyhow::{Context, Result, ensure};
use ninebit_workspace::files::write_atomically;
use ninebit_workspace::terminal;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

#[derive(Clone)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl From<std::ffi::OsString> for Destination {
    fn from(argument: std::ffi::OsString) -> Destination {
        if argument == "-" { Destination::Stdout } else { Destination::File(argument.into()) }
    }
}

impl std::fmt::Display for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Destination::Stdout => f.write_str("standard output"),
            Destination::File(path) => f.write_str(&terminal::path(path)),
        }
    }
}

impl Destination {
    pub fn existing_file(&self) -> Option<PathBuf> {
        let Destination::File(path) = self else { return None };
        // The path is resolved part by part. `canonicalize` alone fails on `new/../src/main.rs`
        // while `new` does not exist, and would so miss that this is an existing file.
        let mut real = PathBuf::new();
        for part in std::path::absolute(path).ok()?.components() {
            match part {
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    real = real.canonicalize().unwrap_or(real);
                }
                root => real.push(root),
            }
        }
        real.is_file().then_some(real)
    }

    /// Refuses to overwrite a file of a Cargo project, which may be a source or a sample. An
    /// earlier bundle, or a file in the target folder, may be overwritten.
    pub fn refuse_if_someones(&self, target_dir: &Path) -> Result<()> {
        let Some(path) = self.existing_file() else { return Ok(()) };
        let is_built = target_dir.canonicalize().is_ok_and(|dir| path.starts_with(dir));
        let is_in_project = path.ancestors().any(|dir| dir.join("Cargo.toml").is_file());
        ensure!(
            is_built || !is_in_project || header::is_bundle(&path),
            "{self} is a file of a Cargo project, and no earlier bundle; choose another output"
        );
        Ok(())
    }

    /// Refuses to overwrite one of these files of the program, which can also lie outside any Cargo
    /// project.
    pub fn refuse_if_among(&self, sources: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let Some(path) = self.existing_file() else { return Ok(()) };
        let is_source = sources
            .into_iter()
            .any(|source| source.canonicalize().is_ok_and(|source| source == path));
        ensure!(!is_source, "{self} is one of the program's own files; choose another output");
        Ok(())
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let outcome = match self {
            Destination::Stdout => {
                io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
            }
            Destination::File(path) => write_atomically(path, text.as_bytes()),
        };
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.with_context(|| format!("cannot write {self}")),
        }
    }
}
