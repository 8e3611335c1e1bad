//! One module for each command.

pub mod bundle;
pub mod list;
pub mod new;
pub mod stress;
pub mod test;

use crate::problem::Problem;
use anyhow::{Result, ensure};
use ninebit_bundler::Workspace;
use std::path::PathBuf;

/// The options of every command: which workspace, and how to reach its dependencies.
#[derive(clap::Args)]
#[command(next_help_heading = "Manifest Options")]
pub struct Project {
    /// Path to a Cargo.toml, instead of the current folder's
    #[arg(long, global = true, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Use only dependencies that are already fetched
    #[arg(long, global = true)]
    offline: bool,
}

impl Project {
    fn open(&self) -> Result<Workspace> {
        Ok(Workspace::open(self.manifest_path.as_deref(), self.offline)?)
    }
}

/// The problem with this id. With none, it is the binary that `cargo run` would choose.
fn choose<'w>(
    workspace: &'w Workspace,
    id: Option<&str>,
    bin: Option<&str>,
) -> Result<Problem<'w>> {
    if let Some(id) = id {
        return Problem::find(workspace, id);
    }
    let package = workspace.metadata.root_package();
    let ids: Vec<String> =
        Problem::all(workspace).into_iter().flatten().map(|problem| problem.settings.id).collect();
    ensure!(
        package.is_some() || bin.is_some() || ids.len() < 2,
        "give a problem's id; there are: {}",
        ids.join(", ")
    );
    Problem::of(workspace.binary(package, bin)?)
}

/// How this workspace's users call us. It goes by the sources, so a bundle's header does too.
fn own_name(workspace: &Workspace) -> &'static str {
    if workspace.binary(None, Some("ninebit")).is_ok() { "cargo xtask" } else { "ninebit" }
}
