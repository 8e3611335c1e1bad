//! The program as its authors wrote it, which each bundle is compared with.

use ninebit_ir::{Listing, Place, stderr_writes};
use ninebit_program::{
    CompiledCrates, Diagnostic, Error, Program, Recipe, Result, Substitutes, Tools, Worlds,
};
use ninebit_syntax::{CrateId, STDERR_MACROS};
use ninebit_toolchain::Product;
use std::path::PathBuf;

/// Compiles each crate from its own files to IR, with the judge's `cfg`s on this machine's system.
pub fn compile_original(program: &Program, tools: &Tools) -> Result<Vec<Listing>> {
    let world = Worlds::of(program, tools).first();
    let flags = |krate| world.plain_flags(|word| program.may_mention(krate, word));
    let recipe = |krate: CrateId| {
        let is_needed = program.crates[krate].is_compiled_to_code();
        is_needed.then(|| Recipe::plain(Product::Ir, flags(krate)))
    };
    let purpose = "as it was written, for comparison";
    let compiled = CompiledCrates::compile(program, tools, purpose, &Substitutes::new(), recipe)?;
    if let Some((krate, [error, ..])) = compiled.failure() {
        let dir = &program.crates[krate].working_dir;
        let place = error.place.as_ref().map(|(file, line)| (dir.join(file), *line));
        let (how, way_out) = match flags(krate).cfgs.first() {
            Some(cfg) => (format!("the judge's `--cfg {cfg}`"), "mend the code under that `cfg`"),
            None => (
                "`rustc -O`, though it passes `cargo check`".into(),
                "see what `cargo build --release` says; a judge has none of your RUSTFLAGS or profiles",
            ),
        };
        let cause = format!("this does not compile with {how}: {}", error.message);
        return Err(Error::Refused(Diagnostic { place, cause, way_out: way_out.into() }));
    }
    let linked = compiled.linked(program)?;
    compiled.listings(|krate| linked.contains(&krate))
}

/// Whether the solution, or a macro that it may call, has `dbg!`, `eprint!` or `eprintln!`. A function of
/// a library that writes there is its author's own business.
pub fn may_write_to_stderr(program: &Program) -> bool {
    STDERR_MACROS.iter().any(|name| program.may_mention(program.binary(), name))
}

/// The files and lines at which a run of the `original` program can call `dbg!`, `eprint!` or
/// `eprintln!`.
pub fn reached_stderr_writes(program: &Program, original: &[Listing]) -> Vec<(PathBuf, usize)> {
    if !may_write_to_stderr(program) {
        return Vec::new();
    }
    stderr_writes(original).into_iter().map(|Place { file, line }| (file.into(), line)).collect()
}
