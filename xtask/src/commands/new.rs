use super::{Project, own_name};
use crate::identity::Identity;
use crate::problem::{Problem, Settings};
use crate::terminal;
use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use ninebit_bundler::Workspace;
use std::fs;
use std::path::Path;
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// The libraries that a new problem depends on, where the workspace has them.
const LIBRARIES: [&str; 2] = ["judge-io", "ninebit-core"];

/// Make a crate for a problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit new 4A --title Watermelon
  ninebit new abc349_e
  ninebit new https://cses.fi/problemset/task/1068")]
pub struct Args {
    /// The problem's id or URL
    #[arg(value_name = "ID|URL")]
    id: String,
    /// The problem's title
    #[arg(long, default_value = "", hide_default_value = true)]
    title: String,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    let identity = Identity::parse(&args.id)?;
    let workspace = project.open()?;
    let is_taken = |problem: &Problem| {
        problem.settings.is_named(&identity.id) || problem.binary.package.name == identity.package
    };
    if let Some(existing) = Problem::all(&workspace).into_iter().flatten().find(is_taken) {
        bail!("{} is already in {}", identity.id, terminal::path(existing.dir()));
    }
    let root = workspace.metadata.workspace_root.as_std_path();
    let dir = root.join("crates").join("problems").join(&identity.package);
    ensure!(!dir.exists(), "{} already exists", terminal::path(&dir));

    let created = create(&dir, &identity, &args.title, &workspace).with_context(|| format!("cannot create {}", terminal::path(&dir))).and_then(|()| {
        let is_member = Problem::find(&project.open()?, &identity.id).is_ok();
        let manifest = terminal::path(&root.join("Cargo.toml"));
        ensure!(is_member, "add \"crates/problems/*\" to `members` under [workspace] in {manifest}, and try again");
        Ok(())
    });
    // A half-made member would break every cargo command.
    created.inspect_err(|_| drop(fs::remove_dir_all(&dir)))?;

    let (ninebit, id) = (own_name(&workspace), &identity.id);
    let path = |relative: &[&str]| {
        terminal::path(&relative.iter().fold(dir.clone(), |path, part| path.join(part)))
    };
    terminal::status("Created", path(&[]));
    eprintln!("Next:");
    eprintln!(
        "  1. Paste a sample into {} and its answer into 1.out beside it.",
        path(&["samples", "1.in"])
    );
    eprintln!(
        "  2. Solve it in {}, and check the limits in Cargo.toml.",
        path(&["src", "main.rs"])
    );
    eprintln!("  3. {ninebit} test {id}");
    eprintln!("  4. {ninebit} bundle {id} --copy");
    Ok(())
}

fn create(
    dir: &Path,
    identity: &Identity,
    title: &str,
    workspace: &Workspace,
) -> std::io::Result<()> {
    let text = |value: &str| TomlStringBuilder::new(value).as_basic().to_toml_value();
    let members = workspace.metadata.workspace_packages();
    let dependency = |name: &&str| {
        let library = members.iter().find(|member| member.name == *name)?.manifest_path.parent()?;
        let parts: Vec<&str> =
            library.strip_prefix(&workspace.metadata.workspace_root).ok()?.iter().collect();
        Some(format!("{name} = {{ path = {} }}\n", text(&format!("../../../{}", parts.join("/")))))
    };
    let dependencies: String = LIBRARIES.iter().filter_map(dependency).collect();
    let Settings { time_limit_seconds, memory_limit_mb, .. } = Settings::default();
    let source_limit = identity
        .source_limit_kb
        .map_or(String::new(), |limit| format!("source-limit-kb = {limit}\n"));
    let [package, id, title, url] =
        [&identity.package, &identity.id, title, &identity.url].map(text);
    let manifest = format!(
        r#"[package]
name = {package}
version = "0.0.0"
edition = "2021"
publish = false

[package.metadata.problem]
id = {id}
title = {title}
url = {url}
time-limit-seconds = {time_limit_seconds}
memory-limit-mb = {memory_limit_mb}
{source_limit}
[dependencies]
{dependencies}"#
    );
    let solution = match dependencies.contains("judge-io") {
        true => include_str!("../../templates/judge_io.rs"),
        false => include_str!("../../templates/std_only.rs"),
    };
    fs::create_dir_all(dir.join("src"))?;
    fs::create_dir(dir.join("samples"))?;
    fs::write(dir.join("src").join("main.rs"), solution)?;
    fs::write(dir.join("Cargo.toml"), manifest)
}
