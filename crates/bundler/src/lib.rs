#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Start reading at `pipeline`. No circle of imports runs through these modules.
mod pipeline;

// The stages.
mod check;
mod draft;
mod edition;
mod expand;
mod format;
mod link;
mod load;
mod prune;
mod resolve;
mod study;

// What the stages work on, and work with.
mod compile;
mod files;
mod program;
mod threads;
mod tools;
mod world;

// What callers give and get.
mod error;
mod output;
mod request;
mod target;
mod workspace;

pub use check::Build;
pub use draft::Share;
pub use error::{Error, Problem};
pub use load::named_files;
pub use output::Output;
pub use request::Bundler;
pub use target::Target;
pub use tools::Step;
pub use workspace::{Binary, Built, JUDGES_PROFILE, Workspace};
