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

/// Removing an unused import can make another unused, so a draft is tidied up to this many times.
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
    Failed {
        /// The first world in which the check has failed.
        world: WorldId,
        failed: FailedCheck,
        /// The judge's build, if the draft compiles and only does something else than the program.
        compiled: Option<CompiledBundle>,
    },
}

/// The trials of one draft in all the worlds.
struct Trials {
    reports: Vec<Report>,
    /// The first world in which the trial has failed, and how.
    failed: Option<(WorldId, FailedCheck)>,
}

/// A full check of one draft.
struct Checked {
    /// What rustc has said in each world.
    reports: Vec<Report>,
    verdict: Verdict,
}

impl Checker<'_> {
    /// Type-checks the draft's libraries without the solution. If that fails, returns the text that was
    /// checked, and its errors.
    pub fn check_libraries(&self, draft: &Draft) -> Result<Option<(Draft, FailedCheck)>> {
        if !self.tools.options.prunes || draft.text.libraries().next().is_none() {
            return Ok(None);
        }
        let libraries = draft.without_solution()?;
        let errors =
            self.trial(&libraries, WorldId::FIRST).cached_errors("to check its libraries")?;
        Ok((!errors.is_empty()).then_some((libraries, FailedCheck::Errors(errors))))
    }

    /// Removes the draft's unused imports and macro rules, and checks what is left of it.
    pub fn tidy_and_check(&self, draft: &mut Draft) -> Result<Verdict> {
        if self.tools.options.prunes
            && let Some(verdict) = self.tidy(draft)?
        {
            return Ok(verdict);
        }
        Ok(self.check(draft)?.verdict)
    }

    /// Removes the draft's unused imports and macro rules. Returns the verdict on the draft, if that has
    /// become known on the way.
    fn tidy(&self, draft: &mut Draft) -> Result<Option<Verdict>> {
        for _ in 0..TIDY_LIMIT {
            let (reports, verdict) = if self.forecast.is_likely(draft) {
                // This is the last bundle with the user's edit, and probably tidy already. So the full
                // check runs at once, and its warnings tell whether anything is unused.
                let checked = self.check(draft)?;
                (checked.reports, Some(checked.verdict))
            } else {
                let Trials { reports, failed } = self.trials(draft, Product::Check)?;
                if let Some((world, failed)) = failed {
                    return Ok(Some(Verdict::Failed { world, failed, compiled: None }));
                }
                (reports, None)
            };
            let compiles = reports.iter().all(|report| report.errors.is_empty());
            let tidied = if compiles { self.tidied(draft, &reports)? } else { None };
            match tidied {
                Some(text) => draft.text = text,
                None => return Ok(verdict),
            }
        }
        Ok(None)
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

    /// Compares the draft with the program in each world, and meanwhile builds it as the judge
    /// does.
    fn check(&self, draft: &Draft) -> Result<Checked> {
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
                let verdict = Verdict::Failed { world, failed, compiled: None };
                return Ok(Checked { reports, verdict });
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
            Ok(Checked { reports, verdict })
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

    /// What the user's program does under the `cfg`s of a `world`. For the first world, that comes
    /// from a compilation of the untouched files. Those cannot be compiled as for another system,
    /// so for the other worlds it comes from the copies that were compiled to study them.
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
        // Without pruning, errors count only in the first world. The draft then has unused code,
        // which need not compile when another system is imitated.
        let counted = if self.tools.options.prunes { &reports[..] } else { &reports[..1] };
        let failed = match counted.iter().position(|report| !report.errors.is_empty()) {
            Some(index) => {
                // The errors of all worlds are reported together, so that one more draft can put
                // back all that they miss.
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

    /// Compiles the draft in one world. Returns rustc's report, and how the draft differs from the
    /// program. The two are compared only if `product` is IR and the draft compiles.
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
            let differences = match reference {
                Some(reference) if report.errors.is_empty() => {
                    trial.compare(&output, &join(reference))?
                }
                _ => Vec::new(),
            };
            Ok((report, differences))
        })
    }
}
