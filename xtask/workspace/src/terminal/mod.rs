//! Messages in cargo's manner. `anstream` drops their colour off a terminal and under `NO_COLOR`.

mod activity;

pub use activity::Activity;

use anstream::eprintln;
use anstyle::{AnsiColor, Style};
use anyhow::Context;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();

pub const END_OF_INPUT: &str = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };

/// A line of a command's result. A reader that has gone away is no error.
pub fn print(line: impl Display) -> anyhow::Result<()> {
    match writeln!(anstream::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write standard output"),
    }
}

pub fn status(verb: &str, message: impl Display) {
    eprintln!("{GOOD}{verb:>12}{GOOD:#} {message}");
}

pub fn warning(message: impl Display) {
    eprintln!("{WARNING}warning{WARNING:#}: {message}");
}

pub fn note(message: impl Display) {
    eprintln!("{NOTE}note{NOTE:#}: {message}");
}

pub fn error(error: &anyhow::Error) {
    eprintln!("{BAD}error{BAD:#}: {error:#}");
}

/// The path as short as the current folder allows.
pub fn path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .display()
        .to_string()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Someone else's text on one line, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || reorders(c), " ")
}
