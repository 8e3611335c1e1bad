//! Debugging code that is still in a solution.

use crate::terminal;
use crate::workspace::problem::Problem;
use ninebit_bundler::Output;
use ninebit_syntax::{lex, walk};
use std::collections::BTreeSet;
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
    let mut found = BTreeSet::new();
    walk(&lex(&bundle.text).unwrap_or_default(), |spot| {
        if let Some(writer) = WRITERS.iter().find(|(name, _)| spot.callee() == Some(name))
            && let Some((file, line)) = bundle.place_of(spot.token().span.start)
            && is_reached(&file, line)
            && is_in_package(&file, problem.dir())
        {
            found.insert((terminal::path(&file), line, writer));
        }
    });
    for (file, line, (name, article)) in found {
        terminal::warning(format!(
            "{file}:{line}: {article} `{name}!` is left in, and can cause a TLE"
        ));
    }
}

fn is_in_package(file: &Path, dir: &Path) -> bool {
    let [file, dir] = [file, dir].map(|path| path.canonicalize().unwrap_or_default());
    file.ancestors().find(|it| it.join("Cargo.toml").is_file()) == Some(&dir)
}
