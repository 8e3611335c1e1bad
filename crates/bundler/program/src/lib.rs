//! What all stages work on, and work with. It never knows a stage, or what a bundle keeps.
//!
//! A [`Program`] is the [`Crate`]s of one binary, for a [`Target`]. A crate that is loaded has a
//! [`CrateText`], whose bytes came from the [`Files`]. [`CompiledCrates`] compiles them all in a
//! [`World`], with the [`Tools`]. What the user is told is a [`Problem`].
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

pub use compile::*;
pub use error::*;
pub use files::*;
pub use krate::*;
pub use program::*;
pub use target::*;
pub use text::*;
pub use threads::*;
pub use tools::*;
pub use world::*;
