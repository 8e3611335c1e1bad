//! Whether and how each crate is loaded.

use crate::error::{Problem, Result};
use crate::program::{Crate, Program};
use crate::tools::Tools;
use crate::world::Worlds;
use cargo_metadata::DependencyKind;
use ninebit_syntax::CrateId;
use typed_index_collections::TiVec;

/// In bytes of source.
const LARGE_CRATE: usize = 100_000;

pub type LoadModes = TiVec<CrateId, LoadMode>;

/// A crate that does not work in one mode is tried in the next.
#[derive(Clone)]
pub enum LoadMode {
    /// Not loaded yet, since nothing shows that the solution needs it.
    Postponed,
    /// With the items that its macro calls make written out, so that each can be pruned.
    WrittenOut,
    /// With its macro calls as they are. If they were written out first, this has the reason.
    AsWritten(Option<Problem>),
    /// It cannot be loaded. That is a refusal only if the solution turns out to need it.
    Failed(Problem),
}

impl LoadMode {
    /// The modes for a first attempt. Postponing a crate saves reading it, but costs a second attempt
    /// if it is needed after all. `is_likely_needed` is asked about the large crates that the solution does
    /// not name.
    pub fn first(
        program: &Program,
        tools: &Tools,
        prunes: bool,
        is_likely_needed: &dyn Fn(&Crate) -> Result<bool>,
    ) -> Result<LoadModes> {
        let mut modes = LoadModes::from(vec![LoadMode::AsWritten(None); program.crates.len()]);
        for id in program.libraries().rev().filter(|&id| program.crates[id].is_inlined()) {
            let krate = &program.crates[id];
            let users =
                Vec::from_iter(program.crates.keys().filter(|&it| program.crates[it].names(id)));
            let objections = users
                .iter()
                .map(|&user| for_this_system_only(program, tools, &program.crates[user], krate));
            let of_every_user = objections.collect::<Result<Option<Vec<Problem>>>>()?;
            if let Some(problem) = of_every_user.and_then(|mut all| all.pop()) {
                modes[id] = LoadMode::Failed(problem);
            } else if prunes && program.missed_pairs.is_empty() {
                let has_loaded_user =
                    users.iter().any(|&it| matches!(modes[it], LoadMode::WrittenOut));
                let is_worth_loading = users.contains(&program.binary())
                    || (has_loaded_user && krate.size < LARGE_CRATE)
                    || is_likely_needed(krate)?;
                modes[id] =
                    if is_worth_loading { LoadMode::WrittenOut } else { LoadMode::Postponed };
            }
        }
        Ok(modes)
    }
}

/// The problem if a published crate, `user`, depends on `used` here but not on a judge's system. There
/// it does the same work in another way, for which cargo has built and decided nothing.
fn for_this_system_only(
    program: &Program,
    tools: &Tools,
    user: &Crate,
    used: &Crate,
) -> Result<Option<Problem>> {
    let mut declared = user.package.dependencies.iter().collect::<Vec<_>>();
    declared.retain(|it| it.kind == DependencyKind::Normal && it.name == *used.package.name);
    let platforms: Option<Vec<_>> = declared.iter().map(|it| it.target.as_ref()).collect();
    let Some(platforms) = platforms.filter(|all| user.is_published() && !all.is_empty()) else {
        return Ok(None);
    };
    let rustc = tools.rustc();
    for system in
        Worlds::of(program, tools).likely_systems().into_iter().filter(|&it| it != rustc.host)
    {
        let cfgs = Vec::from_iter(rustc.cfg_of(system)?.iter().filter_map(|cfg| cfg.parse().ok()));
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
