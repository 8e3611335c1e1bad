//! Drives the real command in small workspaces of its own.

mod bundle;
mod choice;
#[cfg(target_os = "linux")]
mod first_round;
mod force;
mod freshness;
mod init;
mod interactive;
mod judge;
mod judges;
mod judges_compiler;
mod listen;
mod new;
mod output;
mod run;
mod stored;
mod stress;
mod toolchain;
mod watch;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// A workspace, in a folder whose name has a space and letters beyond ASCII.
struct Sandbox(tempfile::TempDir);

struct Outcome {
    passed: bool,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn empty() -> Sandbox {
        Sandbox(tempfile::Builder::new().prefix("ninebit é 数 ").tempdir().unwrap())
    }

    /// The problem `P1`, with these extra manifest lines and this solution.
    fn problem(manifest: &str, solution: &str) -> Sandbox {
        let sandbox = Sandbox::empty();
        let metadata = "[workspace]\n[package.metadata.problem]\nid = \"P1\"\n";
        sandbox.write("Cargo.toml", package("app") + metadata + manifest);
        sandbox.write("src/main.rs", solution);
        sandbox
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    /// Copies a folder, named from this package's, into the sandbox.
    fn copy(&self, from: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join(from);
        let entries = walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&from).unwrap().display();
            self.write(&format!("{to}/{name}"), fs::read(file.path()).unwrap());
        }
    }

    fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Every file and folder.
    fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(&self.0).min_depth(1).sort_by_file_name().into_iter();
        let name = |path: PathBuf| {
            path.strip_prefix(&self.0).unwrap().to_str().unwrap().replace('\\', "/")
        };
        entries.map(|entry| name(entry.unwrap().into_path())).collect()
    }

    #[cfg(unix)]
    fn script(&self, relative: &str, lines: &str) {
        use std::os::unix::fs::PermissionsExt;
        self.write(relative, format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(relative), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Waits until another process has made a file.
    fn await_file(&self, relative: &str) {
        let pause = || std::thread::sleep(Duration::from_millis(10));
        assert!((0..30_000).any(|_| (self.path(relative).exists(), pause()).0), "no {relative}");
    }

    /// Gives the command a clipboard, which is the file `copied`.
    #[cfg(target_os = "linux")]
    fn mock_clipboard(&self, command: &mut Command) {
        self.script("bin/wl-copy", "cat > copied");
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        command.env_remove("WSL_DISTRO_NAME").env("WAYLAND_DISPLAY", "mock").env("PATH", path);
    }

    /// Gives a file the time of so many seconds ago.
    fn age(&self, relative: &str, seconds: u64) {
        let file = fs::File::options().write(true).open(self.path(relative)).unwrap();
        file.set_modified(std::time::SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    }

    fn sample(&self, name: &str, input: &str, answer: &str) {
        self.write(&format!("samples/{name}.in"), input);
        self.write(&format!("samples/{name}.out"), answer);
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninebit"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        Sandbox::clean_environment(&mut command);
        command
    }

    fn clean_environment(command: &mut Command) {
        command.env("RUSTUP_AUTO_INSTALL", "0");
        for name in ["CARGO_TARGET_DIR", "CARGO_TERM_COLOR", "NINEBIT_LOG", "RUST_BACKTRACE"] {
            command.env_remove(name);
        }
    }

    fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let [stdout, stderr]: [String; 2] = [output.stdout, output.stderr].map(|bytes| {
            String::from_utf8(bytes).unwrap().split_inclusive('\n').map(steady).collect()
        });
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && !stderr.contains('\x1b'),
            "{stderr}"
        );
        Outcome { passed: output.status.success(), stdout, stderr }
    }

    #[track_caller]
    fn passes(self) -> Outcome {
        assert!(self.passed, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn fails(self) -> Outcome {
        assert!(!self.passed, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Outcome {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Outcome {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}

/// A command that runs until this is dropped, and the lines of both its streams.
struct Running {
    child: Child,
    lines: Receiver<String>,
    /// For all waits together, so that a fault fails the test even if the command goes on talking.
    deadline: Instant,
}

impl Running {
    fn start(mut command: Command) -> Running {
        let (reader, writer) = std::io::pipe().unwrap();
        let (sender, lines) = mpsc::channel();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Running { child, lines, deadline: Instant::now() + Duration::from_secs(600) }
    }

    /// What it says from now on, up to the end of the first line with this text.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        let mut said = String::new();
        while !said.contains(text) {
            let left = self.deadline.checked_duration_since(Instant::now());
            let Some(line) = left.and_then(|left| self.lines.recv_timeout(left).ok()) else {
                panic!("no {text:?} in:\n{said}")
            };
            said += &steady(&(line + "\n"));
        }
        said
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A line without what depends on the system, or on the other tests: those hold cargo's locks at times.
fn steady(line: &str) -> String {
    let is_about_a_lock = line.trim_start().starts_with("Blocking waiting for file lock");
    if is_about_a_lock { String::new() } else { line.replace('\\', "/") }
}

fn package(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

/// A solution that prints its input.
const ECHO: &str =
    "fn main() { print!(\"{}\", std::io::read_to_string(std::io::stdin()).unwrap()); }\n";

/// A generator whose input is its seed.
const SEED_PRINTER: &str = "fn main() { println!(\"{}\", std::env::args().nth(1).unwrap()); }";
