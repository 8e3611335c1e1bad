#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// This crate drives the stages, and never knows tokens, IR, a judge's name, or a command's flags.
// Start reading at `search`; ARCHITECTURE.md has the map.
mod output;
mod request;
mod search;

pub use ninebit_check::Build;
pub use ninebit_link::Share;
pub use ninebit_load::named_files;
pub use ninebit_program::{Diagnostic, Error, Step, Target};
pub use ninebit_toolchain::{Binary, Built, JUDGES_PROFILE, Workspace};
pub use output::Output;
pub use request::Bundler;
