//! A loaded crate in the cache. It serves for as long as the files that it was read from are the same.

use crate::compiler::{Cache, digest, own_identity};
use crate::error::{Error, Problem, Result, at_path};
use crate::files::{Access, Files, Remark};
use crate::source::{Origin, Source};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The second line of the file. The first is a digest of the rest, and the text comes last.
#[derive(Serialize, Deserialize)]
struct Entry {
    accesses: Vec<(Access, PathBuf)>,
    seen: u64,
    remarks: Vec<Remark>,
    /// The origins, as runs: the first, how many there are, and how much each adds to the last.
    runs: Vec<(u32, u32, u32)>,
    failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    is_limit: bool,
    place: Option<(PathBuf, usize)>,
    cause: String,
    way_out: String,
}

/// What `load` gives for new [`Files`], with those files.
pub fn cached(
    cache: &Cache,
    key: u64,
    load: impl FnOnce(&mut Files) -> Result<Source>,
) -> Result<(Files, Result<Source>)> {
    let dir = cache.entry(digest((key, own_identity())), |_| Ok(()))?;
    let path = dir.join("text");
    if let Some(stored) = recall(&path) {
        return Ok(stored);
    }
    let mut files = Files::default();
    let loaded = load(&mut files);
    let failure =
        |is_limit, Problem { place, cause, way_out }| Failure { is_limit, place, cause, way_out };
    let (source, failure) = match &loaded {
        Ok(source) => (source, None),
        Err(Error::Refused(problem)) => (&Source::default(), Some(failure(false, problem.clone()))),
        Err(Error::Limit(problem)) => (&Source::default(), Some(failure(true, problem.clone()))),
        Err(_) => return Ok((files, loaded)),
    };
    let (accesses, remarks) = (files.accesses.clone(), files.remarks.clone());
    let entry = Entry { accesses, seen: files.seen, remarks, runs: runs(&source.origins), failure };
    let store = || {
        let mut file = tempfile::NamedTempFile::new_in(&dir)?;
        let content = serde_json::to_string(&entry)? + "\n" + &source.text;
        file.write_all(format!("{}\n{content}", digest(&content)).as_bytes())?;
        file.persist(&path).map_err(|error| error.error)
    };
    store().map_err(at_path(&path))?;
    Ok((files, loaded))
}

fn recall(path: &Path) -> Option<(Files, Result<Source>)> {
    let content = std::fs::read_to_string(path).ok()?;
    let (sum, content) = content.split_once('\n')?;
    let (entry, text) = content.split_once('\n').filter(|_| sum.parse() == Ok(digest(content)))?;
    let entry: Entry = serde_json::from_str(entry).ok()?;
    let mut files = Files::again(&entry.accesses).ok().filter(|files| files.seen == entry.seen)?;
    files.remarks = entry.remarks;
    let loaded = match entry.failure {
        None => Ok(Source { text: text.into(), origins: origins(&entry.runs) }),
        Some(Failure { is_limit, place, cause, way_out }) => {
            let kind = if is_limit { Error::Limit } else { Error::Refused };
            Err(kind(Problem { place, cause, way_out }))
        }
    };
    Some((files, loaded))
}

fn runs(origins: &[Origin]) -> Vec<(u32, u32, u32)> {
    let mut runs: Vec<(u32, u32, u32)> = Vec::new();
    for &Origin(origin) in origins {
        match runs.last_mut() {
            Some((first, count @ 1, step)) if origin.wrapping_sub(*first) <= 1 => {
                (*count, *step) = (2, origin.wrapping_sub(*first))
            }
            Some((first, count, step)) if first.wrapping_add(*count * *step) == origin => {
                *count += 1
            }
            _ => runs.push((origin, 1, 0)),
        }
    }
    runs
}

fn origins(runs: &[(u32, u32, u32)]) -> Vec<Origin> {
    let mut origins = Vec::new();
    for &(first, count, step) in runs {
        origins.extend((0..count).map(|index| Origin(first.wrapping_add(index * step))));
    }
    origins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_of_origins_survives() {
        let values = [0, 1, 2, 7, u32::MAX - 1, u32::MAX];
        for number in 0..6usize.pow(5) {
            let list = Vec::from_iter((0..5).map(|at| Origin(values[number / 6usize.pow(at) % 6])));
            assert_eq!(origins(&runs(&list)), list);
        }
        assert_eq!(runs(&Vec::from_iter((5..105).map(Origin))), [(5, 100, 1)]);
    }
}
