//! Changes to the user's files that happen together or not at all.

use super::write_atomically;
use crate::terminal;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Dropping this undoes its changes, unless they are kept. A half-made member would break every
/// cargo command.
#[derive(Default)]
pub struct Changes(Vec<Change>);

enum Change {
    Folder(PathBuf),
    NewFile(PathBuf),
    Edit(PathBuf, Vec<u8>),
}

impl Changes {
    pub fn create_dir(&mut self, dir: &Path) -> Result<()> {
        let missing = Vec::from_iter(dir.ancestors().take_while(|dir| !dir.exists()));
        for dir in missing.into_iter().rev() {
            fs::create_dir(dir)
                .with_context(|| format!("cannot create {}", terminal::path(dir)))?;
            self.0.push(Change::Folder(dir.into()));
        }
        Ok(())
    }

    pub fn create(&mut self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        ensure!(!path.exists(), "{} already exists", terminal::path(path));
        self.write(path, content)
    }

    pub fn write(&mut self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        let cannot = || format!("cannot write {}", terminal::path(path));
        let change = if path.exists() {
            Change::Edit(path.into(), fs::read(path).with_context(cannot)?)
        } else {
            Change::NewFile(path.into())
        };
        if let Some(dir) = path.parent() {
            self.create_dir(dir)?;
        }
        write_atomically(path, content.as_ref()).with_context(cannot)?;
        self.0.push(change);
        Ok(())
    }

    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        for change in self.0.iter().rev() {
            let _ = match change {
                Change::Folder(path) => fs::remove_dir(path),
                Change::NewFile(path) => fs::remove_file(path),
                Change::Edit(path, old) => write_atomically(path, old),
            };
        }
    }
}
