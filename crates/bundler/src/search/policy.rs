//! What follows each failure. This is the whole policy, and it runs nothing.

use super::failure::{Failure, Unexplained};
use super::plan::Plan;
use cargo_metadata::Edition;
use ninebit_program::{Error, LoadMode, Problem, Result};
use ninebit_syntax::CrateId;

/// After this many drafts of one extent that lack an impl, the extent is widened.
const MEND_LIMIT: usize = 12;

/// The next plan, or the refusal. Each row adds to the plan or uses up one of its choices, so the
/// search ends.
pub fn revise(mut plan: Plan, failure: Failure) -> Result<Plan> {
    match failure {
        Failure::Paste(krate, _) if !plan.reading.flattened.contains(&krate) => plan.flatten(krate),
        Failure::Paste(krate, problem) => plan.read_more_plainly(krate, problem)?,
        Failure::Crate(krate, problem) => plan.read_more_plainly(krate, problem)?,
        Failure::Neighbour => plan.study_neighbours(),
        Failure::SharedCrate(krate) => plan.inline_judges_users_of(krate),

        Failure::NewWorlds(worlds) => plan.worlds = worlds,

        Failure::IdleBodies => plan.keep.has_stubs = true,
        Failure::StubsReached(methods) => plan.keep.restored_bodies.extend(methods),
        Failure::MissingImpls(impls, _) if plan.mends < MEND_LIMIT => {
            plan.keep.restored.extend(impls);
            plan.mends += 1;
        }
        Failure::MissingImpls(_, problem) => {
            plan.widen(Unexplained { problem, written_out: None })?
        }
        Failure::Unexplained(failure) => plan.widen(failure)?,

        Failure::Gap(edition, problem) => plan.put_first(edition, problem)?,
        Failure::Edition(rewrites, problem) if rewrites.0.is_empty() => {
            plan.next_edition(problem)?
        }
        Failure::Edition(rewrites, _) => plan.rewrites.0.extend(rewrites.0),

        Failure::Fatal(Error::Refused(problem)) if plan.is_widened_to_all() => {
            plan.object(problem)?
        }
        Failure::Objection(problem) => plan.object(problem)?,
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
    fn read_more_plainly(&mut self, krate: CrateId, problem: Problem) -> Result<()> {
        let mode = match self.reading.modes.get(&krate) {
            None | Some(LoadMode::WrittenOut) => LoadMode::AsWritten(Some(problem)),
            Some(LoadMode::AsWritten(_)) => LoadMode::Failed(problem),
            Some(LoadMode::Failed(_)) => return Err(Error::Refused(problem)),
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
        (self.keep.extent, self.mends, self.widened_for) = (extent, 0, Some(failure));
        Ok(())
    }

    /// If the draft was widened, the narrower one had no objection, so keeping more is no remedy.
    fn object(&mut self, problem: Problem) -> Result<()> {
        let failure = self.widened_for.take().ok_or(Error::Refused(problem))?;
        self.stop_widening(failure)
    }

    /// Pruning was not the cause. What is left is the writing out of macro calls, and the edition.
    fn stop_widening(&mut self, Unexplained { problem, written_out }: Unexplained) -> Result<()> {
        match written_out {
            Some(library) => self.read_more_plainly(library, problem),
            None => self.next_edition(problem),
        }
    }

    /// Tries this edition before the current one, which has not failed.
    fn put_first(&mut self, edition: Edition, problem: Problem) -> Result<()> {
        self.other_editions.retain(|&other| other != edition);
        self.other_editions.splice(0..0, [edition, self.edition]);
        self.next_edition(problem)
    }

    /// With no edition left, the refusal is the first one's problem, since the user chose that one.
    fn next_edition(&mut self, problem: Problem) -> Result<()> {
        let earlier = self.edition_problem.take().filter(|_| self.edition != self.first_edition);
        let problem = earlier.unwrap_or(problem);
        if self.other_editions.is_empty() {
            return Err(Error::Refused(problem));
        }
        (self.edition, self.edition_problem) = (self.other_editions.remove(0), Some(problem));
        self.restart_drafts();
        Ok(())
    }
}
