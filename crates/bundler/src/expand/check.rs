//! Checks a doubtful expansion: the crate must have the same MIR before and after.

use crate::cfg::World;
use crate::compiler::{Product, write};
use crate::error::Result;
use crate::program::{Program, Substitutes};
use crate::source::Source;
use crate::syntax::RENAME_INFIX;
use crate::threads::try_in_parallel;

pub fn means_the_same(
    program: &Program,
    krate: usize,
    versions: [&Source; 2],
    substitutes: &Substitutes,
) -> Result<bool> {
    let flags = World::first(program).plain_flags(|word| program.may_have_word(krate, word));
    let programs = try_in_parallel(&versions, |source| {
        let dir = program.scratch_dir()?;
        let file = dir.join(program.crates[krate].name()).with_extension("rs");
        write(&file, &source.text)?;
        let mut command = program.replay(krate, Product::Mir, &flags, substitutes, &dir);
        // Cargo only checked the libraries, so code generation fails, but the MIR is written first.
        program.runner.compile(&mut command, &file)?;
        Ok(std::fs::read_to_string(file.with_extension("mir")).ok().map(|mir| bodies(&mir)))
    })?;
    Ok(programs[0].is_some() && programs[0] == programs[1])
}

/// The functions and constants, sorted, without what depends only on how the source is spelled.
fn bodies(mir: &str) -> Vec<String> {
    let mut bodies: Vec<String> = Vec::new();
    for line in mir.lines().filter(|line| !line.is_empty()) {
        if !line.starts_with([' ', '}']) {
            bodies.push(String::new());
        }
        let line = line.trim();
        if let Some(body) = bodies
            .last_mut()
            .filter(|_| !["debug ", "scope ", "}"].iter().any(|start| line.starts_with(start)))
        {
            let line = line.split("\"assertion failed: ").next().unwrap_or(line);
            let line = cut(&cut(line, "<impl at ", |c| c != '>'), "{closure@", |c| c != '}');
            *body += &["alloc", "#", RENAME_INFIX]
                .iter()
                .fold(line, |line, mark| cut(&line, mark, |c| c.is_ascii_digit()));
        }
    }
    bodies.retain(|body| ["fn ", "const ", "static "].iter().any(|start| body.starts_with(start)));
    bodies.sort();
    bodies
}

/// Removes each `mark` with the run of characters after it.
fn cut(line: &str, mark: &str, is_in_run: fn(char) -> bool) -> String {
    let mut parts = line.split(mark);
    parts.next().into_iter().chain(parts.map(|part| part.trim_start_matches(is_in_run))).collect()
}
