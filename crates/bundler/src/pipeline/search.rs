//! The inner loop. It tries drafts until one passes. The first keeps only what is known to be used,
//! and after each failure the [`Ladder`] changes the next.

use super::caveats::Caveats;
use super::failed::Failed;
use super::fallback::{Candidate, Fallback, Rank};
use super::ladder::Ladder;
use super::review::{review_crates, review_draft};
use super::worlds::WorldFinder;
use crate::attempt_error::{AttemptError, AttemptResult};
use crate::check::{
    Checker, CompiledBundle, Failure, Forecast, Original, Verdict, check_pasted, check_written_out,
    distrust, doubts_on_functions, doubts_on_streams,
};
use crate::draft::Draft;
use crate::error::{Error, Problem, Result};
use crate::expand::Expansion;
use crate::load::LoadModes;
use crate::program::Program;
use crate::prune::{Extent, Selection};
use crate::request::Bundler;
use crate::study::{Study, WorldId};
use crate::threads::{join, spawn};
use crate::tools::Tools;
use cargo_metadata::Edition;
use ninebit_toolchain::digest;
use std::cmp::Reverse;
use std::collections::HashSet;

pub struct Search<'a> {
    pub request: &'a Bundler<'a>,
    pub tools: &'a Tools<'a>,
    pub original: &'a Original,
    pub forecast: &'a Forecast,
    pub expansion: &'a Expansion,
    pub modes: &'a LoadModes,
    pub fallback: &'a mut Fallback,
    pub state: State,
}

/// What the drafts so far have shown.
#[derive(Default)]
pub struct State {
    ladder: Ladder,
    worlds: WorldFinder,
    /// Whether [`check_pasted`] has seen the worlds as they are now.
    are_pastes_checked: bool,
    /// A [digest](Search::digest) of each draft that has been checked.
    checked: HashSet<u64>,
    /// The world in which the last draft failed.
    failing_world: Option<WorldId>,
    /// The first doubt about a draft that failed. If no draft passes, this explains it best.
    first_doubt: Option<Problem>,
}

/// A draft, with the doubts about it that needed no compiler.
struct Reviewed {
    draft: Draft,
    doubts: Vec<Problem>,
}

impl<'a> Search<'a> {
    pub fn run(mut self, study: &mut Study) -> AttemptResult<Candidate> {
        self.try_drafts(study).map_err(|error| match (error, self.state.first_doubt) {
            (AttemptError::Fatal(Error::Refused(_)), Some(doubt)) => Error::Refused(doubt).into(),
            (error, _) => error,
        })
    }

    fn try_drafts(&mut self, study: &mut Study) -> AttemptResult<Candidate> {
        loop {
            let selection = self.select(study)?;
            // This comes first, so that no world is compiled in vain.
            let crates_review = review_crates(&selection, self.modes);
            if crates_review.is_ok() {
                if let Some(new) = self.state.worlds.study_new(&selection, self.tools)? {
                    new.add_to(study);
                    (self.state.failing_world, self.state.are_pastes_checked) = (None, false);
                    continue;
                } else if !std::mem::replace(&mut self.state.are_pastes_checked, true) {
                    check_pasted(study, self.tools, self.expansion, &self.state.worlds.reached)?;
                }
            }
            self.prefer_edition_of_gaps(&selection)?;
            let reviewed = crates_review.and_then(|()| Ok(self.draft(&selection)?));
            if self.changes_plan_instead(study.program, &reviewed)? {
                continue;
            }
            let reviewed = reviewed?;
            if self.mends_libraries(&selection, &reviewed.draft)? {
                continue;
            }
            if let Some(candidate) = self.check(&selection, reviewed)? {
                return Ok(candidate);
            }
        }
    }

    fn select<'s>(&mut self, study: &'s Study) -> Result<Selection<'s>> {
        // Nothing is known of what the code uses in a likely world that could not be studied.
        if !self.request.prunes || !self.state.worlds.doubts().is_empty() {
            self.state.ladder.plan.widen_all(study.program, Extent::Everything);
        }
        Selection::of(study, &self.state.ladder.plan, &self.expansion.generated)
    }

    /// No lint moves a gap to another edition, and no trial compares it. So if the judge has the
    /// edition that a gap was written in, that edition is tried first.
    fn prefer_edition_of_gaps(&mut self, selection: &Selection) -> AttemptResult<()> {
        let (study, program) = (selection.study, selection.study.program);
        let is_better = |own: Edition| {
            own != program.edition && program.judge.is_some_and(|it| it.editions.contains(&own))
        };
        let mut gaps = selection.kept().filter(|&id| selection.facts(id).is_likely_gap);
        let gap = gaps.find(|gap| is_better(program.crates[gap.krate].edition()));
        let Some(gap) = gap.filter(|_| !self.fallback.editions.has_begun()) else { return Ok(()) };
        let krate = &program.crates[gap.krate];
        let origin = study.source(gap.krate).origin(selection.unit(gap).anchor);
        let cause =
            format!("this code of `{}` cannot be checked here in another", krate.package.name);
        self.fallback.note_edition(program.edition, Some(&study.files.problem(origin, cause, "")));
        let next = self.fallback.editions.advance(program, krate.edition());
        next.map_or(Ok(()), |edition| Err(AttemptError::NeedsEdition(edition)))
    }

    fn draft(&self, selection: &Selection) -> Result<Reviewed> {
        let header = self.request.header_lines(selection.study.program.edition);
        let draft = Draft::of(selection, self.expansion, &self.state.ladder.rewrites, &header)?;
        let doubts = [self.state.worlds.doubts(), review_draft(selection, &draft)?].concat();
        Ok(Reviewed { draft, doubts })
    }

    /// Returns true if the draft is not worth compiling, and the plan has been changed for another.
    fn changes_plan_instead(
        &mut self,
        program: &Program,
        reviewed: &AttemptResult<Reviewed>,
    ) -> AttemptResult<bool> {
        // An objection is a doubt or a refusal.
        let (has_objection, text) = match reviewed {
            Ok(Reviewed { draft, doubts }) => (!doubts.is_empty(), Some(&*draft.source().text)),
            Err(AttemptError::Fatal(Error::Refused(_))) => (true, None),
            Err(_) => return Ok(false),
        };
        // The objection or the size may be due to bodies that never run, so those go from now on.
        let is_large = text.is_some_and(|text| text.len() >= self.request.size_limit);
        if !self.state.ladder.plan.has_stubs && (has_objection || is_large) {
            self.tools.log.line("the draft is too large, in doubt or refused; the next has stubs");
            self.state.ladder.plan.has_stubs = true;
            return Ok(true);
        }
        // If widening a crate brings an objection, that is to code which nothing uses. And if widening
        // changes nothing, it cannot help. Either way the next suspect gets its turn.
        let had_doubt_before = reviewed.is_ok() && self.state.first_doubt.is_some();
        let is_objection_new = has_objection && !had_doubt_before;
        let is_repeat = text.is_some_and(|text| self.state.checked.contains(&self.digest(text)));
        if self.state.ladder.is_widening() && (is_objection_new || is_repeat) {
            self.state.ladder.widen_next(program, &self.tools.log, &mut self.fallback.editions)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Before the first draft is checked, puts back what its libraries lack by themselves, and returns
    /// whether there was any. That check is the same after most edits, and so comes from the cache.
    fn mends_libraries(&mut self, selection: &Selection, draft: &Draft) -> Result<bool> {
        let has_libraries = draft.text.libraries().next().is_some();
        if !(self.request.prunes && has_libraries && self.state.checked.is_empty()) {
            return Ok(false);
        }
        let (checker, libraries) = (self.checker(selection), draft.without_solution()?);
        let trial = checker.trial(&libraries, WorldId::FIRST);
        let errors = trial.cached_errors("to check its libraries alone")?;
        if errors.is_empty() {
            return Ok(false);
        }
        let failure = Failure::Errors(errors);
        let failed = Failed::new(&checker, &libraries, WorldId::FIRST, &failure);
        self.tools.log.line(format_args!("the libraries alone fail: {}", failed.reason.cause));
        Ok(self.state.ladder.climb_first_rung(&failed))
    }

    fn checker<'s>(&self, selection: &'s Selection) -> Checker<'s>
    where
        'a: 's,
    {
        let Search { request, tools, original, forecast, expansion, .. } = *self;
        Checker { request, tools, selection, expansion, original, forecast }
    }

    /// A crate that is kept whole is not tidied, so the same text may then get another verdict.
    fn digest(&self, text: &str) -> u64 {
        digest((text, self.state.ladder.is_trying_a_whole_crate()))
    }

    /// Returns the file if the search is over. Otherwise the ladder has been climbed.
    fn check(
        &mut self,
        selection: &Selection,
        Reviewed { mut draft, doubts }: Reviewed,
    ) -> AttemptResult<Option<Candidate>> {
        let Search { tools, original, modes, .. } = *self;
        let checker = &self.checker(selection);
        let is_first = self.state.checked.is_empty();
        self.state.checked.insert(self.digest(&draft.source().text));
        let name = format!("draft-{:08x}.rs", digest(&draft.source().text) >> 32);
        tools.log.line(format_args!("{name} has {} bytes", draft.source().text.len()));
        tools.log.keep(&name, &draft.source().text);

        let verdict = std::thread::scope(|scope| {
            let study = selection.study;
            let exact =
                is_first.then(|| spawn(scope, || check_written_out(study, tools, modes, original)));
            let verdict = checker.check(&mut draft, self.state.failing_world);
            exact.map_or(Ok(()), join).and(verdict.map_err(AttemptError::Fatal))
        })?;
        let (compiled, difference) = match verdict {
            Verdict::Passed(compiled) => (compiled, None),
            // A doubt explains the difference, and no other draft would be without that doubt.
            Verdict::Failed { world, failure, compiled: Some(compiled) }
                if !doubts.is_empty() || !compiled.doubts.is_empty() =>
            {
                (compiled, Some(checker.trial(&draft, world).explain(&failure)))
            }
            Verdict::Failed { world, failure, compiled } => {
                self.state.failing_world = Some(world);
                self.state.first_doubt =
                    self.state.first_doubt.take().or(doubts.into_iter().next());
                self.after_failure(checker, draft, world, &failure, compiled, &name)?;
                return Ok(None);
            }
        };
        self.state.ladder.keep_widened();
        let mut candidate = self.candidate(selection, draft, compiled, doubts);
        candidate.caveats.doubts.extend(difference);
        tools
            .log
            .line(format_args!("{name} is taken (doubts: {})", candidate.caveats.doubts.len()));
        Ok(Some(candidate))
    }

    /// Climbs the ladder. A draft that has `compiled` is kept, in case no better one comes.
    fn after_failure(
        &mut self,
        checker: &Checker,
        draft: Draft,
        world: WorldId,
        failure: &Failure,
        compiled: Option<CompiledBundle>,
        name: &str,
    ) -> AttemptResult<()> {
        let failed = Failed::new(checker, &draft, world, failure);
        self.tools.log.line(format_args!("{name} fails: {}", failed.reason.cause));
        let rewrites = Reverse(self.state.ladder.rewrites.0.len());
        let climbed = self.state.ladder.climb(&failed, self.modes, &mut self.fallback.editions);
        let by_edition = self.state.ladder.edition_problem.clone();
        self.fallback.note_edition(failed.trial.edition, by_edition.as_ref());
        if let (Failure::Differences(all), Some(compiled)) = (failure, compiled) {
            let rank =
                Rank { differences: all.len(), rewrites, is_unexplained: by_edition.is_none() };
            let mut doubts = vec![by_edition.unwrap_or(failed.reason)];
            doubts.extend(failed.trial.explain_further(all));
            let candidate = self.candidate(checker.selection, draft, compiled, doubts);
            self.fallback.offer(candidate, rank);
        }
        climbed
    }

    fn candidate(
        &self,
        selection: &Selection,
        draft: Draft,
        compiled: CompiledBundle,
        doubts: Vec<Problem>,
    ) -> Candidate {
        let mut caveats =
            Caveats { doubts, warnings: draft.warnings(), notes: self.state.worlds.notes() };
        caveats.doubts.extend(doubts_on_streams(selection, self.request.is_interactive));
        caveats.doubts.extend(doubts_on_functions(selection.study, &draft));
        if let Some((note, doubt)) = distrust(selection.study.program, &draft) {
            caveats.notes.push(note);
            caveats.doubts.extend(doubt);
        }
        caveats.add_gaps(&draft, selection.study);
        caveats.add_shortfalls(selection, &self.state.ladder.widened, self.modes);
        let (study, program) = (selection.study, selection.study.program);
        Candidate::new(study.source(program.binary()), draft, compiled, program.edition, caveats)
    }
}
