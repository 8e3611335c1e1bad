//! Running rustc, and reading what it makes.
//!
//! [`rustc`] builds each command, and [`chain`] compiles a program crate by crate, through the
//! [`cache`]. The results are a [`report`] and [`ir`].

mod cache;
mod chain;
mod ir;
mod report;
mod rustc;

pub use cache::{Cache, children, digest, own_identity};
pub use chain::{Chain, LOG_VARIABLE, Recipe, UNUSED_CRATE};
pub use ir::{Ir, Listing, Node, Place, symbols};
pub use report::{Finding, Report};
pub use rustc::{Flags, Inputs, Product, Runner, Rustc, write};

/// The name under which a bundle is compiled.
pub const BUNDLE_FILE: &str = "ninebit_bundle.rs";
