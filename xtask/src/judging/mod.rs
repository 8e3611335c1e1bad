//! Building a problem's programs and judging them, as `test`, `stress` and `bundle` share it.

pub mod compile;
mod difference;
mod excerpt;
pub mod helper;
pub mod hiding;
pub mod recheck;
pub mod report;
pub mod size;
pub mod stress;
pub mod verify;

use anyhow::{Result, bail};
use compile::Compiler;
use helper::Helper;
use local_judge::{Case, Judge, Program, Rules, Verdict};
use ninebit_workspace::terminal::Activity;
use ninebit_workspace::terminal::{self, plain};
use recheck::Recheck;
use report::Report;

/// What became of a case.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    /// The solution ran to a good end, but the case has no answer, or any answer may be right.
    Unjudged,
    Failed,
}

pub fn judge_for(compiler: &Compiler) -> Result<Judge> {
    let settings = &compiler.problem.settings;
    let comparison = compiler.problem.comparison();
    if let Some(tolerance @ 1.0..) = comparison.tolerance {
        terminal::warning(format!(
            "float-tolerance = {tolerance} accepts nearly any number; six decimal places are 1e-6"
        ));
    }
    let build = |helper, name: &Option<String>| {
        name.as_ref().map(|name| compiler.helper(helper, name)).transpose()
    };
    let mut rules = Rules::new(compiler.problem.limits());
    rules.comparison = comparison;
    rules.takes_any_answer = settings.any_answer;
    rules.checker = build(Helper::Checker, &settings.checker)?;
    rules.interactor = build(Helper::Interactor, &settings.interactor)?;
    rules.input_file = settings.input_file.as_ref().map(|name| name.as_str().into());
    rules.output_file = settings.output_file.as_ref().map(|name| name.as_str().into());
    Ok(Judge::new(rules, compiler.scratch()))
}

/// Judges each case, and passes its report to `show` at once, and then what a [`Recheck`] finds.
pub fn judge_all(
    recheck: &Recheck,
    judge: &Judge,
    solution: &Program,
    cases: &[Case],
    mut show: impl FnMut(Outcome, &str) -> Result<()>,
) -> Result<Vec<Outcome>> {
    let width = cases.iter().map(|case| case.name.chars().count()).max().unwrap_or(0);
    let compiler = recheck.compiler;
    let rules = judge.rules();
    let mut helps = Vec::new();
    let judge_one = |case: &Case| {
        let name = format!("{:width$}", plain(&case.name));
        let Some(input) = &case.input else {
            show(Outcome::Failed, &report::missing_input(&name))?;
            return Ok(Outcome::Failed);
        };
        let activity = Activity::start(format!("running {}", name.trim_end()));
        let judgement = judge.judge(solution, input, case.answer.as_deref())?;
        drop(activity);
        let outcome = match judgement.verdict {
            Verdict::Accepted => Outcome::Passed,
            Verdict::Unjudged => Outcome::Unjudged,
            _ => Outcome::Failed,
        };
        let has_answer = case.answer.is_some();
        let shows_stderr = compiler.shows_stderr();
        let report = Report { name: &name, judgement: &judgement, rules, has_answer, shows_stderr };
        let new_help = report.help(compiler.problem).filter(|help| !helps.contains(help));
        show(outcome, &format!("{report}{}", new_help.as_deref().unwrap_or_default()))?;
        helps.extend(new_help);
        if let Verdict::JuryFailure(role, _) = judgement.verdict {
            bail!("the {} failed on {}", report::role(role), name.trim_end());
        }
        if recheck.is_due_after(outcome)
            && let Some(finding) = recheck.finding(judge, input, case.answer.as_deref(), &judgement)
        {
            show(outcome, &finding)?;
        }
        Ok(outcome)
    };
    cases.iter().map(judge_one).collect()
}

pub fn count(outcomes: &[Outcome], kind: Outcome) -> usize {
    outcomes.iter().filter(|outcome| **outcome == kind).count()
}
