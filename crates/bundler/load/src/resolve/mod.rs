//! Finds the program's crates, and how each is configured.
//!
//! [`cargo`] checks the program and reports its crates. Of those that are [`named`],
//! [`contents`] reads the files. [`provided`] decides which of them the judge has, and
//! [`neighbours`] which need not be studied.

mod cargo;
mod contents;
mod named;
mod neighbours;
mod provided;

pub use cargo::{CargoCheck, output_of};
pub use neighbours::{is_neighbour_named, set_neighbours_aside};
pub use provided::{announce_large_inlined, decide_placements};

use named::read_named_crates;
use ninebit_program::{Program, Result, Target, Tools};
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
    read_named_crates(&mut program, tools)?;
    for id in program.crates.keys() {
        let named = program.crates[id].named_crates().map(|(_, other)| other);
        let below =
            named.flat_map(|other| program.crates[other].below.iter().copied().chain([other]));
        program.crates[id].below = below.collect();
    }
    decide_placements(&mut program, &BTreeSet::new());
    Ok(program)
}
