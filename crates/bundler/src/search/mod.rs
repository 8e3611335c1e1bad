//! Takes a request to a bundle. [`search`] is the loop.

mod diagnosis;
mod failure;
mod last;
mod plan;
mod policy;
#[cfg(test)]
mod policy_tests;
mod tries;

use crate::output::Output;
use crate::request::Bundler;
use last::{Found, Last};
use ninebit_check::{Forecast, Precedent, missed_pairs};
use ninebit_load::{CargoCheck, announce_large_inlined, check_limits, resolve};
use ninebit_program::{
    Error, Program, Progress, Result, Tools, at_path, catching_bugs, join, spawn,
};
use ninebit_toolchain::{Cache, JudgesRust, Log, Runner, Workspace};
use plan::Plan;
use policy::revise;
use std::time::SystemTime;
use tries::{Leftovers, Tries};

/// The limit that ends every search: rustc runs at most `BASE_RUNS` times for a bundle, and
/// `RUNS_PER_CRATE` more for each crate.
const BASE_RUNS: usize = 100;
const RUNS_PER_CRATE: usize = 10;

impl Bundler<'_> {
    /// Makes the bundle. Cargo reports its progress, and any compile error, on standard error.
    pub fn run(&self) -> Result<Output> {
        // A thread of our own has a stack that is deep enough.
        let mut file =
            std::thread::scope(|scope| join(spawn(scope, || catching_bugs(|| bundle(self)))))?;
        if file.doubts.is_empty() || self.forces {
            return Ok(file);
        }
        Err(Error::Doubt(file.doubts.swap_remove(0)))
    }
}

/// Has cargo check the program, and gives the last file again if nothing has changed. Otherwise
/// there is a [`search`].
fn bundle(request: &Bundler) -> Result<Output> {
    let Bundler { workspace, binary, ref options, .. } = *request;
    let (scratch, log) = scratch_and_log(workspace)?;
    let cache = &Cache::open(workspace.own_dir().join("cache"), scratch.path())?;
    check_limits(workspace, binary, cache)?;
    let start = SystemTime::now();
    let judge = request.target.as_ref();
    let rustc = judge.map_or(workspace.rustc.clone(), |it| it.rustc_for(workspace, binary.package));
    let (checked, judges_rust, missed) = std::thread::scope(|scope| {
        let asking =
            spawn(scope, || judge.map(|judge| judge.find_rust(&rustc)).unwrap_or_default());
        let proving = spawn(scope, || missed_pairs(&workspace.rustc, cache));
        (CargoCheck::run(workspace, binary, judge, &rustc), join(asking), join(proving))
    });
    let checked = checked?;
    log.line(format_args!("cargo has checked {} crates", checked.crate_count()));
    let tools = Tools {
        runner: Runner::new(BASE_RUNS + RUNS_PER_CRATE * checked.crate_count(), log.clone()),
        progress: Progress::new(request.progress),
        scratch: scratch.path(),
        workspace,
        options,
        rustc,
        judges_rust,
        cache,
        log,
    };
    let program = resolve(judge, &checked, missed?, &tools)?;
    let last = Last::of(request, &program, &tools);
    let file = match last.find() {
        Found::Current(file) => *file,
        Found::Outdated(precedent) => {
            last.replace(search(request, &program, &tools, precedent)?, start)?
        }
    };
    let compilations = tools.runner.count();
    let JudgesRust { install, broken_toolchain, .. } = tools.judges_rust;
    Ok(Output { install, broken_toolchain, compilations, _scratch: Some(scratch), ..file })
}

/// The one loop:
///
/// 1. The first [`Plan`] is for the smallest file.
/// 2. The plan is [tried](Tries::try_plan): the crates are loaded and studied, the code in use is
///    selected, and a draft is made, tidied and checked. If that gives a file, the search is over.
/// 3. Otherwise it gives a [`Failure`](failure::Failure), for which [`revise`] has the next plan. That
///    goes to step 2.
/// 4. If `revise` refuses instead, or rustc has run too often, the search ends with the file that
///    differed least from the program, which has doubts. If no file has compiled, it ends with the
///    error.
fn search(
    request: &Bundler,
    program: &Program,
    tools: &Tools,
    precedent: Option<Precedent>,
) -> Result<Output> {
    announce_large_inlined(program, tools)?;
    let forecast = &Forecast::new(program, tools, precedent);
    std::thread::scope(|scope| {
        let build_forecast = &|| _ = spawn(scope, || forecast.build());
        let tries = Tries { program, tools, forecast, build_forecast, header: request.header };
        let mut plan = Plan::first(&program.editions(), tools.options.prunes);
        let mut leftovers = Leftovers::default();
        let error = loop {
            let failure = match tries.try_plan(&plan, &mut leftovers) {
                Ok(file) => return Ok(file),
                Err(failure) => failure,
            };
            tools.log.line(format_args!("the plan fails: {failure:?}"));
            match revise(plan, failure) {
                Ok(next) => plan = next,
                Err(error) => break error,
            }
        };
        match (error, leftovers.nearest) {
            (Error::Refused(_) | Error::TooManyRuns { .. }, Some(nearest)) => Ok(nearest.file),
            (error, _) => Err(error),
        }
    })
}

/// A folder for temporary files, and the log. If the user has asked for a log, the folder is not
/// removed afterwards, as the log refers to its files.
fn scratch_and_log(workspace: &Workspace) -> Result<(tempfile::TempDir, Log)> {
    if !Log::is_asked_for() {
        return Ok((workspace.scratch()?, Log::default()));
    }
    let parent = workspace.own_dir();
    let scratch = ninebit_toolchain::scratch::create_lasting(&parent).map_err(at_path(parent))?;
    let log = Log::start(scratch.path());
    Ok((scratch, log))
}
