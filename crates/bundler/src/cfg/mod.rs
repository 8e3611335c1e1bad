//! `cfg`s: their [`predicate`]s, the [`conditions`] that a text has, and the [`world`]s that decide them.

mod conditions;
mod predicate;
mod world;

pub use conditions::Conditions;
pub use predicate::{Atom, Predicate};
pub use world::{USUAL_CFG, World};
