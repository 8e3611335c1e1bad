#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// What callers see.
mod bundler;
mod error;
mod options;
mod target;
mod workspace;

// The stages. The README has their order, and `pipeline` drives them.
mod check;
mod edition;
mod expand;
mod format;
mod link;
mod load;
mod pipeline;
mod prune;
mod resolve;
mod study;

// What they share.
mod cfg;
mod compare;
mod compiler;
mod draft;
mod files;
mod program;
mod scratch;
mod source;
mod stubs;
mod syntax;
mod threads;

pub use bundler::{Build, Bundler, Output, Share, Step};
pub use error::{Error, Problem};
pub use options::{Bundle, Executable, Options, Stage, bundle};
pub use target::Target;
pub use workspace::{Binary, Workspace};
