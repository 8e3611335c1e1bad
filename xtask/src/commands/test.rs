use super::{Choice, Debugging, Example};
use crate::judging::compile::Compiler;
use crate::judging::recheck::Recheck;
use crate::judging::{self, Outcome};
use crate::watch::{self, Watch};
use anyhow::{Result, bail, ensure};
use ninebit_bundler::Workspace;
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::problem::Problem;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal;
use std::path::PathBuf;
use std::process::ExitCode;

/// Build a solution with optimisation and judge it on its samples
#[derive(clap::Args)]
#[command(after_help = "\
With no id, it tests every problem.

Examples:
  ninebit test
  ninebit test 1906A --watch
  ninebit test . --case 2 --debug
  ninebit test 1906A --cases downloads/tests")]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    example: Example,
    /// Use the cases in this folder instead of the samples
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// Run only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    #[command(flatten)]
    debugging: Debugging,
    /// Test again after each change; with no id, each solution that is saved
    #[arg(long)]
    watch: bool,
}

pub fn run(args: &Args, project: &Project) -> Result<ExitCode> {
    watch::run(args.watch, |watch| test_all(args, project, watch))
}

fn test_all(args: &Args, project: &Project, watch: &Watch) -> Result<()> {
    let workspace = project.open_for(args.choice.id.as_deref())?;
    let test = |problem: &Problem| {
        watch.during(&workspace, problem, args.cases.as_deref(), || test(&workspace, problem, args))
    };
    if args.example.name.is_some() {
        return test(&args.example.or(&args.choice, &workspace)?).map(drop);
    }
    let catalog = Catalog::of(&workspace.metadata)?;
    let is_bare = args.choice.id.is_none() && args.cases.is_none() && args.case.is_none();
    let mut entries = if is_bare { catalog.declared() } else { Vec::new() };
    if args.watch && args.choice.id.is_none() && !catalog.is_in_a_problem() {
        let is_first_pass = !watch.memory().follower.has_begun();
        let saved = watch.follow(&catalog, &workspace.metadata);
        if !is_first_pass || entries.is_empty() {
            // The user is looking at the solution that was saved last, so its result is printed
            // last.
            entries = saved.into_iter().rev().collect();
        }
    } else if entries.is_empty() {
        entries.push(catalog.choose(&workspace, args.choice.id.as_deref())?);
    }
    let total = entries.len();
    let mut outcomes = entries.into_iter().map(|entry| {
        let problem = catalog.open(entry, args.choice.judge.as_deref());
        let outcome = problem.and_then(|problem| test(&problem));
        watch.memory().follower.finish(entry);
        outcome
    });
    if total <= 1 {
        return outcomes.try_for_each(|outcome| outcome.map(drop));
    }
    let outcomes = outcomes.map(|outcome| outcome.inspect_err(terminal::error));
    let outcomes = Vec::from_iter(outcomes.map(|outcome| outcome.unwrap_or(Outcome::Failed)));
    match [Outcome::Failed, Outcome::Unjudged].map(|kind| judging::count(&outcomes, kind)) {
        [0, 0] => terminal::print(format!("all {total} problems passed")),
        [0, unjudged] => {
            terminal::print(format!("none of {total} problems failed; {unjudged} not judged"))
        }
        [failed, _] => bail!("{failed} of {total} problems did not pass"),
    }
}

/// Tests one problem. A failed test is an error. Otherwise the outcome is a pass, or "not judged"
/// if the problem has `any-answer`.
fn test(workspace: &Workspace, problem: &Problem, args: &Args) -> Result<Outcome> {
    let id = problem.id();
    let debugs = args.debugging.debug;
    let mut cases = samples::find(problem, args.cases.as_deref())?;
    let compiler = Compiler::new(workspace, problem, debugs)?;
    let solution = compiler.solution()?;
    let judge = judging::judge_for(&compiler)?;
    problem.ensure_judgeable()?;
    let files = match problem.settings.interactor {
        Some(_) => "NAME.in, for the interactor,",
        None => "NAME.in and NAME.out",
    };
    let dir = terminal::path(&problem.samples_dir());
    ensure!(!cases.is_empty(), "{id} has no samples: put {files} in {dir}");
    if let Some(name) = &args.case {
        cases = vec![samples::pick(cases, name)?];
    }
    terminal::status("Testing", problem.heading());
    let recheck = Recheck::with_unjudged(&compiler);
    let show = |_, report: &str| terminal::print(report);
    let outcomes = judging::judge_all(&recheck, &judge, &solution, &cases, show)?;
    let kinds = [Outcome::Passed, Outcome::Unjudged, Outcome::Failed];
    let [passed, unjudged, failed] = kinds.map(|kind| judging::count(&outcomes, kind));
    let tests = |count| terminal::count(count, "test");
    if problem.settings.any_answer {
        terminal::print(format!(
            "{id}: {unjudged} of {} ran to a good end, none judged",
            cases.len()
        ))?;
        ensure!(failed == 0, "{id} fails on {}", tests(failed));
        return Ok(Outcome::Unjudged);
    }
    terminal::print(format!("{id}: {passed} of {} passed", cases.len()))?;
    ensure!(failed == 0, "{id} did not pass {}", tests(failed + unjudged));
    ensure!(unjudged == 0, "{id} has no answer for {}", tests(unjudged));
    Ok(Outcome::Passed)
}
