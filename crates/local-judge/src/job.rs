//! What the supervisor is asked to run, and what it reports.

use crate::dialogue::Turn;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// An executable, and how to call it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    is_isolated: bool,
}

impl Program {
    /// The executable at this path.
    pub fn new(path: impl Into<PathBuf>) -> Program {
        let path = path.into();
        // It will run in another folder.
        let path = std::path::absolute(&path).unwrap_or(path);
        Program { path, arguments: Vec::new(), variables: Vec::new(), is_isolated: false }
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Program {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Program {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Gives it none of this process's environment variables.
    pub fn isolated(self) -> Program {
        Program { is_isolated: true, ..self }
    }

    /// The command that starts it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        if self.is_isolated {
            // Windows' own libraries do not load without this one.
            let root = std::env::var_os("SystemRoot").map(|value| ("SystemRoot", value));
            command.env_clear().envs(root);
        }
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        command
    }
}

/// What a program may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Processor time, summed over its threads.
    pub time: Duration,
    /// Peak resident memory, in bytes.
    pub memory: u64,
    /// The main thread's stack, in bytes. On Windows and macOS it is the linker that sets this.
    pub stack: u64,
}

impl Limits {
    /// How long a program may sleep or wait, also for an interactor's replies.
    pub fn waiting_time(&self) -> Duration {
        self.time * 2 + Duration::from_secs(1)
    }
}

/// What a program used.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Processor time.
    pub time: Duration,
    /// Peak resident memory, in bytes.
    pub memory: u64,
    /// The largest that the main thread's stack was seen to be. Only Linux tells it.
    pub stack: u64,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// By itself.
    Exit {
        /// None after a signal.
        code: Option<i32>,
        /// The system's words for it.
        description: String,
    },
    /// Past its processor time.
    TimeLimit,
    /// Past its time for sleeping and waiting.
    WaitLimit,
    /// Past that same time, while its dialogue still went on.
    TalkLimit,
    /// Past its memory.
    MemoryLimit,
    /// Past the size that an output may have.
    OutputLimit,
    /// It was stopped because the other side of its dialogue had failed.
    Dismissed,
}

impl Ending {
    pub(crate) fn is_success(&self) -> bool {
        matches!(self, Ending::Exit { code: Some(0), .. })
    }

    /// testlib's codes for a wrong answer and a wrong format.
    pub(crate) fn is_rejection(&self) -> bool {
        matches!(self, Ending::Exit { code: Some(1 | 2), .. })
    }
}

/// One program to run. Its streams are files, so it never blocks on one, unless it is in a dialogue.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub program: Program,
    pub limits: Limits,
    pub dir: PathBuf,
    pub stdin: Option<PathBuf>,
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    pub output_file: Option<PathBuf>,
    /// In bytes, for standard output and the output file alike.
    pub output_limit: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Job<T = Task> {
    pub main: T,
    pub interactor: Option<T>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub ending: Ending,
    pub usage: Usage,
    /// The stack that the system allowed.
    pub stack: u64,
    pub interactor: Option<Ending>,
    pub dialogue: Vec<Turn>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub report: Result<Report, String>,
    /// Whether the supervisor takes another job. Otherwise it exits, which ends what is left of this one.
    pub goes_on: bool,
}
