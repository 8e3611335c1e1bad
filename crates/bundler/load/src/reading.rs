//! How each crate is taken.

use crate::resolve::{decide_placements, set_neighbours_aside};
use cargo_metadata::DependencyKind;
use ninebit_program::{Crate, Diagnostic, LoadMode, Program, Result, Tools, Worlds};
use ninebit_syntax::CrateId;
use std::collections::{BTreeMap, BTreeSet};

/// How the crates are loaded, as far as that differs from the default. Each field is filled only
/// after the default has failed.
#[derive(Clone, Default, PartialEq)]
pub struct Reading {
    /// The crates in the bundle whose types must also fit those of one of the judge's crates. That
    /// one has its own copy of them, so it goes into the bundle too.
    pub shared: BTreeSet<CrateId>,
    /// Whether to load even the crates that only a proc macro seems to need.
    pub studies_neighbours: bool,
    pub modes: BTreeMap<CrateId, LoadMode>,
    /// The crates whose proc macro outputs are pasted without the grouping of their fragments.
    pub flattened: BTreeSet<CrateId>,
}

/// The program with each crate's placement and mode as the reading has them.
pub fn place<'w>(program: &Program<'w>, tools: &Tools, reading: &Reading) -> Result<Program<'w>> {
    let mut program = program.clone();
    decide_placements(&mut program, &reading.shared);
    if !reading.studies_neighbours {
        set_neighbours_aside(&mut program);
    }
    for id in program.crates.keys() {
        program.crates[id].mode = mode_of(&program, tools, id, reading)?;
    }
    Ok(program)
}

/// How the crate `id` is loaded. If it is a library that will be pruned, the macro calls that make
/// its items are expanded, unless the `reading` says otherwise.
fn mode_of(program: &Program, tools: &Tools, id: CrateId, reading: &Reading) -> Result<LoadMode> {
    let krate = &program.crates[id];
    let users = program.crates.iter().filter(|user| user.names(id));
    let reasons = users.map(|user| for_this_system_only(program, tools, user, krate));
    // The crate is ruled out only if each crate that uses it gives a reason.
    let of_every_user = reasons.collect::<Result<Option<Vec<Diagnostic>>>>()?;
    let is_library = program.is_inlined_library(id);
    let is_pruned = is_library && tools.options.prunes && program.missed_pairs.is_empty();
    Ok(match (reading.modes.get(&id), of_every_user.and_then(|mut all| all.pop())) {
        (Some(mode @ LoadMode::Failed(_)), _) => mode.clone(),
        (_, Some(diagnostic)) if is_library => LoadMode::Failed(diagnostic),
        _ if !is_pruned => LoadMode::AsWritten(None),
        (mode, _) => mode.cloned().unwrap_or(LoadMode::WrittenOut),
    })
}

/// The refusal if the published crate `user` depends on `used` on this machine, but not on a
/// judge's system. There it does the same work in another way, which cargo has not built and
/// nothing can check.
fn for_this_system_only(
    program: &Program,
    tools: &Tools,
    user: &Crate,
    used: &Crate,
) -> Result<Option<Diagnostic>> {
    let mut declared = user.package.dependencies.iter().collect::<Vec<_>>();
    declared.retain(|it| it.kind == DependencyKind::Normal && it.name == *used.package.name);
    let platforms: Option<Vec<_>> = declared.iter().map(|it| it.target.as_ref()).collect();
    let Some(platforms) = platforms.filter(|all| user.is_published() && !all.is_empty()) else {
        return Ok(None);
    };
    let rustc = &tools.rustc;
    let systems = Worlds::of(program, tools).likely_systems();
    for system in systems.into_iter().filter(|&it| it != rustc.host) {
        let cfgs = Vec::from_iter(rustc.cfg_of(system)?.iter().filter_map(|cfg| cfg.parse().ok()));
        if !platforms.iter().any(|platform| platform.matches(system, &cfgs)) {
            let user = &user.package.name;
            let used = &used.package.name;
            let cause = format!(
                "`{user}` asks the system through `{used}` here, and in another way on {system}, \
                 which cannot be checked"
            );
            let way_out = "name a judge whose system is like this machine's".into();
            return Ok(Some(Diagnostic { place: None, cause, way_out }));
        }
    }
    Ok(None)
}
