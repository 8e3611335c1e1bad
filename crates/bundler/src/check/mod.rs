//! Stage 8: a draft must do what the program does, and compile as the judge compiles it.
//!
//! [`examine`] runs a [`trial`] against the [`original`] in each world, while [`verify`] builds the
//! file and holds it against the [`judge_limits`]. For a trial that fails, [`blame`] finds the cause.
//! Beside that, what was [`written_out`] for macro calls is checked by itself.

mod blame;
mod compile;
mod examine;
mod judge_limits;
mod original;
mod trial;
mod verify;
mod written_out;

pub use blame::Blame;
pub use examine::{Examiner, Verdict};
pub use original::Original;
pub use trial::{Failure, Trial};
pub use verify::{Verified, Verifier};
pub use written_out::check_written_out;
