//! Compiles crates against the recorders, and collects the records.

use super::record::{self, Layout, Record};
use super::recorder::{LOG_VARIABLE, Recorder};
use crate::error::{Result, at_path};
use crate::files::Files;
use crate::resolve::{Program, Substitutes};
use crate::rustc::{Report, compile, write};
use crate::source::Source;
use crate::threads::try_in_parallel;
use crate::world::World;
use std::collections::BTreeMap;

pub struct Replay {
    pub records: Vec<Record>,
    /// The recorders, and the crates as compiled against them.
    pub substitutes: Substitutes,
    failure: Option<(usize, Report)>,
}

/// The crates that may call a proc macro, and the crates between them and the macro.
pub fn choose_crates(program: &Program, may_call: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut reaches_macro = Vec::new();
    for krate in &program.crates {
        let through_others = krate.named_crates().any(|(_, other)| reaches_macro[other]);
        reaches_macro.push(krate.is_proc_macro() || through_others);
    }
    let mut chosen = Vec::new();
    for (index, krate) in program.crates.iter().enumerate().rev() {
        let matters = || is_needed_by(program, index, &chosen) || may_call(index);
        if !krate.is_proc_macro() && reaches_macro[index] && matters() {
            chosen.insert(0, index);
        }
    }
    chosen
}

fn is_needed_by(program: &Program, index: usize, crates: &[usize]) -> bool {
    crates.iter().any(|&user| program.crates[user].named_crates().any(|(_, used)| used == index))
}

/// The replay in the first world, which must compile, with the records of them all.
pub fn run(
    program: &Program,
    crates: &[usize],
    recorders: &BTreeMap<usize, Recorder>,
    worlds: &[World],
    layout: &Layout,
    sources: &[Source],
    files: &Files,
) -> Result<Replay> {
    crates.iter().try_for_each(|&index| write(&layout.file(index), &sources[index].text))?;
    let recorders =
        recorders.iter().map(|(&index, recorder)| (index, recorder.library.clone())).collect();
    let mut replays =
        try_in_parallel(worlds, |world| run_in(world, program, crates, &recorders, layout))?;
    let mut first = replays.remove(0);
    if let Some((index, report)) = &first.failure {
        files.require_success(
            report,
            &sources[*index],
            "the crate does not compile as one file",
        )?;
    }
    first.records.extend(replays.into_iter().flat_map(|replay| replay.records));
    Ok(first)
}

fn run_in(
    world: &World,
    program: &Program,
    crates: &[usize],
    recorders: &Substitutes,
    layout: &Layout,
) -> Result<Replay> {
    let dir = tempfile::tempdir_in(&layout.dir).map_err(at_path(&layout.dir))?.keep();
    let (log, mut substitutes, mut failure) = (dir.join("calls"), recorders.clone(), None);
    write(&log, "")?;
    for &index in crates {
        let krate = &program.crates[index];
        let mut command = program.replay(krate, &substitutes);
        // Listing its inputs makes rustc expand a crate, and stop there.
        command.args([
            "--emit",
            if is_needed_by(program, index, crates) { "metadata" } else { "dep-info" },
        ]);
        command.args([format!("-Cmetadata=replay{index}"), format!("-Cextra-filename=-{index}")]);
        world.configure(command.arg("--out-dir").arg(&dir).env(LOG_VARIABLE, &log));
        let report = compile(&mut command, &layout.file(index))?;
        if !report.succeeded {
            failure = Some((index, report));
            break;
        }
        substitutes.insert(index, dir.join(format!("lib{}-{index}.rmeta", krate.name())));
    }
    Ok(Replay { records: record::read(&log, layout, program)?, substitutes, failure })
}
