//! Stage 2: reads each crate into one text that needs no other file, no feature and no variable.

mod cfg;
mod exported;
mod includes;
mod items;
mod manner;
mod modules;
mod stored;

pub use exported::load_exported;
pub use manner::Manner;

use crate::cfg::{Atom, World};
use crate::compiler::{Cache, digest};
use crate::error::{Error, Result};
use crate::files::Files;
use crate::program::{Crate, Fate, Program};
use crate::source::{Edits, Origin, Source};
use crate::syntax::{Macros, Token, shift, walk};
use crate::workspace::{Binary, Workspace};
use items::{Expander, STRIDE, TOKEN_LIMIT};
use modules::Dirs;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// A macro may make a module, which has macros of its own, and so on this many times.
const PASS_LIMIT: usize = 16;

/// The text of each crate. That of one which fails, or which the judge has, is empty.
pub fn load(program: &Program, manners: &mut [Manner], files: &mut Files) -> Result<Vec<Source>> {
    let mut sources: Vec<Source> = Vec::new();
    for (index, krate) in program.crates.iter().enumerate() {
        if krate.fate != Fate::Bundled
            || matches!(manners[index], Manner::Postponed | Manner::Failed(_))
        {
            sources.push(Source::default());
            continue;
        }
        let below = krate.below.iter().map(|&other| (&program.crates[other], &sources[other]));
        let below: Vec<_> = below.filter(|(it, _)| it.has_macros && it.is_inlined()).collect();
        let expands_all = matches!(manners[index], Manner::Expanded);
        let texts = Vec::from_iter(below.iter().map(|(krate, source)| (krate.tag, &source.text)));
        let is_published = expands_all && krate.is_published();
        let systems = is_published.then(|| World::likely_systems(program));
        let settings = (expands_all, systems, &program.rustc().release);
        let key = digest((krate.tag, &krate.cfg, &krate.env, &krate.files, settings, texts));
        let load = |files: &mut Files| {
            let atoms = is_published.then(|| World::possible_atoms(program)).transpose()?;
            let (possible_atoms, defers_modules) = (atoms.as_ref(), is_published);
            Loader { expands_all, possible_atoms, defers_modules, ..Loader::new(krate, files) }
                .whole(&below)
        };
        sources.push(match stored::cached(program.cache, key, load)? {
            (own, Ok(source)) => files.adopt(own, source),
            (_, Err(Error::Refused(problem) | Error::Limit(problem)))
                if krate.is_inlined() && index != program.binary() =>
            {
                manners[index] = Manner::Failed(problem);
                Source::default()
            }
            (_, Err(error)) => return Err(error),
        });
    }
    Ok(sources)
}

/// Refuses local sources that are past the limits, before rustc takes long or crashes on them.
pub fn check_limits(workspace: &Workspace, binary: Binary, cache: &Cache) -> Result<()> {
    let (mut packages, mut done) = (vec![binary.package], 0);
    while let Some(&package) = packages.get(done) {
        let libraries = package.targets.iter().filter(|target| target.is_lib() || target.is_rlib());
        for target in libraries.chain((done == 0).then_some(binary.target)) {
            // Any other fault is left to cargo, which explains it better.
            let krate = Crate::unbuilt(workspace, package, target);
            if let (_, Err(error @ Error::Limit(_))) = survey(&krate, cache)? {
                return Err(error);
            }
        }
        for dir in package.dependencies.iter().filter_map(|dependency| dependency.path.as_deref()) {
            let local = workspace
                .metadata
                .packages
                .iter()
                .find(|other| other.manifest_path.parent() == Some(dir));
            packages.extend(local.filter(|local| packages.iter().all(|seen| seen.id != local.id)));
        }
        done += 1;
    }
    Ok(())
}

/// The files of a crate under any of the judge's `cfg`s. Cargo lists only those that it read.
pub fn files_of(krate: &Crate, cache: &Cache) -> Result<Vec<PathBuf>> {
    let accesses = survey(krate, cache)?.0.accesses.into_iter();
    Ok(accesses.map(|(_, path)| path).filter(|path| path.is_file()).collect())
}

/// Reads a crate's files, and keeps none of the text.
fn survey(krate: &Crate, cache: &Cache) -> Result<(Files, Result<Source>)> {
    let load = |files: &mut Files| Loader::new(krate, files).root().map(|_| Source::default());
    stored::cached(cache, digest((&krate.target.src_path, &krate.cfg, &krate.env)), load)
}

struct Loader<'a> {
    krate: &'a Crate<'a>,
    files: &'a mut Files,
    expands_all: bool,
    /// If known, what the systems that matter can set. Most of a crate like libc is for others.
    possible_atoms: Option<&'a BTreeSet<Atom>>,
    /// Whether a `mod` among a macro's arguments waits for the `cfg` that the macro may put on it.
    defers_modules: bool,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    /// The folders of the modules that were read from files, by the origin of their names.
    inlined: HashMap<Origin, Dirs>,
}

impl<'a> Loader<'a> {
    fn new(krate: &'a Crate<'a>, files: &'a mut Files) -> Loader<'a> {
        Loader {
            krate,
            files,
            expands_all: false,
            possible_atoms: None,
            defers_modules: false,
            open: Vec::new(),
            inlined: HashMap::new(),
        }
    }

    /// The crate, with the macros among its items expanded. They may come from the crates `below`.
    fn whole(mut self, below: &[(&Crate, &Source)]) -> Result<Source> {
        let (mut source, mut budget) = (self.root()?, TOKEN_LIMIT);
        let dirs = Dirs::of_file(self.krate.target.src_path.as_ref());
        let mut tokens = vec![Vec::new()];
        for _ in 0..PASS_LIMIT {
            tokens[0] = self.files.lex(&source)?;
            if items::calls(&tokens[0]).next().is_none() {
                break;
            }
            for (index, (_, other)) in (1..).zip(below).skip(tokens.len() - 1) {
                tokens.push(self.files.lex(other)?);
                shift(&mut tokens[index], index * STRIDE);
            }
            let crates = [self.krate].into_iter().chain(below.iter().map(|(it, _)| *it)).collect();
            let (macros, budget, expands_all) =
                (Macros::index(&tokens), &mut budget, self.expands_all);
            let edits =
                Expander { crates, macros, source: &source, expands_all, budget }.edits(&tokens[0]);
            if edits.is_empty() {
                break;
            }
            source = self.text(source.edited(edits), &dirs)?;
        }
        if std::mem::take(&mut self.defers_modules) {
            source = self.text(source, &dirs)?;
        }
        Ok(source)
    }

    fn root(&mut self) -> Result<Source> {
        let path = self.krate.target.src_path.as_std_path();
        Ok(self.file(path, &Dirs::of_file(path))?.unwrap_or_default())
    }

    /// The file with all that it brings in. `None` if an inner `cfg` turns it off.
    fn file(&mut self, path: &Path, dirs: &Dirs) -> Result<Option<Source>> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        let source = self.files.read_source(path)?;
        if self.open.contains(&identity) {
            return Err(self.files.refuse(
                source.origin(0),
                "this file brings itself in",
                "break the cycle of `mod` or `include!`",
            ));
        }
        self.open.push(identity);
        let (source, tokens) = cfg::settle(source, self)?;
        let loaded = if cfg::is_turned_off(&tokens) {
            None
        } else {
            Some(self.inline(&source, &tokens, dirs)?.trimmed())
        };
        self.open.pop();
        Ok(loaded)
    }

    fn text(&mut self, source: Source, dirs: &Dirs) -> Result<Source> {
        let (source, tokens) = cfg::settle(source, self)?;
        self.inline(&source, &tokens, dirs)
    }

    fn inline(&mut self, source: &Source, tokens: &[Token], dirs: &Dirs) -> Result<Source> {
        let (mut edits, mut outcome, mut done) = (Edits::default(), Ok(()), 0);
        walk(tokens, |spot| {
            if outcome.is_err() || spot.token().span.start < done {
                return;
            }
            let edit = match self.module(spot, source, dirs) {
                Ok(None) => self.built_in(spot, source, dirs),
                module => module,
            };
            match edit {
                Ok(Some((span, new))) => {
                    done = span.end;
                    edits.replace(span, new);
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error),
            }
        });
        outcome.map(|()| source.edited(edits))
    }
}
