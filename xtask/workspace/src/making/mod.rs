//! Making problems, for `init`, `new` and `listen`.
//!
//! An [`address`] that the user typed, or a [`companion`] page that reached the [`server`], gives an
//! [`identity`]. [`scaffold`] writes the crate, with a [`starter`] solution and its [`lints`],
//! and rustup fetches the judges' [`compilers`].
//!
//! The forms of each judge's URLs and ids are no code: they are patterns in `judges.toml`.

pub mod address;
pub mod batch;
pub mod companion;
pub mod compilers;
mod guessed_id;
pub mod identity;
pub mod lints;
pub mod named_files;
pub mod scaffold;
pub mod server;
pub mod starter;
