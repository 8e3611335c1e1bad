//! Stage 6: removes what the solution does not use.
//!
//! Names and rustc's list of instantiated functions suggest what to keep ([`reach`]). A suggestion
//! stands only if it compiles to the same LLVM IR as the whole program ([`probe`]): "it still
//! compiles" is not enough, since a lost `Drop` or overriding method compiles too.

mod blame;
mod draft;
mod executed;
mod ir;
mod opaque;
mod probe;
mod reach;
mod survey;
mod unit;

use crate::error::{Problem, Result};
use crate::files::Files;
use crate::link::Linked;
use crate::resolve::Program;
use crate::source::{Edits, Origin, Source};
use probe::{Outcome, Prober};
use reach::{Evidence, reach};
use std::path::Path;
use unit::{Selection, Units};

/// After this many trials, the best one that passed is taken.
const TRIAL_LIMIT: usize = 40;

pub struct Pruned {
    pub source: Source,
    pub warnings: Vec<Problem>,
}

/// `on_first_guess` gets the first text that is tried, before its trial. It is often the result.
pub fn prune(
    program: &Program,
    linked: &Linked,
    files: &Files,
    scratch: &Path,
    on_first_guess: impl FnOnce(Source),
) -> Result<Pruned> {
    let tokens = files.lex(&linked.source)?;
    let units = survey::survey(&tokens, linked);
    let text_of = |selection: &Selection| {
        let mut edits = Edits::default();
        units.deletions(selection).into_iter().for_each(|span| edits.delete(span));
        linked.source.edited(edits)
    };
    let named = reach(&units, None);
    let (prober, evidence) = Prober::start(program, &units, &tokens, &named, scratch)?;
    let mut warnings = Vec::new();
    if let Some((message, offset)) = &prober.blind_spot {
        let origin = offset.map_or(Origin::GLUE, |offset| linked.source.origin(offset));
        let cause = format!(
            "for a system or flag that a judge may use, this does not compile here: {message}"
        );
        warnings.push(files.problem(
            origin,
            cause,
            "that is expected of code for another system; it only limits pruning",
        ));
    }

    let mut search = Search { units: &units, prober, trials: 0, best: None };
    if let Some(evidence) = evidence {
        on_first_guess(text_of(&reach(&units, Some(&evidence))));
        search.refine(evidence, &named)?;
    }
    if search.best.is_none() {
        search.attempt(&named)?;
    }
    // If not even the whole program compiles, the last stage reports the error in code that is used.
    let selection = search.best.or((!search.prober.can_check()).then_some(named));
    if selection.is_none() {
        let cause = "no pruning passed the check, so the libraries are whole";
        warnings.push(files.problem(Origin::GLUE, cause, "the file is right, only large"));
    }
    Ok(Pruned {
        source: selection.as_ref().map_or_else(|| linked.source.clone(), text_of),
        warnings,
    })
}

struct Search<'a> {
    units: &'a Units<'a>,
    prober: Prober<'a>,
    trials: usize,
    /// The latest selection that passed.
    best: Option<Selection>,
}

impl Search<'_> {
    fn attempt(&mut self, selection: &Selection) -> Result<Outcome> {
        self.trials += 1;
        let outcome = self.prober.check(selection)?;
        if let Outcome::Same { .. } = outcome {
            self.best = Some(selection.clone());
        }
        Ok(outcome)
    }

    /// Drops what rustc calls unused and restores what it misses, until neither is left.
    fn refine(&mut self, mut evidence: Evidence, named: &Selection) -> Result<()> {
        let mut retried = std::collections::HashSet::new();
        while self.trials < TRIAL_LIMIT {
            let selection = reach(self.units, Some(&evidence));
            if self.best.as_ref() == Some(&selection) {
                break;
            }
            let mut missed = match self.attempt(&selection)? {
                Outcome::Same { unused } => {
                    // A guess at what was missed can be wrong, so each gets one more try.
                    evidence.needed.retain(|id| !unused.contains(id) || !retried.insert(*id));
                    evidence.unused.extend(unused);
                    continue;
                }
                Outcome::Broken(errors) => {
                    blame::missing_units(self.units, &selection, named, &errors)
                }
                Outcome::Different => Vec::new(),
            };
            if missed.is_empty() {
                let Some(culprit) = self.bisect(&evidence, &selection, named)? else { break };
                missed.push(culprit);
            }
            evidence.needed.extend(missed);
        }
        Ok(())
    }

    /// Finds a unit that a failed selection lacks, among those that a good one has.
    fn bisect(
        &mut self,
        evidence: &Evidence,
        failed: &Selection,
        named: &Selection,
    ) -> Result<Option<usize>> {
        let good = self.best.as_ref().unwrap_or(named);
        let suspects: Vec<usize> = good.difference(failed).copied().collect();
        let (mut too_few, mut enough) = (0, suspects.len());
        while too_few + 1 < enough && self.trials < TRIAL_LIMIT {
            let middle = (too_few + enough) / 2;
            let mut evidence = evidence.clone();
            evidence.needed.extend(&suspects[..middle]);
            match self.attempt(&reach(self.units, Some(&evidence)))? {
                Outcome::Same { .. } => enough = middle,
                _ => too_few = middle,
            }
        }
        Ok(suspects[..enough].last().copied())
    }
}
