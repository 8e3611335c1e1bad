//! Debugging code that is still in a solution.

use crate::terminal;
use crate::workspace::problem::Problem;
use ninebit_bundler::Output;
use ninebit_syntax::{Macros, lex, walk};
use std::collections::BTreeMap;
use std::path::Path;

/// The macros that write to standard error, each with its article.
const WRITERS: [(&str, &str); 3] = [("dbg", "a"), ("eprintln", "an"), ("eprint", "an")];

/// A judge's time limit counts what goes to standard error, and samples are too small to show it.
pub fn warn(problem: &Problem, bundle: &Output) {
    if bundle.stderr_writes.is_empty() {
        return;
    }
    let is_reached = |file: &Path, line: usize| {
        let mut on_line = bundle.stderr_writes.iter().filter(|(_, other)| *other == line);
        on_line.any(|(other, _)| other.canonicalize().ok() == file.canonicalize().ok())
    };
    let tokens = lex(&bundle.text).unwrap_or_default();
    let macros = Macros::of(&tokens);
    let writing = macros.reaching(WRITERS.map(|(name, _)| name));
    let mut found = BTreeMap::new();
    walk(&tokens, |spot| {
        if let Some(name) = spot.callee().filter(|name| writing.contains(name))
            && let Some((file, line)) = bundle.place_of(spot.token().span.start)
            && is_reached(&file, line)
            && is_in_package(&file, problem.dir())
        {
            found.entry((terminal::path(&file), line)).or_insert(name);
        }
    });
    for ((file, line), name) in found {
        let what = match WRITERS.iter().find(|(writer, _)| *writer == name) {
            Some((_, article)) => format!("{article} `{name}!`"),
            None => format!("`{name}!`, which writes to standard error,"),
        };
        terminal::warning(format!("{file}:{line}: {what} is left in, and can cause a TLE"));
    }
}

fn is_in_package(file: &Path, dir: &Path) -> bool {
    let [file, dir] = [file, dir].map(|path| path.canonicalize().unwrap_or_default());
    file.ancestors().find(|it| it.join("Cargo.toml").is_file()) == Some(&dir)
}
