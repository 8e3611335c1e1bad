//! What all stages work on, and work with. It never knows a stage, or what a bundle keeps.
//!
//! A [`Program`] is the [`Crate`]s of one binary, for a [`Target`]. A crate that is loaded has a
//! [`CrateText`], whose bytes came from the [`Files`]. [`CompiledCrates`] compiles them all in a
//! [`World`], with the [`Tools`]. What the user is told is a [`Diagnostic`].
#![forbid(unsafe_code)]

mod compile;
mod error;
mod files;
mod krate;
mod program;
mod target;
mod text;
mod threads;
mod tools;
mod variables;
mod world;

pub use compile::{
    CompiledCrates, LOG_VARIABLE, LazyText, Recipe, Substitutes, UNUSED_CRATE, add_libraries,
    crate_command,
};
pub use error::{Diagnostic, Error, ReadingFailure, Result, at_path};
pub use files::{Access, Files, PendingDiagnostic, Severity};
pub use krate::{
    Crate, Dependency, Fingerprint, LINKER_ATTRIBUTES, LINKER_MACRO, LoadMode, Placement,
    has_linker_item, is_program,
};
pub use program::{Callers, Program};
pub use target::{Provided, Target};
pub use text::{CrateText, Texts};
pub use threads::{catching_bugs, join, spawn, try_in_parallel};
pub use tools::{Options, Progress, Step, Tools};
pub use world::{World, Worlds};
