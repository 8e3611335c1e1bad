//! Makes each crate one text that needs no other file, feature or proc macro. It never knows what the
//! solution uses, or the file's edition.
//!
//! [`resolve()`] lists the program's crates. For a [`Reading`], [`place`] decides how each is taken, and
//! [`load`] reads each (`read`) and pastes the outputs of proc macros (`expand`).
#![forbid(unsafe_code)]

mod expand;
mod loaded;
mod read;
mod reading;
mod resolve;

pub use expand::Expansion;
pub use loaded::{Loaded, load};
pub use read::{check_limits, load_exported, named_files};
pub use reading::{Reading, place};
pub use resolve::{CargoCheck, announce_large_inlined, output_of, resolve};
