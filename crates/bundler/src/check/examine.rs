//! Puts one draft through its trials in all the worlds, and through the judge's compiler.

use super::original::Original;
use super::trial::{Failure, Trial};
use super::verify::{Verified, Verifier};
use crate::bundler::{Bundler, Step};
use crate::compare::{Behaviour, Lens, name_of};
use crate::compiler::{Product, Report};
use crate::draft::Draft;
use crate::error::Result;
use crate::expand::Expansion;
use crate::format::format;
use crate::prune::{Scope, Selection, tidy};
use crate::source::{Origin, Source};
use crate::study::Study;
use crate::syntax::Token;
use crate::threads::{join, spawn, try_in_parallel};

/// One unused import can hide another, so a draft is tidied and tried again up to this many times.
const TIDY_LIMIT: usize = 2;

pub struct Examiner<'a> {
    request: &'a Bundler<'a>,
    pub study: &'a Study<'a>,
    pub selection: &'a Selection<'a>,
    expansion: &'a Expansion,
    original: &'a Original,
    /// The methods that only filled a vtable, and that the selection is without.
    uncalled: Vec<String>,
}

#[derive(Default)]
pub struct Verdict {
    /// The file, if it compiles.
    pub verified: Option<Verified>,
    pub failure: Option<Failing>,
}

/// A failure, after the index of the world that has it.
type Failing = (usize, Failure);

impl<'a> Examiner<'a> {
    pub fn new(
        request: &'a Bundler,
        study: &'a Study,
        selection: &'a Selection,
        expansion: &'a Expansion,
        original: &'a Original,
    ) -> Examiner<'a> {
        let functions = study.views.iter().flat_map(|view| &view.functions);
        let lost = functions.filter(|function| selection.is_lost_method(function.unit));
        let uncalled = lost.map(|function| name_of(&function.symbol, &[])).collect();
        Examiner { request, study, selection, expansion, original, uncalled }
    }

    /// Tidies the draft on the way. The `suspect` world is tried first and alone, since the draft
    /// before this one failed there.
    pub fn examine(&self, draft: &mut Draft, suspect: Option<usize>) -> Result<Verdict> {
        let failed = |failure| Ok(Verdict { verified: None, failure: Some(failure) });
        let views = Vec::from_iter(0..self.study.views.len());
        if self.request.prunes {
            let mut reports = Vec::new();
            let (first, rest): (Vec<_>, Vec<_>) =
                views.iter().partition(|&&it| Some(it) == suspect);
            for views in [first, rest] {
                match self.trials(draft, &views, Product::Check)? {
                    (_, Some(failure)) => return failed(failure),
                    (more, None) => reports.extend(more),
                }
            }
            self.tidy(draft, &reports)?;
        }
        (self.study.program.progress)(Step::Verifying);
        let mut rounds = 0;
        loop {
            rounds += 1;
            let (reports, verdict) = self.compare_and_verify(draft, &views)?;
            if verdict.failure.is_some() || rounds > TIDY_LIMIT || !self.tidy(draft, &reports)? {
                return Ok(verdict);
            }
        }
    }

    pub fn trial<'d>(&'d self, draft: &'d Draft, view: usize) -> Trial<'d> {
        let (program, view) = (self.study.program, &self.study.views[view]);
        Trial { program, draft, view, edition: program.edition, lens: self.lens() }
    }

    /// What the program does in a world. Only the first has it from the untouched files.
    pub fn behaviour(&self, view: usize) -> Result<Behaviour> {
        let listings = match view {
            0 => &self.original.get(self.study.program)?.listings,
            _ => &self.study.views[view].listings,
        };
        Ok(Behaviour::of(listings, self.lens()))
    }

    fn lens(&self) -> Lens<'_> {
        let program = self.study.program;
        let has_unsafe =
            self.selection.mentioned.contains("unsafe") || program.provided().next().is_some();
        Lens { renames: &[], uncalled: &self.uncalled, has_unsafe }
    }

    fn compare_and_verify(&self, draft: &Draft, views: &[usize]) -> Result<(Vec<Report>, Verdict)> {
        let (program, libraries) = (self.study.program, self.study.views[0].chain.libraries());
        let verifier = Verifier { program, request: self.request, draft, libraries };
        std::thread::scope(|scope| {
            let building = spawn(scope, || verifier.build());
            let (reports, failure) = self.trials(draft, views, Product::Ir)?;
            if let Some((_, Failure::Errors(_))) = failure {
                return Ok((reports, Verdict { verified: None, failure }));
            }
            let untried_rust = verifier.check_limits();
            let built = join(building)?;
            let verified = Some(Verified { untried_rust: untried_rust?, ..built });
            Ok((reports, Verdict { verified, failure }))
        })
    }

    /// The reports of the worlds, and the failure of the first that has one.
    fn trials(
        &self,
        draft: &Draft,
        views: &[usize],
        product: Product,
    ) -> Result<(Vec<Report>, Option<Failing>)> {
        let outcomes = try_in_parallel(views, |&view| {
            let trial = self.trial(draft, view);
            std::thread::scope(|scope| {
                let original =
                    (product == Product::Ir).then(|| spawn(scope, || self.behaviour(view)));
                let (report, output) = trial.compile(product)?;
                let differences = match original.filter(|_| report.errors.is_empty()) {
                    Some(original) => trial.compare(&output, &join(original)?)?,
                    None => Vec::new(),
                };
                Ok((report, differences))
            })
        })?;
        let (reports, differences): (Vec<Report>, Vec<_>) = outcomes.into_iter().unzip();
        // Unused code need not compile in an imitated world. The errors of the others are mended at once.
        let judged = &reports[..if self.request.prunes { reports.len() } else { 1 }];
        let failure = match judged.iter().position(|report| !report.errors.is_empty()) {
            Some(index) => {
                let errors = judged.iter().flat_map(|report| report.errors.clone());
                Some((views[index], Failure::Errors(errors.collect())))
            }
            None => {
                let mut found = views.iter().zip(differences).filter(|(_, it)| !it.is_empty());
                found.next().map(|(&view, differences)| (view, Failure::Differences(differences)))
            }
        };
        Ok((reports, failure))
    }

    /// Returns whether anything was unused.
    fn tidy(&self, draft: &mut Draft, reports: &[Report]) -> Result<bool> {
        let Draft { source, libraries, files, .. } = draft;
        let is_pruned = |krate| self.selection.plan.scope(krate) < Scope::Everything;
        let may_edit = |source: &Source, tokens: &[Token], offset: usize| {
            let origin = source.origin(offset);
            origin == Origin::GLUE
                || self.expansion.generated.contains(&origin)
                || libraries.owner(tokens, offset).is_some_and(is_pruned)
        };
        if self.request.prunes
            && let Some(tidied) = tidy(source, reports, &may_edit, &self.selection.doubted, files)?
        {
            *source = format(self.study.program, &tidied, libraries, files)?;
            return Ok(true);
        }
        Ok(false)
    }
}
