//! Test cases on disk, in the layouts that judges and other tools use.

use crate::error::{Result, at_path};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// An input and its answer. Either can be missing.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The files' name, without its endings.
    pub name: String,
    /// The input's file.
    pub input: Option<PathBuf>,
    /// The answer's file.
    pub answer: Option<PathBuf>,
}

/// What a folder of cases holds.
#[derive(Debug, Default)]
pub struct Folder {
    /// The cases, with `2` before `10`.
    pub cases: Vec<Case>,
    /// The files and folders that are part of no case, but for hidden ones and Markdown notes.
    pub unused: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum Half {
    Input,
    Answer,
}

/// A file that may be one half of a case.
struct Candidate {
    /// The position of its ending in [`ENDINGS`]. The lower one wins if two files are for the same
    /// half.
    rank: usize,
    /// The case's name.
    name: String,
    half: Half,
    path: PathBuf,
}

/// Of two files for the same half of a case, the one whose ending comes first here is used.
const ENDINGS: [(&str, Half); 6] = [
    (".in", Half::Input),
    (".out", Half::Answer),
    (".ans", Half::Answer),
    (".in.txt", Half::Input),
    (".out.txt", Half::Answer),
    (".ans.txt", Half::Answer),
];

impl Folder {
    /// Finds `NAME.in` with `NAME.out` or `NAME.ans`, each also with `.txt` added, and the files of
    /// `in/` and `out/`. A folder that does not exist has no cases.
    pub fn read(dir: &Path) -> Result<Folder> {
        let mut files = Vec::new();
        let mut unused = Vec::new();
        for path in entries(dir)? {
            match (path.is_dir(), file_name(&path).to_ascii_lowercase().as_str()) {
                (true, "in") => files.extend(halves(&path, Half::Input)?),
                (true, "out") => files.extend(halves(&path, Half::Answer)?),
                _ => match by_ending(&path) {
                    Some(candidate) => files.push(candidate),
                    None => unused.push(path),
                },
            }
        }
        files.sort_by_key(|file| file.rank);
        let mut cases = BTreeMap::<_, Case>::new();
        for Candidate { name, half, path, .. } in files {
            // Among names with one stem the shorter come first, which puts `2` before `10`.
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
            let order = (stem, name.len(), name.clone());
            let case = cases.entry(order).or_insert(Case { name, ..Case::default() });
            let slot = match half {
                Half::Input => &mut case.input,
                Half::Answer => &mut case.answer,
            };
            if slot.is_none() && !path.is_dir() { *slot = Some(path) } else { unused.push(path) }
        }
        unused.sort();
        let cases = cases.into_values().filter(|case| case.files().next().is_some()).collect();
        Ok(Folder { cases, unused })
    }
}

impl Case {
    /// The files that it has.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.input.iter().chain(&self.answer).map(PathBuf::as_path)
    }
}

fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = dir.exists().then(|| dir.read_dir()).transpose().map_err(at_path(dir))?;
    let paths = entries.into_iter().flatten().map(|entry| Ok(entry.map_err(at_path(dir))?.path()));
    let mut paths = paths.collect::<Result<Vec<PathBuf>>>()?;
    paths.retain(|path| !file_name(path).starts_with('.') && !file_name(path).ends_with(".md"));
    paths.sort();
    Ok(paths)
}

/// The files of `in/` or `out/`, whatever their endings.
fn halves(dir: &Path, half: Half) -> Result<Vec<Candidate>> {
    let file = |path: PathBuf| {
        let name = match by_ending(&path) {
            Some(candidate) => candidate.name,
            None => file_name(&path).trim_end_matches(".txt").into(),
        };
        Candidate { rank: ENDINGS.len(), name, half, path }
    };
    Ok(entries(dir)?.into_iter().map(file).collect())
}

/// The file as a half of a case, if it has one of the [`ENDINGS`].
fn by_ending(path: &Path) -> Option<Candidate> {
    let name = file_name(path);
    ENDINGS.iter().enumerate().find_map(|(rank, (ending, half))| {
        let length = name.to_ascii_lowercase().strip_suffix(ending)?.len();
        Some(Candidate { rank, name: name[..length].into(), half: *half, path: path.into() })
    })
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_used_or_reported() {
        let dir = tempfile::tempdir().unwrap();
        let files = "10.in 10.ans 2.IN.txt 2.out 2.ans 3.out in/a.txt out/a.txt in/b.in out/b.out \
                     input4.txt more/5.in .hidden.in README.md";
        for file in files.split(' ').map(|file| dir.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let short = |path: &Path| {
            path.strip_prefix(&dir).unwrap().to_str().unwrap().replace('\\', "/") + " "
        };
        let folder = Folder::read(dir.path()).unwrap();
        let show =
            |case: &Case| case.name.clone() + ": " + &String::from_iter(case.files().map(short));
        assert_eq!(
            String::from_iter(folder.cases.iter().map(show)),
            "2: 2.IN.txt 2.out 3: 3.out 10: 10.in 10.ans a: in/a.txt out/a.txt b: in/b.in out/b.out "
        );
        let unused = folder.unused.iter().map(|path| short(path));
        assert_eq!(String::from_iter(unused), "2.ans input4.txt more ");
    }
}
