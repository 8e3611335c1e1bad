//! A loaded crate in the cache. It serves for as long as the files that it was read from are the same.

use ninebit_program::{Access, Diagnostic, Error, Files, PendingDiagnostic, Result};
use ninebit_toolchain::{Cache, digest, executable_time, read_json, write_json};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FILE: &str = "text";

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    accesses: Vec<(Access, PathBuf)>,
    seen: u64,
    pending: Vec<PendingDiagnostic>,
    loaded: std::result::Result<T, StoredError>,
}

/// The errors that are worth caching, as they depend only on the files' content.
#[derive(Serialize, Deserialize)]
enum StoredError {
    Limit(Diagnostic),
    Refused(Diagnostic),
}

/// What came of reading a crate.
pub struct Read<T> {
    /// The files that were read, also if there was an error.
    pub files: Files,
    pub value: Result<T>,
}

/// The result of `load`, from the cache if all the files that it read the last time are unchanged.
pub fn cached<T: Serialize + DeserializeOwned>(
    cache: &Cache,
    key: u64,
    load: impl FnOnce(&mut Files) -> Result<T>,
) -> Result<Read<T>> {
    let key = digest((key, executable_time()));
    if let Some(stored) = cache.find(key).and_then(|dir| recall(&dir.join(FILE))) {
        return Ok(stored);
    }
    let mut files = Files::default();
    let loaded = load(&mut files);
    let to_store = match &loaded {
        Ok(value) => Ok(value),
        Err(Error::Refused(diagnostic)) => Err(StoredError::Refused(diagnostic.clone())),
        Err(Error::Limit(diagnostic)) => Err(StoredError::Limit(diagnostic.clone())),
        Err(_) => return Ok(Read { files, value: loaded }),
    };
    let accesses = files.accesses.clone();
    let pending = files.pending.clone();
    let entry = Entry { accesses, seen: files.seen, pending, loaded: to_store };
    cache.replace(key, |dir| write_json(&dir.join(FILE), &entry))?;
    Ok(Read { files, value: loaded })
}

fn recall<T: DeserializeOwned>(path: &Path) -> Option<Read<T>> {
    let entry: Entry<T> = read_json(path).ok()?;
    let mut files = Files::again(&entry.accesses).ok().filter(|files| files.seen == entry.seen)?;
    files.pending = entry.pending;
    let loaded = entry.loaded.map_err(|error| match error {
        StoredError::Limit(diagnostic) => Error::Limit(diagnostic),
        StoredError::Refused(diagnostic) => Error::Refused(diagnostic),
    });
    Some(Read { files, value: loaded })
}
