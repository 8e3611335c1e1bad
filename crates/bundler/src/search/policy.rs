//! What follows each failure. This is the whole policy, and it runs nothing.

use super::failure::{Failure, Unexplained};
use super::plan::Plan;
use cargo_metadata::Edition;
use ninebit_program::{Diagnostic, Error, LoadMode, Result};
use ninebit_syntax::CrateId;

/// After this many drafts of one extent that lack an impl, the extent is widened.
const MEND_LIMIT: usize = 12;

/// The next plan, or the refusal. Each row adds to the plan or uses up one of its choices, so the
/// search ends.
pub fn revise(mut plan: Plan, failure: Failure) -> Result<Plan> {
    match failure {
        Failure::Paste(krate, _) if !plan.reading.flattened.contains(&krate) => plan.flatten(krate),
        Failure::Paste(krate, diagnostic) => plan.read_more_plainly(krate, diagnostic)?,
        Failure::Crate(krate, diagnostic) => plan.read_more_plainly(krate, diagnostic)?,
        Failure::Neighbour => plan.study_neighbours(),
        Failure::SharedCrate(krate) => plan.inline_judges_users_of(krate),

        Failure::NewWorlds(worlds) => plan.worlds = worlds,

        Failure::IdleBodies => plan.keep.has_stubs = true,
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
            plan.object(diagnostic)?
        }
        Failure::Objection(diagnostic) => plan.object(diagnostic)?,
        Failure::Fatal(error) => return Err(error),
    }
    Ok(plan)
}

impl Plan {
    fn flatten(&mut self, krate: CrateId) {
        self.reading.flattened.insert(krate);
        self.restart_study();
    }

    /// The crate first keeps its macro calls, if it did not already, and is then left out. That is an
    /// objection only if the solution needs it.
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

    /// All libraries keep more. If they are whole already, the failure may be in code that nothing
    /// uses, so the one before it counts.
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

    /// If the draft was widened, the narrower one had no objection, so keeping more is no remedy.
    fn object(&mut self, diagnostic: Diagnostic) -> Result<()> {
        let failure = self.widened_for.take().ok_or(Error::Refused(diagnostic))?;
        self.stop_widening(failure)
    }

    /// Pruning was not the cause. What is left is the writing out of macro calls, and the edition.
    fn stop_widening(
        &mut self,
        Unexplained { diagnostic, written_out }: Unexplained,
    ) -> Result<()> {
        match written_out {
            Some(library) => self.read_more_plainly(library, diagnostic),
            None => self.next_edition(diagnostic),
        }
    }

    /// Tries this edition before the current one, which has not failed.
    fn put_first(&mut self, edition: Edition, diagnostic: Diagnostic) -> Result<()> {
        self.other_editions.retain(|&other| other != edition);
        self.other_editions.splice(0..0, [edition, self.edition]);
        self.next_edition(diagnostic)
    }

    /// With no edition left, the refusal is the first one's problem, since the user chose that one.
    fn next_edition(&mut self, diagnostic: Diagnostic) -> Result<()> {
        let earlier = self.edition_diagnostic.take().filter(|_| self.edition != self.first_edition);
        let diagnostic = earlier.unwrap_or(diagnostic);
        if self.other_editions.is_empty() {
            return Err(Error::Refused(diagnostic));
        }
        self.edition = self.other_editions.remove(0);
        self.edition_diagnostic = Some(diagnostic);
        self.restart_drafts();
        Ok(())
    }
}
