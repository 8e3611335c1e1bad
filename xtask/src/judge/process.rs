//! The system's side of running a program: its peak memory, and ending all that it started.

use std::io;
use std::process::{Child, Command, ExitStatus};

/// A running program. Dropping it ends the program and its children.
pub struct Process {
    child: Child,
    /// In bytes, so far.
    pub peak_memory: Option<u64>,
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::sync::atomic::{AtomicBool, Ordering};

    /// The program has a process group of its own, so Ctrl-C only reaches it through us.
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

    extern "C" fn note_interrupt(_: libc::c_int) {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
    }

    impl Process {
        pub fn start(mut command: Command) -> io::Result<Process> {
            // SAFETY: the handler only stores to an atomic, and `setpgid` may be called after a fork.
            unsafe {
                for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                    libc::signal(
                        signal,
                        note_interrupt as extern "C" fn(libc::c_int) as libc::sighandler_t,
                    );
                }
                // Unlike `process_group`, this makes a real fork, which leaves our code out of the peak.
                command.pre_exec(|| {
                    if libc::setpgid(0, 0) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
                });
            }
            Ok(Process { child: command.spawn()?, peak_memory: None })
        }

        pub fn poll(&mut self) -> io::Result<Option<ExitStatus>> {
            if IS_INTERRUPTED.load(Ordering::Relaxed) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let mut status = 0;
            // SAFETY: `rusage` is plain numbers, and both pointers are to locals.
            let (reaped, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (
                    libc::wait4(
                        self.child.id() as libc::pid_t,
                        &mut status,
                        libc::WNOHANG,
                        &mut usage,
                    ),
                    usage,
                )
            };
            let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
            self.peak_memory = match reaped {
                -1 => return Err(io::Error::last_os_error()),
                0 => self.peak_memory.max(self.running_peak()),
                _ => Some(usage.ru_maxrss as u64 * unit),
            };
            Ok((reaped != 0).then(|| ExitStatus::from_raw(status)))
        }

        /// Linux tells it before the end, so a runaway is stopped before it takes the whole machine.
        fn running_peak(&self) -> Option<u64> {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
            Some(
                status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()?
                    * 1024,
            )
        }
    }

    impl Drop for Process {
        fn drop(&mut self) {
            // SAFETY: no memory is involved, and the group is the one made in `start`.
            unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
            let _ = self.child.wait();
        }
    }
}

#[cfg(not(unix))]
mod windows {
    use super::*;

    impl Process {
        pub fn start(mut command: Command) -> io::Result<Process> {
            Ok(Process { child: command.spawn()?, peak_memory: None })
        }

        pub fn poll(&mut self) -> io::Result<Option<ExitStatus>> {
            self.child.try_wait()
        }
    }

    impl Drop for Process {
        fn drop(&mut self) {
            if let Ok(None) = self.child.try_wait() {
                let _ = Command::new("taskkill")
                    .args(["/F", "/T", "/PID", &self.child.id().to_string()])
                    .output();
                let _ = self.child.kill().and_then(|()| self.child.wait());
            }
        }
    }
}
