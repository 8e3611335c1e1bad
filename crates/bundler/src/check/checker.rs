//! Puts one draft through its trials in all the worlds, and through the judge's compiler.

use super::forecast::Forecast;
use super::judge_build::{CompiledBundle, JudgeBuild};
use super::original::Original;
use super::trial::{Failure, Trial};
use crate::draft::Draft;
use crate::error::Result;
use crate::expand::Expansion;
use crate::format::format;
use crate::link::LinkedText;
use crate::prune::{Extent, Selection, tidy};
use crate::request::Bundler;
use crate::study::WorldId;
use crate::threads::{join, spawn, try_in_parallel};
use crate::tools::{Step, Tools};
use ninebit_ir::{Behaviour, Difference, SourceFacts};
use ninebit_syntax::Origin;
use ninebit_toolchain::{Product, Report};

/// One unused import can hide another, so a draft is tidied up to this many times.
const TIDY_LIMIT: usize = 3;

pub struct Checker<'a> {
    pub request: &'a Bundler<'a>,
    pub tools: &'a Tools<'a>,
    pub selection: &'a Selection<'a>,
    pub expansion: &'a Expansion,
    pub original: &'a Original,
    pub forecast: &'a Forecast,
}

pub enum Verdict {
    Passed(CompiledBundle),
    /// A draft that only differs from the program has compiled all the same.
    Failed {
        world: WorldId,
        failure: Failure,
        compiled: Option<CompiledBundle>,
    },
}

/// The trials of one draft in some worlds.
struct Trials {
    reports: Vec<Report>,
    /// That of the first world which has one.
    failure: Option<(WorldId, Failure)>,
}

impl Checker<'_> {
    /// Tidies the draft on the way. The world in which the last draft failed is tried first and alone.
    pub fn check(&self, draft: &mut Draft, mut last_failed: Option<WorldId>) -> Result<Verdict> {
        let worlds = Vec::from_iter(self.selection.study.worlds.keys());
        // A type check finds missing impls and unused imports as the comparison does, and is quicker.
        // So there is one for each time that the draft is expected to be tidied.
        let type_checks = if self.request.prunes { self.forecast.tidyings.max(1) } else { 0 };
        for _ in 0..type_checks {
            let Trials { reports, failure } =
                self.type_check(draft, &worlds, last_failed.take())?;
            if let Some((world, failure)) = failure {
                return Ok(Verdict::Failed { world, failure, compiled: None });
            } else if !self.tidy(draft, &reports)? {
                break;
            }
        }
        self.tools.progress.announce(Step::Verifying);
        loop {
            let (reports, verdict) = self.compare_and_build(draft, &worlds)?;
            let has_errors = matches!(verdict, Verdict::Failed { compiled: None, .. });
            if has_errors || !self.tidy(draft, &reports)? {
                return Ok(verdict);
            }
        }
    }

    /// If the `suspect` world fails, no other is tried.
    fn type_check(
        &self,
        draft: &Draft,
        worlds: &[WorldId],
        suspect: Option<WorldId>,
    ) -> Result<Trials> {
        let (first, rest): (Vec<_>, Vec<_>) = worlds.iter().partition(|&&it| Some(it) == suspect);
        let first = self.trials(draft, &first, Product::Check)?;
        if first.failure.is_some() {
            return Ok(first);
        }
        let rest = self.trials(draft, &rest, Product::Check)?;
        Ok(Trials { reports: [first.reports, rest.reports].concat(), failure: rest.failure })
    }

    pub fn trial<'d>(&'d self, draft: &'d Draft, world: WorldId) -> Trial<'d> {
        let (study, has_unsafe) = (self.selection.study, self.has_unsafe());
        let (program, studied) = (study.program, &study.worlds[world]);
        Trial { program, tools: self.tools, draft, studied, edition: program.edition, has_unsafe }
    }

    /// What the program does in a world. The first has it from the untouched files. Those cannot be
    /// built for another system, so the other worlds have it from the study's marked crates.
    pub fn behaviour(&self, world: WorldId) -> Result<Behaviour> {
        let study = self.selection.study;
        let listings = match world {
            WorldId::FIRST => &self.original.get(study.program, self.tools)?.listings,
            _ => &study.worlds[world].listings,
        };
        let uncalled = &self.selection.uncalled_methods();
        Ok(Behaviour::of(
            listings,
            SourceFacts { uncalled, has_unsafe: self.has_unsafe(), ..SourceFacts::default() },
        ))
    }

    /// Whether the program may have `unsafe` code. The judge's crates are not read, so those may.
    fn has_unsafe(&self) -> bool {
        self.selection.mentioned.contains("unsafe")
            || self.selection.study.program.provided().next().is_some()
    }

    fn compare_and_build(
        &self,
        draft: &Draft,
        worlds: &[WorldId],
    ) -> Result<(Vec<Report>, Verdict)> {
        let (Checker { request, tools, forecast, .. }, study) = (self, self.selection.study);
        let libraries = study.worlds[WorldId::FIRST].compiled.libraries();
        let build =
            JudgeBuild { program: study.program, tools, request, forecast, draft, libraries };
        std::thread::scope(|scope| {
            let building = spawn(scope, || build.run());
            let Trials { reports, failure } = self.trials(draft, worlds, Product::Ir)?;
            if let Some((world, failure @ Failure::Errors(_))) = failure {
                return Ok((reports, Verdict::Failed { world, failure, compiled: None }));
            }
            let compiled = join(building)?;
            if !compiled.reached_stubs.is_empty() {
                let failure = Failure::Errors(compiled.reached_stubs);
                return Ok((
                    reports,
                    Verdict::Failed { world: WorldId::FIRST, failure, compiled: None },
                ));
            }
            Ok((
                reports,
                match failure {
                    Some((world, failure)) => {
                        Verdict::Failed { world, failure, compiled: Some(compiled) }
                    }
                    None => Verdict::Passed(compiled),
                },
            ))
        })
    }

    fn trials(&self, draft: &Draft, worlds: &[WorldId], product: Product) -> Result<Trials> {
        let outcomes = try_in_parallel(worlds, |&world| self.run_trial(draft, world, product))?;
        let (reports, differences): (Vec<Report>, Vec<_>) = outcomes.into_iter().unzip();
        // Without pruning there is unused code, which need not compile in an imitated world.
        let counted = &reports[..if self.request.prunes { reports.len() } else { 1 }];
        let failure = match counted.iter().position(|report| !report.errors.is_empty()) {
            Some(index) => {
                // The errors of all worlds are mended at once.
                let errors = counted.iter().flat_map(|report| report.errors.clone());
                Some((worlds[index], Failure::Errors(errors.collect())))
            }
            None => {
                let mut found = worlds.iter().zip(differences).filter(|(_, it)| !it.is_empty());
                found.next().map(|(&world, differences)| (world, Failure::Differences(differences)))
            }
        };
        Ok(Trials { reports, failure })
    }

    /// There are differences only for [`Product::Ir`], and only if the draft compiles.
    fn run_trial(
        &self,
        draft: &Draft,
        world: WorldId,
        product: Product,
    ) -> Result<(Report, Vec<Difference>)> {
        let trial = self.trial(draft, world);
        std::thread::scope(|scope| {
            let reference =
                (product == Product::Ir).then(|| spawn(scope, || self.behaviour(world)));
            let (report, output) = trial.compile(product)?;
            let differences = match reference.filter(|_| report.errors.is_empty()) {
                Some(reference) => trial.compare(&output, &join(reference)?)?,
                None => Vec::new(),
            };
            Ok((report, differences))
        })
    }

    /// Returns whether anything was unused.
    fn tidy(&self, draft: &mut Draft, reports: &[Report]) -> Result<bool> {
        let selection = self.selection;
        let may_edit = |text: &LinkedText, offset: usize| {
            let origin = text.source.origin(offset);
            origin == Origin::GLUE
                || self.expansion.generated.contains(&origin)
                || text
                    .library_at(offset)
                    .is_some_and(|it| selection.plan.extent(it) < Extent::Everything)
        };
        if self.request.prunes
            && draft.tidyings < TIDY_LIMIT
            && let Some(tidied) =
                tidy(&draft.text, reports, &may_edit, &selection.unchecked_words, &draft.files)?
        {
            draft.text = format(selection.study.program, &tidied, &draft.files)?;
            draft.tidyings += 1;
            self.tools.log.line(format_args!("tidying leaves {} bytes", draft.source().text.len()));
            return Ok(true);
        }
        Ok(false)
    }
}
