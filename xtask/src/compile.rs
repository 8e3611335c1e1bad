//! Builds a problem's programs with cargo, optimised.

use crate::problem::Problem;
use anyhow::{Context, Result, ensure};
use cargo_metadata::{Message, Target};
use ninebit_bundler::Workspace;
use std::path::PathBuf;

pub fn executable(workspace: &Workspace, problem: &Problem, target: &Target) -> Result<PathBuf> {
    let mut cargo = workspace.cargo("build", problem.binary.package);
    cargo.args([
        "--release",
        if target.is_example() { "--example" } else { "--bin" },
        &target.name,
    ]);
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "`{}` does not compile", target.name);
    let built =
        Message::parse_stream(&output.stdout[..]).flatten().find_map(|message| match message {
            Message::CompilerArtifact(artifact) if artifact.target.name == target.name => {
                artifact.executable
            }
            _ => None,
        });
    Ok(built.with_context(|| format!("`{}` is no program", target.name))?.into())
}

/// The package's examples, which hold its generator, reference and checker.
pub fn examples<'w>(problem: &Problem<'w>) -> impl Iterator<Item = &'w Target> + use<'w> {
    problem.binary.package.targets.iter().filter(|target| target.is_example())
}
