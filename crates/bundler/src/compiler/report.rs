//! What rustc said about a file.

use crate::source::Span;
use cargo_metadata::diagnostic::{Applicability, Diagnostic, DiagnosticLevel, DiagnosticSpan};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Finding {
    /// A lint's name, or an error's number.
    pub code: String,
    pub message: String,
    /// An error's labels and notes.
    pub details: String,
    /// What it points at in the file. For code from another crate's macro, that is the call.
    pub spans: Vec<Span>,
    /// The outermost macro call that the first of them comes from, or else that span's start.
    pub call: Option<usize>,
    /// An error's file and line, whichever file that is.
    pub place: Option<(PathBuf, usize)>,
    /// The replacements of a fix that rustc is sure of.
    pub fix: Vec<(Span, String)>,
    /// Those of its first fix, however sure.
    pub suggestion: Vec<(Span, String)>,
    /// An error's first help.
    pub help: Option<String>,
}

impl Report {
    pub fn read(output: &std::process::Output, file: &Path) -> Report {
        let (mut report, stderr) = (Report::default(), String::from_utf8_lossy(&output.stderr));
        for diagnostic in stderr.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            let finding = Finding::of(&diagnostic, file);
            match diagnostic.level {
                _ if diagnostic.spans.is_empty() && finding.message.starts_with("aborting") => {}
                DiagnosticLevel::Error => report.errors.push(finding),
                _ => report.warnings.push(finding),
            }
        }
        if !output.status.success() && report.errors.is_empty() {
            let message = stderr.lines().next().unwrap_or("rustc was stopped").into();
            report.errors.push(Finding { message, ..Finding::default() });
        }
        report
    }

    pub fn lint(&self, name: &str) -> impl Iterator<Item = &Finding> {
        self.warnings.iter().filter(move |warning| warning.code == name)
    }
}

impl Finding {
    fn of(diagnostic: &Diagnostic, file: &Path) -> Finding {
        let own = |span: &DiagnosticSpan| {
            let bytes = span.byte_start as usize..span.byte_end as usize;
            (Path::new(&span.file_name) == file).then_some(bytes)
        };
        let primary = || diagnostic.spans.iter().filter(|span| span.is_primary);
        let replacement =
            |part: &DiagnosticSpan| Some((own(part)?, part.suggested_replacement.clone()?));
        let sure = |part: &DiagnosticSpan| {
            let is_sure = part.suggestion_applicability == Some(Applicability::MachineApplicable);
            replacement(part).filter(|_| is_sure)
        };
        let fixes = || diagnostic.children.iter().filter(|help| !help.spans.is_empty());
        // Further lines of a help list the types that do have a trait.
        let notes = diagnostic.children.iter().map(|note| match note.level {
            DiagnosticLevel::Help => note.message.lines().next().unwrap_or(""),
            _ => &note.message,
        });
        let labels = diagnostic.spans.iter().filter_map(|span| span.label.as_deref());
        let details = labels.chain(notes);
        let is_error = diagnostic.level == DiagnosticLevel::Error;
        let place = primary().next().and_then(|span| with_calls(span).last()).filter(|_| is_error);
        let outermost = primary().find_map(|span| with_calls(span).filter_map(own).last());
        let suggestion = fixes().find_map(|help| help.spans.iter().map(replacement).collect());
        let help = diagnostic.children.iter().find(|child| child.level == DiagnosticLevel::Help);
        Finding {
            code: diagnostic.code.as_ref().map_or(String::new(), |code| code.code.clone()),
            message: diagnostic.message.clone(),
            details: details.filter(|_| is_error).collect::<Vec<_>>().join("\n"),
            spans: primary().filter_map(|span| with_calls(span).find_map(own)).collect(),
            call: outermost.map(|span| span.start),
            place: place.map(|span| (span.file_name.as_str().into(), span.line_start)),
            fix: fixes().find_map(|help| help.spans.iter().map(sure).collect()).unwrap_or_default(),
            suggestion: suggestion.unwrap_or_default(),
            help: help
                .filter(|_| is_error)
                .and_then(|it| it.message.lines().next())
                .map(String::from),
        }
    }

    pub fn offset(&self) -> Option<usize> {
        self.spans.first().map(|span| span.start)
    }

    pub fn is_lint(&self) -> bool {
        self.code.starts_with(char::is_lowercase)
    }

    /// Whether it has neither a number nor a place, in any file.
    pub fn is_about_machine(&self) -> bool {
        self.code.is_empty() && self.place.is_none()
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
