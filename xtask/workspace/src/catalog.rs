//! A workspace's problems, and the one rule for which of them a command means.

use crate::config::Config;
use crate::contest::is_letter;
use crate::entry::{Entry, is_default_run};
use crate::judges::NO_JUDGE;
use crate::problem::{CASE_FOLDERS, Problem, binaries_of, own_table};
use crate::project::source_file;
use crate::terminal::{self, plain};
use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{Metadata, Package, Target};
use ninebit_bundler::{Binary, Workspace, named_files};
use ninebit_toolchain::dir_of;
use std::path::Path;

/// A message lists no more ids than this.
const LISTED: usize = 8;

pub struct Catalog<'w> {
    pub config: Config,
    /// The package of the current folder, or of `--manifest-path`.
    here: Option<&'w Package>,
    root: &'w Path,
    entries: Vec<Entry<'w>>,
}

impl<'w> Catalog<'w> {
    pub fn of(metadata: &'w Metadata) -> Result<Catalog<'w>> {
        let mut packages = metadata.workspace_packages();
        packages.sort_by_key(|package| &package.name);
        let entries = packages.into_iter().flat_map(|package| {
            // An example is a problem if the manifest has a `bin.NAME` table of its name, unless a
            // binary has that name too.
            let is_problem = move |&target: &&Target| {
                let is_binarys = binaries_of(package).any(|binary| binary.name == target.name);
                target.is_example()
                    && own_table(Binary { package, target }).is_some()
                    && !is_binarys
            };
            let targets = binaries_of(package).chain(package.targets.iter().filter(is_problem));
            targets.map(move |target| Entry::of(Binary { package, target }))
        });
        Ok(Catalog {
            config: Config::of(metadata)?,
            here: metadata.root_package(),
            root: metadata.workspace_root.as_ref(),
            entries: entries.collect(),
        })
    }

    pub fn entries(&self) -> &[Entry<'w>] {
        &self.entries
    }

    pub fn declared(&self) -> Vec<&Entry<'w>> {
        self.entries.iter().filter(|entry| entry.is_declared).collect()
    }

    /// The binaries of the current package if it has any, or else all.
    pub fn nearby(&self) -> Vec<&Entry<'w>> {
        prefer(self.entries.iter().collect(), |entry| self.is_here(entry))
    }

    /// The problems and the current package's binaries, or else all binaries.
    pub fn known(&self) -> Vec<&Entry<'w>> {
        prefer(self.entries.iter().collect(), |entry| entry.is_declared || self.is_here(entry))
    }

    /// The problem with this id, alias, binary's name, letter or source file. With none, or `.`, it is the
    /// folder's.
    pub fn choose(&self, workspace: &Workspace, name: Option<&str>) -> Result<&Entry<'w>> {
        let Some(name) = name.filter(|name| !matches!(*name, "." | "./" | ".\\")) else {
            return self.of_folder();
        };
        if let Some(file) = source_file(name) {
            return self.of_file(workspace, &file);
        }
        let found = self.only(name, |entry| entry.has_id(name) || entry.binary.target.name == name);
        found.or_else(|| self.of_last_contest(name)).unwrap_or_else(|| {
            // If some problem's table cannot be read, the id may be in that one, so that error is
            // reported first.
            self.entries.iter().try_for_each(|entry| self.open(entry, None).map(drop))?;
            bail!("no problem has the id `{}`; {}", plain(name), nearest(name, self.known()))
        })
    }

    /// Whether the current folder is that of one solution. The root of a workspace is not, just for
    /// having the `main.rs` that `cargo new` has left there.
    pub fn is_in_a_problem(&self) -> bool {
        self.of_folder().is_ok_and(|entry| {
            let is_meant = entry.is_declared || !entry.owns_package || is_default_run(entry.binary);
            self.is_here(entry) && (is_meant || dir_of(entry.binary.package) != self.root)
        })
    }

    /// The problem with this letter in the contest that was made or edited last. An earlier contest's
    /// is never taken in its place.
    fn of_last_contest(&self, name: &str) -> Option<Result<&Entry<'w>>> {
        if !is_letter(name) {
            return None;
        }
        let known = self.known();
        let mut seated = Vec::from_iter(known.into_iter().filter_map(|it| Some((it, it.seat()?))));
        let (last, seat) = seated.iter().max_by_key(|(entry, _)| entry.saved())?;
        let judge = last.text("judge");
        let contest = seat.contest.clone();
        seated.retain(|(entry, seat)| entry.text("judge") == judge && seat.contest == contest);
        let letter = name.to_uppercase();
        let fitting = seated.iter().filter(|(_, seat)| seat.letter == letter);
        Some(match Vec::from_iter(fitting.map(|(entry, _)| *entry))[..] {
            [only] => {
                terminal::status("Taking", format!("{} for {name}", plain(only.id())));
                Ok(only)
            }
            [first, second, ..] => Err(anyhow!(
                "both {} and {} are problem {letter}: give the whole id",
                plain(first.id()),
                plain(second.id())
            )),
            [] => {
                let letters = Vec::from_iter(seated.iter().map(|(_, seat)| &*seat.letter));
                Err(anyhow!(
                    "the last contest, {}, has no problem {letter}; it has: {}",
                    plain(&contest),
                    letters.join(", ")
                ))
            }
        })
    }

    pub fn binary(&self, name: &str) -> Result<&Entry<'w>> {
        self.only(name, |entry| entry.binary.target.name == name).unwrap_or_else(|| {
            let names: Vec<&str> = self.nearby().iter().map(|it| &*it.binary.target.name).collect();
            bail!("no binary is called `{}`; there are: {}", plain(name), names.join(", "))
        })
    }

    /// The example of this name: the current package's, or else the workspace's only one.
    pub fn example(&self, metadata: &'w Metadata, name: &str) -> Result<Entry<'w>> {
        let examples = metadata.workspace_packages().into_iter().flat_map(|package| {
            let targets = package.targets.iter().filter(|target| target.is_example());
            targets.map(move |target| Entry::of(Binary { package, target }))
        });
        let examples = Vec::from_iter(examples);
        let named = examples.iter().filter(|entry| entry.binary.target.name == name).collect();
        match prefer(named, |entry| self.is_here(entry))[..] {
            [only] => Ok(Entry::of(only.binary)),
            [first, second, ..] => Err(ambiguity(name, first.binary, second.binary)),
            [] => {
                let known = prefer(examples.iter().collect(), |entry| self.is_here(entry));
                bail!("no example is called `{}`; {}", plain(name), nearest(name, known))
            }
        }
    }

    /// Reads the entry's settings. `judge` is a name that overrides theirs.
    pub fn open(&self, entry: &Entry<'w>, judge: Option<&str>) -> Result<Problem<'w>> {
        let judges = &self.config.judges;
        let read = || {
            let settings = entry.settings()?;
            let own = settings.judge.as_deref().map(|name| judges.named(name).context("judge"));
            anyhow::Ok((own.transpose()?, settings))
        };
        let (own_judge, settings) = read().with_context(|| {
            let manifest = terminal::path(entry.binary.package.manifest_path.as_ref());
            match own_table(entry.binary) {
                Some(_) => {
                    format!(
                        "{manifest}: [package.metadata.problem.bin.{}]",
                        entry.binary.target.name
                    )
                }
                None => format!("{manifest}: [package.metadata.problem]"),
            }
        })?;
        let mut others = self.entries.iter().filter(|it| it.binary.target != entry.binary.target);
        let builds_at_home = judge
            .is_some_and(|name| name.eq_ignore_ascii_case(NO_JUDGE) && judges.named(name).is_err());
        let judge = if builds_at_home { None } else { judge };
        Ok(Problem {
            binary: entry.binary,
            settings,
            judge: judge.map(|name| judges.named(name)).transpose()?.or(own_judge).cloned(),
            is_declared: entry.is_declared,
            owns_package: entry.owns_package,
            builds_at_home,
            has_namesake: others.any(|other| other.id().eq_ignore_ascii_case(entry.id())),
        })
    }

    fn is_here(&self, entry: &Entry) -> bool {
        self.here.is_some_and(|package| package.id == entry.binary.package.id)
    }

    fn only(&self, name: &str, fits: impl Fn(&Entry) -> bool) -> Option<Result<&Entry<'w>>> {
        let found = self.entries.iter().filter(|entry| fits(entry)).collect();
        let found = prefer(found, |entry| self.is_here(entry));
        let found = prefer(found, |entry| entry.binary.target.is_bin());
        let found = prefer(found, |entry| entry.is_declared && entry.has_id(name));
        match prefer(found, |entry| entry.id() == name || entry.is_declared)[..] {
            [] => None,
            [only] => Some(Ok(only)),
            [first, second, ..] => Some(Err(ambiguity(name, first.binary, second.binary))),
        }
    }

    /// The solution whose main file this is, or else the only one of the file's package that has it as a module.
    fn of_file(&self, workspace: &Workspace, file: &Path) -> Result<&Entry<'w>> {
        let shown = plain(&terminal::path(file));
        let real = file.canonicalize().with_context(|| format!("cannot find {shown}"))?;
        let is_it = |path: &Path| path.canonicalize().is_ok_and(|path| path == real);
        let mut found = Vec::from_iter(self.entries.iter().filter(|it| is_it(it.solution())));
        if found.is_empty() {
            for entry in self.entries.iter().filter(|entry| self.is_here(entry)) {
                if named_files(workspace, entry.binary)?.iter().any(|path| is_it(path)) {
                    found.push(entry);
                }
            }
        }
        match found[..] {
            [only] => Ok(only),
            [] => bail!("{shown} is no solution's file; {}", listing(&self.known())),
            _ => bail!("several solutions have {shown}, so give an id; {}", listing(&found)),
        }
    }

    fn of_folder(&self) -> Result<&Entry<'w>> {
        let folder = std::env::current_dir().unwrap_or_default();
        let found = prefer(self.nearby(), |entry| {
            let dir = dir_of(entry.binary.package);
            let name = &entry.binary.target.name;
            let mut parents = CASE_FOLDERS.iter().chain(&["src/bin"]);
            parents.any(|it| folder.starts_with(dir.join(it).join(name)))
        });
        let found = prefer(found, |entry| entry.binary.target.is_bin());
        let found = prefer(found, |entry| self.is_here(entry) && is_default_run(entry.binary));
        match &prefer(found, |entry| entry.is_declared)[..] {
            [only] => Ok(only),
            several => bail!("give a problem's id; {}", listing(several)),
        }
    }
}

/// The entries that pass the test, or all if none does.
fn prefer<'a, 'w>(all: Vec<&'a Entry<'w>>, test: impl Fn(&Entry) -> bool) -> Vec<&'a Entry<'w>> {
    let preferred: Vec<_> = all.iter().copied().filter(|entry| test(entry)).collect();
    if preferred.is_empty() { all } else { preferred }
}

fn listing(entries: &[&Entry]) -> String {
    match entries.len() {
        0 => "this workspace has none yet".into(),
        1..=LISTED => format!("there are: {}", first_ids(entries)),
        _ => {
            let mut entries = entries.to_vec();
            entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.saved()));
            format!("the last saved are: {}", first_ids(&entries))
        }
    }
}

fn nearest(name: &str, mut entries: Vec<&Entry>) -> String {
    if entries.len() <= LISTED {
        return listing(&entries);
    }
    let name = name.to_lowercase();
    entries.sort_by_cached_key(|it| strsim::osa_distance(&name, &it.id().to_lowercase()));
    format!("the nearest are: {}", first_ids(&entries))
}

fn first_ids(entries: &[&Entry]) -> String {
    Vec::from_iter(entries.iter().take(LISTED).map(|entry| plain(entry.id()))).join(", ")
}

fn ambiguity(name: &str, first: Binary, second: Binary) -> anyhow::Error {
    let name = plain(name);
    if first.package.id == second.package.id {
        let [first, second] = [first, second].map(|it| &it.target.name);
        return anyhow!("both {first} and {second} have the id `{name}`: give each its own id");
    }
    let [first, second] = [first, second].map(|it| &it.package.name);
    let way_out = "run this in the folder of one, or give its --manifest-path";
    anyhow!("both {first} and {second} have the id `{name}`: {way_out}")
}
