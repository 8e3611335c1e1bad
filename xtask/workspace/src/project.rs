//! The options of every command: which workspace, and how to reach its dependencies.

use crate::manifest::Manifest;
use crate::terminal;
use anyhow::{Context, Result, bail};
use cargo_metadata::{Error, Metadata, MetadataCommand};
use ninebit_bundler::Workspace;
use std::path::{Path, PathBuf};

/// The folder of new problems, from the workspace's root.
pub const PROBLEMS: &str = "crates/problems/";

#[derive(clap::Args)]
#[command(next_help_heading = "Manifest Options")]
pub struct Project {
    /// Path to a Cargo.toml, instead of the current folder's
    #[arg(long, global = true, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Use only dependencies that are already fetched
    #[arg(long, global = true)]
    pub offline: bool,
}

impl Project {
    pub fn at(dir: &Path) -> Project {
        Project { manifest_path: Some(dir.join("Cargo.toml")), offline: true }
    }

    /// The folder of the manifest that was given, or else the current one.
    pub fn dir(&self) -> Result<PathBuf> {
        let manifest = self.manifest_path.as_deref().unwrap_or(Path::new("Cargo.toml"));
        let manifest = std::path::absolute(manifest).context("cannot find the current folder")?;
        Ok(manifest.parent().unwrap_or(&manifest).into())
    }

    pub fn open(&self) -> Result<Workspace> {
        self.ensure_exists()?;
        Workspace::open(self.manifest_path.as_deref(), self.offline).or_else(|error| {
            self.refuse_stray_folder()?;
            Err(error.into())
        })
    }

    /// As [`Project::open`]. But if the `id` is a source file, and no manifest was given, it is that file's
    /// workspace, since an editor may start a command in any folder.
    pub fn open_for(&self, id: Option<&str>) -> Result<Workspace> {
        let file = id.and_then(source_file).unwrap_or_default();
        let mut manifests = file.ancestors().skip(1).map(|dir| dir.join("Cargo.toml"));
        let manifest_path = self.manifest_path.clone().or_else(|| manifests.find(|it| it.exists()));
        Project { manifest_path, ..*self }.open()
    }

    /// Only the members. This fetches and writes nothing, and works when there are none.
    pub fn survey(&self) -> Result<Metadata> {
        self.ensure_exists()?;
        let mut command = MetadataCommand::new();
        if let Some(path) = &self.manifest_path {
            command.manifest_path(path);
        }
        match command.no_deps().exec() {
            Err(Error::CargoMetadata { stderr }) => {
                self.refuse_stray_folder()?;
                bail!(
                    "cargo cannot read the workspace: {}",
                    stderr.trim().trim_start_matches("error: ")
                )
            }
            outcome => outcome.context("cannot run cargo"),
        }
    }

    /// The root of the workspace, if that takes each folder in [`PROBLEMS`] for a member.
    pub fn root_with_glob(&self) -> Result<Option<PathBuf>> {
        let lists_problems = |dir: &&Path| {
            Manifest::of(dir).is_ok_and(|manifest| manifest.lists_member(&format!("{PROBLEMS}*")))
        };
        Ok(self.dir()?.ancestors().find(lists_problems).map(PathBuf::from))
    }

    /// Git leaves such a folder behind when a problem with untracked files is removed.
    fn refuse_stray_folder(&self) -> Result<()> {
        let Some(root) = self.root_with_glob()? else { return Ok(()) };
        let folders = root.join(PROBLEMS).read_dir().into_iter().flatten().flatten();
        let is_stray = |dir: &PathBuf| dir.is_dir() && !dir.join("Cargo.toml").exists();
        let Some(stray) = folders.map(|it| it.path()).find(is_stray) else { return Ok(()) };
        bail!(
            "{} has no Cargo.toml, but cargo takes each folder there for a package\n  \
             help: delete it, or move it out of {PROBLEMS}",
            terminal::path(&stray)
        )
    }

    fn ensure_exists(&self) -> Result<()> {
        let has_manifest = |dir: &Path| dir.join("Cargo.toml").exists();
        if self.manifest_path.is_none() && !self.dir()?.ancestors().any(has_manifest) {
            bail!("there is no Cargo.toml here or above; `ninebit init` starts a workspace");
        }
        Ok(())
    }
}

/// The whole path of the file, if an id names a Rust file. No id has a dot.
pub fn source_file(id: &str) -> Option<PathBuf> {
    let is_rust = Path::new(id).extension().is_some_and(|it| it.eq_ignore_ascii_case("rs"));
    if is_rust { std::path::absolute(id).ok() } else { None }
}

/// The files that hold for all packages: the workspace's manifest, and each path at which cargo looks
/// for its configuration.
pub fn settings_files(metadata: &Metadata) -> Vec<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let usual_home = || Some(std::env::home_dir()?.join(".cargo"));
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(usual_home);
    let dirs = here.ancestors().map(|dir| dir.join(".cargo")).chain(home);
    let configs = dirs.flat_map(|dir| ["config.toml", "config"].map(|name| dir.join(name)));
    configs.chain([metadata.workspace_root.join("Cargo.toml").into()]).collect()
}
