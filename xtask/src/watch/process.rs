//! The process of one round. All that it starts ends with it, and it ends with the command.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// Runs this command again, with a variable that names a file, until that ends.
pub fn run_round(variable: &str, file: &Path) -> io::Result<ExitStatus> {
    let mut command = Command::new(own_executable()?);
    command.args(std::env::args_os().skip(1)).env(variable, file).stdin(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut round = command.spawn()?;
    // Nothing is written to this. Its closing tells the round that the command is gone.
    let _lifeline = round.stdin.take();
    round.wait()
}

/// The path by which this program can be started again. On Linux it works even after a new build
/// has replaced the file.
fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Ties this process and its children to the command that started it. If the command is ended, as
/// by Ctrl-C, they end too, and the `file` is removed.
pub fn begin_round(file: PathBuf) -> io::Result<()> {
    #[cfg(windows)]
    {
        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        job.assign_current_process()?;
        job.into_handle();
    }
    let await_commands_end = move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = std::fs::remove_file(file);
        end_round()
    };
    std::thread::Builder::new().spawn(await_commands_end).map(drop)
}

/// Ends this process and all that it has started. On Windows, the job from [`begin_round`] ends the
/// children.
pub fn end_round() -> ! {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::getpid(),
        rustix::process::Signal::KILL,
    );
    std::process::exit(0)
}
