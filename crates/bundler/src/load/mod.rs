//! Stage 2: reads each crate into one text that needs no other file, no feature and no variable.

mod cfg;
mod includes;
mod modules;

use crate::error::{Error, Result};
use crate::files::Files;
use crate::resolve::{Crate, Program};
use crate::source::{Edits, Source};
use crate::syntax::{Macros, Token, walk};
use crate::workspace::{Binary, Workspace};
use modules::Dirs;
use std::path::{Path, PathBuf};

pub fn load(program: &Program, files: &mut Files) -> Result<Vec<Source>> {
    let sources = program.crates.iter().map(|krate| Loader::new(krate, files).root());
    let sources: Vec<Source> = sources.collect::<Result<_>>()?;
    let tokens = files.lex_all(&sources)?;
    let macros = Macros::index(&tokens);
    let mut edits: Vec<Edits> = sources.iter().map(|_| Edits::default()).collect();
    for definition in macros.definitions.iter().filter(|definition| definition.is_exported) {
        let (span, name) = (definition.body.span.clone(), definition.name);
        let original = sources[definition.krate].slice(span.clone());
        let header = Source::from("macro_rules! exported ");
        let mut versions = Vec::new();
        for caller in macros.contexts(name, definition.krate) {
            let mut loader = Loader::new(&program.crates[caller], files);
            let whole = loader.text(
                &Source::join([header.clone(), original.clone()]),
                &Dirs::of_file(Path::new("")),
            )?;
            versions.push(whole.slice(header.text.len()..whole.text.len()));
        }
        if versions.iter().any(|version| version.text != versions[0].text) {
            let cause = format!(
                "`{name}!` reads the features or environment of its caller, and its callers differ"
            );
            files.hazard(
                original.origin(0),
                cause,
                "move the `cfg` or `env!` out of the macro, into a function or constant",
            );
        }
        edits[definition.krate].replace(span, versions.swap_remove(0));
    }
    Ok(sources.iter().zip(edits).map(|(source, edits)| source.edited(edits)).collect())
}

/// Refuses local sources that are past the limits, before rustc takes long or crashes on them.
pub fn check_limits(workspace: &Workspace, binary: Binary) -> Result<()> {
    let (mut files, mut packages, mut done) = (Files::default(), vec![binary.package], 0);
    while let Some(&package) = packages.get(done) {
        let libraries = package.targets.iter().filter(|target| target.is_lib() || target.is_rlib());
        for target in libraries.chain((done == 0).then_some(binary.target)) {
            // Any other fault is left to cargo, which explains it better.
            if let Err(error @ Error::Limit(_)) =
                Loader::new(&Crate::unbuilt(workspace, package, target), &mut files).root()
            {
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

struct Loader<'a> {
    krate: &'a Crate<'a>,
    files: &'a mut Files,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    fn new(krate: &'a Crate<'a>, files: &'a mut Files) -> Loader<'a> {
        Loader { krate, files, open: Vec::new() }
    }

    fn root(mut self) -> Result<Source> {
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
        let (source, tokens) = cfg::settle(source, self.krate, self.files)?;
        let loaded = if cfg::is_turned_off(&tokens) {
            None
        } else {
            Some(self.inline(&source, &tokens, dirs)?.trimmed())
        };
        self.open.pop();
        Ok(loaded)
    }

    fn text(&mut self, source: &Source, dirs: &Dirs) -> Result<Source> {
        let (source, tokens) = cfg::settle(source.clone(), self.krate, self.files)?;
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
