//! The local judge, which `test`, `stress` and `bundle` share.

mod cases;
mod compare;
mod process;
mod report;
mod run;

pub use cases::Case;
pub use report::{excerpt, print_case};
pub use run::{Job, Run};

use crate::problem::Problem;
use crate::{compile, terminal};
use anyhow::{Context, Result, bail};
use compare::Difference;
use ninebit_bundler::Workspace;
use run::{Ending, Limits};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub enum Verdict {
    Accepted,
    WrongAnswer(Difference),
    RuntimeError(String),
    TimeLimit,
    MemoryLimit,
}

pub struct Judgement {
    pub verdict: Verdict,
    pub run: Run,
}

impl Judgement {
    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::Accepted)
    }
}

pub struct Judge {
    limits: Limits,
    tolerance: Option<f64>,
    checker: Option<PathBuf>,
    scratch: tempfile::TempDir,
}

impl Judge {
    pub fn new(workspace: &Workspace, problem: &Problem) -> Result<Judge> {
        let settings = &problem.settings;
        let checker = settings.checker.as_ref().map(|name| {
            match compile::examples(problem).find(|example| example.name == *name) {
                Some(example) => compile::executable(workspace, problem, example),
                None if problem.dir().join(name).is_file() => Ok(problem.dir().join(name)),
                None => bail!(
                    "the checker `{name}` is neither an example of {} nor a file in its folder",
                    problem.binary.package.name
                ),
            }
        });
        Ok(Judge {
            limits: Limits {
                time: settings.time_limit(),
                memory: u64::from(settings.memory_limit_mb) << 20,
            },
            tolerance: settings.float_tolerance,
            checker: checker.transpose()?,
            scratch: workspace.scratch()?,
        })
    }

    /// Judges each case, passes a line for each to `show`, and returns how many passed.
    pub fn judge_all(
        &self,
        solution: &Path,
        cases: &[Case],
        mut show: impl FnMut(bool, &str),
    ) -> Result<usize> {
        let (mut passed, width) =
            (0, cases.iter().map(|case| case.name.chars().count()).max().unwrap_or(0));
        for case in cases {
            let name = format!("{:width$}", terminal::plain(&case.name));
            match case.read()? {
                Ok((input, answer)) => {
                    let judgement = self.judge(solution, &input, &answer)?;
                    passed += usize::from(judgement.passed());
                    show(judgement.passed(), &print_case(&name, &input, &judgement));
                }
                Err(missing) => show(false, &report::print_incomplete(&name, missing)),
            }
        }
        Ok(passed)
    }

    pub fn judge(&self, solution: &Path, input: &[u8], answer: &[u8]) -> Result<Judgement> {
        let run = Run::new(solution, &[], input, self.limits, self.scratch.path())?;
        let verdict = match &run.usage.ending {
            Ending::MemoryLimit => Verdict::MemoryLimit,
            Ending::TimeLimit => Verdict::TimeLimit,
            Ending::OutputLimit => Verdict::WrongAnswer(Difference::Flood),
            Ending::Exit { code: Some(0), .. } => self
                .difference(input, &run.stdout, answer)?
                .map_or(Verdict::Accepted, Verdict::WrongAnswer),
            Ending::Exit { description, .. } => Verdict::RuntimeError(description.clone()),
        };
        Ok(Judgement { verdict, run })
    }

    /// Runs a generator, a reference or a checker. They may be slow, but must not hang.
    pub fn run_helper(&self, program: &Path, arguments: &[&Path], input: &[u8]) -> Result<Run> {
        let limits = Limits {
            time: (self.limits.time * 10).max(Duration::from_secs(10)),
            memory: self.limits.memory.max(4 << 30),
        };
        Run::new(program, arguments, input, limits, self.scratch.path())
    }

    fn difference(&self, input: &[u8], output: &[u8], answer: &[u8]) -> Result<Option<Difference>> {
        let Some(checker) = &self.checker else {
            return Ok(compare::first_difference(output, answer, self.tolerance));
        };
        let files = ["input", "output", "answer"].map(|name| self.scratch.path().join(name));
        for (file, content) in files.iter().zip([input, output, answer]) {
            std::fs::write(file, content)?;
        }
        let run = self.run_helper(checker, &files.each_ref().map(PathBuf::as_path), b"")?;
        if let Ending::Exit { code: Some(1 | 2), .. } = run.usage.ending {
            return Ok(Some(Difference::Rejected([run.stdout, run.stderr].concat())));
        }
        run.into_output().context("the checker failed").map(|_| None)
    }
}
