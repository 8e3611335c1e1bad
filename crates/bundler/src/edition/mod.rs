//! Crates of another edition than the file's.
//!
//! An older one gets the fixes of rustc's lints, which [`migrate`] finishes. Whether a crate then means
//! something else is for the comparison to tell: the lints miss some changes, and report many that no
//! program could see. If it does, the [`choice`] falls on another of the judge's editions, or the
//! [`sites`] that may be the cause get a [`rewrite`]. What is left is refused, with [`advice`].

mod advice;
mod choice;
mod forms;
mod migrate;
mod rewrite;
mod sites;

pub use advice::Advice;
pub use choice::Choice;
pub use migrate::finish_migration;
pub use rewrite::Rewrites;
pub use sites::{Site, Sites};
