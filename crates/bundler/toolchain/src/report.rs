//! What rustc said about a file.

use crate::error::{Result, at_path};
use crate::rustc::Rustc;
use cargo_metadata::diagnostic::{Applicability, Diagnostic, DiagnosticLevel, DiagnosticSpan};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Bytes of the file that was compiled.
type Span = std::ops::Range<usize>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// An error or a warning.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Finding {
    /// A lint's name, or an error's number.
    pub code: String,
    pub message: String,
    /// An error's labels and notes.
    pub details: String,
    /// The parts of the compiled file that rustc points at. For code from another crate's macro,
    /// that is the macro's call.
    pub spans: Vec<Span>,
    /// Where the first span starts. If that is inside a macro's definition, this is where the
    /// outermost call of the macro starts.
    pub site: Option<usize>,
    /// An error's file and line, whichever file that is.
    pub place: Option<(PathBuf, usize)>,
    /// The replacements of a fix that rustc is sure of.
    pub fix: Vec<(Span, String)>,
    /// The replacements of the first fix that rustc suggests, whether or not it is sure of it.
    pub suggestion: Vec<(Span, String)>,
    /// An error's first help.
    pub help: Option<String>,
}

impl Report {
    pub(crate) fn read(stderr: &str, has_succeeded: bool, file: &Path) -> Report {
        let mut report = Report::default();
        for diagnostic in stderr.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            let finding = Finding::of(&diagnostic, file);
            match diagnostic.level {
                _ if diagnostic.spans.is_empty() && finding.message.starts_with("aborting") => {}
                DiagnosticLevel::Error => report.errors.push(finding),
                _ => report.warnings.push(finding),
            }
        }
        if !has_succeeded && report.errors.is_empty() {
            let message = stderr.lines().next().unwrap_or("rustc was stopped").into();
            report.errors.push(Finding { message, ..Finding::default() });
        }
        report
    }

    /// Fails if rustc's error is about this machine and not about the code, as after a full disk or
    /// Ctrl-C. Such a result must not be cached.
    pub fn require_working_machine(&self, rustc: &Rustc) -> Result<()> {
        let Some(error) = self.errors.first().filter(|it| it.is_about_machine()) else {
            return Ok(());
        };
        Err(at_path(&rustc.program)(std::io::Error::other(&*error.message)))
    }

    pub fn lint(&self, name: &str) -> impl Iterator<Item = &Finding> {
        self.warnings.iter().filter(move |warning| warning.code == name)
    }
}

impl Finding {
    fn of(diagnostic: &Diagnostic, file: &Path) -> Finding {
        let own = |span: &DiagnosticSpan| span_in(span, file);
        let primary = || diagnostic.spans.iter().filter(|span| span.is_primary);
        let outermost = primary().find_map(|span| with_calls(span).filter_map(own).last());
        let is_sure = |part: &DiagnosticSpan| {
            part.suggestion_applicability == Some(Applicability::MachineApplicable)
        };
        let mut finding = Finding {
            code: diagnostic.code.as_ref().map_or(String::new(), |code| code.code.clone()),
            message: diagnostic.message.clone(),
            spans: primary().filter_map(|span| with_calls(span).find_map(own)).collect(),
            site: outermost.map(|span| span.start),
            fix: first_fix(diagnostic, file, is_sure),
            suggestion: first_fix(diagnostic, file, |_| true),
            ..Finding::default()
        };
        if diagnostic.level == DiagnosticLevel::Error {
            let place = primary().next().and_then(|span| with_calls(span).last());
            let help = diagnostic.children.iter().find(|it| it.level == DiagnosticLevel::Help);
            finding.place = place.map(|span| (span.file_name.as_str().into(), span.line_start));
            finding.help = help.and_then(|help| help.message.lines().next()).map(String::from);
            finding.details = details(diagnostic);
        }
        finding
    }

    pub fn offset(&self) -> Option<usize> {
        self.spans.first().map(|span| span.start)
    }

    pub fn is_lint(&self) -> bool {
        self.code.starts_with(char::is_lowercase)
    }

    /// An error with no number and no place is about something like a full disk, and not about code.
    fn is_about_machine(&self) -> bool {
        self.code.is_empty() && self.place.is_none()
    }

    /// The message and the details.
    pub fn full_text(&self) -> String {
        format!("{} {}", self.message, self.details)
    }

    /// The parts of the message that are in backticks.
    pub fn quoted(&self) -> impl Iterator<Item = &str> {
        self.message.split('`').skip(1).step_by(2)
    }
}

/// The span, and then each macro call that it was expanded from.
fn with_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
}

fn span_in(span: &DiagnosticSpan, file: &Path) -> Option<Span> {
    (Path::new(&span.file_name) == file).then_some(span.byte_start as usize..span.byte_end as usize)
}

/// The replacements of rustc's first suggested fix whose parts are all in `file`, and all pass
/// `accepts`.
fn first_fix(
    diagnostic: &Diagnostic,
    file: &Path,
    accepts: fn(&DiagnosticSpan) -> bool,
) -> Vec<(Span, String)> {
    let replacement = |part: &DiagnosticSpan| {
        if !accepts(part) {
            return None;
        }
        let text = part.suggested_replacement.clone()?;
        Some((span_in(part, file)?, text))
    };
    let mut fixes = diagnostic.children.iter().filter(|help| !help.spans.is_empty());
    fixes.find_map(|help| help.spans.iter().map(replacement).collect()).unwrap_or_default()
}

fn details(error: &Diagnostic) -> String {
    let labels = error.spans.iter().filter_map(|span| span.label.as_deref());
    // Only the first line of a help is kept. The others list the types that do have a trait. The
    // pruner puts back the impls that an error's text names, and would put back theirs too.
    let notes = error.children.iter().map(|note| match note.level {
        DiagnosticLevel::Help => note.message.lines().next().unwrap_or(""),
        _ => &note.message,
    });
    Vec::from_iter(labels.chain(notes)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn span(file: &str, start: usize, call: Option<Value>) -> Value {
        json!({
            "file_name": file, "byte_start": start, "byte_end": start + 1, "is_primary": true,
            "line_start": start, "line_end": start, "column_start": 1, "column_end": 2, "text": [],
            "expansion": call.map(|span| json!({ "span": span, "macro_decl_name": "m!" })),
        })
    }

    fn error(message: &str, spans: &[Value]) -> String {
        json!({ "message": message, "level": "error", "spans": spans, "children": [] }).to_string()
    }

    #[test]
    fn an_error_in_another_crates_macro_is_placed_at_the_calls() {
        let inner_call = span("a.rs", 20, Some(span("a.rs", 30, None)));
        let said = error("no `x`", &[span("lib.rs", 10, Some(inner_call))])
            + "\n"
            + &error("aborting", &[]);
        let report = Report::read(&said, false, Path::new("a.rs"));
        let [error] = &report.errors[..] else { panic!() };
        assert_eq!((error.offset(), error.site), (Some(20), Some(30)));
        assert_eq!(error.place, Some(("a.rs".into(), 30)));
        assert_eq!(Vec::from_iter(error.quoted()), ["x"]);
    }

    #[test]
    fn a_compiler_that_dies_without_a_word_has_failed() {
        assert!(Report::read("", false, Path::new("a.rs")).errors[0].is_about_machine());
        assert!(Report::read("", true, Path::new("a.rs")).errors.is_empty());
    }
}
