//! Stage 1: cargo checks the program, and tells which crates it has and how each is configured.

mod provided;

pub use provided::{Inlined, decide_fates};

use crate::bundler::{Bundler, Step};
use crate::cfg::Atom;
use crate::compiler::{Cache, Flags, Inputs, Product, Runner, UNUSED_CRATE, digest};
use crate::error::{Error, Result, at_path};
use crate::load;
use crate::program::{Crate, Dependency, Program, Substitutes, is_program};
use crate::workspace::Workspace;
use cargo_metadata::{Artifact, BuildScript, Edition, Message, PackageId, Target};
use std::collections::BTreeSet;
use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::path::{Path, PathBuf};

/// The bound on the runs of rustc for one bundle, whatever fails on the way.
const BASE_RUNS: usize = 100;
const RUNS_PER_CRATE: usize = 10;

pub fn resolve<'w>(
    request: &'w Bundler,
    cache: &'w Cache,
    scratch: &'w Path,
    progress: &'w (dyn Fn(Step) + Sync),
) -> Result<Program<'w>> {
    let (workspace, binary) = (request.workspace, request.binary);
    let mut command = workspace.cargo("check", binary.package);
    let output =
        command.args(selector(binary.target)).output().map_err(at_path(command.get_program()))?;
    if !output.status.success() {
        return Err(Error::Build);
    }
    let (mut artifacts, mut scripts) = (Vec::new(), Vec::new());
    for message in Message::parse_stream(&output.stdout[..]).flatten() {
        match message {
            Message::CompilerArtifact(artifact) if !artifact.target.is_custom_build() => {
                artifacts.push(artifact)
            }
            Message::BuildScriptExecuted(script) => scripts.push(script),
            _ => {}
        }
    }
    let own = artifacts.iter().find(|artifact| is_program(&artifact.target)).ok_or(Error::Build)?;
    let target_dir = output_of(own).ancestors().find(|dir| dir.ends_with(&workspace.rustc.host));
    let checked = Checked {
        workspace,
        artifacts: &artifacts,
        scripts,
        target_dir: target_dir.ok_or(Error::Build)?,
    };
    let library_dirs = artifacts.iter().filter_map(|artifact| output_of(artifact).parent());
    // The paths that link the crates need 2018.
    let edition = binary.target.edition.max(Edition::E2018);
    let mut program = Program {
        crates: Vec::new(),
        workspace,
        judge: request.target.as_ref(),
        edition: request.target.as_ref().map_or(edition, |judge| judge.edition_for(edition)),
        library_dirs: library_dirs.map(PathBuf::from).collect(),
        cache,
        scratch,
        runner: Runner::new(BASE_RUNS + RUNS_PER_CRATE * artifacts.len()),
        progress,
    };
    checked.add(own, &mut program.crates)?;
    drop_unnamed(&mut program)?;
    for index in 0..program.crates.len() {
        let named = program.crates[index].named_crates().map(|(_, other)| other);
        let below =
            named.flat_map(|other| program.crates[other].below.iter().copied().chain([other]));
        program.crates[index].below = below.collect();
        if index != program.binary() {
            read_texts(&mut program.crates[index], cache)?;
        }
    }
    Ok(program)
}

/// A template may depend on all of a judge's crates. Those that the binary does not name cost nothing.
fn drop_unnamed(program: &mut Program) -> Result<()> {
    let index = program.binary();
    read_texts(&mut program.crates[index], program.cache)?;
    let binary = &program.crates[index];
    if binary.dependencies.iter().all(|dependency| binary.has_text(&dependency.name)) {
        return Ok(());
    }
    // A macro may still name one.
    let (flags, dir) = (Flags::default(), program.scratch_dir()?);
    let mut command = program.replay(index, Product::Check, &flags, &Substitutes::new(), &dir);
    command.arg(format!("--force-warn={UNUSED_CRATE}"));
    let report = program.runner.compile(&mut command, binary.target.src_path.as_ref())?;
    let unused = report.lint(UNUSED_CRATE).filter_map(|lint| lint.quoted().next());
    let unused: Vec<&str> = unused.filter(|name| !binary.has_text(name)).collect();
    program.crates[index].dependencies.retain(|dependency| !unused.contains(&&*dependency.name));

    let mut needed = BTreeSet::from([index]);
    for (index, krate) in program.crates.iter().enumerate().rev() {
        if needed.contains(&index) {
            needed.extend(krate.named_crates().map(|(_, other)| other));
        }
    }
    let mut indices = 0..;
    program.crates.retain(|_| indices.next().is_some_and(|index| needed.contains(&index)));
    for dependency in program.crates.iter_mut().flat_map(|krate| &mut krate.dependencies) {
        dependency.krate = dependency.krate.map(|old| needed.range(..old).count());
    }
    Ok(())
}

fn read_texts(krate: &mut Crate, cache: &Cache) -> Result<()> {
    if !krate.is_published() {
        let mut seen = BTreeSet::new();
        krate.files.extend(load::files_of(krate, cache)?);
        krate.files.retain(|path| seen.insert(path.canonicalize().ok()));
    }
    let read = |path: &PathBuf| std::fs::read(path).map_err(at_path(path));
    let contents: Vec<Vec<u8>> = krate.files.iter().map(read).collect::<Result<_>>()?;
    // The time of cargo's build stands for what else goes in: a proc macro's own dependencies, and
    // the files and variables that a build script watches.
    let built = krate.artifact.metadata().and_then(|file| file.modified());
    let built = built.map_err(at_path(&krate.artifact))?;
    let names = Vec::from_iter(krate.dependencies.iter().map(|dependency| &dependency.name));
    let settings = (krate.tag, krate.edition().as_str(), &krate.cfg, &krate.env, names);
    krate.content = digest((settings, &krate.files, &contents, built));
    krate.texts = contents.into_iter().filter_map(|bytes| String::from_utf8(bytes).ok()).collect();
    krate.has_macros = krate.is_proc_macro() || krate.has_text("macro_export");
    Ok(())
}

/// What `cargo check` reported.
struct Checked<'a, 'w> {
    workspace: &'w Workspace,
    artifacts: &'a [Artifact],
    scripts: Vec<BuildScript>,
    /// What lies outside it was built for proc macros and build scripts, perhaps with other features.
    target_dir: &'a Path,
}

impl<'w> Checked<'_, 'w> {
    /// Adds the artifact's crate, after all that it depends on, and returns its index.
    fn add(&self, artifact: &Artifact, crates: &mut Vec<Crate<'w>>) -> Result<usize> {
        let path = output_of(artifact);
        if let Some(index) = crates.iter().position(|krate| krate.artifact == path) {
            return Ok(index);
        }
        let package = &self.workspace.metadata[&artifact.package_id];
        let is_built = |target: &&Target| {
            target.name == artifact.target.name && target.kind == artifact.target.kind
        };
        let mut krate = Crate::unbuilt(
            self.workspace,
            package,
            package.targets.iter().find(is_built).ok_or(Error::Build)?,
        );
        let for_host = krate.is_proc_macro();
        for (name, id) in self.dependencies(&krate) {
            // The workspace's graph also has what only other binaries turn on. That was not built.
            let Some(library) = self.library(id, for_host) else { continue };
            let index = if for_host { None } else { Some(self.add(library, crates)?) };
            krate.dependencies.push(Dependency {
                name,
                artifact: output_of(library).into(),
                krate: index,
            });
        }
        let features = artifact.features.iter().map(|feature| Atom::new("feature", Some(feature)));
        krate.cfg.extend(features);
        let mut scripts = self.scripts.iter().filter(|script| script.package_id == package.id);
        if let Some(script) =
            scripts.find(|script| script.out_dir.starts_with(self.target_dir) != for_host)
        {
            krate.cfg.extend(script.cfgs.iter().map(|cfg| Atom::parse(cfg)));
            krate.env.extend(script.env.iter().cloned());
            krate.env.insert("OUT_DIR".into(), script.out_dir.to_string());
        }
        // Cargo has rustc list its inputs beside the artifact, in `NAME-HASH.d`.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let prefix = if for_host { DLL_PREFIX } else { "lib" };
        let inputs = Inputs::read(&path.with_file_name(&stem[prefix.len()..]).with_extension("d"))?;
        for (name, value) in inputs.variables {
            if value.is_some_and(|value| krate.env.insert(name.clone(), value).is_none()) {
                krate.users_variables.insert(name);
            }
        }
        krate.files = inputs.files.iter().map(|file| krate.working_dir.join(file)).collect();
        krate.artifact = path.into();
        crates.push(krate);
        Ok(crates.len() - 1)
    }

    fn dependencies(&self, krate: &Crate<'w>) -> Vec<(String, &'w PackageId)> {
        let nodes = self.workspace.metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let edges = nodes.filter(|node| node.id == krate.package.id).flat_map(|node| &node.deps);
        let normal =
            edges.filter(|edge| edge.dep_kinds.iter().any(|info| krate.may_use(info.kind)));
        let own_library =
            self.library(&krate.package.id, false).filter(|_| is_program(krate.target));
        let own_library =
            own_library.map(|library| (library.target.name.replace('-', "_"), &krate.package.id));
        own_library.into_iter().chain(normal.map(|edge| (edge.name.clone(), &edge.pkg))).collect()
    }

    fn library(&self, package: &PackageId, for_host: bool) -> Option<&Artifact> {
        self.artifacts
            .iter()
            .filter(|artifact| artifact.package_id == *package && !is_program(&artifact.target))
            .find(|artifact| {
                output_of(artifact).starts_with(self.target_dir)
                    != (for_host || artifact.target.is_proc_macro())
            })
    }
}

/// The arguments that make cargo build this program.
pub fn selector(program: &Target) -> [&str; 2] {
    [if program.is_example() { "--example" } else { "--bin" }, &program.name]
}

/// The file of an artifact that other crates are compiled against.
pub fn output_of(artifact: &Artifact) -> &Path {
    let is_loaded = artifact.target.is_proc_macro();
    let wanted: &[&str] = if is_loaded { &[DLL_EXTENSION] } else { &["rlib", "rmeta"] };
    let find = |&wanted| artifact.filenames.iter().find(|file| file.extension() == Some(wanted));
    wanted.iter().find_map(find).map_or(Path::new(""), |file| file.as_std_path())
}
