//! Makes a selection one file of one edition. It never runs rustc, and never knows whether the file is
//! right.
//!
//! For a [`Draft`], each crate is cut and moved to the file's edition (`edition`). The libraries become
//! modules (`link`), and are indented (`format`). [`tidy()`] removes what a compilation has called unused.
#![forbid(unsafe_code)]

mod draft;
mod edition;
mod format;
mod link;
mod tidy;

pub use draft::{Draft, Share};
pub use edition::{Advice, Rewrite, Rewrites, Site, Sites};
pub use format::format;
pub use link::{LinkedText, PLACE_MACROS};
pub use tidy::{TIDY_LINTS, tidy};
