//! Debugging code that is still in a solution.

use ninebit_bundler::Output;
use ninebit_syntax::{Macros, STDERR_MACROS, lex, walk};
use ninebit_workspace::problem::Problem;
use ninebit_workspace::terminal;
use std::collections::BTreeMap;
use std::path::Path;

/// Warns of each `dbg!` or `eprintln!` of the solution that can run on the judge. Writing to
/// standard error counts against the time limit, and samples are too small to show that.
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
    let writing = macros.reaching(STDERR_MACROS);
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
        let what = match name {
            "dbg" => "a `dbg!`".into(),
            _ if STDERR_MACROS.contains(&name) => format!("an `{name}!`"),
            _ => format!("`{name}!`, which writes to standard error,"),
        };
        terminal::warning(format!("{file}:{line}: {what} is left in, and can cause a TLE"));
    }
}

fn is_in_package(file: &Path, dir: &Path) -> bool {
    let [file, dir] = [file, dir].map(|path| path.canonicalize().unwrap_or_default());
    file.ancestors().find(|it| it.join("Cargo.toml").is_file()) == Some(&dir)
}
