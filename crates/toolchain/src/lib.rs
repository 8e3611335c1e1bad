//! Running rustc, and reading what it says.
//!
//! It knows compilers, their flags and reports, and folders for their outputs. It never knows
//! programs or bundles.
//!
//! [`Rustc`] finds a compiler and starts each command, which a [`Runner`] runs within its limits and
//! writes to the [`Log`]. The result is a [`Report`] of [`Finding`]s, and the [`Inputs`] that were
//! read. Outputs go to a [`scratch`] folder, or to an entry of the [`Cache`]. A [`Snapshot`] tells
//! whether files have changed since.
#![forbid(unsafe_code)]

mod cache;
mod error;
mod inputs;
mod lock;
mod log;
mod report;
mod runner;
mod rustc;
mod rustup;
pub mod scratch;
mod snapshot;

pub use cache::{Cache, digest, executable_time, time_of};
pub use error::{Error, read, read_json, write, write_json};
pub use inputs::Inputs;
pub use lock::Lock;
pub use log::Log;
pub use report::{Finding, Report};
pub use runner::Runner;
pub use rustc::{Flags, Product, Rustc};
pub use rustup::JudgesRust;
pub use snapshot::{Scope, Snapshot, Stamp};
