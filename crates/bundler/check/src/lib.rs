//! Tells whether a draft does what the program does, and compiles as the judge compiles it. It
//! never knows other drafts, or what follows a failed check.
//!
//! A draft goes through these modules:
//!
//! 1. `review` refuses what can be seen without a compiler.
//! 2. `checker` runs a `trial` in each world: it compiles the draft, and compares its code with the
//!    program's. For the first world, `original` compiles the program from its untouched files.
//! 3. Meanwhile `judge_build` compiles the text, a `submission`, with the judge's flags. A
//!    `forecast` may have begun that build. The `judges_compiler` is used if it is installed, and
//!    otherwise `judge_limits` stands in for it.
//! 4. If a trial fails, `blame` finds the cause and the words for it.
//! 5. A file that compiles gets its `caveats`. Among them are the doubts about the program itself:
//!    that it goes around its output buffer (`streams`), or asks for names and `places` in its
//!    source.
//!
//! A trial does not see which value goes where. So what the bundler itself made of macro calls is
//! compared instruction by instruction, before the crates are joined: in `written_out` for
//! `macro_rules!`, and in `pasted` for proc macros. `proof` tests the comparison itself.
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
