//! How to take each crate.

use crate::cfg::World;
use crate::error::{Problem, Result};
use crate::program::{Crate, Program};
use cargo_metadata::DependencyKind;

/// In bytes of source.
const LARGE_CRATE: usize = 100_000;

/// A crate that does not compile in one manner is tried in the next.
#[derive(Clone)]
pub enum Manner {
    /// Not yet, since it is large and nothing shows that the solution needs it.
    Postponed,
    /// With the items that its macros make written out, and without docs.
    Expanded,
    /// With the reason, if they could not be.
    AsWritten(Option<Problem>),
    /// Not at all. That is a refusal only if the solution turns out to need it.
    Failed(Problem),
}

impl Manner {
    /// Postponing a crate saves reading it, but costs a second attempt if it is needed after all.
    /// `runs` tells whether the program has code of the crate with this name.
    pub fn first(
        program: &Program,
        prunes: bool,
        runs: &dyn Fn(&str) -> Result<bool>,
    ) -> Result<Vec<Manner>> {
        let mut manners = vec![Manner::AsWritten(None); program.crates.len()];
        for (index, krate) in program.crates[..program.binary()].iter().enumerate().rev() {
            if !krate.is_inlined() {
                continue;
            }
            let names_it =
                |user: &usize| program.crates[*user].named_crates().any(|(_, used)| used == index);
            let users = Vec::from_iter((index..manners.len()).filter(names_it));
            let objections = users
                .iter()
                .map(|&user| for_this_system_only(program, &program.crates[user], krate));
            let unanimous = objections.collect::<Result<Option<Vec<Problem>>>>()?;
            if let Some(problem) = unanimous.and_then(|mut all| all.pop()) {
                manners[index] = Manner::Failed(problem);
            } else if prunes {
                let is_small = krate.texts.iter().map(String::len).sum::<usize>() < LARGE_CRATE;
                let is_offered = users.iter().any(|&it| matches!(manners[it], Manner::Expanded));
                let is_likely = users.contains(&program.binary())
                    || (is_offered && is_small)
                    || runs(&krate.name())?;
                manners[index] = if is_likely { Manner::Expanded } else { Manner::Postponed };
            }
        }
        Ok(manners)
    }
}

/// A published crate with a dependency that a judge's system lacks does its work another way there,
/// for which cargo has built and decided nothing.
fn for_this_system_only(program: &Program, user: &Crate, used: &Crate) -> Result<Option<Problem>> {
    let mut declared = user.package.dependencies.iter().collect::<Vec<_>>();
    declared.retain(|it| it.kind == DependencyKind::Normal && it.name == *used.package.name);
    let platforms: Option<Vec<_>> = declared.iter().map(|it| it.target.as_ref()).collect();
    let Some(platforms) = platforms.filter(|all| user.is_published() && !all.is_empty()) else {
        return Ok(None);
    };
    let rustc = program.rustc();
    for system in World::likely_systems(program).into_iter().filter(|&it| it != rustc.host) {
        let atoms = rustc.cfg_of(system)?;
        let cfgs = Vec::from_iter(atoms.iter().filter_map(|atom| atom.to_string().parse().ok()));
        if !platforms.iter().any(|platform| platform.matches(system, &cfgs)) {
            let (user, used) = (&user.package.name, &used.package.name);
            let cause = format!(
                "`{user}` asks the system through `{used}` here, and in another way on {system}, \
                 which cannot be checked"
            );
            let way_out = "name a judge whose system is like this machine's".into();
            return Ok(Some(Problem { place: None, cause, way_out }));
        }
    }
    Ok(None)
}
