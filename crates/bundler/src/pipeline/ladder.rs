//! The ladder: what is changed after a draft has failed. The first rung that applies is taken.
//!
//! 1. The bodies and impls that the errors name are put back.
//! 2. A crate that the judge has is inlined, if it must share a type with an inlined one.
//! 3. If an edition is the cause, the judge's other editions are tried, and then rewrites.
//! 4. One crate keeps all its impls, or all its code.
//! 5. The crate with the failing code keeps its macro calls as they were written.
//!
//! Rungs 2 and 5, and another edition, change what is studied, and so end the attempt.

use super::coarsen::Coarsening;
use crate::check::{Blame, Examiner, Failure};
use crate::draft::Draft;
use crate::edition::{Choice, Rewrites, Site, Sites};
use crate::error::{Attempt, Error, Problem, Setback};
use crate::load::Manner;
use crate::program::Program;
use crate::prune::{Plan, Scope, mend};
use crate::source::words;
use crate::study::{Id, Role};
use cargo_metadata::Edition;
use std::collections::HashSet;

/// After this many drafts that lack an impl or a body, the first rung is left out.
const MEND_LIMIT: usize = 12;

#[derive(Default)]
pub struct Ladder {
    pub plan: Plan,
    pub rewrites: Rewrites,
    /// For each crate that keeps more than is used, why.
    pub reasons: Vec<(usize, Problem)>,
    /// What the user is told of the last failure, if it stays.
    problem: Option<Problem>,
    /// Whether that is an edition's doing.
    is_editions: bool,
    mends: usize,
    coarsening: Option<(Coarsening, LastRung)>,
    /// The edition whose code was just rewritten in a draft that compiled.
    rewritten: Option<Edition>,
}

/// What is left once no crate's coarsening has helped.
#[derive(Clone, Copy)]
enum LastRung {
    OtherEdition(Edition),
    KeepCalls(usize),
    None,
}

/// A draft that has failed.
pub struct Failed<'a> {
    pub examiner: &'a Examiner<'a>,
    pub draft: &'a Draft,
    pub view: usize,
    pub failure: &'a Failure,
    pub manners: &'a [Manner],
}

impl Ladder {
    pub fn climb(&mut self, failed: &Failed, editions: &mut Choice) -> Attempt<()> {
        let Failed { examiner, draft, view, failure, .. } = *failed;
        let (program, trial) = (examiner.study.program, examiner.trial(draft, view));
        let reason = trial.explain(failure);
        if let (Some(own), Failure::Errors(_)) = (self.rewritten.take(), failure) {
            // The rewrite does not compile, so what it was to mend stays.
            return Err(self.other_edition(editions.next(program, own)));
        } else if failure.needs_nightly() {
            return Err(Error::Refused(reason).into());
        }
        let sites = Sites::of(program, draft)?;
        let evident = match failure {
            Failure::Errors(errors) => sites.for_errors(errors, &self.rewrites),
            Failure::Differences(all) => sites.for_differences(all, &self.rewrites),
        };
        if evident.is_empty() {
            if self.put_back(failed) {
                return Ok(());
            } else if let Some(krate) = shared_crate(failed) {
                return Err(Setback::Shared(krate));
            }
        }

        let owner = sites.owner(trial.offset(failure).unwrap_or(0));
        let coarsening = self.coarsening.as_ref().map(|(coarsening, _)| coarsening);
        let is_unchanged = coarsening.is_some_and(|it| it.reason == reason);
        // Tidying may have hidden an edition's part, so that is looked for again in the whole crate.
        let is_whole = coarsening.is_some_and(|it| it.current == Some((owner, Scope::Everything)));
        let goes_on = is_unchanged || self.is_at_last_resort();
        let blame = match evident.first() {
            _ if goes_on && !(is_unchanged && is_whole) => None,
            Some(site) => Some(Blame { krate: site.krate, is_sure: true, is_cure: false }),
            None => trial.blame_edition(failure, owner, || examiner.behaviour(view))?,
        };
        let own = blame.map(|blame| program.crates[blame.krate].edition());
        if blame.is_some() || !goes_on {
            let by_edition = blame.map(|blame| trial.explain_by_edition(failure, blame, &sites));
            (self.is_editions, self.problem) =
                (blame.is_some(), by_edition.or(Some(reason.clone())));
        }
        if let Some((blame, own)) = blame.zip(own) {
            let found = match failure {
                _ if !evident.is_empty() => evident,
                Failure::Errors(errors) => sites.fixes(errors, &self.rewrites),
                Failure::Differences(all) => sites.borrowing_iterators(&all[0], &self.rewrites),
            };
            if blame.is_sure || !found.is_empty() {
                self.rewritten = matches!(failure, Failure::Differences(_)).then_some(own);
                return self.suit_edition(program, own, found, editions);
            }
        }

        if !goes_on {
            let last = match (own, &failed.manners[owner]) {
                (Some(own), _) => LastRung::OtherEdition(own),
                (None, Manner::Expanded) => LastRung::KeepCalls(owner),
                (None, _) => LastRung::None,
            };
            self.settle();
            self.coarsening =
                Some((Coarsening::new(reason, &self.plan, &suspects(failed, owner)), last));
        }
        self.coarsen(program, editions)
    }

    /// The third rung, for code of edition `own` with these `sites` to rewrite.
    fn suit_edition(
        &mut self,
        program: &Program,
        own: Edition,
        sites: Vec<Site>,
        editions: &mut Choice,
    ) -> Attempt<()> {
        while !editions.may_rewrite || sites.is_empty() {
            let next = editions.next(program, own);
            if next != Some(program.edition) {
                return Err(self.other_edition(next));
            }
        }
        self.rewrites.0.extend(sites.into_iter().map(|site| (site.origin, site.rewrite)));
        Ok(())
    }

    /// Whether a crate is whole on trial, so that a failure may only be about its unused code.
    pub fn is_at_last_resort(&self) -> bool {
        self.coarsening.as_ref().is_some_and(|(coarsening, _)| coarsening.is_last_resort())
    }

    /// What the user is told of the last failure, if an edition is its cause.
    pub fn edition_problem(&self) -> Option<&Problem> {
        self.problem.as_ref().filter(|_| self.is_editions)
    }

    pub fn is_coarsening(&self) -> bool {
        self.coarsening.is_some()
    }

    /// Takes the crate that is being coarsened to have helped.
    pub fn settle(&mut self) {
        if let Some((Coarsening { current: Some((krate, _)), reason, .. }, _)) =
            self.coarsening.take()
        {
            self.reasons.push((krate, reason));
        }
    }

    /// Goes on to the next suspect.
    pub fn coarsen(&mut self, program: &Program, editions: &mut Choice) -> Attempt<()> {
        let Some((coarsening, last)) = &mut self.coarsening else { return Err(self.refusal()) };
        match (coarsening.next(), *last) {
            (Some(plan), _) => self.plan = Plan { has_stubs: self.plan.has_stubs, ..plan },
            (None, LastRung::OtherEdition(own)) => {
                return Err(self.other_edition(editions.next(program, own)));
            }
            (None, LastRung::KeepCalls(krate)) => {
                return Err(Setback::Crate(krate, coarsening.reason.clone()));
            }
            (None, LastRung::None) => return Err(self.refusal()),
        }
        Ok(())
    }

    /// Returns whether there was anything to put back.
    fn put_back(&mut self, Failed { examiner, draft, failure, .. }: &Failed) -> bool {
        let (Failure::Errors(errors), ..MEND_LIMIT) = (failure, self.mends) else { return false };
        let bodies = draft.stubs.reached(errors);
        let units =
            if bodies.is_empty() { mend(examiner.selection, errors) } else { Default::default() };
        let is_new = !bodies.is_empty() || !units.is_subset(&self.plan.restored);
        self.plan.restored_bodies.extend(bodies);
        self.plan.restored.extend(units);
        self.mends += usize::from(is_new);
        is_new
    }

    fn other_edition(&self, next: Option<Edition>) -> Setback {
        next.map_or_else(|| self.refusal(), Setback::Edition)
    }

    fn refusal(&self) -> Setback {
        Error::Refused(self.problem.clone().expect("a failure is explained first")).into()
    }
}

/// The crates that have a trait or a type of a name that the failure mentions.
fn named_crates(Failed { examiner, failure, .. }: &Failed) -> Vec<usize> {
    let text = match failure {
        Failure::Errors(errors) => format!("{} {}", errors[0].message, errors[0].details),
        Failure::Differences(all) => all[0].function.clone(),
    };
    let (words, selection): (HashSet<&str>, _) = (words(&text).collect(), examiner.selection);
    let is_named = |id: &Id| {
        let unit = selection.unit(*id);
        let is_method =
            selection.parent(*id).is_some_and(|it| selection.unit(it).role == Role::Trait);
        (is_method || matches!(unit.role, Role::Trait | Role::Data)) && words.contains(&*unit.name)
    };
    let mut crates = Vec::from_iter(selection.kept().filter(is_named).map(|id| id.krate));
    crates.dedup();
    crates
}

/// An inlined crate that the errors are about, and that one of the judge's crates depends on too.
fn shared_crate(failed: &Failed) -> Option<usize> {
    let program = failed.examiner.study.program;
    let is_error = matches!(failed.failure, Failure::Errors(_));
    let is_shared = |&krate: &usize| is_error && program.is_judges(krate);
    named_crates(failed).into_iter().find(is_shared)
}

/// The crates whose pruning may be the cause, the likeliest first.
fn suspects(failed: &Failed, owner: usize) -> Vec<usize> {
    let Examiner { study, selection, .. } = failed.examiner;
    let below = study.program.crates[owner].below.iter().rev().copied();
    let mut seen = HashSet::new();
    let all = named_crates(failed).into_iter().chain([owner]).chain(below);
    let may_keep_more = |&krate: &usize| {
        selection.crates.contains_key(&krate) && selection.plan.scope(krate) < Scope::Everything
    };
    all.filter(may_keep_more).filter(|&krate| seen.insert(krate)).collect()
}
