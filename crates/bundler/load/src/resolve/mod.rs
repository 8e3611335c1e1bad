//! Finds the program's crates, and how each is configured.
//!
//! [`cargo`] checks the program and reports its crates. [`contents`] reads their files.
//! [`provided`] decides which of them the judge has, and [`neighbours`] which need not be studied.

mod cargo;
mod contents;
mod neighbours;
mod provided;

pub use cargo::{CargoCheck, output_of};
pub use neighbours::{is_neighbour_named, set_neighbours_aside};
pub use provided::{announce_large_inlined, decide_placements};

use contents::read_contents;
use ninebit_program::{Program, Result, Substitutes, Target, Tools, UNUSED_CRATE, crate_command};
use ninebit_toolchain::{Flags, Product};
use std::collections::BTreeSet;

pub fn resolve<'w>(
    judge: Option<&'w Target>,
    checked: &CargoCheck<'w>,
    missed_pairs: Vec<String>,
    tools: &Tools,
) -> Result<Program<'w>> {
    let mut program = Program {
        crates: checked.crates()?,
        judge,
        library_dirs: checked.library_dirs(),
        missed_pairs,
    };
    let binary = program.binary();
    read_contents(&mut program.crates[binary], tools.cache)?;
    drop_unnamed_dependencies(&mut program, tools)?;
    for id in program.crates.keys() {
        let named = program.crates[id].named_crates().map(|(_, other)| other);
        let below =
            named.flat_map(|other| program.crates[other].below.iter().copied().chain([other]));
        program.crates[id].below = below.collect();
    }
    for library in program.libraries() {
        read_contents(&mut program.crates[library], tools.cache)?;
    }
    decide_placements(&mut program, &BTreeSet::new());
    Ok(program)
}

/// A template may depend on all of a judge's crates. Those that the binary does not name cost nothing.
fn drop_unnamed_dependencies(program: &mut Program, tools: &Tools) -> Result<()> {
    let id = program.binary();
    let binary = &program.crates[id];
    if binary.dependencies.iter().all(|dependency| binary.vocabulary.mentions(&dependency.name)) {
        return Ok(());
    }
    // A macro may still name one, so rustc is asked.
    let (flags, dir) = (Flags::default(), tools.scratch_dir()?);
    let command = tools.rustc.command(binary.edition(), Product::Check, &flags, &dir);
    let mut command = crate_command(command, program, id, &Substitutes::new());
    command.arg(format!("--force-warn={UNUSED_CRATE}"));
    let purpose = "the solution, to find its unused dependencies";
    let report = tools.runner.compile(purpose, &mut command, binary.target.src_path.as_ref())?;
    let unused = report.lint(UNUSED_CRATE).filter_map(|lint| lint.quoted().next());
    // One that the code mentions may be used under the judge's `cfg`s.
    let unused = Vec::from_iter(unused.filter(|name| !binary.vocabulary.mentions(name)));
    program.crates[id].dependencies.retain(|dependency| !unused.contains(&&*dependency.name));
    drop_unreached_crates(program);
    Ok(())
}

/// The crates that stay get new ids.
fn drop_unreached_crates(program: &mut Program) {
    let mut reached = BTreeSet::from([program.binary()]);
    for (id, krate) in program.crates.iter_enumerated().rev() {
        if reached.contains(&id) {
            reached.extend(krate.named_crates().map(|(_, other)| other));
        }
    }
    let old = std::mem::take(&mut program.crates).into_iter_enumerated();
    program.crates = old.filter(|(id, _)| reached.contains(id)).map(|(_, krate)| krate).collect();
    for dependency in program.crates.iter_mut().flat_map(|krate| &mut krate.dependencies) {
        dependency.krate = dependency.krate.map(|old| reached.range(..old).count().into());
    }
}
