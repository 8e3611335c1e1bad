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
use crate::prune::{Selection, tidy};
use crate::source::{Origin, Source};
use crate::study::Study;
use crate::syntax::Token;
use crate::threads::{join, spawn, try_in_parallel};

/// One unused import can hide another, so a draft is tidied and tried again up to this many times.
const TIDY_LIMIT: usize = 2;

/// A failure comes with the index of the world that has it.
pub type Verdict<T> = std::result::Result<T, (usize, Failure)>;

pub struct Examiner<'a> {
    pub request: &'a Bundler<'a>,
    pub study: &'a Study<'a>,
    pub selection: &'a Selection<'a>,
    pub expansion: &'a Expansion,
    pub original: &'a Original<'a>,
    /// Whether the libraries are whole, so that there is nothing to tidy.
    pub is_whole: bool,
}

impl Examiner<'_> {
    /// Tidies the draft on the way.
    pub fn examine(&self, draft: &mut Draft) -> Result<Verdict<Verified>> {
        if !self.is_whole {
            match self.trials(draft, Product::Check)? {
                Ok(reports) => _ = self.tidy(draft, &reports)?,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        (self.study.program.progress)(Step::Verifying);
        let mut rounds = 0;
        loop {
            rounds += 1;
            match self.compare_and_verify(draft)? {
                Ok((reports, _)) if rounds <= TIDY_LIMIT && self.tidy(draft, &reports)? => {}
                verdict => return Ok(verdict.map(|(_, verified)| verified)),
            }
        }
    }

    pub fn trial<'d>(&'d self, draft: &'d Draft, view: usize) -> Trial<'d> {
        let program = self.study.program;
        Trial { program, draft, view: &self.study.views[view], edition: program.edition() }
    }

    /// Passes on what the program does in a world. Only the first has it from the untouched files.
    pub fn with_original<T>(
        &self,
        view: usize,
        work: impl FnOnce(&Behaviour) -> Result<T>,
    ) -> Result<T> {
        let (original, studied) = (self.original.get()?, &self.study.views[view]);
        let uncalled = studied.functions.iter().filter(|it| self.selection.is_lost_method(it.unit));
        let uncalled = &Vec::from_iter(uncalled.map(|function| name_of(&function.symbol, &[])));
        let lens = Lens { uncalled, ..Lens::of(self.study.program) };
        match view {
            0 if uncalled.is_empty() => work(&original.behaviour),
            0 => work(&Behaviour::of(&original.listings, lens)),
            _ => work(&Behaviour::of(&studied.listings, lens)),
        }
    }

    fn compare_and_verify(&self, draft: &Draft) -> Result<Verdict<(Vec<Report>, Verified)>> {
        let (program, libraries) = (self.study.program, self.study.views[0].chain.libraries());
        let verifier = Verifier { program, request: self.request, draft, libraries };
        std::thread::scope(|scope| {
            let building = spawn(scope, || verifier.build());
            match self.trials(draft, Product::Ir)? {
                Ok(reports) => {
                    let notes = verifier.check_limits();
                    let built = join(building)?;
                    Ok(Ok((reports, Verified { notes: notes?, ..built })))
                }
                // What the judge lacks is a better reason than that something differs.
                Err(failure @ (_, Failure::Differences(_))) => join(building).map(|_| Err(failure)),
                Err(failure) => Ok(Err(failure)),
            }
        })
    }

    fn trials(&self, draft: &Draft, product: Product) -> Result<Verdict<Vec<Report>>> {
        let views = Vec::from_iter(0..self.study.views.len());
        let outcomes = try_in_parallel(&views, |&view| {
            let trial = self.trial(draft, view);
            let (report, output) = trial.compile(product)?;
            let compare = |original: &Behaviour| trial.compare(&output, original);
            let has_ir = product == Product::Ir && report.errors.is_empty();
            Ok((report, if has_ir { self.with_original(view, compare)? } else { Vec::new() }))
        })?;
        let (reports, differences): (Vec<Report>, Vec<_>) = outcomes.into_iter().unzip();
        // Unused code need not compile in an imitated world. The errors of the others are mended at once.
        let judged = &reports[..if self.is_whole { 1 } else { reports.len() }];
        if let Some(view) = judged.iter().position(|report| !report.errors.is_empty()) {
            let errors = judged.iter().flat_map(|report| report.errors.clone());
            return Ok(Err((view, Failure::Errors(errors.collect()))));
        }
        let differing = differences.into_iter().enumerate().find(|(_, found)| !found.is_empty());
        Ok(differing.map_or(Ok(reports), |(view, found)| Err((view, Failure::Differences(found)))))
    }

    /// Returns whether anything was unused.
    fn tidy(&self, draft: &mut Draft, reports: &[Report]) -> Result<bool> {
        let Draft { source, libraries, files, .. } = draft;
        let may_edit = |source: &Source, tokens: &[Token], offset: usize| {
            let origin = source.origin(offset);
            origin == Origin::GLUE
                || self.expansion.generated.contains(&origin)
                || libraries.find(tokens).any(|(module, _)| module.span().contains(&offset))
        };
        if !self.is_whole
            && let Some(tidied) = tidy(source, reports, &may_edit, &self.selection.doubted, files)?
        {
            *source = format(self.study.program, &tidied, libraries, files)?;
            return Ok(true);
        }
        Ok(false)
    }
}
