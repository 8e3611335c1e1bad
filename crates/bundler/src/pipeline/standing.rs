//! What lasts from one attempt to the next: the editions that were tried, and the best file so far.

use crate::check::Verified;
use crate::draft::Draft;
use crate::edition::Choice;
use crate::error::{Error, Problem, Result};
use cargo_metadata::Edition;
use std::cmp::Reverse;

/// A file that compiles.
pub struct Found {
    pub draft: Draft,
    pub verified: Verified,
    pub edition: Edition,
    /// How it may differ from the program.
    pub doubts: Vec<Problem>,
    pub warnings: Vec<Problem>,
    pub notes: Vec<Problem>,
}

pub struct Standing {
    pub editions: Choice,
    first_edition: Edition,
    /// Why the file cannot have that edition.
    edition_problem: Option<Problem>,
    best: Option<(Rank, Found)>,
}

/// Less is better.
#[derive(PartialEq, PartialOrd)]
pub struct Rank {
    pub differences: usize,
    pub rewrites: Reverse<usize>,
    pub is_unexplained: bool,
}

impl Standing {
    pub fn new(first_edition: Edition) -> Standing {
        Standing { editions: Choice::default(), first_edition, edition_problem: None, best: None }
    }

    pub fn note_edition(&mut self, edition: Edition, problem: Option<&Problem>) {
        if edition == self.first_edition && problem.is_some() {
            self.edition_problem = problem.cloned();
        }
    }

    /// Keeps a file that differs, in case no better one comes.
    pub fn offer(&mut self, found: Found, rank: Rank) {
        if self.best.as_ref().is_none_or(|(best, _)| rank < *best) {
            self.best = Some((rank, found));
        }
    }

    /// The outcome of all attempts, given that of the last, which was made in `edition`.
    pub fn conclude(self, last: Result<Found>, edition: Edition) -> Result<Found> {
        let mut found = match (last, self.best, self.edition_problem.clone()) {
            (Ok(found), ..) | (Err(Error::Refused(_)), Some((_, found)), _) => found,
            (Err(Error::Refused(_)), None, Some(problem)) if edition != self.first_edition => {
                return Err(Error::Refused(problem));
            }
            (Err(error), ..) => return Err(error),
        };
        if let Some(problem) = self.edition_problem.filter(|_| found.edition != self.first_edition)
        {
            let cause = format!("the file has edition {}, since {}", found.edition, problem.cause);
            let way_out = format!("choose Rust {} when you submit it", found.edition);
            found.warnings.push(Problem { cause, way_out, ..problem });
        }
        Ok(found)
    }
}
