//! The files that were read, and what is wrong at places in them.

use crate::error::{Error, Problem, Result, at_path};
use crate::rustc::Report;
use crate::source::{Edits, Origin, Source};
use crate::syntax::{BRACKET_LIMIT, LexError, OPERATOR_LIMIT, Token, lex};
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The most text that one bundle is made from.
const SIZE_LIMIT: usize = 8 << 20;

#[derive(Default)]
pub struct Files {
    files: Vec<File>,
    size: usize,
    hazards: Vec<(Origin, Problem)>,
    cautions: Vec<(Origin, Problem)>,
}

struct File {
    path: PathBuf,
    start: usize,
    text: String,
}

impl Files {
    /// Reads a Rust file as rustc does: without byte order mark or `#!` line, and CRLF as LF.
    pub fn read_source(&mut self, path: &Path) -> Result<Source> {
        let start = self.size;
        let text = self.read_text(path)?.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.files.push(File { path: path.into(), start, text: text.clone() });
        let origins = (start..start + text.len()).map(|at| Origin(at as u32)).collect();
        let mut edits = Edits::default();
        if text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            edits.delete(0..text.find('\n').unwrap_or(text.len()));
        }
        Ok(Source { text, origins }.edited(edits))
    }

    pub fn read_text(&mut self, path: &Path) -> Result<String> {
        let bytes = self.read_bytes(path)?;
        String::from_utf8(bytes).map_err(std::io::Error::other).map_err(at_path(path))
    }

    pub fn read_bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let room = (SIZE_LIMIT - self.size) as u64;
        std::fs::File::open(path)
            .and_then(|file| file.take(room + 1).read_to_end(&mut bytes))
            .map_err(at_path(path))?;
        if bytes.len() as u64 > room {
            return Err(Error::Limit(Problem {
                place: Some((path.into(), 1)),
                cause: format!(
                    "with this file the sources pass the limit of {} MiB",
                    SIZE_LIMIT >> 20
                ),
                way_out:
                    "leave out large tables and libraries; no judge takes a file near this size"
                        .into(),
            }));
        }
        self.size += bytes.len();
        Ok(bytes)
    }

    pub fn lex(&self, source: &Source) -> Result<Vec<Token>> {
        lex(&source.text).map_err(|error| match error {
            LexError::Malformed(at) => self.refuse(source.origin(at), "this is not made of Rust tokens", "look for an unclosed bracket, string or comment"),
            LexError::TooDeep(at) => {
                let cause = format!("this passes the nesting limit of {BRACKET_LIMIT} brackets, or {OPERATOR_LIMIT} operators in one expression");
                Error::Limit(self.problem(source.origin(at), cause, "give the inner parts names"))
            }
        })
    }

    pub fn lex_all(&self, sources: &[Source]) -> Result<Vec<Vec<Token>>> {
        sources.iter().map(|source| self.lex(source)).collect()
    }

    /// Turns a failed compilation of `source` into a refusal at the place of its first error.
    pub fn require_success(&self, report: &Report, source: &Source, what: &str) -> Result<()> {
        let Some((message, offset)) = report.failure() else { return Ok(()) };
        let origin = offset.map_or(Origin::GLUE, |offset| source.origin(offset));
        let way_out = "the crates now share one file: spell out the type or path here, or what a macro makes of it";
        Err(self.refuse(origin, format!("{what}: {message}"), way_out))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.path.clone())
    }

    /// The file of an origin, and its text before that byte.
    pub fn locate(&self, origin: Origin) -> Option<(&Path, &str)> {
        let at = origin.0 as usize;
        let file = self.files.iter().rfind(|file| file.start <= at)?;
        Some((&file.path, file.text.get(..at - file.start)?))
    }

    pub fn problem(
        &self,
        at: Origin,
        cause: impl Into<String>,
        way_out: impl Into<String>,
    ) -> Problem {
        let place = self.locate(at).map(|(path, before)| (path.into(), before.split('\n').count()));
        Problem { place, cause: cause.into(), way_out: way_out.into() }
    }

    pub fn refuse(
        &self,
        at: Origin,
        cause: impl Into<String>,
        way_out: impl Into<String>,
    ) -> Error {
        Error::Refused(self.problem(at, cause, way_out))
    }

    /// Notes a reason to refuse that only counts if the code at `at` is not pruned.
    pub fn hazard(&mut self, at: Origin, cause: impl Into<String>, way_out: impl Into<String>) {
        self.hazards.push((at, self.problem(at, cause, way_out)));
    }

    /// Notes a warning that only counts if the code at `at` is not pruned.
    pub fn caution(&mut self, at: Origin, cause: &str, way_out: &str) {
        self.cautions.push((at, self.problem(at, cause, way_out)));
    }

    /// Refuses the bundle if a hazard is still in it. Otherwise returns the warnings that are.
    pub fn review(&self, bundle: &Source) -> Result<Vec<Problem>> {
        let noted = !self.hazards.is_empty() || !self.cautions.is_empty();
        let origins: HashSet<&Origin> = bundle.origins.iter().filter(|_| noted).collect();
        let surviving = |notes: &[(Origin, Problem)]| -> Vec<Problem> {
            notes
                .iter()
                .filter(|(at, _)| origins.contains(at))
                .map(|(_, problem)| problem.clone())
                .collect()
        };
        match surviving(&self.hazards).into_iter().next() {
            Some(problem) => Err(Error::Refused(problem)),
            None => Ok(surviving(&self.cautions)),
        }
    }
}
