//! The ladder: what is changed after a draft has failed. The first rung that applies is taken.
//!
//! 1. The bodies and impls that the errors name are put back.
//! 2. A crate that the judge has is inlined, if it must share a type with an inlined one.
//! 3. If an edition is the cause, the judge's other editions are tried, and then rewrites.
//! 4. One crate keeps all its impls, then what may hide one, and then all its code.
//! 5. The crate with the failing code keeps its macro calls as they were written.
//!
//! Rungs 2 and 5, and another edition, change what is studied, and so end the attempt.

use super::coarsen::Coarsening;
use super::failed::{EditionCause, Failed};
use crate::check::Failure;
use crate::edition::{Choice, Rewrites};
use crate::error::{Attempt, Error, Problem, Setback};
use crate::load::Manner;
use crate::program::Program;
use crate::prune::{Plan, Scope, mend};
use cargo_metadata::Edition;
use std::path::PathBuf;

/// After this many drafts that lack an impl, no more are guessed at.
const MEND_LIMIT: usize = 12;

#[derive(Default)]
pub struct Ladder {
    pub plan: Plan,
    pub rewrites: Rewrites,
    /// For each crate that keeps more than is used, why.
    pub reasons: Vec<(usize, Problem)>,
    /// What the user is told of the last failure, if an edition is its cause.
    pub edition_problem: Option<Problem>,
    mends: usize,
    /// The fourth rung, with what is left if no crate helps.
    coarsening: Option<(Coarsening, LastRung)>,
    rewritten: Option<Rewritten>,
}

/// The failure that the last step met with rewrites.
struct Rewritten {
    own: Edition,
    had_compiled: bool,
    place: Option<(PathBuf, usize)>,
}

#[derive(Clone, Copy)]
enum LastRung {
    /// For code of this edition, which could not be ruled out as the cause.
    OtherEdition(Edition),
    KeepCalls(usize),
    Refuse,
}

impl Ladder {
    pub fn climb(
        &mut self,
        failed: &Failed,
        manners: &[Manner],
        editions: &mut Choice,
    ) -> Attempt<()> {
        let program = failed.examiner.study.program;
        if let (Some(rewritten), Failure::Errors(_)) = (self.rewritten.take(), failed.failure)
            && (rewritten.had_compiled || rewritten.place == failed.reason.place)
        {
            // The rewrite does not compile, so what it was to mend stays.
            return Err(self.other_edition(editions.next(program, rewritten.own), &failed.reason));
        } else if failed.failure.needs_nightly() {
            return Err(Error::Refused(failed.reason.clone()).into());
        }
        // The errors of a let chain name nothing to put back, whatever their words suggest.
        let evident = failed.evident_edition(&self.rewrites);
        if evident.is_none() {
            if self.put_back(failed) {
                return Ok(());
            } else if let Some(krate) = failed.shared_crate() {
                return Err(Setback::Shared(krate));
            }
        }

        let coarsening = self.coarsening.as_ref().map(|(coarsening, _)| coarsening);
        let is_same_failure = coarsening.is_some_and(|it| it.reason == failed.reason);
        let is_new_failure = !is_same_failure && !self.is_at_last_resort();
        // Tidying may have hidden an edition's part, so that is looked for again in the whole crate.
        let is_untidied =
            coarsening.is_some_and(|it| it.current == Some((failed.owner, Scope::Everything)));
        let mut possible_edition = None;
        if is_new_failure || (is_same_failure && is_untidied) {
            let cause = match evident {
                Some(cause) => Some(cause),
                None => failed.tested_edition(&self.rewrites)?,
            };
            self.edition_problem = cause.as_ref().map(|cause| cause.problem.clone());
            match cause {
                Some(cause) if cause.is_sure => return self.suit_edition(failed, cause, editions),
                cause => possible_edition = cause.map(|cause| cause.own),
            }
        }

        if is_new_failure {
            let last = match (possible_edition, &manners[failed.owner]) {
                (Some(own), _) => LastRung::OtherEdition(own),
                (None, Manner::Expanded) => LastRung::KeepCalls(failed.owner),
                (None, _) => LastRung::Refuse,
            };
            self.settle();
            let coarsening = Coarsening::new(failed.reason.clone(), &self.plan, &failed.suspects());
            self.coarsening = Some((coarsening, last));
        }
        self.coarsen(program, editions)
    }

    /// The first rung. Returns whether there was anything to put back.
    fn put_back(&mut self, Failed { examiner, draft, failure, .. }: &Failed) -> bool {
        let Failure::Errors(errors) = failure else { return false };
        let bodies = draft.stubs.reached(errors);
        if !bodies.is_empty() {
            self.plan.restored_bodies.extend(bodies);
            return true;
        } else if self.mends == MEND_LIMIT {
            return false;
        }
        let known = self.plan.restored.len();
        self.plan.restored.extend(mend(examiner.selection, errors));
        let is_mended = self.plan.restored.len() > known;
        self.mends += usize::from(is_mended);
        is_mended
    }

    /// The third rung.
    fn suit_edition(
        &mut self,
        failed: &Failed,
        cause: EditionCause,
        editions: &mut Choice,
    ) -> Attempt<()> {
        let program = failed.examiner.study.program;
        while !editions.may_rewrite || cause.sites.is_empty() {
            let next = editions.next(program, cause.own);
            if next != Some(program.edition) {
                return Err(self.other_edition(next, &failed.reason));
            }
        }
        let had_compiled = matches!(failed.failure, Failure::Differences(_));
        self.rewritten =
            Some(Rewritten { own: cause.own, had_compiled, place: failed.reason.place.clone() });
        self.rewrites.0.extend(cause.sites.into_iter().map(|site| (site.origin, site.rewrite)));
        Ok(())
    }

    /// Goes on to the fourth rung's next suspect, if that rung has been reached.
    pub fn coarsen(&mut self, program: &Program, editions: &mut Choice) -> Attempt<()> {
        let Some((coarsening, last)) = &mut self.coarsening else { return Ok(()) };
        if let Some(plan) = coarsening.next() {
            self.plan = Plan { has_stubs: self.plan.has_stubs, ..plan };
            return Ok(());
        }
        let reason = coarsening.reason.clone();
        Err(match *last {
            LastRung::OtherEdition(own) => self.other_edition(editions.next(program, own), &reason),
            LastRung::KeepCalls(krate) => Setback::Crate(krate, reason),
            LastRung::Refuse => Error::Refused(reason).into(),
        })
    }

    pub fn is_coarsening(&self) -> bool {
        self.coarsening.is_some()
    }

    /// Whether a crate is whole on trial, so that a failure may only be about its unused code.
    pub fn is_at_last_resort(&self) -> bool {
        let current = self.coarsening.as_ref().and_then(|(coarsening, _)| coarsening.current);
        current.is_some_and(|(_, scope)| scope == Scope::Everything)
    }

    /// Takes the crate that is being coarsened to have helped.
    pub fn settle(&mut self) {
        let Some((Coarsening { current, reason, .. }, _)) = self.coarsening.take() else { return };
        self.reasons.extend(current.map(|(krate, _)| (krate, reason)));
    }

    fn other_edition(&self, next: Option<Edition>, reason: &Problem) -> Setback {
        let refusal =
            || Error::Refused(self.edition_problem.as_ref().unwrap_or(reason).clone()).into();
        next.map_or_else(refusal, Setback::Edition)
    }
}
