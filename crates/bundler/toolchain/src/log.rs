//! What `NINEBIT_LOG` turns on: a line on standard error for each step, and files that stay.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The default one is off.
#[derive(Clone, Default)]
pub struct Log(Option<(PathBuf, Instant)>);

impl Log {
    pub fn is_asked_for() -> bool {
        std::env::var_os("NINEBIT_LOG").is_some_and(|value| !value.is_empty() && value != "0")
    }

    /// A log that keeps its files in this folder.
    pub fn start(dir: &Path) -> Log {
        let log = Log(Some((dir.into(), Instant::now())));
        log.line(format_args!("the files of this run stay in {}", dir.display()));
        log
    }

    /// A log that cannot be written is no reason to fail, here and in [`Log::keep`].
    pub fn line(&self, message: impl Display) {
        if let Some((_, start)) = &self.0 {
            let line = format!("[{:6.2} s] {message}\n", start.elapsed().as_secs_f64());
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    pub fn keep(&self, name: impl Display, content: impl Display) {
        if let Some((dir, _)) = &self.0 {
            let _ = std::fs::write(dir.join(name.to_string()), content.to_string());
        }
    }
}
