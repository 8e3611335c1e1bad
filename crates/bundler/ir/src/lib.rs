//! Tells whether two compiled programs do the same.
//!
//! It knows unoptimised LLVM IR with v0 symbols and line tables. It never knows Rust source or cargo,
//! and it reads no file.
//!
//! A program is a [`Listing`] for each of its crates. There are two questions to ask of two programs:
//!
//! - Were they built from the same crates in the same editions? Then every instruction must match,
//!   and [`altered`] lists the functions in which one does not.
//! - Is one of them linked into one crate, perhaps in another edition? Then instructions differ for
//!   harmless reasons. A [`Behaviour`] keeps what must not: each function's calls, its constants, and
//!   the order of its effects. [`Behaviour::differences`] compares two of those.
//!
//! Of one program alone, [`bypasses`] tells where it goes around its output buffer, and
//! [`questions()`] what it asks about its own source.
#![forbid(unsafe_code)]

// Reading the text.
mod code;
mod listing;
mod names;
mod reader;

// What each function and global is, and what it may do.
mod effects;
mod values;

// The two comparisons.
mod behaviour;
mod exact;
mod order;
mod summary;

// What one program does.
mod questions;
mod stderr;
mod streams;

pub use behaviour::{Behaviour, Difference};
pub use effects::SourceFacts;
pub use exact::altered;
pub use listing::{Listing, Place, Position};
pub use names::{Rename, is_drop_glue, name_of};
pub use questions::{Question, questions};
pub use reader::{Function, own_functions};
pub use stderr::stderr_writes;
pub use streams::{Bypass, BypassKind, bypasses};
pub use summary::Change;
