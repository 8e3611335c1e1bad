//! Runs `cargo check`, and makes crates of what it reports.

use cargo_metadata::{Artifact, Message, PackageId, Target};
use ninebit_program::{Crate, Dependency, Error, Result, Target as Judge, is_program};
use ninebit_syntax::{Atom, CrateId};
use ninebit_toolchain::{Binary, Built, CHECK_PROFILE, Inputs, JUDGES_PROFILE, Rustc, Workspace};
use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use typed_index_collections::TiVec;

/// What `cargo check` reported.
pub struct CargoCheck<'w> {
    workspace: &'w Workspace,
    /// What cargo has built: the binary, and each library.
    artifacts: Vec<Artifact>,
    built: Built,
    /// The names of the environment variables that the judge lacks. Cargo may have set some of them
    /// all the same, from its `[env]`, so their values must be ignored.
    hidden: Vec<String>,
    /// Where cargo has put the program's own crates. An artifact outside it was built for a proc
    /// macro or a build script, perhaps with other features.
    target_dir: PathBuf,
}

impl<'w> CargoCheck<'w> {
    /// Runs `cargo check` on the binary. Build scripts see the release profile, and none of the
    /// variables that are hidden from `rustc`.
    pub fn run(
        workspace: &'w Workspace,
        binary: Binary,
        judge: Option<&Judge>,
        rustc: &Rustc,
    ) -> Result<CargoCheck<'w>> {
        let mut command = workspace.cargo("check", binary.package);
        command.args(selector(binary.target)).args(["--profile", CHECK_PROFILE]);
        if judge.is_some() {
            command.envs(JUDGES_PROFILE);
        }
        let hidden = Vec::from_iter(rustc.hidden_variables().map(String::from));
        for name in &hidden {
            command.env_remove(name);
        }
        let built = workspace.run_cargo(command, binary.package, CHECK_PROFILE)?;
        if !built.is_success {
            return Err(Error::Build);
        }
        let crates = built.artifacts().filter(|artifact| !artifact.target.is_custom_build());
        let artifacts = Vec::from_iter(crates.cloned());
        let mut dirs = output_of(binary_among(&artifacts)?).ancestors();
        let target_dir =
            dirs.find(|dir| dir.ends_with(&workspace.rustc.host)).ok_or(Error::Build)?;
        Ok(CargoCheck { workspace, target_dir: target_dir.into(), artifacts, built, hidden })
    }

    /// How many crates cargo has built, with those that only proc macros and build scripts depend
    /// on.
    pub fn crate_count(&self) -> usize {
        self.artifacts.len()
    }

    pub fn library_dirs(&self) -> BTreeSet<PathBuf> {
        let dirs = self.artifacts.iter().filter_map(|artifact| output_of(artifact).parent());
        dirs.map(PathBuf::from).collect()
    }

    /// The binary and all that it depends on. Their files are not read yet.
    pub fn crates(&self) -> Result<TiVec<CrateId, Crate<'w>>> {
        let mut crates = TiVec::new();
        self.add(binary_among(&self.artifacts)?, &mut crates)?;
        Ok(crates)
    }

    /// Adds the artifact's crate, after all that it depends on, and returns its id.
    fn add(&self, artifact: &Artifact, crates: &mut TiVec<CrateId, Crate<'w>>) -> Result<CrateId> {
        let path = output_of(artifact);
        if let Some(id) = crates.position(|krate| krate.artifact == path) {
            return Ok(id);
        }
        let package = &self.workspace.metadata[&artifact.package_id];
        let is_built = |target: &&Target| {
            target.name == artifact.target.name && target.kind == artifact.target.kind
        };
        let mut krate = Crate::unbuilt(
            self.workspace.metadata.workspace_root.as_ref(),
            package,
            package.targets.iter().find(is_built).ok_or(Error::Build)?,
        );
        let for_host = krate.is_proc_macro();
        for (name, package) in self.dependencies(&krate) {
            // The workspace's graph also lists optional dependencies that only other binaries turn
            // on. Cargo has not built those, and they are skipped.
            let Some(library) = self.library(package, for_host) else { continue };
            let id = if for_host { None } else { Some(self.add(library, crates)?) };
            krate.dependencies.push(Dependency {
                name,
                artifact: output_of(library).into(),
                krate: id,
            });
        }
        let features = artifact.features.iter().map(|feature| Atom::new("feature", Some(feature)));
        krate.cfg.extend(features);
        let mut scripts = self.built.messages.iter().filter_map(|message| match message {
            Message::BuildScriptExecuted(script) if script.package_id == package.id => Some(script),
            _ => None,
        });
        if let Some(script) =
            scripts.find(|script| script.out_dir.starts_with(&self.target_dir) != for_host)
        {
            krate.cfg.extend(script.cfgs.iter().map(|cfg| Atom::parse(cfg)));
            krate.env.extend(script.env.iter().cloned());
            krate.env.insert("OUT_DIR".into(), script.out_dir.to_string());
        }
        let inputs = Inputs::beside(path)?;
        for (name, value) in inputs.variables {
            if let Some(value) = value
                && !self.hidden.contains(&name)
                && krate.env.insert(name.clone(), value).is_none()
            {
                krate.users_variables.insert(name);
            }
        }
        krate.files = inputs.files.iter().map(|file| krate.working_dir.join(file)).collect();
        krate.artifact = path.into();
        Ok(crates.push_and_get_key(krate))
    }

    fn dependencies(&self, krate: &Crate<'w>) -> Vec<(String, &'w PackageId)> {
        let nodes = self.workspace.metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let edges = nodes.filter(|node| node.id == krate.package.id).flat_map(|node| &node.deps);
        let normal =
            edges.filter(|edge| edge.dep_kinds.iter().any(|info| krate.may_use(info.kind)));
        let mut found = Vec::new();
        if is_program(krate.target)
            && let Some(own_library) = self.library(&krate.package.id, false)
        {
            found.push((own_library.target.name.replace('-', "_"), &krate.package.id));
        }
        found.extend(normal.map(|edge| (edge.name.clone(), &edge.pkg)));
        found
    }

    /// A package's library. Cargo may have built it twice: for the program, and `for_host`, which is
    /// for proc macros and build scripts.
    fn library(&self, package: &PackageId, for_host: bool) -> Option<&Artifact> {
        self.artifacts.iter().find(|artifact| {
            let is_library = artifact.package_id == *package && !is_program(&artifact.target);
            let is_hosts = !output_of(artifact).starts_with(&self.target_dir);
            is_library && is_hosts == (for_host || artifact.target.is_proc_macro())
        })
    }
}

fn binary_among(artifacts: &[Artifact]) -> Result<&Artifact> {
    artifacts.iter().find(|artifact| is_program(&artifact.target)).ok_or(Error::Build)
}

/// The arguments that make cargo build this program.
fn selector(program: &Target) -> [&str; 2] {
    [if program.is_example() { "--example" } else { "--bin" }, &program.name]
}

/// The file of an artifact that other crates are compiled against.
pub fn output_of(artifact: &Artifact) -> &Path {
    let is_loaded = artifact.target.is_proc_macro();
    let wanted: &[&str] = if is_loaded { &[DLL_EXTENSION] } else { &["rlib", "rmeta"] };
    let find = |&wanted| artifact.filenames.iter().find(|file| file.extension() == Some(wanted));
    wanted.iter().find_map(find).map_or(Path::new(""), |file| file.as_std_path())
}
