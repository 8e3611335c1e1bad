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
    /// The last study. It serves each plan that has the same reading.
    studied: Option<Studied<'a>>,
    /// Of the files that compiled but differed from the program, the one that differed least.
    pub nearest: Option<(Distance, Output)>,
}

struct Studied<'a> {
    reading: Reading,
    study: Study<'a>,
    original: Vec<Listing>,
}

/// Of two files with as many differences, the nearer is the one whose doubt says more.
#[derive(PartialEq, PartialOrd)]
pub struct Distance {
    differences: usize,
    rewrites: Reverse<usize>,
    is_unexplained: bool,
}

impl<'a> Tries<'a> {
    /// The file may have doubts.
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

    /// The file, if the solution needs no change. It then has nothing to be compared with.
    fn build_alone(&self, plan: &Plan) -> Result<Option<Output>, Failure> {
        let Tries { program, tools, forecast, .. } = *self;
        let Some(draft) = &Draft::alone(program, plan.edition, &(self.header)(plan.edition))?
        else {
            return Ok(None);
        };
        tools.progress.announce(Step::Verifying);
        let build = JudgeBuild { program, tools, forecast, draft, libraries: Substitutes::new() };
        let (compiled, original) = std::thread::scope(|scope| {
            let compiling = spawn(scope, || match may_write_to_stderr(program) {
                true => compile_original(program, tools),
                false => Ok(Vec::new()),
            });
            (build.run(), join(compiling))
        });
        let file = Output::new(program, draft, compiled?, Caveats::default());
        Ok(Some(Output { stderr_writes: reached_stderr_writes(program, &original?), ..file }))
    }

    /// Loads the crates and studies the first world, while the untouched program is compiled.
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
        // If the program itself does not compile, that is the cause of any other failure. But it may
        // only lack the code of a crate that was set aside.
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
        // A selection that is refused anyway is not worth studying further.
        if worlds != plan.worlds && refuse_failed_crates(&selection).is_ok() {
            return Err(Failure::NewWorlds(worlds));
        }
        let has_never_moved = plan.edition_diagnostic.is_none();
        match selection.uncheckable_of_edition(&plan.other_editions).filter(|_| has_never_moved) {
            Some((edition, diagnostic)) => Err(Failure::Uncheckable(edition, diagnostic)),
            None => Ok(selection),
        }
    }

    /// Makes the draft, and finds what fault it can without compiling the solution.
    fn draft(&self, checker: &Checker, plan: &Plan) -> Result<Reviewed, Failure> {
        let selection = checker.selection;
        let header = (self.header)(plan.edition);
        let draft = refuse_failed_crates(selection)
            .and_then(|()| Draft::of(selection, plan.edition, &plan.rewrites, &header));
        let is_lean = |Reviewed { draft, doubts }: &Reviewed| {
            doubts.is_empty() && draft.source().text.len() < self.tools.options.size_limit
        };
        let reviewed = match draft.and_then(|draft| review(selection, draft)) {
            Ok(reviewed) if plan.keep.has_stubs || is_lean(&reviewed) => reviewed,
            Err(Error::Refused(diagnostic)) if plan.keep.has_stubs => {
                return Err(Failure::Objection(diagnostic));
            }
            Ok(_) | Err(Error::Refused(_)) => return Err(Failure::IdleBodies),
            Err(error) => return Err(Failure::Fatal(error)),
        };
        // The doubt is then likely to be about code that nothing uses.
        if let Some(doubt) = reviewed.doubts.first().filter(|_| plan.is_widened_to_all()) {
            return Err(Failure::Objection(doubt.clone()));
        }
        // After most edits this check is in the cache, so the mends that it finds cost no run of rustc.
        if let Some((libraries, failed)) = checker.check_libraries(&reviewed.draft)?
            && let trial = checker.trial(&libraries, WorldId::FIRST)
            && trial.evident_edition(&failed, &plan.rewrites).is_none()
            && let Some(impls) = missing_impls(selection, &trial, &failed)
        {
            return Err(Failure::MissingImpls(impls, trial.explain(&failed)));
        }
        Ok(reviewed)
    }

    fn check(
        &self,
        checker: &Checker,
        plan: &Plan,
        Reviewed { draft, mut doubts }: Reviewed,
        nearest: &mut Option<(Distance, Output)>,
    ) -> Result<Output, Failure> {
        let (draft, verdict) = checker.tidy_and_check(draft)?;
        let file = |compiled, doubts| output(checker, plan, &draft, compiled, doubts);
        let (world, failed, compiled) = match verdict {
            Verdict::Passed(compiled) => return file(compiled, doubts),
            Verdict::Failed { world, failed, compiled } => (world, failed, compiled),
        };
        let trial = checker.trial(&draft, world);
        // A file that has compiled tells its doubts itself.
        let first_doubt = doubts.first().filter(|_| compiled.is_none());
        let failure = diagnose(checker, &trial, &failed, &plan.rewrites, first_doubt)?;
        let (Some(mut compiled), FailedCheck::Differences(all)) = (compiled, &failed) else {
            return Err(failure);
        };
        let distance = Distance {
            differences: all.len(),
            rewrites: Reverse(plan.rewrites.0.len()),
            is_unexplained: matches!(failure, Failure::Unexplained(_)),
        };
        if nearest.as_ref().is_none_or(|(other, _)| distance < *other) {
            // An earlier doubt is the likeliest cause of the differences, so it stays ahead of them.
            doubts.append(&mut compiled.doubts);
            doubts.extend(failure.diagnostic().cloned());
            doubts.extend(trial.explain_further(all));
            *nearest = Some((distance, file(compiled, doubts)?));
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
