//! The files that were read, which give an [`Origin`] its file and line, and what is wrong in them.

use crate::error::{Diagnostic, Error, ReadingFailure, Result, at_path};
use ninebit_syntax::{
    BRACKET_LIMIT, CrateId, Edits, LexError, OPERATOR_LIMIT, Origin, Source, Token, code_lines, lex,
};
use ninebit_toolchain::{Finding, digest};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most text that one crate is made from.
const SIZE_LIMIT: usize = 8 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Files {
    files: Vec<Arc<File>>,
    /// The size of all files together, and so the next file's first origin.
    size: usize,
    /// How many bytes were read through this value itself, and not [adopted](Files::adopt) from
    /// another. [`SIZE_LIMIT`] applies to this.
    read: usize,
    /// Each path that was looked at, in order.
    pub accesses: Vec<(Access, PathBuf)>,
    /// A digest of all that those accesses found.
    pub seen: u64,
    pub pending: Vec<PendingDiagnostic>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Access {
    Source,
    Bytes,
    Existence,
}

/// A refusal or a doubt that only counts if the code at its origin is not pruned.
#[derive(Clone, Serialize, Deserialize)]
pub struct PendingDiagnostic {
    pub at: Origin,
    pub severity: Severity,
    pub cause: String,
    pub way_out: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Severity {
    /// The file may do something else. The user can still have it by force.
    Doubt,
    /// The file would not compile on the judge.
    Refusal,
}

#[derive(Clone, Serialize, Deserialize)]
struct File {
    path: PathBuf,
    start: usize,
    text: String,
}

impl Files {
    /// Reads a Rust file as rustc does: without byte order mark or `#!` line, and CRLF as LF.
    pub fn read_source(&mut self, path: &Path) -> Result<Source> {
        let start = self.size;
        let text = as_text(self.read(Access::Source, path)?, path)?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.files.push(Arc::new(File { path: path.into(), start, text: text.clone() }));
        let origins = (start..start + text.len()).map(|at| Origin(at as u32)).collect();
        let mut edits = Edits::default();
        if text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            edits.delete(0..text.find('\n').unwrap_or(text.len()));
        }
        Ok(Source { text, origins }.edited(edits))
    }

    pub fn read_text(&mut self, path: &Path) -> Result<String> {
        as_text(self.read_bytes(path)?, path)
    }

    pub fn read_bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.read(Access::Bytes, path)
    }

    pub fn exists(&mut self, path: &Path) -> bool {
        self.accesses.push((Access::Existence, path.into()));
        self.seen = digest((self.seen, path.is_file()));
        path.is_file()
    }

    /// Looks at the same paths again. [`Files::seen`] then tells whether any has changed.
    pub fn again(accesses: &[(Access, PathBuf)]) -> Result<Files> {
        let mut files = Files::default();
        for (access, path) in accesses {
            match access {
                Access::Source => drop(files.read_source(path)?),
                Access::Bytes => drop(files.read_bytes(path)?),
                Access::Existence => drop(files.exists(path)),
            }
        }
        Ok(files)
    }

    /// Adds the `other` files, from which `source` was made, after these. Returns `source` with its
    /// origins moved to match.
    pub fn adopt(&mut self, other: Files, mut source: Source) -> Source {
        let base = self.size;
        let files = other.files.into_iter().map(Arc::unwrap_or_clone);
        self.files.extend(files.map(|file| Arc::new(File { start: file.start + base, ..file })));
        let pending = other.pending.into_iter();
        self.pending.extend(
            pending.map(|pending| PendingDiagnostic { at: pending.at.after(base), ..pending }),
        );
        source.origins.iter_mut().for_each(|origin| *origin = origin.after(base));
        self.size += other.size;
        self.accesses.extend(other.accesses);
        source
    }

    fn read(&mut self, access: Access, path: &Path) -> Result<Vec<u8>> {
        self.accesses.push((access, path.into()));
        let mut bytes = Vec::new();
        let room = (SIZE_LIMIT - self.read) as u64;
        std::fs::File::open(path)
            .and_then(|file| file.take(room + 1).read_to_end(&mut bytes))
            .map_err(at_path(path))?;
        if bytes.len() as u64 > room {
            let megabytes = SIZE_LIMIT >> 20;
            let way_out =
                "leave out large tables and libraries; no judge takes a file near this size";
            return Err(Error::Limit(Diagnostic {
                place: Some((path.into(), 1)),
                cause: format!("with this file the sources pass the limit of {megabytes} MiB"),
                way_out: way_out.into(),
            }));
        }
        self.seen = digest((self.seen, &bytes));
        self.size += bytes.len();
        self.read += bytes.len();
        Ok(bytes)
    }

    pub fn lex(&self, source: &Source) -> Result<Vec<Token>> {
        lex(&source.text).map_err(|error| match error {
            LexError::Malformed(at) => {
                let way_out = "look for an unclosed bracket, string or comment";
                self.refuse(source.origin(at), "this is not made of Rust tokens", way_out)
            }
            LexError::TooDeep(at) => {
                let cause = format!(
                    "this passes the nesting limit of {BRACKET_LIMIT} brackets, \
                     or {OPERATOR_LIMIT} operators in one expression"
                );
                Error::Limit(self.diagnostic(
                    source.origin(at),
                    cause,
                    "give the inner parts names",
                ))
            }
        })
    }

    /// Adds `indentation` to each line of a text but the first, so that it can be put into a line
    /// that is indented so. Lines that start inside a string literal stay as they are.
    pub fn indented(&self, source: &Source, indentation: &str) -> Result<Source> {
        let mut edits = Edits::default();
        if !indentation.is_empty() {
            for &start in &code_lines(&source.text, &self.lex(source)?)[1..] {
                if !source.text[start..].starts_with('\n') {
                    edits.insert(start, indentation);
                }
            }
        }
        Ok(source.edited(edits))
    }

    /// The refusal for an error in `source`.
    pub fn refuse_for(&self, error: &Finding, source: &Source, what: &str, way_out: &str) -> Error {
        let origin = source.origin_of(error.offset());
        self.refuse(origin, format!("{what}: {}", error.message), way_out)
    }

    /// Refuses if there are any `errors`. The message is that of [`Files::refuse_for`] for the
    /// first, with a line for each other place.
    pub fn refuse_for_all<'f>(
        &self,
        errors: impl IntoIterator<Item = &'f Finding>,
        source: &Source,
        what: &str,
        way_out: &str,
    ) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(first) = errors.next() else { return Ok(()) };
        let origin = source.origin_of(first.offset());
        let mut cause = format!("{what}: {}", first.message);
        let mut told = HashSet::from([(self.place(origin), &first.message)]);
        for error in errors {
            let place = self.place(source.origin_of(error.offset()));
            if let Some((file, line)) = &place
                && told.insert((place.clone(), &error.message))
            {
                cause += &format!("\n  {}:{line}: {}", file.display(), error.message);
            }
        }
        Err(self.refuse(origin, cause, way_out))
    }

    /// The failure for a crate in which rustc has found an `error`. `source` is the crate's loaded
    /// text, if that is what was compiled.
    pub fn uncompilable(
        &self,
        krate: CrateId,
        error: &Finding,
        source: Option<&Source>,
    ) -> ReadingFailure {
        let origin = source.map_or(Origin::GLUE, |source| source.origin_of(error.offset()));
        let cause = format!("the crate does not compile as one file: {}", error.message);
        ReadingFailure::Crate(
            krate,
            self.diagnostic(origin, cause, "write out what a macro makes of this"),
        )
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.path.clone())
    }

    /// A copy with only the files that some byte of `source` came from.
    pub fn only_for(&self, source: &Source) -> Files {
        let mut is_used = vec![false; self.files.len()];
        for origin in source.origins.iter().filter(|&&origin| origin < Origin::GLUE) {
            let after = self.files.partition_point(|file| file.start <= origin.0 as usize);
            is_used[after - 1] = true;
        }
        let used = self.files.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        Files { files: used.map(|(file, _)| file.clone()).collect(), ..Files::default() }
    }

    /// The file of an origin, and its text before that byte.
    pub fn locate(&self, origin: Origin) -> Option<(&Path, &str)> {
        let at = origin.0 as usize;
        let file = self.files.iter().rfind(|file| file.start <= at)?;
        Some((&file.path, file.text.get(..at - file.start)?))
    }

    /// The file and the line of an origin.
    pub fn place(&self, origin: Origin) -> Option<(PathBuf, usize)> {
        self.locate(origin).map(|(path, before)| (path.into(), before.split('\n').count()))
    }

    pub fn diagnostic(
        &self,
        at: Origin,
        cause: impl Into<String>,
        way_out: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic { place: self.place(at), cause: cause.into(), way_out: way_out.into() }
    }

    pub fn refuse(
        &self,
        at: Origin,
        cause: impl Into<String>,
        way_out: impl Into<String>,
    ) -> Error {
        Error::Refused(self.diagnostic(at, cause, way_out))
    }

    /// Notes a refusal or a doubt that counts only if the code at `at` ends up in the bundle.
    pub fn add_pending(
        &mut self,
        severity: Severity,
        at: Origin,
        cause: impl Into<String>,
        way_out: &str,
    ) {
        self.pending.push(PendingDiagnostic {
            at,
            severity,
            cause: cause.into(),
            way_out: way_out.into(),
        });
    }

    /// The pending refusals and doubts whose code is in the `bundle`, with no more than one of each
    /// severity for a place.
    pub fn pending_in(&self, bundle: &Source) -> Vec<&PendingDiagnostic> {
        let places: HashSet<Origin> = self.pending.iter().map(|pending| pending.at).collect();
        if places.is_empty() {
            return Vec::new();
        }
        let kept: HashSet<&Origin> =
            bundle.origins.iter().filter(|it| places.contains(it)).collect();
        let mut seen = HashSet::new();
        let pending = self.pending.iter().filter(|pending| kept.contains(&pending.at));
        pending.filter(|pending| seen.insert((pending.at, pending.severity))).collect()
    }
}

fn as_text(bytes: Vec<u8>, path: &Path) -> Result<String> {
    String::from_utf8(bytes).map_err(std::io::Error::other).map_err(at_path(path))
}
