//! A draft that has failed, and what its failure points to.

use crate::check::{Blame, Examiner, Failure, Trial};
use crate::draft::Draft;
use crate::edition::{Rewrites, Site, Sites};
use crate::error::{Problem, Result};
use crate::prune::Scope;
use crate::source::words;
use crate::study::{Id, Role};
use cargo_metadata::Edition;
use std::collections::HashSet;

pub struct Failed<'a> {
    pub examiner: &'a Examiner<'a>,
    pub draft: &'a Draft,
    pub failure: &'a Failure,
    /// The crate that has the failing code.
    pub owner: usize,
    /// The failure in words.
    pub reason: Problem,
    view: usize,
    trial: Trial<'a>,
    sites: Sites<'a>,
}

/// An edition that causes a failure, or may.
pub struct EditionCause {
    /// The one that the code was written in.
    pub own: Edition,
    pub is_sure: bool,
    /// What could be rewritten.
    pub sites: Vec<Site>,
    pub problem: Problem,
}

impl<'a> Failed<'a> {
    pub fn new(
        examiner: &'a Examiner,
        draft: &'a Draft,
        view: usize,
        failure: &'a Failure,
    ) -> Result<Self> {
        let (trial, sites) =
            (examiner.trial(draft, view), Sites::of(examiner.study.program, draft)?);
        let (owner, reason) =
            (sites.owner(trial.offset(failure).unwrap_or(0)), trial.explain(failure));
        Ok(Failed { examiner, draft, failure, owner, reason, view, trial, sites })
    }

    /// The edition, if the failing code has a form that is known to depend on it. This runs no rustc.
    pub fn evident_edition(&self, made: &Rewrites) -> Option<EditionCause> {
        let sites = match self.failure {
            Failure::Errors(errors) => self.sites.for_errors(errors, made),
            Failure::Differences(all) => self.sites.for_differences(all, made),
        };
        let blame = Blame { krate: sites.first()?.krate, is_sure: true, is_cure: false };
        Some(self.edition_cause(blame, sites))
    }

    /// The edition in which the failure is gone.
    pub fn tested_edition(&self, made: &Rewrites) -> Result<Option<EditionCause>> {
        let original = || self.examiner.behaviour(self.view);
        let blame = self.trial.blame_edition(self.failure, self.owner, original)?;
        Ok(blame.map(|blame| match self.failure {
            Failure::Errors(errors) => {
                self.edition_cause(blame, self.sites.for_edition_errors(errors, made))
            }
            Failure::Differences(all) => {
                self.edition_cause(blame, self.sites.for_edition_difference(&all[0], made))
            }
        }))
    }

    fn edition_cause(&self, blame: Blame, sites: Vec<Site>) -> EditionCause {
        EditionCause {
            own: self.examiner.study.program.crates[blame.krate].edition(),
            is_sure: blame.is_sure || !sites.is_empty(),
            sites,
            problem: self.trial.explain_by_edition(self.failure, blame, &self.sites),
        }
    }

    /// An inlined crate that an error is about, and that one of the judge's crates depends on too.
    pub fn shared_crate(&self) -> Option<usize> {
        let is_error = matches!(self.failure, Failure::Errors(_));
        let program = self.examiner.study.program;
        self.named_crates().into_iter().find(|&krate| is_error && program.is_judges(krate))
    }

    /// The crates whose pruning may be the cause, the likeliest first.
    pub fn suspects(&self) -> Vec<usize> {
        let Examiner { study, selection, .. } = self.examiner;
        let below = study.program.crates[self.owner].below.iter().rev().copied();
        let all = self.named_crates().into_iter().chain([self.owner]).chain(below);
        let may_keep_more = |&krate: &usize| {
            selection.crates.contains_key(&krate) && selection.plan.scope(krate) < Scope::Everything
        };
        let mut seen = HashSet::new();
        all.filter(may_keep_more).filter(|&krate| seen.insert(krate)).collect()
    }

    /// The crate of each trait, trait's method and type whose name the failure mentions.
    fn named_crates(&self) -> Vec<usize> {
        let text = match self.failure {
            Failure::Errors(errors) => format!("{} {}", errors[0].message, errors[0].details),
            Failure::Differences(all) => all[0].function.clone(),
        };
        let (words, selection) =
            (HashSet::<&str>::from_iter(words(&text)), self.examiner.selection);
        let is_named = |&id: &Id| {
            let unit = selection.unit(id);
            let is_method =
                selection.parent(id).is_some_and(|it| selection.unit(it).role == Role::Trait);
            (is_method || matches!(unit.role, Role::Trait | Role::Data))
                && words.contains(&*unit.name)
        };
        selection.kept().filter(is_named).map(|id| id.krate).collect()
    }
}
