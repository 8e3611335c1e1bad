//! Builds a problem's programs with cargo, as its judge would.

use super::helper::Helper;
use super::hiding::hide_variables;
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Target;
use local_judge::Program;
use ninebit_bundler::{JUDGES_PROFILE, Workspace};
use ninebit_workspace::files::check_id;
use ninebit_workspace::judges::OnlineJudge;
use ninebit_workspace::problem::Problem;
use ninebit_workspace::terminal::Activity;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// What `--debug` turns on. Optimisation stays on, so that time limits keep their meaning.
const DEBUG_PROFILE: [(&str, &str); 4] = [
    ("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", "true"),
    ("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", "true"),
    ("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only"),
    ("CARGO_PROFILE_RELEASE_STRIP", "none"),
];

/// The stack that std gives a thread unless the code asks for another, in bytes.
pub const THREAD_STACK: u64 = 2 << 20;

/// Builds one problem's programs. They are deleted when it is dropped.
pub struct Compiler<'a> {
    pub workspace: &'a Workspace,
    pub problem: &'a Problem<'a>,
    pub debugs: bool,
    scratch: TempDir,
}

impl<'a> Compiler<'a> {
    pub fn new(workspace: &'a Workspace, problem: &'a Problem, debugs: bool) -> Result<Self> {
        Ok(Compiler { workspace, problem, debugs, scratch: workspace.scratch()? })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Whether the user is after what the programs write to standard error.
    pub fn shows_stderr(&self) -> bool {
        self.debugs || self.problem.builds_at_home
    }

    pub fn solution(&self) -> Result<Program> {
        Ok(self.program(&self.build(self.problem.binary.target)?))
    }

    /// The solution with the checks of `--debug`. The user has not asked for it, so cargo says nothing.
    pub fn checked_solution(&self) -> Result<Program> {
        let target = self.problem.binary.target;
        let mut cargo = self.cargo(target, true)?;
        cargo.stderr(Stdio::null());
        Ok(self.as_solution(&self.run(cargo, target)?, true))
    }

    /// The checker, interactor, generator or reference of this `name`: an example of the package,
    /// or a program's path from the package's folder. If there is neither, this writes the skeleton
    /// of such an example and fails.
    pub fn helper(&self, helper: Helper, name: &str) -> Result<Program> {
        let problem = self.problem;
        if let Some(example) = problem.example(name) {
            return Ok(self.with_variables(Program::new(self.build(example)?), self.debugs));
        }
        if let Some(path) = problem.program_paths(name).into_iter().find(|path| is_program(path)) {
            return Ok(Program::new(path));
        }
        // If there is a source such as `checker.cpp`, the user has yet to compile it. No skeleton
        // is written then, as that example would be taken in place of their program.
        let mut files = problem.dir().read_dir().into_iter().flatten().flatten();
        let has_source = files.any(|file| file.path().file_stem() == Some(name.as_ref()));
        let role = helper.name();
        let package = &problem.binary.package.name;
        if check_id(name).is_ok() && !has_source {
            let path = problem.start_example(name, helper.skeleton())?;
            bail!("{} had no {role}: finish {path}, and run this again", problem.id());
        }
        let examples = Vec::from_iter(problem.examples().map(|it| it.name.as_str()));
        let known = if examples.is_empty() { "none".into() } else { examples.join(", ") };
        bail!(
            "the {role} `{name}` is neither an example of {package} nor an executable file in its \
             folder; its examples are: {known}"
        )
    }

    fn build(&self, target: &Target) -> Result<PathBuf> {
        self.run(self.cargo(target, self.debugs)?, target)
    }

    /// Returns a copy of the executable that cargo builds.
    fn run(&self, cargo: Command, target: &Target) -> Result<PathBuf> {
        let _activity = Activity::start(format!("compiling {}", target.name));
        let built = self.workspace.run_cargo(cargo, self.problem.binary.package, "release")?;
        ensure!(built.is_success, "`{}` does not compile", target.name);
        let mut named = built.artifacts().filter(|artifact| artifact.target.name == target.name);
        let program = named.find_map(|it| Some((it.executable.as_ref()?, &it.filenames)));
        let (executable, files) =
            program.with_context(|| format!("`{}` is no program", target.name))?;

        // Once `built` is gone, cargo may reuse the path for other flags, or for another package's
        // program of this name.
        let dir = tempfile::tempdir_in(self.scratch())?.keep();
        let copy = |file: &Path| dir.join(file.file_name().unwrap_or_default());
        for file in files.iter().filter(|file| file.is_file()) {
            fs::copy(file, copy(file.as_ref())).with_context(|| format!("cannot copy {file}"))?;
        }
        Ok(copy(executable.as_ref()))
    }

    /// The solution that has been built at this path.
    pub fn program(&self, path: &Path) -> Program {
        self.as_solution(path, self.debugs)
    }

    /// The program at `path`, with the environment that a solution gets. For a judge that has none
    /// of the user's variables. With no judge it has them, but `RUST_MIN_STACK` is set to std's
    /// default.
    fn as_solution(&self, path: &Path, debugs: bool) -> Program {
        let program = match self.problem.build_judge() {
            Some(_) => Program::new(path).isolated(),
            None => Program::new(path).env("RUST_MIN_STACK", THREAD_STACK.to_string()),
        };
        self.with_variables(program, debugs)
    }

    /// A backtrace takes tens of megabytes, so the user's environment must not turn it on.
    fn with_variables(&self, program: Program, debugs: bool) -> Program {
        let program = program.env("RUST_BACKTRACE", if debugs { "1" } else { "0" });
        let variables = self.problem.build_judge().into_iter().flat_map(|judge| &judge.variables);
        variables.fold(program, |program, (name, value)| program.env(name, value))
    }

    fn cargo(&self, target: &Target, debugs: bool) -> Result<Command> {
        let mut cargo = self.workspace.cargo("rustc", self.problem.binary.package);
        let kind = if target.is_example() { "--example" } else { "--bin" };
        cargo.args(["--release", kind, &target.name, "--"]);
        cargo.args(stack_argument(self.problem)?.map(|argument| format!("-Clink-arg={argument}")));
        if let Some(judge) = self.problem.build_judge() {
            cargo.envs(JUDGES_PROFILE).envs(&judge.variables);
            let rustc = judge.target().rustc_for(self.workspace, self.problem.binary.package);
            hide_variables(&mut cargo, &Vec::from_iter(rustc.hidden_variables()))?;
            // These take the place of the user's flags.
            cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags(judge, debugs).join("\x1f"));
        }
        if debugs {
            cargo.envs(DEBUG_PROFILE);
        }
        Ok(cargo)
    }
}

/// The flags with which every crate is compiled for a judge. The libraries get the judge's `cfg`s
/// too, as they would in a bundle. The optimisation level and the checks are flags, since a
/// `[profile.release.package.NAME]` would win over the profile.
fn rustflags(judge: &OnlineJudge, debugs: bool) -> Vec<String> {
    let checks = ["overflow-checks", "debug-assertions"].map(|check| format!("-C{check}={debugs}"));
    let set = judge.cfgs.iter().map(|cfg| format!("--cfg={cfg}"));
    let declared = judge.cfg_declarations().map(|it| format!("--check-cfg={it}"));
    let code = ["-Copt-level=3"].into_iter().chain(judge.target().cpu_flag()).map(String::from);
    code.chain(checks).chain(set).chain(declared).collect()
}

/// Whether the path is a file that can be run, and not a source file.
fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |file: fs::Metadata| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_| path.extension().is_none_or(|it| it != "rs" && it != "cpp");
    path.is_file() && path.metadata().is_ok_and(may_run)
}

/// The linker's argument that gives the main thread the problem's stack size. That is needed on
/// Windows and macOS, where it cannot be set when the program is started.
pub fn stack_argument(problem: &Problem) -> Result<Option<String>> {
    let bytes = problem.limits().stack;
    Ok(if cfg!(windows) {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        let host = rustc.arg("--print=host-tuple").output().context("cannot run rustc")?.stdout;
        let is_msvc = host.trim_ascii().ends_with(b"msvc");
        Some(if is_msvc { format!("/STACK:{bytes}") } else { format!("-Wl,--stack,{bytes}") })
    } else if cfg!(target_os = "macos") {
        // On Apple's own processors, the linker takes no more than 512 MB.
        let most = if cfg!(target_arch = "aarch64") { 512 << 20 } else { u64::MAX };
        Some(format!("-Wl,-stack_size,{:#x}", bytes.min(most)))
    } else {
        None
    })
}
