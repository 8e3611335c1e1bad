//! Tells whether a draft does what the program does, and compiles as the judge compiles it. It never
//! knows other drafts, or what follows a flaw.
//!
//! Its `review` needs no compiler. The `checker` then runs a `trial` in each world, in
//! the first against the `original`. Beside that it makes the `judge_build` of its `submission`,
//! which a `forecast` may have begun, and gives the file to the `judges_compiler`, or else holds it
//! against the `judge_limits`. For a trial that fails, `blame` finds the cause and the words for it.
//! A file that compiles gets its `caveats`.
//!
//! A trial does not see which value goes where. So what the bundler itself made of macro calls is
//! compared exactly, on the study's unlinked crates: what was `written_out`, and what was `pasted`.
//!
//! The program itself can be at fault too, by the way in which it uses the standard `streams`, or
//! by asking for names and `places`. And the comparison must give a `proof` of itself.
#![forbid(unsafe_code)]

mod blame;
mod caveats;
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
mod review;
mod streams;
mod submission;
mod trial;
mod written_out;

pub use caveats::Caveats;
pub use checker::{Checker, Verdict};
pub use compile::BUNDLE_FILE;
pub use forecast::{Forecast, Precedent};
pub use judge_build::{Build, CompiledBundle, JudgeBuild};
pub use original::{compile_original, may_write_to_stderr, reached_stderr_writes};
pub use pasted::check_pasted;
pub use proof::missed_pairs;
pub use review::{Reviewed, refuse_failed_crates, review};
pub use trial::{FailedCheck, Trial};
pub use written_out::check_written_out;
