//! Takes a request through the stages.
//!
//! Once the program is studied, [`explore`] finds the worlds, and [`search`] tries drafts, each after
//! a [`review`].

mod explore;
mod review;
mod search;

use crate::bundler::{Bundler, Output, Step};
use crate::check::{Original, Verified, Verifier};
use crate::compiler::Cache;
use crate::draft::Draft;
use crate::error::{Attempt, Error, Problem, Result, Setback};
use crate::files::Files;
use crate::load::{self, Manner};
use crate::program::{Callers, Program, Substitutes};
use crate::source::Source;
use crate::study::Study;
use crate::threads::spawn;
use crate::{expand, resolve};
use cargo_metadata::Edition;
use search::Search;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

pub fn run(request: &Bundler) -> Result<Output> {
    let (workspace, binary) = (request.workspace, request.binary);
    let (cache, scratch) = (Cache::open(workspace.own_dir().join("cache"))?, workspace.scratch()?);
    load::check_limits(workspace, binary, &cache)?;
    if binary.target.edition < Edition::E2018 {
        return Err(Error::Refused(Problem {
            place: Some((binary.target.src_path.clone().into(), 1)),
            cause: "the binary has edition 2015".into(),
            way_out: "set `edition = \"2021\"` in its manifest".into(),
        }));
    }
    // A step may be taken several times, and is told once.
    let told = Mutex::new(HashSet::new());
    let progress = |step: Step| {
        if told.lock().is_ok_and(|mut told| told.insert(format!("{step:?}"))) {
            (request.progress)(step);
        }
    };
    let mut program = resolve::resolve(request, &cache, scratch.path(), &progress)?;
    let notes = resolve::decide_fates(&mut program);

    let original = Original::of(&program);
    let (draft, verified) = std::thread::scope(|scope| {
        if program.has_libraries() {
            spawn(scope, || original.get().is_ok());
        }
        retry(request, &program, &original)
    })?;
    let read_by_rustc = program.crates.iter().flat_map(|krate| krate.files.iter().cloned());
    Ok(Output {
        text: verified.text,
        warnings: [draft.warnings(), verified.warnings].concat(),
        notes: [notes, verified.notes].concat(),
        builds: verified.builds,
        libraries: draft.shares()?,
        sources: read_by_rustc.chain(draft.files.paths()).collect(),
        compilations: program.runner.count.load(Ordering::Relaxed),
        scratch,
    })
}

/// After a setback, the crates that caused it are taken in another manner.
fn retry(request: &Bundler, program: &Program, original: &Original) -> Result<(Draft, Verified)> {
    let runs = |name: &str| Ok(original.get()?.behaviour.involves(name));
    let mut manners = Manner::first(program, request.prunes, &runs)?;
    loop {
        let setback = match attempt(request, program, &mut manners, original) {
            Ok(done) => return Ok(done),
            Err(setback) => setback,
        };
        // If the program itself does not compile for the judge, that is the cause.
        original.get()?;
        let is_expanded = |manner: &Manner| matches!(manner, Manner::Expanded);
        let is_library =
            |krate: usize| krate != program.binary() && program.crates[krate].is_inlined();
        match setback {
            Setback::Needed(crates) => crates.iter().for_each(|&it| manners[it] = Manner::Expanded),
            Setback::Crate(krate, problem) => {
                manners[krate] = match manners[krate] {
                    Manner::Expanded => Manner::AsWritten(Some(problem)),
                    Manner::AsWritten(_) if is_library(krate) => Manner::Failed(problem),
                    _ => return Err(Error::Refused(problem)),
                }
            }
            Setback::Unexplained(problem) if manners.iter().any(is_expanded) => {
                let expanded = manners.iter_mut().filter(|manner| is_expanded(manner));
                expanded.for_each(|manner| *manner = Manner::AsWritten(Some(problem.clone())));
            }
            Setback::Unexplained(problem) => return Err(Error::Refused(problem)),
            Setback::Final(error) => return Err(error),
        }
    }
}

fn attempt(
    request: &Bundler,
    program: &Program,
    manners: &mut [Manner],
    original: &Original,
) -> Attempt<(Draft, Verified)> {
    let mut files = Files::default();
    let mut sources = load::load(program, manners, &mut files)?;
    let expansion = &expand::expand(program, &mut sources, &mut files)?;
    if is_its_own_bundle(program, &sources[program.binary()]) {
        let texts = sources.into_iter().map(|source| Some(source).filter(|it| !it.text.is_empty()));
        let (texts, callers, header) = (texts.collect(), &Callers::default(), &request.header);
        let draft = Draft::linked(program, texts, callers, expansion, header, files)?;
        (program.progress)(Step::Verifying);
        let verifier = Verifier { program, request, draft: &draft, libraries: Substitutes::new() };
        let built = verifier.build()?;
        let verified = Verified { notes: verifier.check_limits()?, ..built };
        return Ok((draft, verified));
    } else if request.prunes && program.has_libraries() {
        (program.progress)(Step::Pruning);
    }
    let mut study = Study::start(program, &sources, &files)?;

    Search { request, expansion, manners, original }.run(&mut study)
}

/// Whether the solution is one file that needs no change, and is the same in every world.
fn is_its_own_bundle(program: &Program, solution: &Source) -> bool {
    let binary = &program.crates[program.binary()];
    !program.has_libraries()
        && binary.edition() == program.edition()
        && binary.texts.iter().map(|text| text.trim()).eq([solution.text.trim()])
        && !["cfg", "env!"].iter().any(|word| solution.text.contains(word))
}
