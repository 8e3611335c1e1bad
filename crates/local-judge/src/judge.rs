//! From a program and a case to a verdict.

use crate::compare::Comparison;
use crate::error::{Result, at_path};
use crate::job::{Ending, Limits, Program, Report, Task};
use crate::run::Supervisors;
use crate::text::{Tail, stage};
use crate::verdict::{Failure, Judgement, Role, Timeout, Verdict, Wrong};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

const SMALLEST_OUTPUT_LIMIT: u64 = 64 << 20;
const JURY_OUTPUT_LIMIT: u64 = 1 << 30;
const WINDOWS_STACK_OVERFLOW: i32 = 0xC000_00FD_u32 as i32;

/// How a problem is judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rules {
    /// The solution's limits.
    pub limits: Limits,
    /// How an output is held against its answer, where there is no checker or interactor.
    pub comparison: Comparison,
    /// Whether several outputs are right and nothing can tell which, so that none is compared.
    pub takes_any_answer: bool,
    /// Run as testlib's are: `checker INPUT OUTPUT ANSWER`.
    pub checker: Option<Program>,
    /// Run as testlib's are: `interactor INPUT TOUT [ANSWER]`. A checker then gets TOUT as OUTPUT.
    pub interactor: Option<Program>,
    /// The name of the file that the solution reads instead of standard input.
    pub input_file: Option<PathBuf>,
    /// The name of the file that it writes instead of standard output.
    pub output_file: Option<PathBuf>,
}

impl Rules {
    /// Standard streams, and an output whose tokens must be the answer's.
    pub fn new(limits: Limits) -> Rules {
        Rules {
            limits,
            comparison: Comparison::default(),
            takes_any_answer: false,
            checker: None,
            interactor: None,
            input_file: None,
            output_file: None,
        }
    }
}

/// Judges solutions of one problem. Several threads can use it at once.
pub struct Judge {
    rules: Rules,
    scratch: PathBuf,
    supervisors: Supervisors,
}

type Remark = Option<(Role, Tail)>;

/// A fresh folder for one case, so that nothing of an earlier run is taken for this one's.
struct Desk {
    dir: TempDir,
    input: PathBuf,
    answer: PathBuf,
}

impl Judge {
    /// A judge that keeps its temporary files under `scratch`.
    pub fn new(rules: Rules, scratch: impl Into<PathBuf>) -> Judge {
        Judge { rules, scratch: scratch.into(), supervisors: Supervisors::default() }
    }

    /// Its rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Runs a solution on the input in a file. Without an answer, only a checker or an interactor can
    /// accept it.
    pub fn judge(
        &self,
        solution: &Program,
        input: &Path,
        answer: Option<&Path>,
    ) -> Result<Judgement> {
        let desk = self.desk(Some(input), answer)?;
        let answer_size = fs::metadata(&desk.answer).map_err(at_path(&desk.answer))?.len();
        let mut task = self.solver_task(&desk, solution)?;
        if self.rules.input_file.is_some() {
            task.stdin = None;
        }
        task.limits = self.rules.limits;
        task.output_limit = SMALLEST_OUTPUT_LIMIT.max(answer_size * 2);
        let tout = desk.dir.path().join("tout");
        let interactor = self.rules.interactor.clone().map(|interactor| {
            let files = [&desk.input, &tout].into_iter().chain(answer.map(|_| &desk.answer));
            self.jury_task(&desk, "interactor", interactor.args(files))
        });
        let interactor = interactor.transpose()?;
        stage(None, &tout)?;

        let report = self.supervisors.run(&task, interactor.as_ref())?;
        let output = if interactor.is_some() { &tout } else { output_of(&task) };
        let stderr = Tail::of(&task.stderr)?;
        let interactors_verdict = match (&interactor, &report.interactor) {
            (_, Some(Ending::Dismissed)) => None,
            (_, Some(end @ (Ending::WaitLimit | Ending::TalkLimit))) if report.ending == *end => {
                None
            }
            (Some(task), Some(ending)) => jurys_verdict(Role::Interactor, task, ending)?,
            _ => None,
        };
        let bad_end = interactors_verdict.or_else(|| verdict_on_ending(&task, &report, &stderr));
        let (verdict, remark) = match (bad_end, &self.rules.checker, &interactor) {
            (Some(verdict), ..) => (verdict, None),
            _ if !output.is_file() => (Verdict::WrongAnswer(Wrong::NoOutputFile), None),
            (None, Some(checker), _) => match self.check(checker, &desk, output)? {
                // The checker has failed on a case with no answer. It may simply need one, so the
                // case counts as not judged.
                (Verdict::JuryFailure(role, failure), _)
                    if answer.is_none() && interactor.is_none() =>
                {
                    (Verdict::Unjudged, Some((role, failure.stderr)))
                }
                checked => checked,
            },
            (None, None, Some(task)) => accepted(Role::Interactor, task)?,
            (None, None, None) if answer.is_none() || self.rules.takes_any_answer => {
                (Verdict::Unjudged, None)
            }
            (None, None, None) => (self.compare(&desk, output)?, None),
        };
        Ok(Judgement {
            verdict,
            usage: report.usage,
            input: Tail::of(&desk.input)?,
            output: if output.is_file() { Tail::of(output)? } else { Tail::default() },
            answer: Tail::of(&desk.answer)?,
            stderr,
            remark,
            dialogue: report.dialogue,
        })
    }

    /// Runs a generator, and saves what it prints as `input`.
    pub fn generate(&self, generator: &Program, input: &Path) -> Result<Option<Failure>> {
        let desk = self.desk(None, None)?;
        let task = self.jury_task(&desk, "generator", generator.clone())?;
        self.produce(&task, input)
    }

    /// Runs a reference solution, and saves its output as `answer`. Where the problem has named
    /// files, it may use either those or the standard streams.
    pub fn solve(
        &self,
        reference: &Program,
        input: &Path,
        answer: &Path,
    ) -> Result<Option<Failure>> {
        let desk = self.desk(Some(input), None)?;
        self.produce(&self.solver_task(&desk, reference)?, answer)
    }

    fn produce(&self, task: &Task, destination: &Path) -> Result<Option<Failure>> {
        let ending = self.supervisors.run(task, None)?.ending;
        if !ending.is_success() {
            return Ok(Some(Failure { ending, stderr: Tail::of(&task.stderr)? }));
        }
        let output = if output_of(task).is_file() { output_of(task) } else { &task.stdout };
        stage(Some(output), destination).map(|()| None)
    }

    fn check(&self, checker: &Program, desk: &Desk, output: &Path) -> Result<(Verdict, Remark)> {
        let checker = checker.clone().args([&*desk.input, output, &desk.answer]);
        let mut task = self.jury_task(desk, "checker", checker)?;
        // A checker may print its message on either stream, so both go to one file.
        task.stdout = task.stderr.clone();
        let ending = self.supervisors.run(&task, None)?.ending;
        match jurys_verdict(Role::Checker, &task, &ending)? {
            Some(verdict) => Ok((verdict, None)),
            None => accepted(Role::Checker, &task),
        }
    }

    fn compare(&self, desk: &Desk, output: &Path) -> Result<Verdict> {
        let read = |path| fs::read(path).map_err(at_path(path));
        let mismatch = self.rules.comparison.mismatch(&read(output)?, &read(&desk.answer)?);
        Ok(mismatch.map_or(Verdict::Accepted, |it| Verdict::WrongAnswer(Wrong::Differs(it))))
    }

    fn desk(&self, input: Option<&Path>, answer: Option<&Path>) -> Result<Desk> {
        let dir = tempfile::tempdir_in(&self.scratch).map_err(at_path(&self.scratch))?;
        let desk = Desk { input: dir.path().join("input"), answer: dir.path().join("answer"), dir };
        stage(input, &desk.input)?;
        stage(answer, &desk.answer)?;
        Ok(desk)
    }

    /// A task for a checker, an interactor, a generator or a reference. Its limits are far above
    /// the solution's, and only keep it from hanging.
    fn jury_task(&self, desk: &Desk, name: &str, program: Program) -> Result<Task> {
        let dir = desk.dir.path().join(name);
        let own = self.rules.limits;
        fs::create_dir(&dir).map_err(at_path(&dir))?;
        let time = (own.time * 10).max(Duration::from_secs(10));
        Ok(Task {
            program,
            limits: Limits {
                time,
                memory: own.memory.max(4 << 30),
                stack: own.stack.max(256 << 20),
            },
            stdin: None,
            stdout: dir.with_extension("stdout"),
            stderr: dir.with_extension("stderr"),
            output_file: None,
            output_limit: JURY_OUTPUT_LIMIT,
            dir,
        })
    }

    fn solver_task(&self, desk: &Desk, program: &Program) -> Result<Task> {
        let task = self.jury_task(desk, "solver", program.clone())?;
        if let Some(file) = self.rules.input_file.as_ref().map(|name| task.dir.join(name)) {
            fs::copy(&desk.input, &file).map_err(at_path(&file))?;
        }
        let output_file = self.rules.output_file.as_ref().map(|name| task.dir.join(name));
        Ok(Task { stdin: Some(desk.input.clone()), output_file, ..task })
    }
}

fn output_of(task: &Task) -> &Path {
    task.output_file.as_ref().unwrap_or(&task.stdout)
}

fn accepted(role: Role, task: &Task) -> Result<(Verdict, Remark)> {
    Ok((Verdict::Accepted, Some((role, Tail::of(&task.stderr)?))))
}

/// The verdict of a checker or an interactor that did not accept.
fn jurys_verdict(role: Role, task: &Task, ending: &Ending) -> Result<Option<Verdict>> {
    let stderr = Tail::of(&task.stderr)?;
    // For partial credit, testlib's `_pc(N)` exits with N, which may be 0. So only its message
    // shows that this is no pass.
    let mut lines = stderr.bytes.split(|&byte| byte == b'\n');
    let is_partial = lines.any(|line| line.starts_with(b"partially correct"));
    Ok(match ending {
        _ if is_partial || ending.is_rejection() => {
            Some(Verdict::WrongAnswer(Wrong::Rejected(role, stderr)))
        }
        _ if ending.is_success() => None,
        _ => Some(Verdict::JuryFailure(role, Failure { ending: ending.clone(), stderr })),
    })
}

/// The verdict of a solution that did not come to a good end.
fn verdict_on_ending(task: &Task, report: &Report, stderr: &Tail) -> Option<Verdict> {
    if let Ending::Exit { code, .. } = report.ending
        && code != Some(0)
    {
        match overflowed_thread(stderr).as_deref() {
            None if code != Some(WINDOWS_STACK_OVERFLOW) => {}
            None | Some("main") => return Some(Verdict::StackOverflow(report.stack)),
            Some("<unknown>" | "<unnamed>") => return Some(Verdict::ThreadStackOverflow(None)),
            Some(name) => return Some(Verdict::ThreadStackOverflow(Some(name.into()))),
        }
    }
    Some(match &report.ending {
        _ if report.usage.memory > task.limits.memory => Verdict::MemoryLimit,
        Ending::MemoryLimit => Verdict::MemoryLimit,
        Ending::OutputLimit => Verdict::WrongAnswer(Wrong::Flood(task.output_limit)),
        Ending::TimeLimit => Verdict::TimeLimit(Timeout::Computing),
        Ending::WaitLimit if report.interactor == Some(Ending::WaitLimit) => {
            Verdict::TimeLimit(Timeout::BothWaiting)
        }
        Ending::WaitLimit => Verdict::TimeLimit(Timeout::Waiting),
        Ending::TalkLimit => Verdict::TimeLimit(Timeout::Talking),
        Ending::Exit { code: Some(0), .. } | Ending::Dismissed => return None,
        Ending::Exit { description, .. } => Verdict::RuntimeError(description.clone()),
    })
}

/// The name in Rust's `thread 'NAME' has overflowed its stack`, which may have an id after the name.
fn overflowed_thread(stderr: &Tail) -> Option<String> {
    let text = String::from_utf8_lossy(&stderr.bytes);
    let start = text.lines().find_map(|line| line.strip_suffix(" has overflowed its stack"))?;
    let (name, _id) = start.strip_prefix("thread '")?.rsplit_once('\'')?;
    Some(name.into())
}
