//! A Cargo workspace, and the choice of a binary in it.

mod freshness;
mod reads;

pub use reads::dir_of;

use crate::error::{Error, Result, at_path};
use crate::lock::Lock;
use crate::rustc::Rustc;
use crate::snapshot::{Scope, Snapshot};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand, Package, Target};
use freshness::{Reads, Records};
use reads::read_for;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The variables that undo the user's `[profile.release]`, of which a judge knows nothing.
pub const JUDGES_PROFILE: [(&str, &str); 4] = [
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "3"),
    ("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", "false"),
    ("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", "false"),
    ("CARGO_PROFILE_RELEASE_PANIC", "unwind"),
];
/// A copy of the release profile. It has a folder and a lock of its own, so that a bundle makes no
/// other build wait.
pub const CHECK_PROFILE: &str = "ninebit";

/// A workspace as cargo describes it.
pub struct Workspace {
    /// The output of `cargo metadata`.
    pub metadata: Metadata,
    /// The compiler that cargo uses.
    pub rustc: Rustc,
    offline: bool,
    inputs: Mutex<Snapshot>,
}

/// A binary or an example of a workspace member.
#[derive(Clone, Copy)]
pub struct Binary<'w> {
    /// Its package.
    pub package: &'w Package,
    /// The target.
    pub target: &'w Target,
}

/// What [`Workspace::run_cargo`] has built. While this lasts, no other run builds in its profile,
/// so none replaces its files.
#[non_exhaustive]
pub struct Built {
    /// Whether all of it compiled.
    pub is_success: bool,
    /// What cargo reported.
    pub messages: Vec<Message>,
    _lock: Lock,
}

impl Built {
    /// Each crate that was built, or was found up to date.
    pub fn artifacts(&self) -> impl Iterator<Item = &Artifact> {
        self.messages.iter().filter_map(|message| match message {
            Message::CompilerArtifact(artifact) => Some(artifact),
            _ => None,
        })
    }
}

impl Workspace {
    /// Opens the workspace of a manifest, or else of the current folder.
    pub fn open(manifest: Option<&Path>, offline: bool) -> Result<Workspace> {
        let mut command = cargo("metadata", offline);
        if let Some(manifest) = manifest {
            command.arg("--manifest-path").arg(manifest);
        }
        let (rustc, output) = Rustc::find(|host| {
            command.args(["--format-version=1", "--filter-platform", host]).output()
        })?;
        let output = output.map_err(at_path(command.get_program()))?;
        if !output.status.success() {
            return Err(Error::Workspace("cargo cannot read the workspace".into()));
        }
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))
            .map_err(|error| Error::Workspace(error.to_string()))?;
        Ok(Workspace { metadata, rustc, offline, inputs: Mutex::default() })
    }

    /// A cargo command for one package, with its messages on standard error.
    pub fn cargo(&self, subcommand: &str, package: &Package) -> Command {
        let mut command = self.cargo_for(subcommand, package, &[package]);
        // An explicit target keeps the program's libraries apart from those of its proc macros.
        command.args(["--target", &self.rustc.host]);
        command
    }

    /// A cargo command for some of what a `member` depends on.
    pub fn cargo_for(&self, subcommand: &str, member: &Package, chosen: &[&Package]) -> Command {
        let mut command = cargo(subcommand, self.offline);
        command.arg("--manifest-path").arg(&member.manifest_path);
        command.args(chosen.iter().map(|package| format!("--package={}", package.id.repr)));
        command.arg("--message-format=json-render-diagnostics");
        command
    }

    /// Runs a command of [`Workspace::cargo`] that builds in the named profile. Unlike cargo alone, it
    /// never takes an old build for a file whose content has changed. It has a target folder of its own.
    pub fn run_cargo(&self, mut build: Command, package: &Package, profile: &str) -> Result<Built> {
        let dir = self.own_dir().join("built").join(profile);
        std::fs::create_dir_all(&dir).map_err(at_path(&dir))?;
        let lock = Lock::take(&dir.join("lock"))?;
        let packages = self.local_packages(package);
        let target_dir = &self.metadata.target_directory;
        self.use_own_target_dir(&mut build);
        let mut is_repeat = false;
        loop {
            let clean = self.cargo_clean(package, profile);
            let mut records = Records::before_build(&dir, &packages, target_dir.as_ref(), clean)?;
            let output = build.output().map_err(at_path(build.get_program()))?;
            let messages = Vec::from_iter(Message::parse_stream(&output.stdout[..]).flatten());
            let Reads { mut inputs, changed } = records.after_build(|package| {
                let paths = read_for(package, &messages, self.metadata.workspace_root.as_ref())?;
                Some(paths.into_iter().filter(|path| self.is_users(path)).collect())
            })?;
            let is_success = output.status.success();
            // A file was not known before the build, or has changed during it, so the build may be
            // outdated. It is repeated only once, since a build script may change a file each time.
            if is_success && !changed.is_empty() && !is_repeat {
                is_repeat = true;
                continue;
            } else if !is_success {
                inputs.extend(self.suspects(&packages, &records));
            }
            let mut known = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
            // A file that has changed during both builds was written by a build script. Its earlier
            // stamp is dropped, so that this does not look like an edit by the user.
            if is_repeat {
                known.stamps.retain(|file, _| !changed.contains(file));
            }
            known.extend(inputs);
            return Ok(Built { is_success, messages, _lock: lock });
        }
    }

    /// The user's files that cargo has read since the last call, as they were at the end of its
    /// build. A watcher compares them with the disk, to notice an edit.
    pub fn take_inputs(&self) -> Snapshot {
        std::mem::take(&mut self.inputs.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether a file is neither a published crate's, nor made by a build.
    pub fn is_users(&self, file: &Path) -> bool {
        let mut published = self.metadata.packages.iter().filter(|it| it.source.is_some());
        !file.starts_with(self.own_dir()) && !published.any(|it| file.starts_with(dir_of(it)))
    }

    /// The files that a failed build may have read, since cargo does not list them: those that
    /// earlier builds have read, and all files of a package that has a build script.
    fn suspects(&self, packages: &[&Package], records: &Records) -> Snapshot {
        let scripted = packages.iter().filter(|it| has_build_script(it));
        let mut paths = records.paths();
        paths.extend(scripted.map(|package| dir_of(package).into()));
        let outputs = [self.metadata.target_directory.clone().into()].into();
        Scope { paths, outputs, ..Scope::default() }.snapshot()
    }

    fn cargo_clean(&self, package: &Package, profile: &str) -> Command {
        let mut clean = cargo("clean", self.offline);
        clean.arg("--manifest-path").arg(&package.manifest_path);
        clean.args(["--quiet", "--target", &self.rustc.host, "--profile", profile]);
        self.use_own_target_dir(&mut clean);
        clean
    }

    fn use_own_target_dir(&self, cargo: &mut Command) {
        let dir = self.own_dir().join("cargo");
        cargo.env("CARGO_TARGET_DIR", &dir).env("CARGO_BUILD_BUILD_DIR", &dir);
        cargo.env(format!("CARGO_PROFILE_{}_INHERITS", CHECK_PROFILE.to_uppercase()), "release");
    }

    /// The package, and all that it depends on by a path.
    pub fn local_packages(&self, package: &Package) -> Vec<&Package> {
        let metadata = &self.metadata;
        let mut found = BTreeSet::new();
        let mut pending = vec![&package.id];
        while let Some(id) = pending.pop() {
            if metadata[id].source.is_none() && found.insert(id) {
                pending.extend(metadata.resolve.iter().flat_map(|graph| &graph[id].dependencies));
            }
        }
        found.into_iter().map(|id| &metadata[id]).collect()
    }

    /// The binary that `cargo run` would choose in a package, or else in the whole workspace.
    pub fn binary<'w>(
        &'w self,
        package: Option<&'w Package>,
        name: Option<&str>,
    ) -> Result<Binary<'w>> {
        let packages =
            package.map_or_else(|| self.metadata.workspace_packages(), |package| vec![package]);
        let targets = |package: &'w Package| {
            package.targets.iter().map(move |target| Binary { package, target })
        };
        let all =
            Vec::from_iter(packages.into_iter().flat_map(targets).filter(|it| it.target.is_bin()));
        let name = name.or(package.and_then(|package| package.default_run.as_deref()));
        let chosen =
            Vec::from_iter(all.iter().filter(|it| name.is_none_or(|name| it.target.name == name)));
        let known = Vec::from_iter(all.iter().map(|binary| &*binary.target.name)).join(", ");
        let message = match (&chosen[..], name) {
            ([only], _) => return Ok(**only),
            _ if all.is_empty() => "there is no binary to bundle".into(),
            ([], Some(name)) => format!("no binary is called `{name}`; there are: {known}"),
            (_, Some(name)) => {
                format!("several packages have a binary `{name}`; give the manifest of one")
            }
            (_, None) => format!("choose a binary by its name; there are: {known}"),
        };
        Err(Error::Workspace(message))
    }

    /// A folder for temporary files, within the target folder so that `cargo clean` removes it.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        let parent = self.own_dir();
        crate::scratch::create(&parent).map_err(at_path(&parent))
    }

    /// The folder within the target folder that has all which is kept between runs.
    pub fn own_dir(&self) -> PathBuf {
        self.metadata.target_directory.join("ninebit").into()
    }
}

fn cargo(subcommand: &str, offline: bool) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or(OsString::from("cargo")));
    command.arg(subcommand).args(offline.then_some("--offline"));
    command.stdin(Stdio::null()).stderr(Stdio::inherit());
    command
}

pub fn has_build_script(package: &Package) -> bool {
    package.targets.iter().any(Target::is_custom_build)
}
