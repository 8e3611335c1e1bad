//! Runs compilations: about as many at once as the machine has cores, and no more in all than a limit.

use crate::error::{Error, Result, at_path};
use crate::log::Log;
use crate::report::Report;
use std::fmt::Display;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

pub struct Runner {
    count: AtomicUsize,
    limit: usize,
    running: Mutex<usize>,
    finished: Condvar,
    log: Log,
}

impl Runner {
    pub fn new(limit: usize, log: Log) -> Runner {
        Runner {
            count: AtomicUsize::new(0),
            limit,
            running: Mutex::new(0),
            finished: Condvar::new(),
            log,
        }
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed).min(self.limit)
    }

    /// Compiles `file`, as the command's working folder sees it. The `purpose` is for the log.
    pub fn compile(
        &self,
        purpose: impl Display,
        command: &mut Command,
        file: &Path,
    ) -> Result<Report> {
        self.on_a_free_core(|| self.compile_at_once(purpose, command, file))
    }

    /// Like [`Runner::compile`], but it starts without waiting for a free core, and takes none from
    /// the other runs. It is for the longest step of a bundle, the optimised build.
    pub fn compile_at_once(
        &self,
        purpose: impl Display,
        command: &mut Command,
        file: &Path,
    ) -> Result<Report> {
        self.run(purpose, command, file, |_| {})
    }

    /// Like [`Runner::compile_at_once`], but at a lower priority, for a result that is not needed
    /// yet. rustc's many threads would otherwise slow the other steps, each of which waits for the
    /// one before.
    pub fn compile_ahead(
        &self,
        purpose: impl Display,
        command: &mut Command,
        file: &Path,
    ) -> Result<Report> {
        self.run(purpose, command, file, lower_priority)
    }

    fn run(
        &self,
        purpose: impl Display,
        command: &mut Command,
        file: &Path,
        on_start: fn(&Child),
    ) -> Result<Report> {
        let number = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        if number > self.limit {
            return Err(Error::TooManyRuns { limit: self.limit });
        }
        let start = Instant::now();
        command.arg(file).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let output = command.spawn().inspect(on_start).and_then(Child::wait_with_output);
        let time = start.elapsed().as_secs_f64();
        let output = output.map_err(at_path(command.get_program()))?;
        let said = String::from_utf8_lossy(&output.stderr);
        let report = Report::read(&said, output.status.success(), file);
        let errors = report.errors.len();
        self.log.line(format_args!("rustc-{number}: {purpose} ({time:.2} s, errors: {errors})"));
        self.log.keep(format_args!("rustc-{number}.txt"), format_args!("{command:?}\n\n{said}"));
        Ok(report)
    }

    fn on_a_free_core<T>(&self, work: impl FnOnce() -> T) -> T {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let running = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = self.finished.wait_while(running(), |running| *running >= cores);
        *turn.unwrap_or_else(PoisonError::into_inner) += 1;
        let result = work();
        *running() -= 1;
        self.finished.notify_one();
        result
    }
}

#[cfg(unix)]
fn lower_priority(child: &Child) {
    use rustix::process::{Pid, setpriority_process};

    const NICENESS: i32 = 10;
    let _ = setpriority_process(Some(Pid::from_child(child)), NICENESS);
}

#[cfg(not(unix))]
fn lower_priority(_: &Child) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_is_logged_and_none_runs_past_the_limit() {
        let dir = tempfile::tempdir().unwrap();
        let runner = Runner::new(2, Log::start(dir.path()));
        let run =
            || runner.compile("a test", &mut Command::new(env!("CARGO")), Path::new("--version"));
        assert!(run().is_ok() && run().is_ok());
        assert!(matches!(run(), Err(Error::TooManyRuns { limit: 2 })));
        assert_eq!(runner.count(), 2);
        assert!(crate::error::read(&dir.path().join("rustc-2.txt")).unwrap().contains("--version"));
        assert!(!dir.path().join("rustc-3.txt").exists());
    }
}
