//! Stage 1: cargo checks the program, and tells which crates it has and how each is configured.

use crate::error::{Error, Result, at_path};
use crate::predicate::Atom;
use crate::rustc::{Inputs, Rustc};
use crate::workspace::{Binary, Workspace};
use cargo_metadata::{
    Artifact, BuildScript, DependencyKind, Edition, Message, Package, PackageId, Target,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Libraries to compile against in place of those that cargo built, by crate.
pub type Substitutes = BTreeMap<usize, PathBuf>;

pub struct Program<'w> {
    /// Each crate comes after those it depends on, so the binary is last.
    pub crates: Vec<Crate<'w>>,
    pub workspace: &'w Workspace,
    /// Where cargo put what it built.
    library_dirs: BTreeSet<PathBuf>,
}

pub struct Crate<'w> {
    pub package: &'w Package,
    pub target: &'w Target,
    /// The features that are on, and the `cfg`s that a build script set.
    pub cfg: BTreeSet<Atom>,
    /// What `env!` sees.
    pub env: BTreeMap<String, String>,
    /// Where cargo runs rustc. `file!()` is relative to it.
    pub working_dir: PathBuf,
    /// Every file that rustc read.
    pub files: Vec<PathBuf>,
    pub dependencies: Vec<Dependency>,
    /// What cargo built: metadata, or a proc macro's library.
    pub artifact: PathBuf,
}

pub struct Dependency {
    pub name: String,
    pub artifact: PathBuf,
    /// Its index. What a proc macro depends on is no part of the program, and has none.
    pub krate: Option<usize>,
}

impl<'w> Crate<'w> {
    /// The crate as far as it is known before cargo has built it.
    pub fn unbuilt(workspace: &Workspace, package: &'w Package, target: &'w Target) -> Crate<'w> {
        let (version, root) = (&package.version, &workspace.metadata.workspace_root);
        let dir = package.manifest_path.parent().unwrap_or(root);
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let env = [
            ("CARGO_MANIFEST_DIR", dir.to_string()),
            ("CARGO_MANIFEST_PATH", package.manifest_path.to_string()),
            ("CARGO_CRATE_NAME", target.name.replace('-', "_")),
            ("CARGO_PKG_NAME", package.name.to_string()),
            ("CARGO_PKG_VERSION", version.to_string()),
            ("CARGO_PKG_VERSION_MAJOR", version.major.to_string()),
            ("CARGO_PKG_VERSION_MINOR", version.minor.to_string()),
            ("CARGO_PKG_VERSION_PATCH", version.patch.to_string()),
            ("CARGO_PKG_VERSION_PRE", version.pre.to_string()),
            ("CARGO_PKG_AUTHORS", package.authors.join(":")),
            ("CARGO_PKG_DESCRIPTION", text(&package.description)),
            ("CARGO_PKG_HOMEPAGE", text(&package.homepage)),
            ("CARGO_PKG_REPOSITORY", text(&package.repository)),
            ("CARGO_PKG_LICENSE", text(&package.license)),
        ];
        let mut env = BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value)));
        env.extend(target.is_bin().then(|| ("CARGO_BIN_NAME".into(), target.name.clone())));
        let working_dir =
            if package.source.is_none() && dir.starts_with(root) { root } else { dir };
        Crate {
            package,
            target,
            cfg: BTreeSet::new(),
            env,
            working_dir: working_dir.into(),
            files: Vec::new(),
            dependencies: Vec::new(),
            artifact: PathBuf::new(),
        }
    }

    pub fn name(&self) -> String {
        self.target.name.replace('-', "_")
    }

    pub fn edition(&self) -> Edition {
        self.target.edition
    }

    pub fn is_proc_macro(&self) -> bool {
        self.target.is_proc_macro()
    }

    /// The crates of the program that this one names, by index.
    pub fn named_crates(&self) -> impl Iterator<Item = (&str, usize)> {
        self.dependencies
            .iter()
            .filter_map(|dependency| Some((dependency.name.as_str(), dependency.krate?)))
    }
}

impl Program<'_> {
    pub fn binary(&self) -> usize {
        self.crates.len() - 1
    }

    pub fn rustc(&self) -> &Rustc {
        &self.workspace.rustc
    }

    /// The command that compiles a crate as cargo did, but against `substitutes` where there is one.
    pub fn replay(&self, krate: &Crate, substitutes: &Substitutes) -> Command {
        let mut command = self.rustc().command(krate.edition());
        let kind = if krate.target.is_bin() {
            "bin"
        } else if krate.is_proc_macro() {
            "proc-macro"
        } else {
            "lib"
        };
        command.current_dir(&krate.working_dir).envs(&krate.env);
        command.args(["--cap-lints=allow", "--crate-type", kind, "--crate-name", &krate.name()]);
        for atom in &krate.cfg {
            command.arg(format!("--cfg={atom}"));
        }
        for Dependency { name, artifact, krate } in &krate.dependencies {
            let path = krate.and_then(|index| substitutes.get(&index)).unwrap_or(artifact);
            command.arg(format!("--extern={name}={}", path.display()));
        }
        let substitute_dirs = substitutes.values().filter_map(|path| path.parent());
        for dir in self.library_dirs.iter().map(PathBuf::as_path).chain(substitute_dirs) {
            command.arg(format!("-Ldependency={}", dir.display()));
        }
        command
    }
}

pub fn resolve<'w>(workspace: &'w Workspace, binary: Binary<'w>) -> Result<Program<'w>> {
    let mut command = workspace.cargo("check", binary.package);
    let output = command
        .args(["--bin", &binary.target.name])
        .output()
        .map_err(at_path(command.get_program()))?;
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
    let checked = artifacts.iter().find(|artifact| artifact.target.is_bin()).ok_or(Error::Build)?;
    let target_dir =
        output_of(checked).ancestors().find(|dir| dir.ends_with(&workspace.rustc.host));
    let build = Build {
        workspace,
        artifacts: &artifacts,
        scripts,
        target_dir: target_dir.ok_or(Error::Build)?,
    };
    let library_dirs = artifacts.iter().filter_map(|artifact| output_of(artifact).parent());
    let mut program = Program {
        crates: Vec::new(),
        workspace,
        library_dirs: library_dirs.map(PathBuf::from).collect(),
    };
    build.add(checked, &mut program.crates)?;
    Ok(program)
}

/// What `cargo check` reported.
struct Build<'a, 'w> {
    workspace: &'w Workspace,
    artifacts: &'a [Artifact],
    scripts: Vec<BuildScript>,
    /// What lies outside it was built for proc macros and build scripts, perhaps with other features.
    target_dir: &'a Path,
}

impl<'w> Build<'_, 'w> {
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
        krate
            .cfg
            .extend(artifact.features.iter().map(|feature| Atom::new("feature", Some(feature))));
        let mut scripts = self.scripts.iter().filter(|script| script.package_id == package.id);
        if let Some(script) =
            scripts.find(|script| script.out_dir.starts_with(self.target_dir) != for_host)
        {
            krate.cfg.extend(script.cfgs.iter().map(|cfg| Atom::parse(cfg)));
            krate.env.extend(
                script.env.iter().cloned().chain([("OUT_DIR".into(), script.out_dir.to_string())]),
            );
        }
        // Cargo has rustc list its inputs beside the artifact, in `NAME-HASH.d`.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_prefixed = !for_host || !std::env::consts::DLL_PREFIX.is_empty();
        let inputs = Inputs::read(
            &path
                .with_file_name(&stem[if is_prefixed { "lib".len() } else { 0 }..])
                .with_extension("d"),
        )?;
        krate
            .env
            .extend(inputs.variables.into_iter().filter_map(|(name, value)| Some((name, value?))));
        krate.files = inputs.files.iter().map(|file| krate.working_dir.join(file)).collect();
        krate.artifact = path.into();
        crates.push(krate);
        Ok(crates.len() - 1)
    }

    fn dependencies(&self, krate: &Crate<'w>) -> Vec<(String, &'w PackageId)> {
        let nodes = self.workspace.metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let edges = nodes.filter(|node| node.id == krate.package.id).flat_map(|node| &node.deps);
        let normal = edges
            .filter(|edge| edge.dep_kinds.iter().any(|info| info.kind == DependencyKind::Normal));
        let own_library = self.library(&krate.package.id, false).filter(|_| krate.target.is_bin());
        let own_library =
            own_library.map(|library| (library.target.name.replace('-', "_"), &krate.package.id));
        own_library.into_iter().chain(normal.map(|edge| (edge.name.clone(), &edge.pkg))).collect()
    }

    fn library(&self, package: &PackageId, for_host: bool) -> Option<&Artifact> {
        self.artifacts
            .iter()
            .filter(|artifact| artifact.package_id == *package && !artifact.target.is_bin())
            .find(|artifact| {
                output_of(artifact).starts_with(self.target_dir)
                    != (for_host || artifact.target.is_proc_macro())
            })
    }
}

/// The file of an artifact that other crates are compiled against.
fn output_of(artifact: &Artifact) -> &Path {
    let with_extension =
        |extension| artifact.filenames.iter().find(|file| file.extension() == Some(extension));
    let file = [std::env::consts::DLL_EXTENSION, "rmeta"]
        .into_iter()
        .skip(usize::from(!artifact.target.is_proc_macro()));
    let file = ["rlib"].into_iter().chain(file).find_map(with_extension);
    file.map_or(Path::new(""), |file| file.as_std_path())
}
