//! Finds the worlds that the code in use can tell apart, and studies the program in each.

use super::review::review_crates;
use crate::cfg::World;
use crate::error::{Attempt, Error, Problem, Setback};
use crate::expand::Expansion;
use crate::load::Manner;
use crate::prune::{Plan, Selection};
use crate::source::Origin;
use crate::study::Study;
use crate::threads::try_in_parallel;
use std::collections::BTreeSet;

const WORLD_LIMIT: usize = 16;

/// The selection for a plan, unless it needs crates that have not been loaded yet.
pub fn select<'s>(
    study: &'s Study,
    plan: &Plan,
    expansion: &Expansion,
    manners: &[Manner],
) -> Attempt<Selection<'s>> {
    let selection = Selection::of(study, plan, &expansion.generated)?;
    // Before a large crate is loaded, or a world compiled, in vain.
    review_crates(study, &selection, manners)?;
    let postponed = (0..manners.len()).filter(|&krate| matches!(manners[krate], Manner::Postponed));
    let is_named =
        |&krate: &usize| selection.kept().any(|id| selection.names_crate(study.program, id, krate));
    let needed = Vec::from_iter(postponed.filter(is_named));
    if needed.is_empty() { Ok(selection) } else { Err(Setback::Needed(needed)) }
}

/// A new world may bring in more code, and that more worlds. Returns a note for each that is left out.
pub fn explore(
    study: &mut Study,
    expansion: &Expansion,
    manners: &[Manner],
) -> Attempt<Vec<Problem>> {
    let (mut tried, mut notes) = (vec![study.views[0].world.clone()], Vec::new());
    let mut reached = BTreeSet::new();
    loop {
        let selection = select(study, &Plan::default(), expansion, manners)?;
        // Only the crates that are reached are compiled for a world, so a new one starts it over.
        let known = reached.len();
        reached.extend(selection.kept().map(|id| id.krate));
        if reached.len() > known && tried.len() > 1 {
            tried.truncate(1);
            notes.clear();
            study.forget_other_worlds();
            continue;
        }
        let predicates = selection.predicates();
        let mut worlds = World::all(study.program, &predicates)?;
        worlds.retain(|world| !tried.iter().any(|other| other.is_like(world, &predicates)));
        if worlds.is_empty() {
            return Ok(notes);
        } else if tried.len() + worlds.len() > WORLD_LIMIT {
            let cause =
                format!("the code in use tells more than {WORLD_LIMIT} sets of `cfg`s apart");
            let way_out = "name the judge, so that only its own are checked";
            return Err(study.files.refuse(Origin::GLUE, cause, way_out).into());
        }
        let views = try_in_parallel(&worlds, |world| study.look_at(world.clone(), &reached))?;
        for (world, view) in worlds.into_iter().zip(views) {
            match view.map_err(|error| left_out(&world, &error.message)) {
                Ok(view) => study.add(view),
                Err(problem) if world.is_likely => return Err(Error::Refused(problem).into()),
                Err(problem) => notes.push(problem),
            }
            tried.push(world);
        }
    }
}

fn left_out(world: &World, error: &str) -> Problem {
    Problem {
        place: None,
        cause: format!("no bundle can be checked with {world}, which fails here: {error}"),
        way_out: "leave out the code for other systems, or name a judge like this machine".into(),
    }
}
