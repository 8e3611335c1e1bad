//! Running rustc and cargo, and knowing what is current. It never knows Rust's syntax, or bundles.
//!
//! A [`Workspace`] has cargo build a [`Binary`], never from an outdated file. [`Rustc`] finds a compiler
//! and starts each command, which a [`Runner`] runs within its limits and writes to the [`Log`]. The
//! result is a [`Report`] of [`Finding`]s, and the [`Inputs`] that were read. Outputs go to a
//! [`scratch`] folder, or to an entry of the [`Cache`]. A [`Snapshot`] tells whether files have changed.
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
mod workspace;

pub use cache::{Cache, digest, executable_time, time_of};
pub use error::{Error, read, read_json, write, write_json};
pub use inputs::Inputs;
pub use lock::Lock;
pub use log::Log;
pub use report::{Finding, Report};
pub use runner::Runner;
pub use rustc::{Flags, Product, Rustc};
pub use rustup::{JudgesRust, has_default_toolchain};
pub use snapshot::{Scope, Snapshot, Stamp};
pub use workspace::{
    Binary, Built, CHECK_PROFILE, JUDGES_PROFILE, Workspace, dir_of, has_build_script,
};
