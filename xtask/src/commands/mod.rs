//! One module for each command.

pub mod bundle;
pub mod completions;
pub mod init;
pub mod list;
pub mod listen;
pub mod new;
pub mod run;
pub mod sample;
pub mod stress;
pub mod test;

use anyhow::Result;
use cargo_metadata::Metadata;
use ninebit_bundler::Workspace;
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::problem::{Problem, binaries_of};

/// Which problem, on which judge.
#[derive(clap::Args)]
struct Choice {
    /// A problem's id, its letter in the last contest, a binary's name, its source file, or . for the current folder's problem
    id: Option<String>,
    /// Go by this judge, whichever the problem names; `none` builds as for this machine
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
}

impl Choice {
    fn problem<'w>(&self, workspace: &'w Workspace) -> Result<Problem<'w>> {
        let catalog = Catalog::of(&workspace.metadata)?;
        catalog.open(catalog.choose(workspace, self.id.as_deref())?, self.judge.as_deref())
    }
}

#[derive(clap::Args)]
struct Example {
    /// Take this example of a package for the solution
    #[arg(id = "example", long = "example", value_name = "NAME", conflicts_with = "id")]
    name: Option<String>,
}

impl Example {
    /// The example as a problem, if one is named, or else the problem that is chosen.
    fn or<'w>(&self, choice: &Choice, workspace: &'w Workspace) -> Result<Problem<'w>> {
        let Some(name) = &self.name else { return choice.problem(workspace) };
        let catalog = Catalog::of(&workspace.metadata)?;
        catalog.open(&catalog.example(&workspace.metadata, name)?, choice.judge.as_deref())
    }
}

#[derive(clap::Args)]
struct Debugging {
    /// Turn on overflow checks, debug assertions and backtraces, and show standard error
    #[arg(long)]
    debug: bool,
}

/// The command by which this workspace's users run ninebit. It is read from the workspace, and not
/// from how this process was started, so that a bundle's header is always the same.
fn own_name(metadata: &Metadata) -> &'static str {
    let mut binaries = metadata.workspace_packages().into_iter().flat_map(binaries_of);
    if binaries.any(|binary| binary.name == "ninebit") { "cargo xtask" } else { "ninebit" }
}
