//! What `NINEBIT_LOG` turns on: a line on standard error for each step, and files that stay.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// `Log::default()` is turned off, and does nothing.
#[derive(Clone, Default)]
pub struct Log(Option<Active>);

#[derive(Clone)]
struct Active {
    dir: PathBuf,
    start: Instant,
}

impl Log {
    pub fn is_asked_for() -> bool {
        std::env::var_os("NINEBIT_LOG").is_some_and(|value| !value.is_empty() && value != "0")
    }

    /// A log that keeps its files in this folder.
    pub fn start(dir: &Path) -> Log {
        let log = Log(Some(Active { dir: dir.into(), start: Instant::now() }));
        log.line(format_args!("the files of this run stay in {}", dir.display()));
        log
    }

    /// Writes a line to standard error. If that fails, the bundling goes on.
    pub fn line(&self, message: impl Display) {
        if let Some(Active { start, .. }) = &self.0 {
            let line = format!("[{:6.2} s] {message}\n", start.elapsed().as_secs_f64());
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    /// Writes a file into the log's folder. If that fails, the bundling goes on.
    pub fn keep(&self, name: impl Display, content: impl Display) {
        if let Some(Active { dir, .. }) = &self.0 {
            let _ = std::fs::write(dir.join(name.to_string()), content.to_string());
        }
    }
}
