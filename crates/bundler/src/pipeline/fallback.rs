//! What lasts from one attempt to the next: the editions that were tried, and the best file so far.

use super::caveats::Caveats;
use crate::check::CompiledBundle;
use crate::draft::Draft;
use crate::edition::EditionQueue;
use crate::error::{Error, Problem, Result};
use crate::output::Build;
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use ninebit_syntax::Source;
use std::cmp::Reverse;

/// A file that compiles.
pub struct Candidate {
    /// The solution, as it was loaded and expanded.
    pub solution: Source,
    pub draft: Draft,
    /// As in [`CompiledBundle`].
    pub source: Source,
    pub builds: Vec<Build>,
    pub untried_rust: Option<Version>,
    pub edition: Edition,
    pub caveats: Caveats,
}

impl Candidate {
    pub fn new(
        solution: &Source,
        draft: Draft,
        compiled: CompiledBundle,
        edition: Edition,
        mut caveats: Caveats,
    ) -> Candidate {
        let CompiledBundle { source, builds, warnings, doubts, untried_rust, .. } = compiled;
        caveats.doubts.extend(doubts);
        caveats.warnings.extend(warnings);
        Candidate {
            solution: solution.clone(),
            draft,
            source,
            builds,
            untried_rust,
            edition,
            caveats,
        }
    }
}

pub struct Fallback {
    pub editions: EditionQueue,
    first_edition: Edition,
    /// Why the file cannot have the first edition.
    edition_problem: Option<Problem>,
    best: Option<(Rank, Candidate)>,
}

/// How far a file that differs is from the program. Less is better.
#[derive(PartialEq, PartialOrd)]
pub struct Rank {
    pub differences: usize,
    pub rewrites: Reverse<usize>,
    pub is_unexplained: bool,
}

impl Fallback {
    pub fn new(first_edition: Edition) -> Fallback {
        Fallback {
            editions: EditionQueue::default(),
            first_edition,
            edition_problem: None,
            best: None,
        }
    }

    /// Notes that the file cannot have `edition`, if there is a `problem` with it.
    pub fn note_edition(&mut self, edition: Edition, problem: Option<&Problem>) {
        if edition == self.first_edition && problem.is_some() {
            self.edition_problem = problem.cloned();
        }
    }

    /// Keeps a file that differs, in case no better one comes.
    pub fn offer(&mut self, candidate: Candidate, rank: Rank) {
        if self.best.as_ref().is_none_or(|(best, _)| rank < *best) {
            self.best = Some((rank, candidate));
        }
    }

    /// The outcome of all attempts, given that of the last, which was made in `edition`.
    pub fn conclude(self, last: Result<Candidate>, edition: Edition) -> Result<Candidate> {
        let mut candidate = match (last, self.best, self.edition_problem.clone()) {
            (Ok(candidate), ..) | (Err(Error::Refused(_)), Some((_, candidate)), _) => candidate,
            // The user chose the first edition, so its problem says more than a later one's.
            (Err(Error::Refused(_)), None, Some(problem)) if edition != self.first_edition => {
                return Err(Error::Refused(problem));
            }
            (Err(error), ..) => return Err(error),
        };
        if let Some(problem) =
            self.edition_problem.filter(|_| candidate.edition != self.first_edition)
        {
            let cause =
                format!("the file has edition {}, since {}", candidate.edition, problem.cause);
            let way_out = format!("choose Rust {} when you submit it", candidate.edition);
            candidate.caveats.warnings.push(Problem { cause, way_out, ..problem });
        }
        Ok(candidate)
    }
}
