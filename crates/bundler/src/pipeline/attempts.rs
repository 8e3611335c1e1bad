//! The outer loop. An attempt loads, expands and studies the program in one way, and searches for a
//! file.

use super::caveats::Caveats;
use super::fallback::{Candidate, Fallback};
use super::search::Search;
use crate::attempt_error::{AttemptError, AttemptResult};
use crate::check::{Forecast, JudgeBuild, Original};
use crate::compile::Substitutes;
use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::expand::expand;
use crate::files::Files;
use crate::link::PLACE_MACROS;
use crate::load::{LoadMode, LoadModes, load};
use crate::program::{Crate, Placement, Program};
use crate::request::Bundler;
use crate::resolve::{NotProvided, decide_placements, is_neighbour_named, set_neighbours_aside};
use crate::study::Study;
use crate::threads::spawn;
use crate::tools::{Step, Tools};
use ninebit_syntax::{CrateId, Source};
use std::collections::BTreeSet;

/// How the next attempt takes the crates. An [`AttemptError`] changes one thing in it.
#[derive(Default)]
struct Setup {
    /// They are chosen by the first attempt, and again if the judge's crates change.
    modes: Option<LoadModes>,
    /// The crates whose pastes were wrong with their fragments grouped.
    flattened: BTreeSet<CrateId>,
    /// The inlined crates that must be the same for the judge's crates.
    shared: BTreeSet<CrateId>,
    /// The crates that are inlined although the judge has one of their name.
    inlined: Vec<NotProvided>,
    /// Whether even the crates that seem to be only a proc macro's neighbours are studied.
    studies_neighbours: bool,
}

pub fn make_attempts(
    request: &Bundler,
    tools: &Tools,
    program: &mut Program,
    forecast: &Forecast,
) -> Result<Candidate> {
    let (mut original, mut fallback) = (Original::default(), Fallback::new(program.edition));
    let mut setup = Setup::default();
    setup.place_crates(program);
    let last = loop {
        tools.log.line(format_args!("an attempt starts, in edition {}", program.edition));
        let outcome = std::thread::scope(|scope| {
            // The original is not needed until a draft is compared, and compiles meanwhile.
            if program.has_libraries() {
                spawn(scope, || original.get(program, tools).is_ok());
            }
            attempt(request, tools, program, &original, forecast, &mut setup, &mut fallback)
        });
        let error = match outcome {
            Ok(candidate) => break Ok(candidate),
            Err(error) => error,
        };
        tools.log.line(format_args!("the attempt ends: {}", error.describe(program)));
        // If the program itself does not compile for the judge, that is the cause. But it may only
        // lack the code of a crate that was set aside.
        let is_any_aside = program.crates.iter().any(|it| it.placement == Placement::BesideMacro);
        let error = match original.get(program, tools) {
            Ok(_) => error,
            Err(_) if is_any_aside => AttemptError::NeedsNeighbours,
            Err(cause) => break Err(cause),
        };
        if matches!(error, AttemptError::NeedsNeighbours) {
            original = Original::default();
        }
        if let Err(error) = setup.change(error, program) {
            break Err(error);
        }
    };
    let mut candidate = fallback.conclude(last, program.edition)?;
    for NotProvided { krate, note } in setup.inlined {
        if candidate.draft.text.libraries().any(|(_, library)| library == krate) {
            candidate.caveats.notes.push(note);
        }
    }
    Ok(candidate)
}

impl Setup {
    fn place_crates(&mut self, program: &mut Program) {
        (self.inlined, self.modes) = (decide_placements(program, &self.shared), None);
        if !self.studies_neighbours {
            set_neighbours_aside(program);
        }
    }

    /// Prepares the next attempt, if there can be one.
    fn change(&mut self, error: AttemptError, program: &mut Program) -> Result<()> {
        match error {
            AttemptError::NeedsPostponed(crates) => {
                let modes = self.modes.get_or_insert_default();
                crates.into_iter().for_each(|krate| modes[krate] = LoadMode::WrittenOut);
            }
            AttemptError::PasteFails(krate, _) if !self.flattened.contains(&krate) => {
                self.flattened.insert(krate);
            }
            AttemptError::CrateFails(krate, problem) | AttemptError::PasteFails(krate, problem) => {
                self.flattened.remove(&krate);
                let is_library = krate != program.binary() && program.crates[krate].is_inlined();
                let mode = &mut self.modes.get_or_insert_default()[krate];
                *mode = match mode {
                    LoadMode::WrittenOut => LoadMode::AsWritten(Some(problem)),
                    LoadMode::AsWritten(_) if is_library => LoadMode::Failed(problem),
                    _ => return Err(Error::Refused(problem)),
                };
            }
            AttemptError::NeedsSharedCrate(krate) => {
                self.shared.insert(krate);
                self.place_crates(program);
            }
            AttemptError::NeedsNeighbours => {
                self.studies_neighbours = true;
                self.place_crates(program);
            }
            AttemptError::NeedsEdition(edition) => program.edition = edition,
            AttemptError::Fatal(error) => return Err(error),
        }
        Ok(())
    }
}

fn attempt(
    request: &Bundler,
    tools: &Tools,
    program: &Program,
    original: &Original,
    forecast: &Forecast,
    setup: &mut Setup,
    fallback: &mut Fallback,
) -> AttemptResult<Candidate> {
    let is_likely_needed = |krate: &Crate| {
        Ok(forecast.libraries.contains(&krate.package.id)
            || original.get(program, tools)?.involves(&krate.name()))
    };
    let modes = match &mut setup.modes {
        Some(modes) => modes,
        none => none.insert(LoadMode::first(program, tools, request.prunes, &is_likely_needed)?),
    };
    let mut files = Files::default();
    let mut texts = load(program, tools, modes, &mut files)?;
    let expansion = &expand(program, tools, &setup.flattened, &mut texts, &mut files)?;
    let solution = &texts[&program.binary()].source;
    if is_neighbour_named(program, &texts) {
        return Err(AttemptError::NeedsNeighbours);
    } else if is_its_own_bundle(program, solution) {
        return Ok(build_alone(request, tools, program, solution, files)?);
    } else if request.prunes && program.has_libraries() {
        tools.progress.announce(Step::Pruning);
    }
    forecast.guess(program, &solution.text);
    std::thread::scope(|scope| {
        spawn(scope, || forecast.build(program, tools, request));
        let mut study = Study::new(program, &texts, &files);
        match study.study_first_world(tools) {
            Err(AttemptError::CrateFails(krate, _))
                if expansion.unsure_pastes.contains_key(&krate) =>
            {
                return Err(expansion.blame_paste(krate, &files));
            }
            first => study.add(first?),
        }
        let state = Default::default();
        Search { request, tools, original, forecast, expansion, modes, fallback, state }
            .run(&mut study)
    })
}

/// Whether the solution is one file that needs no change, and is the same in every world.
fn is_its_own_bundle(program: &Program, solution: &Source) -> bool {
    let binary = &program.crates[program.binary()];
    let has_cfg =
        ["cfg", "cfg_attr", "cfg_select"].iter().any(|it| binary.vocabulary.has_identifier(it));
    let mut asking = PLACE_MACROS.iter().chain(&["env", "option_env"]);
    let asks = asking.any(|it| binary.vocabulary.calls_macro(it)) || binary.may_ask_for_names();
    !program.has_libraries()
        && binary.edition() == program.edition
        && binary.files.len() == 1
        && solution.is_untouched(0..solution.text.len())
        && !has_cfg
        && !asks
}

/// Such a solution has nothing to be compared with.
fn build_alone(
    request: &Bundler,
    tools: &Tools,
    program: &Program,
    solution: &Source,
    files: Files,
) -> Result<Candidate> {
    let draft = Draft::alone(program, solution, &request.header_lines(program.edition), files)?;
    tools.progress.announce(Step::Verifying);
    let (forecast, libraries) = (&Forecast::default(), Substitutes::new());
    let compiled =
        JudgeBuild { program, tools, request, forecast, draft: &draft, libraries }.run()?;
    let caveats = Caveats { warnings: draft.warnings(), ..Caveats::default() };
    Ok(Candidate::new(solution, draft, compiled, program.edition, caveats))
}
