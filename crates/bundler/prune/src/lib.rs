//! Finds out what the solution uses, and cuts the rest. It never knows how the crates become one file.
//!
//! The [`Study`] asks rustc what uses what. A [`Selection`] follows those uses, and adds what matters
//! without being named, by the rules in `unnamed`, `impls` and `imports`. [`Keep`] can ask for
//! more. [`cut()`] deletes the rest from a text, and may write [`Stubs`].
//!
//! rustc cannot tell which trait impls are needed. Those with instantiated code stay, and the idle
//! ones go. If the file then does not compile, [`mend()`] picks some to put back.
#![forbid(unsafe_code)]

mod cut;
mod impls;
mod imports;
mod keep;
mod mend;
mod route;
mod select;
mod selection;
mod stubs;
mod study;
mod subject;
mod supertraits;
#[cfg(test)]
mod tests;
mod unnamed;
mod worlds;

pub use cut::cut;
pub use keep::{Extent, Keep};
pub use mend::mend;
pub use route::route;
pub use selection::Selection;
pub use stubs::Stubs;
pub use study::{FailedWorld, OtherWorlds, Role, StudiedWorld, Study, UnitId, UnitIndex, WorldId};
pub use worlds::WORLD_LIMIT;
