//! Reads each crate into one text that needs no other file, no feature and no variable.
//!
//! The [`loader`] settles each [`cfg`](mod@cfg) that it can, deletes [`dead_code`], saves [`notices`],
//! brings in [`modules`] and [`includes`], and writes out the [`items`] that macro calls make. The result
//! is [`stored`] in the cache. The bodies of [`exported`] macros are loaded later, for each draft.

mod cfg;
mod dead_code;
mod exported;
mod includes;
mod items;
mod loader;
mod modules;
mod notices;
mod stored;

pub use exported::load_exported;

use cfg::JudgesFlags;
use loader::Loader;
use ninebit_program::{
    Crate, CrateText, Error, LoadMode, Program, Result, Texts, Tools, Worlds, try_in_parallel,
};
use ninebit_syntax::CrateId;
use ninebit_toolchain::{Binary, Cache, Workspace, digest};
use std::path::PathBuf;
use stored::{Read, cached};

/// Reads one crate as one text. `texts` has the crates that it depends on, whose macros it may
/// call.
pub fn load_crate(
    program: &Program,
    tools: &Tools,
    id: CrateId,
    texts: &Texts,
) -> Result<Read<CrateText>> {
    let krate = &program.crates[id];
    let worlds = Worlds::of(program, tools);
    let expands_all = krate.mode == LoadMode::WrittenOut;
    let with_macro_rules = program.macro_sources(id).filter(|&it| program.crates[it].is_inlined());
    let others = Vec::from_iter(with_macro_rules.filter_map(|it| Some((it, texts.get(&it)?))));
    // A published crate loses its code for systems that no judge has. Nobody would read that in the
    // bundle, and it can be most of the crate.
    let drops_other_systems = expands_all && krate.is_published();
    let judges_flags = JudgesFlags::for_crate(program, id);

    let own = (krate.fingerprint, &krate.cfg, &krate.env, &krate.files);
    let how = (expands_all, drops_other_systems.then(|| worlds.likely_systems()), &judges_flags);
    let foreign =
        others.iter().map(|&(it, text)| (program.crates[it].fingerprint, &text.source.text));
    let key = digest((own, how, &tools.rustc.release, Vec::from_iter(foreign)));
    cached(tools.cache, key, |files| {
        let atoms = drops_other_systems.then(|| worlds.possible_atoms()).transpose()?;
        let possible_atoms = atoms.as_ref();
        let defers_modules = drops_other_systems;
        let loader = Loader {
            expands_all,
            judges_flags,
            possible_atoms,
            defers_modules,
            ..Loader::new(krate, files)
        };
        loader.whole(program, id, &others)
    })
}

/// Refuses local sources that are past the limits, before rustc takes long or crashes on them.
pub fn check_limits(workspace: &Workspace, binary: Binary, cache: &Cache) -> Result<()> {
    for krate in local_crates(workspace, binary) {
        // Any other error is left to cargo, which explains it better.
        if let Err(error @ Error::Limit(_)) = survey(&krate, cache)?.value {
            return Err(error);
        }
    }
    Ok(())
}

/// The paths that a binary and its local libraries name as modules or includes. Unlike cargo, this
/// also tells of a program that does not compile, and of a file that is missing.
pub fn named_files(workspace: &Workspace, binary: Binary) -> Result<Vec<PathBuf>> {
    let scratch = workspace.scratch()?;
    let cache = Cache::open(workspace.own_dir().join("cache"), scratch.path())?;
    let surveys =
        try_in_parallel(&local_crates(workspace, binary), |it| Ok(survey(it, &cache)?.files))?;
    Ok(surveys.into_iter().flat_map(|files| files.accesses).map(|(_, path)| path).collect())
}

fn local_crates<'w>(workspace: &'w Workspace, binary: Binary<'w>) -> Vec<Crate<'w>> {
    let metadata = &workspace.metadata;
    let mut crates = Vec::new();
    let mut packages = vec![binary.package];
    let mut done = 0;
    while let Some(&package) = packages.get(done) {
        let libraries = package.targets.iter().filter(|target| target.is_lib() || target.is_rlib());
        let targets = libraries.chain((done == 0).then_some(binary.target));
        crates.extend(
            targets.map(|it| Crate::unbuilt(metadata.workspace_root.as_ref(), package, it)),
        );
        for dir in package.dependencies.iter().filter_map(|dependency| dependency.path.as_deref()) {
            let local = metadata.packages.iter().find(|it| it.manifest_path.parent() == Some(dir));
            packages.extend(local.filter(|local| packages.iter().all(|seen| seen.id != local.id)));
        }
        done += 1;
    }
    crates
}

/// The files of a crate under any of the judge's `cfg`s. Cargo lists only those that it read.
pub fn files_of(krate: &Crate, cache: &Cache) -> Result<Vec<PathBuf>> {
    let accesses = survey(krate, cache)?.files.accesses.into_iter();
    Ok(accesses.map(|(_, path)| path).filter(|path| path.is_file()).collect())
}

/// Reads a crate's files, and keeps none of the text.
fn survey(krate: &Crate, cache: &Cache) -> Result<Read<()>> {
    let key = digest((&krate.target.src_path, &krate.cfg, &krate.env));
    cached(cache, key, |files| Loader::new(krate, files).root().map(drop))
}
