//! Puts one draft through its trials in all the worlds, and through the judge's compiler.

use crate::forecast::Forecast;
use crate::judge_build::{CompiledBundle, JudgeBuild};
use crate::trial::{FailedCheck, Trial};
use ninebit_ir::{Behaviour, Difference, Listing, SourceFacts};
use ninebit_link::{Draft, LinkedText, format, tidy};
use ninebit_program::{Result, Step, Tools, join, spawn, try_in_parallel};
use ninebit_prune::{Extent, Selection, WorldId};
use ninebit_syntax::Origin;
use ninebit_toolchain::{Product, Report};

/// One unused import can hide another, so a draft is tidied up to this many times.
const TIDY_LIMIT: usize = 3;

pub struct Checker<'a> {
    pub tools: &'a Tools<'a>,
    pub selection: &'a Selection<'a>,
    /// The IR of the program's untouched files.
    pub original: &'a [Listing],
    pub forecast: &'a Forecast<'a>,
}

pub enum Verdict {
    Passed(CompiledBundle),
    /// A draft that only differs from the program has compiled all the same.
    Failed {
        world: WorldId,
        failed: FailedCheck,
        compiled: Option<CompiledBundle>,
    },
}

/// The trials of one draft in all the worlds.
struct Trials {
    reports: Vec<Report>,
    /// That of the first world which has one.
    failed: Option<(WorldId, FailedCheck)>,
}

impl Checker<'_> {
    /// The draft's libraries without the solution, if those do not compile by themselves.
    pub fn check_libraries(&self, draft: &Draft) -> Result<Option<(Draft, FailedCheck)>> {
        if !self.tools.options.prunes || draft.text.libraries().next().is_none() {
            return Ok(None);
        }
        let libraries = draft.without_solution()?;
        let errors =
            self.trial(&libraries, WorldId::FIRST).cached_errors("to check its libraries")?;
        Ok((!errors.is_empty()).then_some((libraries, FailedCheck::Errors(errors))))
    }

    /// Tidies the draft, and checks what is left of it.
    pub fn tidy_and_check(&self, mut draft: Draft) -> Result<(Draft, Verdict)> {
        let rounds = if self.tools.options.prunes { TIDY_LIMIT } else { 0 };
        for _ in 0..rounds {
            // The likely file is likely to be tidy, and the reports of its check tell that too.
            let (reports, verdict) = if self.forecast.is_likely(&draft) {
                let (reports, verdict) = self.check(&draft)?;
                (reports, Some(verdict))
            } else {
                let Trials { reports, failed } = self.trials(&draft, Product::Check)?;
                if let Some((world, failed)) = failed {
                    return Ok((draft, Verdict::Failed { world, failed, compiled: None }));
                }
                (reports, None)
            };
            let compiles = reports.iter().all(|report| report.errors.is_empty());
            let tidied = if compiles { self.tidied(&draft, &reports)? } else { None };
            match (tidied, verdict) {
                (Some(text), _) => draft.text = text,
                (None, Some(verdict)) => return Ok((draft, verdict)),
                (None, None) => break,
            }
        }
        let (_, verdict) = self.check(&draft)?;
        Ok((draft, verdict))
    }

    /// The text without the imports and macro rules that the reports of all worlds call unused, if it
    /// has any.
    fn tidied(&self, draft: &Draft, reports: &[Report]) -> Result<Option<LinkedText>> {
        let selection = self.selection;
        let study = self.selection.study;
        let may_edit = |text: &LinkedText, offset: usize| {
            let origin = text.source.origin(offset);
            origin == Origin::GLUE
                || study.expansion.generated.contains(&origin)
                || (text.library_at(offset).is_some() && selection.keep.extent < Extent::Everything)
        };
        let tidied =
            tidy(&draft.text, reports, &may_edit, &selection.unchecked_words, &draft.files)?;
        tidied.map(|text| format(&study.program, &text, &draft.files)).transpose()
    }

    /// Compares the draft with the program in each world, and meanwhile builds it as the judge does.
    /// Also returns each world's report.
    fn check(&self, draft: &Draft) -> Result<(Vec<Report>, Verdict)> {
        let tools = self.tools;
        let study = self.selection.study;
        tools.progress.announce(Step::Verifying);
        let libraries = study.worlds[WorldId::FIRST].compiled.libraries();
        let build = JudgeBuild {
            program: &study.program,
            tools,
            forecast: self.forecast,
            draft,
            libraries,
        };
        std::thread::scope(|scope| {
            let building = spawn(scope, || build.run());
            let Trials { reports, failed } = self.trials(draft, Product::Ir)?;
            if let Some((world, failed @ FailedCheck::Errors(_))) = failed {
                return Ok((reports, Verdict::Failed { world, failed, compiled: None }));
            }
            let compiled = join(building)?;
            let verdict = match failed {
                _ if !compiled.reached_stubs.is_empty() => {
                    let failed = FailedCheck::Errors(compiled.reached_stubs);
                    Verdict::Failed { world: WorldId::FIRST, failed, compiled: None }
                }
                Some((world, failed)) => {
                    Verdict::Failed { world, failed, compiled: Some(compiled) }
                }
                None => Verdict::Passed(compiled),
            };
            Ok((reports, verdict))
        })
    }

    pub fn trial<'d>(&'d self, draft: &'d Draft, world: WorldId) -> Trial<'d> {
        let study = self.selection.study;
        let has_unsafe = self.has_unsafe();
        let program = &study.program;
        let studied = &study.worlds[world];
        let edition = draft.edition;
        Trial { program, tools: self.tools, draft, world, studied, edition, has_unsafe }
    }

    /// What the program does in a world. The first has it from the untouched files. Those cannot be
    /// built for another system, so the other worlds have it from the study's marked crates.
    pub fn behaviour(&self, world: WorldId) -> Behaviour {
        let listings = match world {
            WorldId::FIRST => self.original,
            _ => &self.selection.study.worlds[world].listings,
        };
        let uncalled = &self.selection.uncalled_methods();
        let has_unsafe = self.has_unsafe();
        Behaviour::of(listings, SourceFacts { uncalled, has_unsafe, ..SourceFacts::default() })
    }

    /// Whether the program may have `unsafe` code. The judge's crates are not read, so those may.
    fn has_unsafe(&self) -> bool {
        self.selection.mentioned.contains("unsafe")
            || self.selection.study.program.provided().next().is_some()
    }

    fn trials(&self, draft: &Draft, product: Product) -> Result<Trials> {
        let worlds = Vec::from_iter(self.selection.study.worlds.keys());
        let outcomes = try_in_parallel(&worlds, |&world| self.run_trial(draft, world, product))?;
        let (reports, differences): (Vec<Report>, Vec<_>) = outcomes.into_iter().unzip();
        // Without pruning there is unused code, which need not compile in an imitated world.
        let counted = &reports[..if self.tools.options.prunes { reports.len() } else { 1 }];
        let failed = match counted.iter().position(|report| !report.errors.is_empty()) {
            Some(index) => {
                // The errors of all worlds are mended at once.
                let errors = counted.iter().flat_map(|report| report.errors.clone());
                Some((worlds[index], FailedCheck::Errors(errors.collect())))
            }
            None => {
                let mut found = worlds.iter().zip(differences).filter(|(_, it)| !it.is_empty());
                found
                    .next()
                    .map(|(&world, differences)| (world, FailedCheck::Differences(differences)))
            }
        };
        Ok(Trials { reports, failed })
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
                Some(reference) => trial.compare(&output, &join(reference))?,
                None => Vec::new(),
            };
            Ok((report, differences))
        })
    }
}
