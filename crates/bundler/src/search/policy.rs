//! What follows each failure, and which findings a plan puts up with. Nothing here runs anything.

use super::failure::{Failure, Unexplained};
use super::plan::Plan;
use cargo_metadata::Edition;
use ninebit_program::{Diagnostic, Error, LoadMode, Result};
use ninebit_prune::Extent;
use ninebit_syntax::CrateId;

/// After this many drafts in a row that each lack some impl, all impls stay. That is quicker than to put
/// them back one by one.
const MEND_LIMIT: usize = 12;

/// The plan to try after `plan` has ended in `failure`, or the error if no remedy is left.
pub fn revise(mut plan: Plan, failure: Failure) -> Result<Plan> {
    match failure {
        Failure::Paste(krate, _) if !plan.reading.flattened.contains(&krate) => plan.flatten(krate),
        Failure::Paste(krate, diagnostic) | Failure::Crate(krate, diagnostic) => {
            plan.read_more_plainly(krate, diagnostic)?
        }
        Failure::Neighbour => plan.study_neighbours(),
        Failure::SharedCrate(krate) => plan.inline_judges_users_of(krate),

        Failure::NewWorlds(worlds) => plan.worlds = worlds,

        // The size, the doubt or the refusal may be due to the body of a method that never runs.
        Failure::DraftTooLarge => plan.keep.has_stubs = true,
        Failure::DraftInDoubt(_) | Failure::DraftRefused(_) if !plan.keep.has_stubs => {
            plan.keep.has_stubs = true
        }
        Failure::DraftInDoubt(diagnostic) | Failure::DraftRefused(diagnostic) => {
            plan.refuse_unless_widened(diagnostic)?
        }

        Failure::StubsReached(methods) => plan.keep.restored_bodies.extend(methods),
        Failure::MissingImpls(impls, _) if plan.mends < MEND_LIMIT => {
            plan.keep.restored.extend(impls);
            plan.mends += 1;
        }
        Failure::MissingImpls(_, diagnostic) => {
            plan.widen(Unexplained { diagnostic, written_out: None })?
        }
        Failure::Unexplained(failure) => plan.widen(failure)?,

        Failure::Uncheckable(edition, diagnostic) => plan.put_first(edition, diagnostic)?,
        Failure::Edition(rewrites, diagnostic) if rewrites.0.is_empty() => {
            plan.next_edition(diagnostic)?
        }
        Failure::Edition(rewrites, _) => plan.rewrites.0.extend(rewrites.0),

        Failure::Fatal(Error::Refused(diagnostic)) if plan.is_widened_to_all() => {
            plan.refuse_unless_widened(diagnostic)?
        }
        Failure::Fatal(error) => return Err(error),
    }
    Ok(plan)
}

/// Some findings are failures only while the plan still has a remedy for them. A try asks these questions,
/// and otherwise goes on.
impl Plan {
    /// Whether a draft over the size limit is as small as it gets, since it has stubs already for the bodies
    /// that never run.
    pub fn accepts_large_draft(&self) -> bool {
        self.keep.has_stubs
    }

    /// Whether a draft's doubts are about code that the solution really needs. They may not be while it has
    /// the bodies that never run, or if failures have led to keeping the libraries whole.
    pub fn accepts_doubts(&self) -> bool {
        self.keep.has_stubs && !self.is_widened_to_all()
    }

    /// Whether code that cannot be compiled here may be moved to the file's edition unchecked. It may once
    /// the file has changed its edition, so that two such crates cannot send it back and forth.
    pub fn accepts_uncheckable_edition(&self) -> bool {
        self.edition_diagnostic.is_some()
    }

    /// Whether the libraries are kept whole only because each smaller draft has failed.
    fn is_widened_to_all(&self) -> bool {
        self.widened_for.is_some() && self.keep.extent == Extent::Everything
    }
}

/// The remedies.
impl Plan {
    fn flatten(&mut self, krate: CrateId) {
        self.reading.flattened.insert(krate);
        self.restart_study();
    }

    /// After a crate's first failure, its macro calls are no longer expanded. After its second, the crate is
    /// left out, which is a refusal only if the solution needs it.
    fn read_more_plainly(&mut self, krate: CrateId, diagnostic: Diagnostic) -> Result<()> {
        let mode = match self.reading.modes.get(&krate) {
            None | Some(LoadMode::WrittenOut) => LoadMode::AsWritten(Some(diagnostic)),
            Some(LoadMode::AsWritten(_)) => LoadMode::Failed(diagnostic),
            Some(LoadMode::Failed(_)) => return Err(Error::Refused(diagnostic)),
        };
        self.reading.modes.insert(krate, mode);
        self.reading.flattened.remove(&krate);
        self.restart_study();
        Ok(())
    }

    fn study_neighbours(&mut self) {
        self.reading.studies_neighbours = true;
        self.restart_study();
    }

    fn inline_judges_users_of(&mut self, krate: CrateId) {
        self.reading.shared.insert(krate);
        self.restart_study();
    }

    /// Makes all libraries keep more of their code. If they are whole already, another remedy is tried,
    /// for the failure of the last draft that was still pruned: the whole libraries may fail in code that the
    /// solution never uses.
    fn widen(&mut self, failure: Unexplained) -> Result<()> {
        let Some(extent) = self.keep.extent.wider() else {
            let failure = self.widened_for.take().unwrap_or(failure);
            return self.stop_widening(failure);
        };
        self.keep.extent = extent;
        self.mends = 0;
        self.widened_for = Some(failure);
        Ok(())
    }

    /// Refuses with the `diagnostic`, unless the libraries were made to keep more because of an earlier
    /// failure. The refused code is then among what was added, so another remedy is tried for that failure.
    fn refuse_unless_widened(&mut self, diagnostic: Diagnostic) -> Result<()> {
        match self.widened_for.take() {
            Some(failure) => self.stop_widening(failure),
            None => Err(Error::Refused(diagnostic)),
        }
    }

    /// The remedy for a failure that keeping more code has not ended. If the bundler has expanded macro calls
    /// in the failing library, it stops doing that. Otherwise the file gets another edition.
    fn stop_widening(&mut self, failure: Unexplained) -> Result<()> {
        match failure.written_out {
            Some(library) => self.read_more_plainly(library, failure.diagnostic),
            None => self.next_edition(failure.diagnostic),
        }
    }

    /// Moves the file to `edition`. The current edition has not failed, so it is next in line.
    fn put_first(&mut self, edition: Edition, diagnostic: Diagnostic) -> Result<()> {
        self.other_editions.retain(|&other| other != edition);
        self.other_editions.splice(0..0, [edition, self.edition]);
        self.next_edition(diagnostic)
    }

    /// Moves the file to the next of the judge's editions. With none left it refuses, and tells what was
    /// wrong in the first edition, since that is the one which the user chose.
    fn next_edition(&mut self, diagnostic: Diagnostic) -> Result<()> {
        let in_first_edition = match self.edition_diagnostic.take() {
            Some(earlier) if self.edition != self.first_edition => earlier,
            _ => diagnostic,
        };
        if self.other_editions.is_empty() {
            return Err(Error::Refused(in_first_edition));
        }
        self.edition = self.other_editions.remove(0);
        self.edition_diagnostic = Some(in_first_edition);
        self.restart_drafts();
        Ok(())
    }
}
