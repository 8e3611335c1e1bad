//! The process that starts, watches and ends the programs of one run after another.
//!
//! It is a fresh copy of the caller's executable, because the system counts a parent's memory into
//! its child's peak, and because someone has to end the programs if the caller is killed.

use crate::dialogue::{Dialogue, Speaker};
use crate::job::{Ending, Job, Reply, Report, Task, Usage};
use crate::process::{self, Process};
use std::fs::{self, File};
use std::io::{self, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub const ARGUMENT: &str = "--supervise-for-local-judge";

/// How long an idle interactor gets to reject what a solution said before it crashed.
const LAST_WORD: Duration = Duration::from_millis(200);
/// A longer gap between two looks means that we did not get to run, not that the program waited.
const LONGEST_GAP: Duration = Duration::from_millis(50);
/// At most this much of an interactor's processor time in one turn counts as the solution's
/// waiting. More, as for setting up a case, is not the solution's doing.
const LONGEST_THOUGHT: Duration = Duration::from_millis(500);
const STDERR_LIMIT: u64 = 64 << 20;

/// Call this first in `main`. A [`Judge`](crate::Judge) starts the current executable again to
/// watch its runs; in that copy, this does the watching and never returns.
pub fn supervise_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        std::process::exit(i32::from(serve().is_err()));
    }
}

/// Takes a job from each line of the input, and replies with a line.
fn serve() -> io::Result<()> {
    let adoption = process::adopt_descendants();
    let (sender, jobs) = mpsc::channel();
    // This thread ends when the caller is gone.
    let caller = thread::spawn(move || {
        drop(io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)))
    });
    for line in jobs {
        let job: Job = serde_json::from_str(&line)?;
        let report = match &adoption {
            Ok(()) => supervise(&job, &caller).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        // After a dialogue this process ends. The memory of its buffers would otherwise count into
        // the next program's peak.
        let goes_on = process::end_strays() && job.interactor.is_none();
        writeln!(io::stdout(), "{}", serde_json::to_string(&Reply { report, goes_on })?)?;
    }
    Ok(())
}

fn supervise(job: &Job, caller: &JoinHandle<()>) -> io::Result<Report> {
    let stack = process::allow_stack(job.main.limits.stack);
    let Some(interactor) = &job.interactor else {
        let stdin = job.main.stdin.as_ref().map(File::open).transpose()?;
        // Appending lets both streams share a file.
        let stdout = File::options().create(true).append(true).open(&job.main.stdout)?;
        let mut main = Party::start(&job.main, stdin.map_or(Stdio::null(), Stdio::from), stdout)?;
        let ending = watch_alone(&mut main, caller)?;
        let usage = main.usage;
        return Ok(Report { ending, usage, stack, interactor: None, dialogue: Vec::new() });
    };
    let (mut dialogue, [solution_ends, interactor_ends]) = Dialogue::open()?;
    let mut interactor = Party::start(interactor, interactor_ends.stdin, interactor_ends.stdout)?;
    let mut solution = Party::start(&job.main, solution_ends.stdin, solution_ends.stdout)?;
    let rest = watch_dialogue(&mut solution, &mut interactor, &mut dialogue, caller)?;
    let usage = solution.usage;
    let [ending, interactor] = [solution, interactor].map(|it| it.ending.unwrap_or(rest.clone()));
    Ok(Report { ending, usage, stack, interactor: Some(interactor), dialogue: dialogue.close() })
}

fn watch_alone(main: &mut Party, caller: &JoinHandle<()>) -> io::Result<Ending> {
    let mut clock = Clock::start(caller);
    while clock.waited <= main.task.limits.waiting_time() {
        let is_busy = main.look()?;
        if let Some(ending) = main.ending.take() {
            return Ok(ending);
        }
        clock.tick(is_busy)?;
    }
    Ok(Ending::WaitLimit)
}

/// Watches both programs until the dialogue is over, and returns the ending for any that is still
/// running then. A program's input is closed only if the other has ended well. So neither fails
/// just because the other has crashed.
fn watch_dialogue(
    solution: &mut Party,
    interactor: &mut Party,
    dialogue: &mut Dialogue,
    caller: &JoinHandle<()>,
) -> io::Result<Ending> {
    let mut clock = Clock::start(caller);
    let mut failed_at = None;
    let mut turns = Turns::default();
    loop {
        let is_busy = (solution.look()? | interactor.look()?) || process::has_busy_thread();
        if dialogue.has_moved() {
            turns.note(interactor.usage.time, clock.waited);
        }
        match [&solution.ending, &interactor.ending].map(|it| it.as_ref().map(Ending::is_success)) {
            [Some(_), Some(_)] | [_, Some(false)] => return Ok(Ending::Dismissed),
            [Some(false), None] => {
                if clock.waited > *failed_at.get_or_insert(clock.waited) + LAST_WORD {
                    return Ok(Ending::Dismissed);
                }
            }
            _ if clock.waited + turns.thinking > solution.task.limits.waiting_time() => {
                let is_silent = clock.waited - turns.waited_before_last > LONGEST_THOUGHT;
                return Ok(if is_silent { Ending::WaitLimit } else { Ending::TalkLimit });
            }
            [Some(true), None] => dialogue.hang_up(Speaker::Solution),
            [None, Some(true)] => dialogue.hang_up(Speaker::Interactor),
            [None, None] => {}
        }
        clock.tick(is_busy)?;
    }
}

/// The turns of a dialogue so far.
#[derive(Default)]
struct Turns {
    /// The interactor's processor time that the solution has waited for.
    thinking: Duration,
    /// All of the interactor's processor time, and the [`Clock`]'s count, up to the last turn.
    used_before_last: Duration,
    waited_before_last: Duration,
}

impl Turns {
    fn note(&mut self, used: Duration, waited: Duration) {
        self.thinking += (used - self.used_before_last).min(LONGEST_THOUGHT);
        self.used_before_last = used;
        self.waited_before_last = waited;
    }
}

/// Paces the looks, and counts the time in which nothing worked.
struct Clock<'a> {
    caller: &'a JoinHandle<()>,
    start: Instant,
    waited: Duration,
}

impl<'a> Clock<'a> {
    fn start(caller: &'a JoinHandle<()>) -> Clock<'a> {
        Clock { caller, start: Instant::now(), waited: Duration::ZERO }
    }

    fn tick(&mut self, is_busy: bool) -> io::Result<()> {
        if self.caller.is_finished() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let before = self.start.elapsed();
        thread::sleep((before / 8).clamp(Duration::from_micros(300), Duration::from_millis(15)));
        if !is_busy {
            self.waited += (self.start.elapsed() - before).min(LONGEST_GAP);
        }
        Ok(())
    }
}

/// A program being watched.
struct Party<'a> {
    task: &'a Task,
    /// None once it has ended.
    process: Option<Process>,
    stderr: File,
    usage: Usage,
    ending: Option<Ending>,
}

impl<'a> Party<'a> {
    fn start(
        task: &'a Task,
        stdin: impl Into<Stdio>,
        stdout: impl Into<Stdio>,
    ) -> io::Result<Party<'a>> {
        let stderr = File::create(&task.stderr)?;
        let mut command = task.program.command();
        command.current_dir(&task.dir).stdin(stdin).stdout(stdout);
        command.stderr(File::options().append(true).open(&task.stderr)?);
        let name = command.get_program().display().to_string();
        let process = Process::start(command, task.limits.stack)
            .map_err(|error| io::Error::other(format!("cannot run {name}: {error}")))?;
        Ok(Party { task, process: Some(process), stderr, usage: Usage::default(), ending: None })
    }

    /// Ends the program if it is past a limit, and returns whether it is at work.
    fn look(&mut self) -> io::Result<bool> {
        let Some(process) = &mut self.process else { return Ok(false) };
        let Task { limits, output_limit, .. } = self.task;
        let state = process.state()?;
        let is_busy = state.is_runnable || state.usage.time > self.usage.time;
        self.usage.time = self.usage.time.max(state.usage.time);
        self.usage.memory = self.usage.memory.max(state.usage.memory);
        self.usage.stack = self.usage.stack.max(state.usage.stack);
        // The program is stopped only somewhat above the limit. An endless recursion can then fill
        // a stack as large as the limit, and be reported as a stack overflow.
        let is_hoarding = self.usage.memory > limits.memory + limits.memory / 8 + (16 << 20);
        let is_flooding = (self.task.output_file.iter().chain([&self.task.stdout]))
            .any(|path| fs::metadata(path).is_ok_and(|file| file.len() > *output_limit));
        self.ending = match state.exit {
            _ if is_flooding => Some(Ending::OutputLimit),
            _ if is_hoarding => Some(Ending::MemoryLimit),
            _ if self.usage.time > limits.time => Some(Ending::TimeLimit),
            exit => exit.map(|it| Ending::Exit { code: it.code(), description: it.to_string() }),
        };
        if self.ending.is_some() {
            self.process = None;
        } else if self.stderr.metadata()?.len() > STDERR_LIMIT {
            // Debugging output never fails a test, but it must not fill the disk.
            self.stderr.set_len(0)?;
        }
        Ok(is_busy)
    }
}
