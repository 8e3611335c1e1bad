//! Finds the worlds that the code in use can tell apart, and studies the program in each.

use crate::cfg::World;
use crate::error::{Problem, Result};
use crate::prune::Selection;
use crate::study::Study;
use crate::threads::try_in_parallel;
use std::collections::BTreeSet;

/// The likely worlds are fewer than this, so they are always studied.
const WORLD_LIMIT: usize = 16;

#[derive(Default)]
pub struct Explorer {
    /// The worlds beside the first that have been studied, or that turned out not to compile.
    tried: Vec<World>,
    /// The crates that they were compiled for.
    reached: BTreeSet<usize>,
    pub left_out: Vec<LeftOut>,
}

/// A world in which no bundle can be checked.
pub struct LeftOut {
    pub is_likely: bool,
    pub problem: Problem,
}

impl Explorer {
    /// The worlds that a selection tells apart, and that have not been studied for its crates.
    pub fn new_worlds(&mut self, study: &Study, selection: &Selection) -> Result<Vec<World>> {
        if selection.kept().any(|id| !self.reached.contains(&id.krate)) {
            self.reached.extend(selection.kept().map(|id| id.krate));
            self.left_out.clear();
            if !self.tried.is_empty() {
                return Ok(std::mem::take(&mut self.tried));
            }
        }
        let (all, nearby) = (selection.all_predicates(), selection.nearby_predicates());
        let mut candidates = World::candidates(study.program, &all)?;
        candidates.retain(|world| world.is_likely);
        candidates.extend(World::candidates(study.program, &nearby)?);
        let mut new: Vec<World> = Vec::new();
        for world in candidates {
            // What a `cfg` hides may take the place of code in use, so a likely world goes by all.
            let predicates = if world.is_likely { &all } else { &nearby };
            let is_like = |other: &World| other.is_like(&world, predicates);
            if !is_like(&study.views[0].world) && !self.tried.iter().chain(&new).any(is_like) {
                new.push(world);
            }
        }
        let room = (WORLD_LIMIT - 1).saturating_sub(self.tried.len());
        let (likely, others) = new.split_at(new.partition_point(|world| world.is_likely));
        let (others, skipped) =
            others.split_at(others.len().min(room.saturating_sub(likely.len())));
        if let Some(world) = skipped.first() {
            let cause = format!("the bundle was not checked with {world}, nor made for it");
            let way_out = format!("only {WORLD_LIMIT} sets of `cfg`s are tried: name the judge");
            let problem = Problem { place: None, cause, way_out };
            if self.left_out.iter().all(|other| other.problem.way_out != problem.way_out) {
                self.left_out.push(LeftOut { is_likely: false, problem });
            }
        }
        Ok([likely, others].concat())
    }

    pub fn study(&mut self, study: &mut Study, worlds: Vec<World>) -> Result<()> {
        if self.tried.is_empty() {
            study.forget_other_worlds();
        }
        let views = try_in_parallel(&worlds, |world| study.look_at(world.clone(), &self.reached))?;
        for (world, view) in worlds.into_iter().zip(views) {
            match view {
                Ok(view) => study.add(view),
                Err(error) => self.left_out.push(LeftOut::of(&world, &error.message)),
            }
            self.tried.push(world);
        }
        Ok(())
    }
}

impl LeftOut {
    fn of(world: &World, error: &str) -> LeftOut {
        let cause = format!("no bundle can be checked with {world}, which fails here: {error}");
        let way_out = "leave out the code for other systems, or name a judge like this machine";
        let problem = Problem { place: None, cause, way_out: way_out.into() };
        LeftOut { is_likely: world.is_likely, problem }
    }
}
