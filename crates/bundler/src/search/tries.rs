//! One try: a plan is taken through the stages, to a file or to a failure.

use super::diagnosis::{diagnose, missing_impls};
use super::failure::Failure;
use super::plan::Plan;
use crate::output::Output;
use cargo_metadata::Edition;
use ninebit_check::{
    Caveats, Checker, CompiledBundle, FailedCheck, Forecast, JudgeBuild, Reviewed, Verdict,
    check_pasted, check_written_out, compile_original, may_write_to_stderr, reached_stderr_writes,
    refuse_failed_crates, review,
};
use ninebit_ir::Listing;
use ninebit_link::Draft;
use ninebit_load::{Reading, load, place};
use ninebit_program::{
    Diagnostic, Error, Placement, Program, Step, Substitutes, Tools, join, spawn,
};
use ninebit_prune::{Selection, Study, WorldId};
use std::cmp::Reverse;

/// What all tries have in common.
pub struct Tries<'a> {
    pub program: &'a Program<'a>,
    pub tools: &'a Tools<'a>,
    pub forecast: &'a Forecast<'a>,
    /// Starts the forecast's build, on a thread that outlasts the try.
    pub build_forecast: &'a dyn Fn(),
    pub header: &'a dyn Fn(Edition) -> Vec<String>,
}

/// What tries leave behind.
#[derive(Default)]
pub struct Leftovers<'a> {
    /// The last study. It is used again for as long as the plan loads the crates in the same way.
    studied: Option<Studied<'a>>,
    /// Of the files that compiled but differed from the program, the one that differed least.
    pub nearest: Option<Nearest>,
}

pub struct Nearest {
    distance: Distance,
    pub file: Output,
}

struct Studied<'a> {
    reading: Reading,
    study: Study<'a>,
    original: Vec<Listing>,
}

/// How far a file is from the program. Fewer differences are nearer. Among equals, the file with
/// more rewrites is nearer, and then one whose cause is known, since the user is told more about
/// those.
#[derive(PartialEq, PartialOrd)]
struct Distance {
    differences: usize,
    rewrites: Reverse<usize>,
    is_unexplained: bool,
}

impl<'a> Tries<'a> {
    /// Takes one plan through all the stages. The file that it gives may still have doubts.
    pub fn try_plan(&self, plan: &Plan, left: &mut Leftovers<'a>) -> Result<Output, Failure> {
        let tools = self.tools;
        let studied = match left.studied.take().filter(|it| it.reading == plan.reading) {
            Some(studied) => studied,
            None => match self.build_alone(plan)? {
                Some(file) => return Ok(file),
                None => self.study(&plan.reading)?,
            },
        };
        let Studied { study, original, .. } = left.studied.insert(studied);
        if study.others != plan.worlds {
            study.study_others(tools, &plan.worlds)?;
            check_pasted(study, tools, study.worlds.keys().skip(1))?;
        }
        let selection = &self.select(study, plan)?;
        let checker = &Checker { tools, selection, original, forecast: self.forecast };
        let reviewed = self.draft(checker, plan)?;
        self.check(checker, plan, reviewed, &mut left.nearest)
    }

    /// If the solution is one plain file with no library, builds it as it is. Nothing then needs to
    /// be pruned or compared.
    fn build_alone(&self, plan: &Plan) -> Result<Option<Output>, Failure> {
        let Tries { program, tools, forecast, .. } = *self;
        let Some(draft) = &Draft::alone(program, plan.edition, &(self.header)(plan.edition))?
        else {
            return Ok(None);
        };
        tools.progress.announce(Step::Verifying);
        let build = JudgeBuild { program, tools, forecast, draft, libraries: Substitutes::new() };
        let (compiled, original) = std::thread::scope(|scope| {
            let compiling = spawn(scope, || {
                if may_write_to_stderr(program) {
                    compile_original(program, tools)
                } else {
                    Ok(Vec::new())
                }
            });
            (build.run(), join(compiling))
        });
        let file = Output::new(program, draft, compiled?, Caveats::default());
        Ok(Some(Output { stderr_writes: reached_stderr_writes(program, &original?), ..file }))
    }

    /// Loads the crates and asks rustc what uses what. Meanwhile the untouched program is compiled
    /// to LLVM IR, which each draft's IR will be compared with.
    fn study(&self, reading: &Reading) -> Result<Studied<'a>, Failure> {
        let tools = self.tools;
        let program = &place(self.program, self.tools, reading)?;
        let (original, study) = std::thread::scope(|scope| {
            let compiling = spawn(scope, || compile_original(program, tools));
            let loaded = load(program.clone(), tools, reading);
            let study = loaded.and_then(|loaded| {
                self.forecast.guess(&loaded.texts[&program.binary()].source);
                (self.build_forecast)();
                Study::of_first_world(loaded, tools)
            });
            (join(compiling), study)
        });
        // If the untouched program does not compile, that error is reported, and not the study's.
        // But while some crate is set aside, the error may only be for lack of that crate, so it is
        // brought back first.
        let is_any_aside = program.crates.iter().any(|it| it.placement == Placement::BesideMacro);
        let (original, study) = match original {
            Err(_) if is_any_aside => return Err(Failure::Neighbour),
            original => (original?, study?),
        };
        check_pasted(&study, tools, [WorldId::FIRST])?;
        check_written_out(&study, &original)?;
        Ok(Studied { reading: reading.clone(), study, original })
    }

    fn select<'s>(&self, study: &'s Study, plan: &Plan) -> Result<Selection<'s>, Failure> {
        let selection = Selection::of(study, &plan.keep)?;
        let worlds = selection.worlds(self.tools)?;
        // A selection that needs a crate which could not be loaded will be refused, so it is not worth studying under more `cfg`s.
        if worlds != plan.worlds && refuse_failed_crates(&selection).is_ok() {
            return Err(Failure::NewWorlds(worlds));
        }
        if !plan.accepts_uncheckable_edition()
            && let Some((edition, diagnostic)) =
                selection.uncheckable_of_edition(&plan.other_editions)
        {
            return Err(Failure::Uncheckable(edition, diagnostic));
        }
        Ok(selection)
    }

    /// Makes the draft, and applies the tests that need no compilation of the solution.
    fn draft(&self, checker: &Checker, plan: &Plan) -> Result<Reviewed, Failure> {
        let selection = checker.selection;
        let header = (self.header)(plan.edition);
        let make = || {
            refuse_failed_crates(selection)?;
            review(selection, Draft::of(selection, plan.edition, &plan.rewrites, &header)?)
        };
        let reviewed = make().map_err(|error| match error {
            Error::Refused(diagnostic) => Failure::DraftRefused(diagnostic),
            error => Failure::Fatal(error),
        })?;
        if let Some(doubt) = reviewed.doubts.first()
            && !plan.accepts_doubts()
        {
            return Err(Failure::DraftInDoubt(doubt.clone()));
        }
        let is_large = reviewed.draft.source().text.len() >= self.tools.options.size_limit;
        if is_large && !plan.accepts_large_draft() {
            return Err(Failure::DraftTooLarge);
        }
        // The libraries are checked alone first. After most edits that check is in the cache, so the
        // impls that it finds missing cost no run of rustc.
        if let Some((libraries, failed)) = checker.check_libraries(&reviewed.draft)?
            && let trial = checker.trial(&libraries, WorldId::FIRST)
            && trial.evident_edition(&failed, &plan.rewrites).is_none()
            && let Some(impls) = missing_impls(selection, &trial, &failed)
        {
            return Err(Failure::MissingImpls(impls, trial.explain(&failed)));
        }
        Ok(reviewed)
    }

    /// Compiles the draft and compares it with the program. A draft that compiles but differs is a failure,
    /// and is also kept in `nearest` unless that has a better one.
    fn check(
        &self,
        checker: &Checker,
        plan: &Plan,
        Reviewed { mut draft, mut doubts }: Reviewed,
        nearest: &mut Option<Nearest>,
    ) -> Result<Output, Failure> {
        let (world, failed, compiled) = match checker.tidy_and_check(&mut draft)? {
            Verdict::Passed(compiled) => return output(checker, plan, &draft, compiled, doubts),
            Verdict::Failed { world, failed, compiled } => (world, failed, compiled),
        };
        let trial = checker.trial(&draft, world);
        // If the draft does not compile, its first doubt is named as the likely cause. One that does
        // compile lists its doubts anyway.
        let likely_cause = if compiled.is_none() { doubts.first() } else { None };
        let failure = diagnose(checker, &trial, &failed, &plan.rewrites, likely_cause)?;
        let (Some(mut compiled), FailedCheck::Differences(differences)) = (compiled, &failed)
        else {
            return Err(failure);
        };
        let distance = Distance {
            differences: differences.len(),
            rewrites: Reverse(plan.rewrites.0.len()),
            is_unexplained: matches!(failure, Failure::Unexplained(_)),
        };
        if nearest.as_ref().is_none_or(|other| distance < other.distance) {
            // The doubts that the draft had before the comparison come first, as they are the likeliest
            // cause of its differences.
            doubts.append(&mut compiled.doubts);
            doubts.extend(failure.diagnostic().cloned());
            doubts.extend(trial.explain_further(differences));
            let file = output(checker, plan, &draft, compiled, doubts)?;
            *nearest = Some(Nearest { distance, file });
        }
        Err(failure)
    }
}

/// The file, with what the user should know of the draft and of the plan that led to it.
fn output(
    checker: &Checker,
    plan: &Plan,
    draft: &Draft,
    compiled: CompiledBundle,
    doubts: Vec<Diagnostic>,
) -> Result<Output, Failure> {
    let widened_for = plan.widened_for.as_ref().map(|failure| &failure.diagnostic);
    let mut caveats = Caveats::of(checker, draft, doubts, widened_for)?;
    if let Some(diagnostic) = &plan.edition_diagnostic
        && plan.edition != plan.first_edition
    {
        caveats.warnings.push(Diagnostic {
            place: diagnostic.place.clone(),
            cause: format!("the file has edition {}, since {}", plan.edition, diagnostic.cause),
            way_out: format!("choose Rust {} when you submit it", plan.edition),
        });
    }
    let study = checker.selection.study;
    let solution = Some(study.source(study.program.binary()).clone());
    let stderr_writes = reached_stderr_writes(&study.program, checker.original);
    Ok(Output { solution, stderr_writes, ..Output::new(&study.program, draft, compiled, caveats) })
}
