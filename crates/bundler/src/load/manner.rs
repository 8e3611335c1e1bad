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
            let names_it =
                |user: &usize| program.crates[*user].named_crates().any(|(_, used)| used == index);
            let users = Vec::from_iter((index..manners.len()).filter(names_it));
            let is_small = krate.texts.iter().map(String::len).sum::<usize>() < LARGE_CRATE;
            let is_offered = users.iter().any(|&user| matches!(manners[user], Manner::Expanded));
            let foreign = users
                .iter()
                .map(|&user| for_this_system_only(program, &program.crates[user], krate));
            manners[index] =
                match foreign.collect::<Result<Option<Vec<_>>>>()?.and_then(|mut all| all.pop()) {
                    _ if !krate.is_inlined() => continue,
                    Some(problem) => Manner::Failed(problem),
                    None if !prunes => continue,
                    None if users.contains(&program.binary())
                        || (is_offered && is_small)
                        || runs(&krate.name())? =>
                    {
                        Manner::Expanded
                    }
                    None => Manner::Postponed,
                };
        }
        Ok(manners)
    }
}

/// A published crate with a dependency that a judge's system lacks does its work another way there,
/// for which cargo has built and decided nothing.
fn for_this_system_only(program: &Program, user: &Crate, used: &Crate) -> Result<Option<Problem>> {
    let declared = user
        .package
        .dependencies
        .iter()
        .filter(|it| it.kind == DependencyKind::Normal && it.name == *used.package.name);
    let platforms =
        declared.map(|dependency| dependency.target.as_ref()).collect::<Option<Vec<_>>>();
    let Some(platforms) = platforms.filter(|all| !all.is_empty() && user.package.source.is_some())
    else {
        return Ok(None);
    };
    for system in
        World::likely_systems(program).into_iter().filter(|&it| it != program.rustc().host)
    {
        let cfgs = Vec::from_iter(
            program.rustc().cfg_of(system)?.iter().filter_map(|atom| atom.to_string().parse().ok()),
        );
        if !platforms.iter().any(|platform| platform.matches(system, &cfgs)) {
            let (user, used) = (&user.package.name, &used.package.name);
            return Ok(Some(Problem {
                place: None,
                cause: format!(
                    "`{user}` asks the system through `{used}` here, and in another way on {system}, which cannot be checked"
                ),
                way_out: "name a judge whose system is like this machine's".into(),
            }));
        }
    }
    Ok(None)
}
