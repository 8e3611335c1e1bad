//! Which of cargo's crates the program names. A template or a library may depend on all of a judge's
//! crates, and those that no code names are to cost nothing.

use super::contents::read_contents;
use ninebit_program::{Program, Result, Substitutes, Tools, UNUSED_CRATE, crate_command};
use ninebit_syntax::CrateId;
use ninebit_toolchain::{Flags, Product};
use std::collections::BTreeSet;

/// Reads the files of each crate that some code names, and takes the other crates out of the
/// program. Those that stay get new ids.
pub fn read_named_crates(program: &mut Program, tools: &Tools) -> Result<()> {
    let mut reached = BTreeSet::from([program.binary()]);
    // In this order, a crate comes before the crates that it depends on.
    for id in program.crates.keys().rev() {
        if !reached.contains(&id) {
            continue;
        }
        read_contents(&mut program.crates[id], tools.cache)?;
        let unnamed = unnamed_dependencies(program, id, tools)?;
        program.crates[id].dependencies.retain(|dependency| !unnamed.contains(&dependency.name));
        reached.extend(program.crates[id].named_crates().map(|(_, other)| other));
    }
    let old = std::mem::take(&mut program.crates).into_iter_enumerated();
    program.crates = old.filter(|(id, _)| reached.contains(id)).map(|(_, krate)| krate).collect();
    for dependency in program.crates.iter_mut().flat_map(|krate| &mut krate.dependencies) {
        dependency.krate = dependency.krate.map(|old| reached.range(..old).count().into());
    }
    Ok(())
}

/// The names of the crate's dependencies that its code never uses. A name that stands anywhere in
/// the code counts as used even if rustc says otherwise, as the use may be under a `cfg` that only
/// the judge sets.
fn unnamed_dependencies(program: &Program, id: CrateId, tools: &Tools) -> Result<Vec<String>> {
    let krate = &program.crates[id];
    let names = krate.named_crates().map(|(name, _)| name.to_owned());
    let unmentioned = Vec::from_iter(names.filter(|name| !krate.vocabulary.mentions(name)));
    if unmentioned.is_empty() || krate.is_published() {
        return Ok(Vec::new());
    }
    // A macro from another crate may still use a dependency that this code never mentions, so rustc
    // is asked.
    let ask = || {
        let flags = Flags::default();
        let dir = tools.scratch_dir()?;
        let command = tools.rustc.command(krate.edition(), Product::Check, &flags, &dir);
        let mut command = crate_command(command, program, id, &Substitutes::new());
        command.arg(format!("--force-warn={UNUSED_CRATE}"));
        let purpose = format!("`{}` to find its unused dependencies", krate.name());
        let report = tools.runner.compile(purpose, &mut command, krate.target.src_path.as_ref())?;
        let unused =
            Vec::from_iter(report.lint(UNUSED_CRATE).filter_map(|lint| lint.quoted().next()));
        Ok(unmentioned.iter().filter(|name| unused.contains(&name.as_str())).cloned().collect())
    };
    if id == program.binary() {
        ask()
    } else {
        tools.cache.value(("unnamed dependencies", krate.content), |_| ask())
    }
}
