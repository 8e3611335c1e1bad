//! Compiling the program's crates one by one, as cargo did but with other texts and flags.

mod command;
mod crates;

pub use command::{Substitutes, add_libraries, crate_command};
pub use crates::{CompiledCrates, LOG_VARIABLE, LazyText, Recipe, UNUSED_CRATE};
