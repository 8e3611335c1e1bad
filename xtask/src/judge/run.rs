//! Runs a program within limits.
//!
//! A fresh copy of this executable does the watching, because the system counts the parent's memory
//! into a child's peak, and this process may have grown large. The program's streams are files, so
//! it never blocks on one, whether or not it reads its input.

use super::process::Process;
use super::report::excerpt;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub const OUTPUT_LIMIT: u64 = 64 << 20;
const POLL_INTERVAL: Duration = Duration::from_micros(500);

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// In bytes.
    pub memory: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Ending {
    Exit { code: Option<i32>, description: String },
    TimeLimit,
    MemoryLimit,
    OutputLimit,
}

#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub ending: Ending,
    pub time: Duration,
    /// The peak in bytes, where the system tells it.
    pub memory: Option<u64>,
}

pub struct Run {
    pub usage: Usage,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Run {
    pub fn new(
        program: &Path,
        arguments: &[&Path],
        input: &[u8],
        limits: Limits,
        dir: &Path,
    ) -> Result<Run> {
        fs::write(dir.join("stdin"), input)?;
        let mut watcher = Command::new(std::env::current_exe()?);
        watcher.args([
            "supervise",
            "--",
            &limits.time.as_millis().to_string(),
            &limits.memory.to_string(),
        ]);
        let report = watcher
            .arg(dir)
            .arg(program)
            .args(arguments)
            .output()
            .context("cannot start the judge")?;
        ensure!(
            report.status.success(),
            "{}",
            String::from_utf8_lossy(&report.stderr).trim().trim_start_matches("error: ")
        );
        let read = |name| {
            let mut bytes = Vec::new();
            File::open(dir.join(name))?.take(OUTPUT_LIMIT).read_to_end(&mut bytes).map(|_| bytes)
        };
        Ok(Run {
            usage: serde_json::from_slice(&report.stdout)?,
            stdout: read("stdout")?,
            stderr: read("stderr")?,
        })
    }

    /// The output of a program that is trusted to succeed.
    pub fn into_output(self) -> Result<Vec<u8>> {
        let how = match &self.usage.ending {
            Ending::Exit { code: Some(0), .. } => return Ok(self.stdout),
            Ending::Exit { description, .. } => description,
            Ending::TimeLimit => "it ran too long",
            Ending::MemoryLimit => "it took too much memory",
            Ending::OutputLimit => "it printed too much",
        };
        bail!("{how}{}", excerpt("stderr", &self.stderr))
    }
}

/// The arguments of the watching process.
#[derive(clap::Args)]
pub struct Job {
    milliseconds: u64,
    memory: u64,
    dir: PathBuf,
    program: PathBuf,
    arguments: Vec<PathBuf>,
}

impl Job {
    /// Runs the program to its end or its limit, and prints its [`Usage`].
    pub fn supervise(&self) -> Result<()> {
        let (stdout, stderr) =
            (File::create(self.dir.join("stdout"))?, File::create(self.dir.join("stderr"))?);
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .current_dir(&self.dir)
            .stdin(File::open(self.dir.join("stdin"))?);
        command
            .stdout(stdout.try_clone()?)
            .stderr(File::options().append(true).open(self.dir.join("stderr"))?);
        let mut process = Process::start(command)
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        let start = Instant::now();
        let usage = loop {
            let (exit, time) = (process.poll()?, start.elapsed());
            let ending = match exit {
                _ if process.peak_memory.is_some_and(|peak| peak > self.memory) => {
                    Ending::MemoryLimit
                }
                _ if stdout.metadata()?.len() > OUTPUT_LIMIT => Ending::OutputLimit,
                _ if time > Duration::from_millis(self.milliseconds) => Ending::TimeLimit,
                Some(status) => {
                    Ending::Exit { code: status.code(), description: status.to_string() }
                }
                None => {
                    // Debugging output never fails a test, but it must not fill the disk.
                    if stderr.metadata()?.len() > OUTPUT_LIMIT {
                        stderr.set_len(0)?;
                    }
                    std::thread::sleep(POLL_INTERVAL);
                    continue;
                }
            };
            break Usage { ending, time, memory: process.peak_memory };
        };
        drop(process);
        Ok(serde_json::to_writer(std::io::stdout(), &usage)?)
    }
}
