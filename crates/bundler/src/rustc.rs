//! Running the compiler and reading its diagnostics.

use crate::error::{Result, at_path};
use crate::predicate::Atom;
use crate::source::Span;
use cargo_metadata::Edition;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The compiler that cargo uses.
pub struct Rustc {
    program: PathBuf,
    pub host: String,
    pub host_cfg: BTreeSet<Atom>,
}

impl Rustc {
    pub fn find() -> Result<Rustc> {
        let name = std::env::var_os("RUSTC").map_or(PathBuf::from("rustc"), PathBuf::from);
        let mut command = Command::new(&name);
        command.args(["--print=sysroot", "--print=host-tuple", "--print=cfg"]);
        let output = command.stderr(Stdio::inherit()).output().map_err(at_path(&name))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut lines = printed.lines().map(String::from);
        let (Some(sysroot), Some(host)) = (lines.next(), lines.next()) else {
            return Err(at_path(name)(std::io::Error::other("Rust 1.88 or later is needed")));
        };
        // The real compiler starts faster than rustup's proxy, and is the same in every folder.
        let real =
            Path::new(&sysroot).join("bin/rustc").with_extension(std::env::consts::EXE_EXTENSION);
        Ok(Rustc {
            program: if real.is_file() { real } else { name },
            host,
            host_cfg: lines.map(|line| Atom::parse(&line)).collect(),
        })
    }

    /// rustc knows a target's `cfg`s even when its standard library is not installed.
    pub fn cfg_of(&self, target: &str) -> BTreeSet<Atom> {
        let output = Command::new(&self.program).args(["--print=cfg", "--target", target]).output();
        let printed = output.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&printed).lines().map(Atom::parse).collect()
    }

    pub fn command(&self, edition: Edition) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--error-format=json", "--edition", edition.as_str()]).stdin(Stdio::null());
        command
    }
}

/// How a compilation went.
pub struct Report {
    pub succeeded: bool,
    pub diagnostics: Vec<Diagnostic>,
    file: PathBuf,
    stderr: String,
}

/// Compiles `file`, as the command's working folder sees it.
pub fn compile(command: &mut Command, file: &Path) -> Result<Report> {
    let output = command.arg(file).output().map_err(at_path(command.get_program()))?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let diagnostics = stderr.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    Ok(Report { succeeded: output.status.success(), diagnostics, file: file.into(), stderr })
}

impl Report {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.level == DiagnosticLevel::Error)
    }

    /// The message and offset of the first error, if the compilation failed.
    pub fn failure(&self) -> Option<(&str, Option<usize>)> {
        let crash = || (self.stderr.lines().next().unwrap_or("rustc was stopped"), None);
        let first = self.errors().next().map(|error| (error.message.as_str(), self.offset(error)));
        (!self.succeeded).then(|| first.unwrap_or_else(crash))
    }

    pub fn offset(&self, diagnostic: &Diagnostic) -> Option<usize> {
        self.primary_spans(diagnostic).next().map(|span| span.start)
    }

    /// What a diagnostic points at. For code from another crate's macro, that is the call.
    pub fn primary_spans(&self, diagnostic: &Diagnostic) -> impl Iterator<Item = Span> {
        let primary = diagnostic.spans.iter().filter(|span| span.is_primary);
        primary.filter_map(|span| with_calls(span).find_map(|span| self.own_span(span)))
    }

    /// The span's bytes, if it is in the compiled file.
    pub fn own_span(&self, span: &DiagnosticSpan) -> Option<Span> {
        (Path::new(&span.file_name) == self.file)
            .then_some(span.byte_start as usize..span.byte_end as usize)
    }
}

/// The span, and then each macro call that it was expanded from.
pub fn with_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
}

/// The lint that a diagnostic comes from.
pub fn lint(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.code.as_ref().map(|code| code.code.as_str()).filter(|code| !code.starts_with('E'))
}

/// What a compilation read, from its `.d` file.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// The variables that `env!` and `option_env!` asked for, with the values of those that were set.
    pub variables: Vec<(String, Option<String>)>,
}

impl Inputs {
    pub fn read(path: &Path) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        for line in std::fs::read_to_string(path).map_err(at_path(path))?.lines() {
            if let Some(variable) = line.strip_prefix("# env-dep:") {
                let unescape = |part: &str| part.replace("\\n", "\n").replace("\\r", "\r");
                let unescape =
                    |text: &str| text.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\");
                let (name, value) = variable
                    .split_once('=')
                    .map_or((variable, None), |(name, value)| (name, Some(value)));
                inputs.variables.push((name.into(), value.map(unescape)));
            } else if let Some(file) = line.strip_suffix(':') {
                inputs.files.push(file.replace("\\ ", " ").into());
            }
        }
        Ok(inputs)
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(at_path(path))
}
