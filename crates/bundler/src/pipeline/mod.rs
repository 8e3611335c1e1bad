//! Takes a request through the stages.
//!
//! An attempt loads, expands and studies the program, and then [`search`] tries drafts: [`explore`]
//! finds their worlds, each gets a [`review`], and after a failure the [`ladder`] tells what to change.
//! A change to what is studied ends the attempt; the [`standing`] is kept for the next.

mod caveats;
mod coarsen;
mod explore;
mod failed;
mod ladder;
mod review;
mod search;
mod standing;

use crate::bundler::{Bundler, Output, Step};
use crate::check::{Original, Verified, Verifier};
use crate::compiler::Cache;
use crate::draft::Draft;
use crate::error::{Attempt, Error, Result, Setback};
use crate::expand::Expansion;
use crate::files::Files;
use crate::load::{self, Manner};
use crate::program::{Callers, Program, Substitutes};
use crate::resolve::{Inlined, decide_fates};
use crate::source::Source;
use crate::stubs::Stubs;
use crate::study::Study;
use crate::threads::spawn;
use crate::{expand, resolve};
use search::Search;
use standing::{Found, Standing};
use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

pub fn run(request: &Bundler) -> Result<Output> {
    let (workspace, binary) = (request.workspace, request.binary);
    let scratch = workspace.scratch()?;
    let cache = Cache::open(workspace.own_dir().join("cache"), scratch.path())?;
    load::check_limits(workspace, binary, &cache)?;
    // A step may be taken several times, and is told once.
    let told = Mutex::new(HashSet::new());
    let progress = |step: Step| {
        if told.lock().is_ok_and(|mut told| told.insert(format!("{step:?}"))) {
            (request.progress)(step);
        }
    };
    let mut program = resolve::resolve(request, &cache, scratch.path(), &progress)?;
    let Found { draft, verified, edition, doubts, warnings, notes } = find(request, &mut program)?;
    if let Some(doubt) = doubts.first().filter(|_| !request.forces) {
        return Err(Error::Refused(doubt.clone()));
    }
    let read_by_rustc = program.crates.iter().flat_map(|krate| krate.files.iter().cloned());
    Ok(Output {
        text: verified.source.text.clone(),
        edition,
        doubts,
        untried_rust: verified.untried_rust,
        warnings,
        notes,
        builds: verified.builds,
        libraries: draft.shares()?,
        sources: read_by_rustc.chain(draft.files.paths()).collect(),
        compilations: program.runner.count(),
        source: verified.source,
        files: draft.files,
        scratch,
    })
}

/// Makes attempts until one ends without a setback. The runner's limit bounds them all.
fn find(request: &Bundler, program: &mut Program) -> Result<Found> {
    let (original, mut standing) = (Original::default(), Standing::new(program.edition));
    let mut shared = BTreeSet::new();
    let (mut inlined, mut manners) = (decide_fates(program, &shared), Vec::new());
    let last = loop {
        let outcome = std::thread::scope(|scope| {
            if program.has_libraries() {
                spawn(scope, || original.get(program).is_ok());
            }
            attempt(request, program, &original, &mut manners, &mut standing)
        });
        let setback = match outcome {
            Ok(found) => break Ok(found),
            Err(setback) => setback,
        };
        // If the program itself does not compile for the judge, that is the cause.
        if let Err(error) = original.get(program) {
            break Err(error);
        }
        match setback {
            Setback::Needed(crates) => crates.iter().for_each(|&it| manners[it] = Manner::Expanded),
            Setback::Crate(krate, problem) => {
                let is_library = krate != program.binary() && program.crates[krate].is_inlined();
                manners[krate] = match manners[krate] {
                    Manner::Expanded => Manner::AsWritten(Some(problem)),
                    Manner::AsWritten(_) if is_library => Manner::Failed(problem),
                    _ => break Err(Error::Refused(problem)),
                }
            }
            Setback::Shared(krate) => {
                shared.insert(krate);
                (inlined, manners) = (decide_fates(program, &shared), Vec::new());
            }
            Setback::Edition(edition) => program.edition = edition,
            Setback::Final(error) => break Err(error),
        }
    };
    let mut found = standing.conclude(last, program.edition)?;
    for Inlined { krate, note } in inlined {
        found.notes.extend(found.draft.has_library(krate)?.then_some(note));
    }
    Ok(found)
}

/// If there are no `manners` yet, it chooses them.
fn attempt(
    request: &Bundler,
    program: &Program,
    original: &Original,
    manners: &mut Vec<Manner>,
    standing: &mut Standing,
) -> Attempt<Found> {
    if manners.is_empty() {
        let runs = |name: &str| Ok(original.get(program)?.involves(name));
        *manners = Manner::first(program, request.prunes, &runs)?;
    }
    let mut files = Files::default();
    let mut sources = load::load(program, manners, &mut files)?;
    let expansion = &expand::expand(program, &mut sources, &mut files)?;
    if is_its_own_bundle(program, &sources[program.binary()]) {
        return Ok(verify_alone(request, program, sources, expansion, files)?);
    } else if request.prunes && program.has_libraries() {
        (program.progress)(Step::Pruning);
    }
    let mut study = Study::start(program, &sources, &files)?;
    Search::new(request, original, expansion, manners, standing).run(&mut study)
}

fn verify_alone(
    request: &Bundler,
    program: &Program,
    sources: Vec<Source>,
    expansion: &Expansion,
    files: Files,
) -> Result<Found> {
    let texts = sources.into_iter().map(|source| Some(source).filter(|it| !it.text.is_empty()));
    let (callers, header) = (&Callers::default(), &request.header_lines(program.edition));
    let draft = Draft::linked(
        program,
        texts.collect(),
        Stubs::default(),
        callers,
        expansion,
        header,
        files,
    )?;
    (program.progress)(Step::Verifying);
    let verifier = Verifier { program, request, draft: &draft, libraries: Substitutes::new() };
    let built = verifier.build()?;
    let verified = Verified { untried_rust: verifier.check_limits()?, ..built };
    let (doubts, warnings) =
        (verified.doubts.clone(), [draft.warnings(), verified.warnings.clone()].concat());
    Ok(Found { draft, verified, edition: program.edition, doubts, warnings, notes: Vec::new() })
}

/// Whether the solution is one file that needs no change, and is the same in every world.
fn is_its_own_bundle(program: &Program, solution: &Source) -> bool {
    let binary = &program.crates[program.binary()];
    !program.has_libraries()
        && binary.edition() == program.edition
        && binary.texts.iter().map(|text| text.trim()).eq([solution.text.trim()])
        && !["cfg", "env!"].iter().any(|word| solution.text.contains(word))
}
