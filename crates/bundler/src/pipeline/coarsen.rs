//! Looks for the one crate that has to keep more, for a failure that names nothing to put back.

use crate::error::Problem;
use crate::prune::{Plan, Scope};
use std::collections::VecDeque;

/// Each suspect in turn gets the next wider [`Scope`], and then each the one after.
pub struct Coarsening {
    /// The failure that is to go away.
    pub reason: Problem,
    /// The plan that had it.
    before: Plan,
    untried: VecDeque<(usize, Scope)>,
    pub current: Option<(usize, Scope)>,
}

impl Coarsening {
    pub fn new(reason: Problem, plan: &Plan, suspects: &[usize]) -> Coarsening {
        let steps = [Scope::AllImpls, Scope::HiddenImpls, Scope::Everything]
            .map(|scope| suspects.iter().map(move |&it| (it, scope)));
        let untried = steps.into_iter().flatten().filter(|&(it, scope)| plan.scope(it) < scope);
        Coarsening { reason, before: plan.clone(), untried: untried.collect(), current: None }
    }

    /// The plan with the next suspect coarsened in place of the last.
    pub fn next(&mut self) -> Option<Plan> {
        self.current = self.untried.pop_front();
        let (krate, scope) = self.current?;
        let mut plan = self.before.clone();
        plan.widen(krate, scope);
        Some(plan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_crate_at_a_time_is_coarsened() {
        let reason = Problem { place: None, cause: String::new(), way_out: String::new() };
        let mut plan = Plan::default();
        plan.widen(0, Scope::AllImpls);
        let mut coarsening = Coarsening::new(reason, &plan, &[1, 0]);
        let plans = std::iter::from_fn(|| coarsening.next());
        let scopes = Vec::from_iter(plans.map(|plan| [0, 1].map(|it| plan.scope(it) as u8)));
        assert_eq!(scopes, [[1, 1], [1, 2], [2, 0], [1, 3], [3, 0]]);
    }
}
