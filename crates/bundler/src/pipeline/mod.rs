//! Takes a request to a bundle. That is a search, in two loops:
//!
//! 1. [`resolve`](mod@crate::resolve) has cargo check the program, and lists its crates. If nothing
//!    has changed, the [`last`] bundle is given again.
//! 2. [`attempts`] are made until one gives a file. In each:
//!    1. [`load`](mod@crate::load) reads each crate that is likely to be needed into one text.
//!    2. [`expand`](mod@crate::expand) pastes the outputs of proc macros. A solution that is one plain
//!       file with no library is only built now, and is done.
//!    3. [`study`](crate::study) compiles each crate, to learn what uses what.
//!    4. The [`search`] makes drafts until one passes. For each:
//!       1. [`prune`](crate::prune) selects the code that stays. If that code can tell new [`worlds`]
//!          apart, those are studied, and the code is selected again.
//!       2. The [`Draft`](crate::draft::Draft) is cut, moved to the file's [`edition`](crate::edition),
//!          [linked](mod@crate::link) and [formatted](mod@crate::format). If it is too large, or its
//!          [`review`] finds a doubt or a refusal, it is made once more, with stubs.
//!       3. [`check`](crate::check) compiles it in each world, tidies it, compares it with the
//!          program, and builds it as the judge does. If it compiles but has a doubt, the search ends.
//!          Before the first such check, the libraries are checked alone and get what they lack.
//!       4. If it has [`failed`], the [`ladder`] takes the first of five rungs that applies:
//!          put back what the errors name; inline a crate of the judge's; change the edition or
//!          rewrite; keep more of one crate ([`widening`]); keep one library's macro calls.
//!
//!    Any of these steps can end the attempt with an [`AttemptError`](crate::attempt_error::AttemptError),
//!    which says what the next does otherwise: load one more crate, take a crate in a plainer
//!    [mode](crate::load::LoadMode), inline a crate, or use another edition.
//! 3. If no draft has passed, the [`fallback`] is the one that differed least. A file with a doubt
//!    among its [`caveats`] is a refusal, unless the request is forced.
//!
//! Whatever fails, rustc runs at most [`BASE_RUNS`] times, and [`RUNS_PER_CRATE`] more for each crate.
//! `NINEBIT_LOG=1` shows these steps as they run.

mod attempts;
mod caveats;
mod failed;
mod fallback;
mod ladder;
mod last;
mod review;
mod search;
mod widening;
mod worlds;

use crate::check::missed_pairs;
use crate::error::{Error, Result, at_path};
use crate::load::check_limits;
use crate::output::Output;
use crate::request::Bundler;
use crate::resolve::{CargoCheck, resolve};
use crate::threads::{catching_bugs, join, spawn};
use crate::tools::{Progress, Tools};
use crate::workspace::Workspace;
use attempts::make_attempts;
use caveats::Caveats;
use last::{Finished, Last};
use ninebit_toolchain::{Cache, Log, Runner};
use std::time::SystemTime;

const BASE_RUNS: usize = 100;
const RUNS_PER_CRATE: usize = 10;

impl Bundler<'_> {
    /// Makes the bundle. Cargo reports its progress, and any compile error, on standard error.
    pub fn run(&self) -> Result<Output> {
        // A thread of our own has a stack that is deep enough.
        std::thread::scope(|scope| join(spawn(scope, || catching_bugs(|| bundle(self)))))
    }
}

fn bundle(request: &Bundler) -> Result<Output> {
    let workspace = request.workspace;
    let (scratch, log) = scratch_and_log(workspace)?;
    let cache = &Cache::open(workspace.own_dir().join("cache"), scratch.path())?;
    check_limits(workspace, request.binary, cache)?;
    let start = SystemTime::now();
    let judge = request.target.as_ref();
    let rustc = workspace.rustc_for(judge, request.binary.package);
    let (checked, judges_rust, missed) = std::thread::scope(|scope| {
        let asking =
            spawn(scope, || judge.map(|judge| judge.find_rust(&rustc)).unwrap_or_default());
        let proving = spawn(scope, || missed_pairs(&workspace.rustc, cache));
        (CargoCheck::run(workspace, request.binary, judge, &rustc), join(asking), join(proving))
    });
    let checked = checked?;
    log.line(format_args!("cargo has checked {} crates", checked.crate_count()));
    let runner = Runner::new(BASE_RUNS + RUNS_PER_CRATE * checked.crate_count(), log.clone());
    let (progress, scratch_dir) = (Progress::new(request.progress), scratch.path());
    let tools =
        Tools { workspace, rustc, judges_rust, cache, runner, log, scratch: scratch_dir, progress };

    let mut program = resolve(request, &checked, missed?, &tools)?;
    let mut last = Last::find(request, &program, &tools);
    let finished = if let Some(finished) = last.take_if_current() {
        tools.log.line("nothing has changed since the last bundle");
        finished
    } else {
        let candidate = make_attempts(request, &tools, &mut program, &last.forecast())?;
        let finished = Finished::new(candidate, &program);
        last.replace(&finished, start)?;
        finished
    };
    let Caveats { doubts, warnings, notes } = finished.caveats;
    if let Some(doubt) = doubts.first().filter(|_| !request.forces) {
        return Err(Error::Refused(doubt.clone()));
    }
    Ok(Output {
        text: finished.source.text.clone(),
        edition: finished.edition,
        doubts,
        untried_rust: finished.untried_rust,
        install: tools.judges_rust.install.clone(),
        warnings,
        notes,
        builds: finished.builds,
        libraries: finished.libraries,
        sources: finished.sources,
        compilations: tools.runner.count(),
        source: finished.source,
        files: finished.files,
        _scratch: scratch,
    })
}

/// With a log, the scratch folder stays.
fn scratch_and_log(workspace: &Workspace) -> Result<(tempfile::TempDir, Log)> {
    if !Log::is_asked_for() {
        return Ok((workspace.scratch()?, Log::default()));
    }
    let parent = workspace.own_dir();
    let scratch = ninebit_toolchain::scratch::create_lasting(&parent).map_err(at_path(parent))?;
    let log = Log::start(scratch.path());
    Ok((scratch, log))
}
