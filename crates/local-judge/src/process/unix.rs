use super::State;
use crate::job::Usage;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// A running program, in a process group of its own. Dropping it ends the group.
pub struct Process(Child);

impl Process {
    pub fn start(mut command: Command, stack: u64) -> io::Result<Process> {
        attach(&mut command, stack)?;
        command.process_group(0).spawn().map(Process)
    }

    pub fn state(&mut self) -> io::Result<State> {
        let mut status = 0;
        // SAFETY: `rusage` is plain numbers, and both pointers are to locals.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(self.0.id() as libc::pid_t, &mut status, libc::WNOHANG, &mut usage), usage)
        };
        let duration = |time: libc::timeval| {
            Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
        };
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        match reaped {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(running_state(self.0.id()).unwrap_or_default()),
            _ => Ok(State {
                exit: Some(ExitStatus::from_raw(status)),
                usage: Usage {
                    time: duration(usage.ru_utime) + duration(usage.ru_stime),
                    memory: usage.ru_maxrss as u64 * unit,
                    stack: 0,
                },
                is_runnable: false,
            }),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Gives the command its stack, and ties its life to this process's.
pub fn attach(command: &mut Command, stack: u64) -> io::Result<()> {
    let current = Some(allow_stack(stack));
    let stack = Rlimit { current, ..getrlimit(Resource::Stack) };
    let prepare = move || {
        // macOS refuses a large one here, and takes it from the executable instead.
        let _ = setrlimit(Resource::Stack, stack);
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
    };
    // SAFETY: these are bare system calls, which may be made after a fork. Having a hook also makes
    // that a real fork, which leaves our code out of the child's peak memory.
    unsafe { command.pre_exec(prepare) };
    Ok(())
}

/// Lifts the hard limit on stacks if that is needed and permitted, and returns the stack to be had.
pub fn allow_stack(wanted: u64) -> u64 {
    let limit = getrlimit(Resource::Stack);
    let lift = || setrlimit(Resource::Stack, Rlimit { maximum: Some(wanted), ..limit });
    match limit.maximum {
        Some(most) if cfg!(target_os = "linux") && most < wanted && lift().is_err() => most,
        _ => wanted,
    }
}

/// This executable, out of the reach of Ctrl-C and of whatever else ends the caller's group.
pub fn own_copy() -> io::Result<Command> {
    let path = std::env::current_exe()?;
    // On Linux this still works after the file has been replaced by a new build.
    let mut command =
        Command::new(if cfg!(target_os = "linux") { "/proc/self/exe".as_ref() } else { &*path });
    command.arg0(path).process_group(0);
    Ok(command)
}

/// Makes this process the parent of any descendant whose own parent ends, so that it can end them
/// all.
pub fn adopt_descendants() -> io::Result<()> {
    extern "C" fn carry_on(_: libc::c_int) {}
    // `killall ninebit` signals both the caller and this copy. This copy must survive, to end the
    // programs once the caller is gone. A handler is used because an ignored signal would stay
    // ignored in those programs.
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGTERM, carry_on as extern "C" fn(_) as libc::sighandler_t) };
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(())
}

/// Ends the adopted processes that had left their program's group. Returns whether none is left.
pub fn end_strays() -> bool {
    let own_id = std::process::id().to_string();
    let is_child =
        |id: &i32| stat(format!("/proc/{id}")).is_some_and(|stat| stat[PARENT] == own_id);
    while let Ok(reaped) = rustix::process::wait(rustix::process::WaitOptions::NOHANG) {
        if reaped.is_none() {
            let Ok(all) = std::fs::read_dir("/proc") else { return false };
            let ids = all.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            let kill = |child| rustix::process::kill_process(child, Signal::KILL).ok();
            if ids.filter(is_child).filter_map(Pid::from_raw).filter_map(kill).count() == 0 {
                return false;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    true
}

/// The time and memory of a program that is still running, so that it can be stopped before it
/// takes the whole machine. Only Linux tells these.
fn running_state(id: u32) -> Option<State> {
    let process = stat(format!("/proc/{id}"))?;
    let ticks =
        process[USER_TIME].parse::<u64>().ok()? + process[SYSTEM_TIME].parse::<u64>().ok()?;
    let time = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let bytes = |key| {
        Some(status.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    };
    let usage = Usage { time, memory: bytes("VmHWM:")?, stack: bytes("VmStk:")? };
    Some(State { exit: None, usage, is_runnable: runnable_threads(id) > 0 })
}

/// Whether another thread of this process, such as one that carries a dialogue, runs or waits for a core.
pub fn has_busy_thread() -> bool {
    runnable_threads(std::process::id()) > 1
}

fn runnable_threads(id: u32) -> usize {
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let states = threads.filter_map(|thread| stat(thread.path()));
    states.filter(|thread| ["R", "D"].contains(&thread[STATE].as_str())).count()
}

const STATE: usize = 0;
const PARENT: usize = 1;
const USER_TIME: usize = 11;
const SYSTEM_TIME: usize = 12;

/// The first fields after the name, in the `stat` file of a process or a thread.
fn stat(dir: impl AsRef<std::path::Path>) -> Option<[String; 13]> {
    let bytes = std::fs::read(dir.as_ref().join("stat")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let fields = text.rsplit_once(')')?.1.split_whitespace().take(13);
    fields.map(String::from).collect::<Vec<_>>().try_into().ok()
}
