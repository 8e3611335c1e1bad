//! Tries drafts until one passes: the smallest first, and then with more put back.

use super::explore::{explore, select};
use super::review::review_draft;
use crate::bundler::Bundler;
use crate::check::{Examiner, Failure, Original, Verified, check_written_out};
use crate::draft::Draft;
use crate::error::{Attempt, Error, Problem, Setback};
use crate::expand::Expansion;
use crate::load::Manner;
use crate::prune::{Plan, Scope, Selection, mend};
use crate::study::{Id, Study};
use crate::threads::{join, spawn};

/// After this many drafts that lack an impl, all the impls that can matter are kept.
const MEND_LIMIT: usize = 12;

pub struct Search<'a> {
    pub request: &'a Bundler<'a>,
    pub expansion: &'a Expansion,
    pub manners: &'a [Manner],
    pub original: &'a Original<'a>,
}

impl Search<'_> {
    pub fn run(&self, study: &mut Study) -> Attempt<(Draft, Verified)> {
        let notes = explore(study, self.expansion, self.manners)?;
        std::thread::scope(|scope| {
            let checking = spawn(scope, || check_written_out(study, self.manners, self.original));
            let found = self.try_drafts(study, notes);
            join(checking).and(found)
        })
    }

    fn try_drafts(&self, study: &Study, mut notes: Vec<Problem>) -> Attempt<(Draft, Verified)> {
        let Search { request, expansion, original, .. } = *self;
        let scope = if request.prunes { Scope::Used } else { Scope::Everything };
        let (mut plan, mut mends) = (Plan { scope, ..Plan::default() }, 0);
        // Why the last pruned draft failed, once the libraries are whole.
        let mut last_reason: Option<Problem> = None;
        loop {
            let (selection, mut draft) = match (self.draft(study, &plan), &last_reason) {
                // That is about code which nothing uses, so it is not the cause.
                (Err(Setback::Final(Error::Refused(_))), Some(reason)) => {
                    return Err(Setback::Unexplained(reason.clone()));
                }
                (drafted, _) => drafted?,
            };
            let selection = &selection;
            let is_whole = plan.scope == Scope::Everything;
            let examiner = Examiner { request, study, selection, expansion, original, is_whole };
            let (view, failure) = match examiner.examine(&mut draft)? {
                Err(failure) => failure,
                Ok(mut verified) => {
                    let whole = last_reason.map(|it| falls_short(it, "the libraries are whole"));
                    verified.warnings.extend(whole);
                    verified.notes.extend(notes);
                    self.note_shortfalls(study, selection, &draft, &mut verified);
                    return Ok((draft, verified));
                }
            };
            if let (Failure::Errors(errors), Scope::Used, ..MEND_LIMIT) =
                (&failure, plan.scope, mends)
            {
                let restored = &mend(selection, errors) - &plan.restored;
                if !restored.is_empty() {
                    plan.restored.extend(restored);
                    mends += 1;
                    continue;
                }
            }
            let (trial, is_last_try) = (examiner.trial(&draft, view), plan.scope != Scope::Used);
            let blame = |original: &_| trial.blame_edition(&failure, original, is_last_try);
            if let Some(problem) = examiner.with_original(view, blame)? {
                return Err(Error::Refused(problem).into());
            }
            let reason = trial.explain(&failure);
            match plan.scope {
                Scope::Used => {
                    notes.push(falls_short(reason, "every impl of each type in use is kept"));
                    plan.scope = Scope::AllImpls;
                }
                Scope::AllImpls => (last_reason, plan.scope) = (Some(reason), Scope::Everything),
                Scope::Everything => {
                    return Err(Setback::Unexplained(last_reason.unwrap_or(reason)));
                }
            }
        }
    }

    fn draft<'s>(&self, study: &'s Study, plan: &Plan) -> Attempt<(Selection<'s>, Draft)> {
        let selection = select(study, plan, self.expansion, self.manners)?;
        let draft = Draft::of(study, &selection, self.expansion, &self.request.header)?;
        review_draft(study, &selection, &draft)?;
        Ok((selection, draft))
    }

    /// Tells of gaps, and of macro calls that could not be taken apart.
    fn note_shortfalls(
        &self,
        study: &Study,
        selection: &Selection,
        draft: &Draft,
        verified: &mut Verified,
    ) {
        for view in &study.views {
            if let Some((offset, gap)) = view.gaps.found_in(&draft.source).next() {
                let cause =
                    format!("with {} this does not compile here: {}", view.world, gap.error);
                let way_out =
                    "that is expected of code for another system; all that it names is kept";
                let list =
                    if view.world.is_likely { &mut verified.warnings } else { &mut verified.notes };
                list.push(draft.files.problem(draft.source.origin(offset), cause, way_out));
            }
        }
        for (krate, manner) in self.manners.iter().enumerate() {
            if let Manner::AsWritten(Some(reason)) = manner
                && selection.has(Id { krate, unit: 0 })
            {
                let name = &study.program.crates[krate].package.name;
                let kept = format!("the macro calls of `{name}` are kept whole");
                verified.notes.push(falls_short(reason.clone(), &kept));
            }
        }
    }
}

fn falls_short(reason: Problem, what: &str) -> Problem {
    let cause = format!("{what}, since otherwise {}", reason.cause);
    Problem { cause, way_out: "the file is right, only larger".into(), ..reason }
}
