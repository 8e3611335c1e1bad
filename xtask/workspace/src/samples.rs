//! A problem's cases: finding them, and adding to them without replacing any.

use crate::entry;
use crate::files::Changes;
use crate::problem::{Problem, SAMPLES, binaries_of};
use crate::terminal::{self, plain};
use anyhow::{Context, Result, ensure};
use local_judge::{Case, Folder, copy_clean};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The cases in `dir`, or else the problem's own. Warns of the files that are left out.
pub fn find(problem: &Problem, dir: Option<&Path>) -> Result<Vec<Case>> {
    let Folder { cases, unused } = match dir {
        Some(dir) => named_folder(dir)?,
        None => {
            warn_of_shared_cases(problem)?;
            own_cases(problem)?
        }
    };
    if !unused.is_empty() {
        let mut names = Vec::from_iter(unused.iter().take(5).map(|it| plain(&terminal::path(it))));
        if unused.len() > names.len() {
            names.push(format!("and {} more", unused.len() - names.len()));
        }
        let names = names.join(", ");
        terminal::warning(format!(
            "not used, since a case is one NAME.in and one NAME.out: {names}"
        ));
    }
    Ok(cases)
}

fn named_folder(dir: &Path) -> Result<Folder> {
    let folder = Folder::read(dir)?;
    let shown = terminal::path(dir);
    ensure!(dir.is_dir(), "there is no folder {shown}");
    let has_folders = folder.unused.iter().any(|path| path.is_dir());
    let hint = if has_folders { "; name one of the folders in it" } else { "" };
    ensure!(!folder.cases.is_empty(), "{shown} has no cases, such as 1.in and 1.out{hint}");
    Ok(folder)
}

/// The cases in all of the problem's folders. If two have one name, the later gets its folder in
/// front, as in `tests/1`.
pub fn own_cases(problem: &Problem) -> Result<Folder> {
    let [samples, other_dirs @ ..] = problem.case_dirs();
    let mut all = Folder::read(&samples)?;
    let programs = || binaries_of(problem.binary.package).chain(problem.examples());
    let others = || programs().filter(|it| it.name != problem.binary.target.name);
    all.unused.retain(|path| !others().any(|other| path.ends_with(&other.name)));
    for dir in other_dirs {
        let Folder { cases, unused } = beside_rust_tests(&dir)?;
        for mut case in cases {
            if all.cases.iter().any(|known| known.name == case.name) {
                let folder = dir.strip_prefix(problem.dir())?.iter().next().unwrap_or_default();
                case.name = format!("{}/{}", folder.display(), case.name);
            }
            all.cases.push(case);
        }
        all.unused.extend(unused);
    }
    Ok(all)
}

/// The cases in a folder that may also hold Rust's own tests, with their data. A stray file is reported
/// only beside a case.
fn beside_rust_tests(dir: &Path) -> Result<Folder> {
    let mut folder = if dir.is_dir() { Folder::read(dir)? } else { Folder::default() };
    let inputless = folder.cases.extract_if(.., |case| case.input.is_none());
    folder.unused.extend(inputless.filter_map(|case| case.answer));
    folder.unused.retain(|path| path.is_file() && path.extension() != Some("rs".as_ref()));
    if folder.cases.is_empty() {
        folder.unused.clear();
    }
    Ok(folder)
}

fn warn_of_shared_cases(problem: &Problem) -> Result<()> {
    let shared = problem.dir().join(SAMPLES);
    let own = problem.samples_dir();
    let are_anothers = !problem.owns_package && entry::owner(problem.binary.package).is_some();
    if own != shared && !are_anothers && !Folder::read(&shared)?.cases.is_empty() {
        terminal::warning(format!(
            "the cases in {} are not used: the package has several binaries, and this one's go in {}",
            terminal::path(&shared),
            terminal::path(&own)
        ));
    }
    Ok(())
}

/// The case with this name, which may be given with its file's ending.
pub fn pick(cases: Vec<Case>, name: &str) -> Result<Case> {
    let names = Vec::from_iter(cases.iter().map(|case| plain(&case.name))).join(", ");
    let names = if names.is_empty() { "none".into() } else { names };
    let is_meant = |case: &Case| case.name == name || case.files().any(|file| file.ends_with(name));
    let found = cases.into_iter().find(is_meant);
    found.with_context(|| format!("no case is called `{}`; there are: {names}", plain(name)))
}

/// A case file's content, as a solution would get it.
pub fn clean(source: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    copy_clean(source, &mut content).map(|()| content)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    File::open(path)
        .and_then(clean)
        .with_context(|| format!("cannot read {}", terminal::path(path)))
}

pub fn read_stdin() -> Result<Vec<u8>> {
    // All is read before it is decoded. A terminal gives the end of the input only once, and the
    // decoder may ask twice.
    let mut typed = Vec::new();
    let read = io::stdin().read_to_end(&mut typed);
    read.and_then(|_| clean(&typed[..])).context("cannot read standard input")
}

pub fn numbers() -> impl Iterator<Item = String> {
    (1..).map(|number: u32| number.to_string())
}

/// The first of the names that no case in the folder has.
pub fn free_name(dir: &Path, names: impl IntoIterator<Item = String>) -> Result<String> {
    let cases = Folder::read(dir)?.cases;
    let is_free = |name: &String| cases.iter().all(|case| !case.name.eq_ignore_ascii_case(name));
    let name = names.into_iter().find(is_free);
    name.with_context(|| format!("{} has a case of that name already", terminal::path(dir)))
}

/// Saves a new case, and returns its input's path.
pub fn write(dir: &Path, name: &str, input: &[u8], answer: Option<&[u8]>) -> Result<PathBuf> {
    let file = |ending| dir.join(format!("{name}.{ending}"));
    let mut changes = Changes::default();
    changes.create(&file("in"), input)?;
    if let Some(answer) = answer {
        changes.create(&file("out"), answer)?;
    }
    changes.keep();
    Ok(file("in"))
}

/// Saves the answer of a case that has none.
pub fn write_answer(dir: &Path, name: &str, answer: &[u8]) -> Result<()> {
    let mut changes = Changes::default();
    changes.create(&dir.join(format!("{name}.out")), answer)?;
    changes.keep();
    Ok(())
}

/// The cases in a folder that have this input.
pub fn with_input(dir: &Path, input: &[u8]) -> Result<Vec<Case>> {
    let mut cases = Folder::read(dir)?.cases;
    cases.retain(|case| case.input.as_ref().is_some_and(|it| read(it).is_ok_and(|it| it == input)));
    Ok(cases)
}
