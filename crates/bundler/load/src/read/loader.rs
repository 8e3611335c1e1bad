//! Reads one crate: its files, and then what the macro calls among its items make.

use super::cfg::{self, JudgesFlags};
use super::dead_code::is_turned_off;
use super::items::{Expander, ForeignTokens, TOKEN_LIMIT, calls};
use super::modules::Dirs;
use super::notices::with_notices_as_comments;
use ninebit_program::{Crate, CrateText, Files, Program, Result, is_program};
use ninebit_syntax::{Atom, CrateId, Edits, Macros, Origin, Source, Token, is_notice, walk};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// A macro may make a `mod`, whose file has macro calls of its own. That is followed this many
/// levels deep.
const PASS_LIMIT: usize = 16;

pub struct Loader<'a> {
    pub krate: &'a Crate<'a>,
    pub files: &'a mut Files,
    /// Whether to write out all macro calls that make items, or only those that cannot stay.
    pub expands_all: bool,
    pub judges_flags: JudgesFlags,
    /// If this is set, it has each `cfg` that this machine or a judge's system can have. Code under
    /// any other `target_..` is deleted, which is most of a crate like libc.
    pub possible_atoms: Option<&'a BTreeSet<Atom>>,
    /// Whether a `mod name;` among a macro's arguments is read only after the macro is expanded.
    /// The macro may put it under a `cfg` that is off, as `cfg_if!` does, and the file is then
    /// never read.
    pub defers_modules: bool,
    /// The files being read, outermost first.
    pub open: Vec<PathBuf>,
    /// The folders of the modules that were read from files, by the origin of their names.
    pub module_dirs: HashMap<Origin, Dirs>,
}

impl<'a> Loader<'a> {
    pub fn new(krate: &'a Crate<'a>, files: &'a mut Files) -> Loader<'a> {
        Loader {
            krate,
            files,
            expands_all: false,
            judges_flags: JudgesFlags::default(),
            possible_atoms: None,
            defers_modules: false,
            open: Vec::new(),
            module_dirs: HashMap::new(),
        }
    }

    /// The crate's text, with the macro calls among its items written out. The macros may come from
    /// the `others`.
    pub fn whole(
        mut self,
        program: &Program,
        id: CrateId,
        others: &[(CrateId, &CrateText)],
    ) -> Result<CrateText> {
        let mut source = self.root()?;
        let mut budget = TOKEN_LIMIT;
        let dirs = Dirs::of_file(self.krate.target.src_path.as_ref());
        let foreign = std::cell::LazyCell::new(|| ForeignTokens::of(others));
        for _ in 0..PASS_LIMIT {
            let tokens = self.files.lex(&source)?;
            if calls(&tokens).next().is_none() {
                break;
            }
            let mut expander = Expander {
                program,
                krate: id,
                source: &source,
                foreign: &foreign,
                macros: Macros::index([(id, &tokens[..])].into_iter().chain(foreign.crates())),
                expands_all: self.expands_all,
                budget: &mut budget,
            };
            let edits = expander.edits(&tokens);
            if edits.is_empty() {
                break;
            }
            source = self.text(source.edited(edits), &dirs)?;
        }
        if std::mem::take(&mut self.defers_modules) {
            source = self.text(source, &dirs)?;
        }
        CrateText::new(source, self.files)
    }

    pub fn root(&mut self) -> Result<Source> {
        let path = self.krate.target.src_path.as_std_path();
        Ok(self.file(path, &Dirs::of_file(path))?.unwrap_or_default())
    }

    /// The file's text, with its modules and `include!`s put in. It is `None` if a `#![cfg]` turns
    /// the file off.
    pub fn file(&mut self, path: &Path, dirs: &Dirs) -> Result<Option<Source>> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut source = self.files.read_source(path)?;
        if self.open.contains(&identity) {
            return Err(self.files.refuse(
                source.origin(0),
                "this file brings itself in",
                "break the cycle of `mod` or `include!`",
            ));
        }
        self.open.push(identity);
        // Few files have a word such as "copyright", and only those are lexed to look for a notice.
        if !is_program(self.krate.target) && is_notice(&source.text) {
            source = with_notices_as_comments(&source, &self.files.lex(&source)?);
        }
        let (source, tokens) = cfg::settle(source, self)?;
        let loaded = if is_turned_off(&tokens) {
            None
        } else {
            Some(self.inline(&source, &tokens, dirs)?.trimmed())
        };
        self.open.pop();
        Ok(loaded)
    }

    /// The text with the known `cfg`s filled in, and with its modules and `include!`s put in.
    pub fn text(&mut self, source: Source, dirs: &Dirs) -> Result<Source> {
        let (source, tokens) = cfg::settle(source, self)?;
        self.inline(&source, &tokens, dirs)
    }

    /// Replaces each `mod name;`, `include!` and `env!`.
    fn inline(&mut self, source: &Source, tokens: &[Token], dirs: &Dirs) -> Result<Source> {
        let mut edits = Edits::default();
        let mut outcome = Ok(());
        let mut done = 0;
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
