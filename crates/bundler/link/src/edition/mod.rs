//! Crates of another edition than the file's.
//!
//! An older crate gets the fixes of rustc's lints. The study gathers those, pruning applies them when
//! it cuts, and [`migrate`] finishes the job.
//!
//! Whether a crate then means something else is for the comparison to tell: the lints miss some
//! changes, and report many that no program could see. If the crate does, the [`sites`] that may be the
//! cause each have a [`rewrite`]. For what no rewrite mends, there is [`advice`].

mod advice;
mod forms;
mod migrate;
mod rewrite;
mod sites;

pub use advice::Advice;
pub use migrate::finish_migration;
pub use rewrite::{Rewrite, Rewrites};
pub use sites::{Site, Sites};
