//! Reads a judge's input, and reports bad input with its line and column.
//!
//! [`Io`] reads and prints as the solution goes, and suits any problem. [`run`] and [`Input`] are
//! the strict way: they check the whole input, and print nothing unless all of it is good.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// With these, a `println!` in a method that you add keeps its order with `io.print`.
#[allow(unused_macros)]
macro_rules! print { ($($t:tt)*) => {{ write!($crate::IoBuffer, $($t)*); }} }
#[allow(unused_macros)]
macro_rules! println { ($($t:tt)*) => {{ writeln!($crate::IoBuffer, $($t)*); }} }

mod digits;
mod shared;
mod stream;
mod strict;
mod value;

pub use shared::IoBuffer;
pub use stream::Io;
pub use strict::{answer, run, Input, Solver};
pub use value::{Usize1, Value};

/// What reading gives. The message of bad input says where it is and what was expected.
pub type Result<T, E = std::io::Error> = std::result::Result<T, E>;
