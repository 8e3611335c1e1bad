//! Tries drafts until one passes: the smallest first, and then as the [`Ladder`] changes it.

use super::caveats::{Caveats, shortfalls};
use super::explore::Explorer;
use super::failed::Failed;
use super::ladder::Ladder;
use super::review::{review_crates, review_draft};
use super::standing::{Found, Rank, Standing};
use crate::bundler::Bundler;
use crate::check::{Examiner, Failure, Original, Verdict, Verified, check_written_out};
use crate::compiler::digest;
use crate::draft::Draft;
use crate::error::{Attempt, Error, Problem, Result, Setback};
use crate::expand::Expansion;
use crate::load::Manner;
use crate::prune::{Scope, Selection};
use crate::study::Study;
use crate::threads::{join, spawn};
use cargo_metadata::Edition;
use std::cmp::Reverse;
use std::collections::HashSet;

pub struct Search<'a> {
    request: &'a Bundler<'a>,
    original: &'a Original,
    expansion: &'a Expansion,
    manners: &'a [Manner],
    standing: &'a mut Standing,
    ladder: Ladder,
    explorer: Explorer,
    /// A digest of each draft that has been examined.
    examined: HashSet<u64>,
    /// The world in which the last one failed.
    failing_view: Option<usize>,
    /// The first doubt about a draft that did not compile, which explains that best.
    doubt: Option<Problem>,
}

impl<'a> Search<'a> {
    pub fn new(
        request: &'a Bundler,
        original: &'a Original,
        expansion: &'a Expansion,
        manners: &'a [Manner],
        standing: &'a mut Standing,
    ) -> Search<'a> {
        let (ladder, explorer, examined, failing_view, doubt) = Default::default();
        Search {
            request,
            original,
            expansion,
            manners,
            standing,
            ladder,
            explorer,
            examined,
            failing_view,
            doubt,
        }
    }

    pub fn run(&mut self, study: &mut Study) -> Attempt<Found> {
        self.try_drafts(study).map_err(|setback| match (setback, self.doubt.take()) {
            (Setback::Final(Error::Refused(_)), Some(doubt)) => Error::Refused(doubt).into(),
            (setback, _) => setback,
        })
    }

    fn try_drafts(&mut self, study: &mut Study) -> Attempt<Found> {
        loop {
            let selection = self.select(study)?;
            // Before a world is compiled in vain.
            let reviewed = review_crates(study, &selection, self.manners);
            if reviewed.is_ok() {
                let worlds = self.explorer.new_worlds(study, &selection)?;
                if !worlds.is_empty() {
                    self.explorer.study(study, worlds)?;
                    self.failing_view = None;
                    continue;
                }
            }
            self.prefer_edition_of_gaps(study, &selection)?;
            let drafted = reviewed.and_then(|()| Ok(self.draft(study, &selection)?));
            if let Some((draft, doubts)) = self.admit(study, drafted)?
                && let Some(found) = self.examine(study, &selection, draft, doubts)?
            {
                return Ok(found);
            }
        }
    }

    fn select<'s>(&mut self, study: &'s Study) -> Result<Selection<'s>> {
        // Nothing is known of what the code uses in a world that could not be studied.
        if !self.request.prunes || self.explorer.left_out.iter().any(|world| world.is_likely) {
            for krate in 0..study.sources.len() {
                self.ladder.plan.widen(krate, Scope::Everything);
            }
        }
        Selection::of(study, &self.ladder.plan, &self.expansion.generated)
    }

    /// No lint moves a gap to another edition and no trial compares it, so its own is tried first.
    fn prefer_edition_of_gaps(&mut self, study: &Study, selection: &Selection) -> Attempt<()> {
        let program = study.program;
        let mut gaps = selection.kept().filter(|&id| selection.facts(id).is_likely_gap);
        let is_better = |own: Edition| {
            own != program.edition && program.judge.is_some_and(|it| it.editions.contains(&own))
        };
        let gap = gaps.find(|gap| is_better(program.crates[gap.krate].edition()));
        let Some(gap) = gap.filter(|_| !self.standing.editions.has_begun()) else { return Ok(()) };
        let krate = &program.crates[gap.krate];
        let origin = study.sources[gap.krate].origin(selection.unit(gap).anchor);
        let cause =
            format!("this code of `{}` cannot be checked here in another", krate.package.name);
        self.standing.note_edition(program.edition, Some(&study.files.problem(origin, cause, "")));
        let next = self.standing.editions.next(program, krate.edition());
        next.map_or(Ok(()), |edition| Err(Setback::Edition(edition)))
    }

    /// The draft, and the doubts that need no compiler.
    fn draft(&self, study: &Study, selection: &Selection) -> Result<(Draft, Vec<Problem>)> {
        let header = self.request.header_lines(study.program.edition);
        let draft = Draft::of(study, selection, self.expansion, &self.ladder.rewrites, &header)?;
        let likely = self.explorer.left_out.iter().filter(|world| world.is_likely);
        let mut doubts = Vec::from_iter(likely.map(|world| world.problem.clone()));
        doubts.extend(review_draft(study, selection, &draft)?);
        Ok((draft, doubts))
    }

    /// Passes the draft on, unless it is not worth compiling and the plan has changed instead.
    fn admit(
        &mut self,
        study: &Study,
        drafted: Attempt<(Draft, Vec<Problem>)>,
    ) -> Attempt<Option<(Draft, Vec<Problem>)>> {
        let (has_objection, text) = match &drafted {
            Ok((draft, doubts)) => (!doubts.is_empty(), &*draft.source.text),
            Err(Setback::Final(Error::Refused(_))) => (true, ""),
            Err(_) => return drafted.map(Some),
        };
        // A body that never runs is no reason to be refused, or to pass the judge's limit.
        if !self.ladder.plan.has_stubs && (has_objection || text.len() >= self.request.size_limit) {
            self.ladder.plan.has_stubs = true;
            return Ok(None);
        }
        // A new objection to a coarser draft is to code that nothing uses.
        let is_objection_new = has_objection && (self.doubt.is_none() || drafted.is_err());
        if self.ladder.is_coarsening()
            && (is_objection_new || self.examined.contains(&self.digest(text)))
        {
            self.ladder.coarsen(study.program, &mut self.standing.editions)?;
            return Ok(None);
        }
        drafted.map(Some)
    }

    /// A whole crate is not tidied, so the same text may then end otherwise.
    fn digest(&self, text: &str) -> u64 {
        digest((text, self.ladder.is_at_last_resort()))
    }

    /// Returns the file if the search is over. Otherwise the ladder has been climbed.
    fn examine(
        &mut self,
        study: &Study,
        selection: &Selection,
        mut draft: Draft,
        mut doubts: Vec<Problem>,
    ) -> Attempt<Option<Found>> {
        let Search { request, original, expansion, manners, failing_view, .. } = *self;
        let examiner = &Examiner::new(request, study, selection, expansion, original);
        let is_first = self.examined.is_empty();
        self.examined.insert(self.digest(&draft.source.text));
        let Verdict { verified, failure } = std::thread::scope(|scope| {
            let checking =
                is_first.then(|| spawn(scope, || check_written_out(study, manners, original)));
            let verdict = examiner.examine(&mut draft, failing_view);
            checking.map_or(Ok(()), join).and(verdict.map_err(Setback::Final))
        })?;
        doubts.extend(verified.iter().flat_map(|verified| verified.doubts.clone()));

        let ((view, failure), verified) = match (failure, verified) {
            (Some(failure), verified) if verified.is_none() || doubts.is_empty() => {
                (failure, verified)
            }
            // A doubt explains a difference, which no other draft would then be without.
            (failure, verified) => {
                let explain = |(view, failure)| examiner.trial(&draft, view).explain(&failure);
                doubts.extend(failure.map(explain));
                self.ladder.settle();
                return Ok(verified
                    .map(|it| self.found(study, selection, draft, it, doubts))
                    .transpose()?);
            }
        };
        self.failing_view = Some(view);
        let rewrites = Reverse(self.ladder.rewrites.0.len());
        let failed = Failed::new(examiner, &draft, view, &failure)?;
        let climbed = self.ladder.climb(&failed, manners, &mut self.standing.editions);
        let by_edition = self.ladder.edition_problem.as_ref();
        self.standing.note_edition(study.program.edition, by_edition);
        if let (Failure::Differences(all), Some(verified)) = (&failure, verified) {
            let trial = examiner.trial(&draft, view);
            let mut doubts = vec![by_edition.cloned().unwrap_or_else(|| trial.explain(&failure))];
            doubts.extend(trial.explain_further(all));
            let found = self.found(study, selection, draft, verified, doubts)?;
            let is_unexplained = by_edition.is_none();
            self.standing.offer(found, Rank { differences: all.len(), rewrites, is_unexplained });
        }
        self.doubt = self.doubt.take().or(doubts.into_iter().next());
        climbed.map(|()| None)
    }

    fn found(
        &self,
        study: &Study,
        selection: &Selection,
        draft: Draft,
        verified: Verified,
        doubts: Vec<Problem>,
    ) -> Result<Found> {
        let Caveats { mut warnings, mut notes } =
            Caveats::of(&draft, study, &self.explorer.left_out)?;
        warnings.extend(verified.warnings.clone());
        notes.extend(shortfalls(study, selection, &self.ladder.reasons, self.manners));
        Ok(Found { draft, verified, edition: study.program.edition, doubts, warnings, notes })
    }
}
