//! How each crate is taken.

use crate::resolve::{decide_placements, set_neighbours_aside};
use cargo_metadata::DependencyKind;
use ninebit_program::{Crate, Diagnostic, LoadMode, Program, Result, Tools, Worlds};
use ninebit_syntax::CrateId;
use std::collections::{BTreeMap, BTreeSet};

/// The crates that are taken otherwise than at first.
#[derive(Clone, Default, PartialEq)]
pub struct Reading {
    /// The inlined crates that must be the same for the judge's crates. Those are then inlined too.
    pub shared: BTreeSet<CrateId>,
    /// Whether even the crates that seem to be only a proc macro's neighbours are studied.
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

/// A library's macro calls are written out if it is to be pruned, unless the reading says otherwise.
fn mode_of(program: &Program, tools: &Tools, id: CrateId, reading: &Reading) -> Result<LoadMode> {
    let krate = &program.crates[id];
    let users = program.crates.iter().filter(|user| user.names(id));
    let objections = users.map(|user| for_this_system_only(program, tools, user, krate));
    let of_every_user = objections.collect::<Result<Option<Vec<Diagnostic>>>>()?;
    let is_library = krate.is_inlined() && id != program.binary();
    let is_pruned = is_library && tools.options.prunes && program.missed_pairs.is_empty();
    Ok(match (reading.modes.get(&id), of_every_user.and_then(|mut all| all.pop())) {
        (Some(mode @ LoadMode::Failed(_)), _) => mode.clone(),
        (_, Some(diagnostic)) if is_library => LoadMode::Failed(diagnostic),
        _ if !is_pruned => LoadMode::AsWritten(None),
        (mode, _) => mode.cloned().unwrap_or(LoadMode::WrittenOut),
    })
}

/// The problem if a published crate, `user`, depends on `used` here but not on a judge's system. There
/// it does the same work in another way, for which cargo has built and decided nothing.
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
    for system in
        Worlds::of(program, tools).likely_systems().into_iter().filter(|&it| it != rustc.host)
    {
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
