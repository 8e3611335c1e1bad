//! What a bundle must pass before it is written.

use super::compile::Compiler;
use super::recheck::Recheck;
use super::size::{USUAL_LIMIT, excess};
use super::{Outcome, count, judge_all, judge_for};
use anstream::eprintln;
use anyhow::{Result, ensure};
use local_judge::Case;
use ninebit_bundler::Output;
use ninebit_workspace::making::compilers;
use ninebit_workspace::terminal;
use std::fmt::Display;
use std::path::Path;

pub const FORCE_HELP: &str = "`--force` writes the file all the same";

/// Refuses a bundle that is too large or fails a sample, unless it is forced. Says what has been checked.
pub fn vouch_for(
    bundle: &Output,
    compiler: &Compiler,
    cases: &[Case],
    forces: bool,
) -> Result<String> {
    bundle.doubts.iter().for_each(terminal::warning);
    if let Some(limit) = compiler.problem.source_limit() {
        if let Some(message) = excess(bundle, limit, "the judge's") {
            refuse_unless_forced(message, forces)?;
        }
    } else if let Some(message) = excess(bundle, USUAL_LIMIT, "the usual") {
        terminal::warning(message);
    }
    let mut checks = check(compiler, bundle, cases, forces)?;
    if let Some(rust) = &bundle.untried_rust {
        checks += &format!("; not tried with the judge's Rust {}.{}", rust.major, rust.minor);
    } else if !bundle.install.is_empty() {
        checks += "; it was not compiled for the judge's system";
    }
    if !bundle.install.is_empty() {
        checks += &format!(": {}", way_to_the_compiler(bundle));
    }
    if forces {
        checks += "; forced";
    }
    Ok(checks)
}

/// What it takes to get the missing part of the judge's compiler.
fn way_to_the_compiler(bundle: &Output) -> String {
    let install = format!("`rustup {}`", bundle.install.join(" "));
    match &bundle.broken_toolchain {
        _ if compilers::is_installing() => "an install is running in the background".into(),
        Some(name) => {
            format!("its toolchain is broken; `rustup toolchain uninstall {name}`, then {install}")
        }
        None => install,
    }
}

fn refuse_unless_forced(reason: impl Display, forces: bool) -> Result<()> {
    ensure!(forces, "{reason}\n  help: {FORCE_HELP}");
    terminal::warning(reason);
    Ok(())
}

/// Runs the bundle on the samples, and says what has been checked.
fn check(compiler: &Compiler, bundle: &Output, cases: &[Case], forces: bool) -> Result<String> {
    if bundle.builds.is_empty() {
        return Ok("not verified".into());
    } else if compiler.problem.settings.lacks_interactor() {
        return Ok("only compiled: it is interactive, and there is no interactor".into());
    } else if cases.is_empty() {
        return Ok("only compiled: there are no samples".into());
    }
    let runs = match run_samples(compiler, bundle, cases) {
        Ok(runs) => runs,
        Err(error) => {
            refuse_unless_forced(format!("{error:#}"), forces)?;
            return Ok("only compiled: the samples could not be judged".into());
        }
    };
    let takes_any_answer = compiler.problem.settings.any_answer;
    // The numbers of passed and of failed cases of the build that has passed the fewest.
    let mut least = (usize::MAX, 0);
    for (build, outcomes) in bundle.builds.iter().zip(&runs) {
        // The flags are named only where they tell one build from another.
        let cfgs = if bundle.builds.len() > 1 { build.cfgs.as_slice() } else { &[] };
        let flags: String = cfgs.iter().map(|cfg| format!(" with `--cfg {cfg}`")).collect();
        let [passed, failed] = [Outcome::Passed, Outcome::Failed].map(|it| count(outcomes, it));
        if failed > 0 {
            let judged = terminal::count(passed + failed, "sample");
            let reason = if takes_any_answer {
                format!("the bundle fails on {}{flags}", terminal::count(failed, "sample"))
            } else {
                format!("the bundle passes only {passed} of {judged}{flags}")
            };
            refuse_unless_forced(reason, forces)?;
        }
        least = least.min((passed, failed));
    }
    let (passed, failed) = least;
    if takes_any_answer {
        let ran = terminal::count(cases.len(), "sample");
        let failures = if failed > 0 { format!(", {failed} failed") } else { String::new() };
        return Ok(format!("{ran} run{failures}, none judged because of `any-answer`"));
    }
    let mut summary = format!("{} passed", terminal::count(passed, "sample"));
    let unjudged = cases.len() - passed - failed;
    if failed > 0 {
        summary += &format!(", {failed} failed");
    }
    if unjudged > 0 {
        summary += &format!(", {unjudged} not judged");
    }
    Ok(summary)
}

/// The outcomes of each build. A case that does not pass is shown.
fn run_samples(compiler: &Compiler, bundle: &Output, cases: &[Case]) -> Result<Vec<Vec<Outcome>>> {
    let judge = judge_for(compiler)?;
    let recheck = Recheck::new(compiler);
    let show = |outcome, report: &str| {
        if outcome != Outcome::Passed {
            let place = |file: &Path, line| format!("{}:{line}", terminal::path(file));
            eprintln!("{}", bundle.with_own_places(report, place));
        }
        Ok(())
    };
    let programs = bundle.builds.iter().map(|build| compiler.program(&build.path));
    programs.map(|program| judge_all(&recheck, &judge, &program, cases, show)).collect()
}
