//! Removes what the solution does not use.
//!
//! [`select`] makes a [`selection`]. It follows the uses that rustc has reported, and adds what
//! matters without being named, by the rules in [`unnamed`], [`impls`] and [`imports`]. The [`keep`]
//! can ask for more. [`cut`](mod@cut) deletes the rest from the text, and may write [`stubs`].
//!
//! rustc cannot tell which trait impls are needed. Those with instantiated code stay, and the idle
//! ones go. If the draft then does not compile, [`mend`](mod@mend) picks some to put back. If it does,
//! [`tidy`](mod@tidy) removes the imports and macro rules that rustc calls unused.

mod cut;
mod impls;
mod imports;
mod keep;
mod mend;
mod route;
mod select;
mod selection;
mod stubs;
#[cfg(test)]
mod tests;
mod tidy;
mod unnamed;
mod worlds;

pub use cut::cut;
pub use keep::{Extent, Keep};
pub use mend::mend;
pub use route::route;
pub use selection::Selection;
pub use stubs::Stubs;
pub use tidy::{TIDY_LINTS, tidy};
pub use worlds::WORLD_LIMIT;
