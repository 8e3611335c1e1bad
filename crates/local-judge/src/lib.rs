#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod cases;
mod compare;
mod dialogue;
mod error;
mod job;
mod judge;
mod process;
mod run;
mod supervisor;
mod text;
mod verdict;

pub use cases::{Case, Folder};
pub use compare::{Comparison, Layout, Mismatch, Remedy, Token};
pub use dialogue::{Speaker, Turn};
pub use error::Error;
pub use job::{Ending, Limits, Program, Usage};
pub use judge::{Judge, Rules};
pub use process::run_attached;
pub use supervisor::supervise_if_asked;
pub use text::{Tail, copy_clean};
pub use verdict::{Failure, Judgement, Role, Timeout, Verdict, Wrong};
