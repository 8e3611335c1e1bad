use super::State;
use crate::job::Usage;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use win32job::utils::get_process_memory_info;
use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::GetProcessTimes;

/// Windows does not tell whether a program is waiting for a core. So it counts as working for as
/// long as it gets at least one eighth of a core's time.
const SMALLEST_SHARE: u32 = 8;

/// A running program. Dropping it ends it; what it started ends with the supervisor's job.
pub struct Process {
    child: Child,
    start: Instant,
}

impl Process {
    pub fn start(mut command: Command, _stack: u64) -> io::Result<Process> {
        Ok(Process { child: command.spawn()?, start: Instant::now() })
    }

    pub fn state(&mut self) -> io::Result<State> {
        let exit = self.child.try_wait()?;
        let handle = self.child.as_raw_handle();
        let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the child keeps its handle open, and the pointers are to locals.
        if unsafe { GetProcessTimes(handle, &mut start, &mut end, &mut kernel, &mut user) } == 0 {
            return Err(io::Error::last_os_error());
        }
        let duration = |time: FILETIME| {
            let ticks = u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
            Duration::from_nanos(ticks * 100)
        };
        let memory = get_process_memory_info(handle as isize)?.peak_working_set_size as u64;
        let usage = Usage { time: duration(kernel) + duration(user), memory, stack: 0 };
        Ok(State { exit, usage, is_runnable: self.start.elapsed() < usage.time * SMALLEST_SHARE })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Always false, as Windows does not tell which threads can run.
pub fn has_busy_thread() -> bool {
    false
}

pub fn attach(_: &mut Command, _stack: u64) -> io::Result<()> {
    adopt_descendants()
}

/// Only the executable's header sets its stack.
pub fn allow_stack(wanted: u64) -> u64 {
    wanted
}

/// This executable. Ctrl-C may end it, since its job ends with it.
pub fn own_copy() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// Joins a job that Windows ends, with all that was started in it, when this process is gone.
pub fn adopt_descendants() -> io::Result<()> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    job.assign_current_process()?;
    job.into_handle();
    Ok(())
}

/// Always false: on Windows the programs' descendants end only when this process does, with its
/// job.
pub fn end_strays() -> bool {
    false
}
