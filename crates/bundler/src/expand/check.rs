//! Checks a doubtful expansion: the crate must have the same MIR before and after.

use super::crate_marker;
use super::paste::Paster;
use super::print::RENAME_INFIX;
use crate::error::Result;
use crate::rustc::{compile, write};
use crate::source::Source;
use crate::threads::try_in_parallel;

pub fn means_the_same(paster: &Paster, expanded: &Source) -> Result<bool> {
    let dir = paster.program.workspace.scratch()?;
    let versions = [("before", paster.source), ("after", expanded)];
    let programs = try_in_parallel(&versions, |(name, source)| {
        let file = dir.path().join(format!("{name}.rs"));
        let output = file.with_extension("mir");
        write(&file, &source.text)?;
        let mut command =
            paster.program.replay(&paster.program.crates[paster.krate], paster.substitutes);
        for (index, krate) in paster.program.crates[..paster.krate].iter().enumerate() {
            let library = paster.substitutes.get(&index).unwrap_or(&krate.artifact);
            command.arg(format!("--extern={}={}", crate_marker(index), library.display()));
        }
        // Cargo only checked the libraries, so code generation fails, but the MIR is written first.
        compile(command.args(["--emit=mir", "-o"]).arg(&output), &file)?;
        Ok(std::fs::read_to_string(&output).ok().map(|mir| bodies(&mir)))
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
