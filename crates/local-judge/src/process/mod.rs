//! The system's side of running a program: its stack, its usage, and ending all that it started.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Process, adopt_descendants, allow_stack, end_strays, has_busy_thread, own_copy};

use crate::job::Usage;
use std::io;
use std::process::{Command, ExitStatus};

/// A program at one moment. What the system does not tell is zero or false.
#[derive(Default)]
pub struct State {
    pub exit: Option<ExitStatus>,
    pub usage: Usage,
    /// Whether a thread of it runs, or would if the machine were less busy.
    pub is_runnable: bool,
}

/// Runs a command with a stack as in [`Limits::stack`](crate::Limits::stack), and no other limit.
/// It shares the caller's terminal. On Linux and Windows it ends if the caller is killed.
pub fn run_attached(mut command: Command, stack: u64) -> io::Result<ExitStatus> {
    system::attach(&mut command, stack)?;
    command.status()
}
