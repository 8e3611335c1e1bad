//! A draft must do what the program does, and compile as the judge compiles it.
//!
//! The [`checker`] runs a [`trial`] in each world, in the first against the [`original`]. Beside that
//! it makes the [`judge_build`] of its [`submission`], which a [`forecast`] may have begun, and gives the
//! file to the [`judges_compiler`], or else holds it against the [`judge_limits`]. For a trial that fails, [`blame`] finds the cause and the words
//! for it.
//!
//! A trial does not see which value goes where. So what the bundler itself made of macro calls is
//! compared exactly, on the study's unlinked crates: what was [`written_out`], and what was [`pasted`].
//!
//! The program itself can be at fault too, by the way in which it uses the standard [`streams`], or
//! by asking for names and [`places`]. And the comparison must give a [`proof`] of itself.

mod blame;
mod checker;
mod compile;
mod forecast;
mod judge_build;
mod judge_limits;
mod judges_compiler;
mod original;
mod pasted;
mod places;
mod proof;
mod streams;
mod submission;
mod trial;
mod written_out;

pub use blame::Blame;
pub use checker::{Checker, Verdict};
pub use forecast::{Forecast, Precedent};
pub use judge_build::{CompiledBundle, JudgeBuild};
pub use judge_limits::refuse_certain_gaps;
pub use original::Original;
pub use pasted::check_pasted;
pub use places::{doubts_on_functions, doubts_on_macros};
pub use proof::{distrust, missed_pairs};
pub use streams::doubts_on_streams;
pub use trial::{Failure, Trial};
pub use written_out::check_written_out;
