use super::{Project, choose, own_name};
use crate::destination::Destination;
use crate::judge::{Case, Judge};
use crate::problem::Problem;
use crate::{clipboard, terminal};
use anstream::eprintln;
use anyhow::{Context, Result, anyhow, ensure};
use ninebit_bundler::{Bundle, Options, Stage, Workspace};
use std::path::PathBuf;

/// Write a solution and its libraries as one checked file that needs only std
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit bundle 1906A
  ninebit bundle 1906A --copy
  ninebit bundle --manifest-path ../contest/Cargo.toml --bin a -o a.rs")]
pub struct Args {
    /// A problem's id or a binary's name [default: the package's binary]
    id: Option<String>,
    /// The binary to bundle, in a package that has several
    #[arg(long, value_name = "NAME", conflicts_with = "id")]
    bin: Option<String>,
    /// Where to write, or - for standard output [default: target/bundle/ID.rs]
    #[arg(short, long, value_name = "PATH")]
    output: Option<Destination>,
    /// Also put the file on the clipboard
    #[arg(long)]
    copy: bool,
    /// Do not build the file and run it on the samples
    #[arg(long)]
    no_verify: bool,
    /// Keep the library code that the solution does not use
    #[arg(long)]
    no_prune: bool,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    let given = args.output.as_ref();
    let workspace = project.open().map_err(|error| note_stale(error, given))?;
    let problem = choose(&workspace, args.id.as_deref(), args.bin.as_deref())
        .map_err(|error| note_stale(error, given))?;
    let default =
        workspace.metadata.target_directory.join("bundle").join(format!("{}.rs", problem.id()));
    let destination = given.cloned().unwrap_or(Destination::File(default.into()));
    let cases = Case::all_in(&problem.samples_dir())?;
    destination.refuse_if_among(own_files(&workspace, &cases))?;

    let stale = |error| note_stale(error, Some(&destination));
    let bundle = make(&workspace, &problem, args).map_err(stale)?;
    destination.refuse_if_among(bundle.sources.iter().cloned())?;
    let checks = check(&workspace, &problem, &bundle, &cases).map_err(stale)?;
    destination.write(&bundle.text).map_err(stale)?;

    bundle.warnings.iter().for_each(terminal::warning);
    let (size, limit) = (bundle.text.len(), problem.settings.source_limit_kb);
    if size as u64 >= u64::from(limit) << 10 {
        terminal::warning(format!(
            "the bundle has {size} bytes, and the judge's source limit is {limit} KB"
        ));
    }
    terminal::status("Bundled", format!("{destination} ({size} bytes, {checks})"));
    if args.copy {
        clipboard::copy(&bundle.text).context("the bundle is written, but not on the clipboard")?;
        terminal::status("Copied", "to the clipboard");
    }
    Ok(())
}

fn make(workspace: &Workspace, problem: &Problem, args: &Args) -> Result<Bundle> {
    let command = format!(
        "{} bundle {}{}",
        own_name(workspace),
        problem.id(),
        if args.no_prune { " --no-prune" } else { "" }
    );
    let made_by = format!("Made by `{command}` for edition {}.", problem.binary.target.edition);
    let about = [problem.heading(), problem.settings.url.clone()]
        .into_iter()
        .filter(|line| problem.is_declared && !line.is_empty());
    let progress = |stage| match stage {
        Stage::Expanding => terminal::status("Expanding", "proc macros"),
        Stage::Pruning => terminal::status("Pruning", "unused library code"),
        Stage::Verifying => terminal::status("Checking", "the bundle"),
    };
    let header: Vec<String> = about.chain([made_by]).collect();
    let options = Options {
        header: &header,
        prune: !args.no_prune,
        build: !args.no_verify,
        progress: &progress,
    };
    Ok(ninebit_bundler::bundle(workspace, problem.binary, &options)?)
}

/// Runs the bundle on the samples, and says what has been checked.
fn check(
    workspace: &Workspace,
    problem: &Problem,
    bundle: &Bundle,
    cases: &[Case],
) -> Result<String> {
    if bundle.executables.is_empty() {
        return Ok("not verified".into());
    } else if cases.is_empty() {
        return Ok("only compiled: there are no samples".into());
    }
    let judge = Judge::new(workspace, problem)?;
    for executable in &bundle.executables {
        let passed = judge.judge_all(&executable.path, cases, |passed, line| {
            if !passed {
                eprintln!("{line}");
            }
        })?;
        let flags = if executable.online_judge { " with `--cfg ONLINE_JUDGE`" } else { "" };
        ensure!(
            passed == cases.len(),
            "the bundle passes only {passed} of {}{flags}",
            terminal::count(cases.len(), "sample")
        );
    }
    Ok(format!("{} passed", terminal::count(cases.len(), "sample")))
}

/// The user's files that are known before the bundler has read the rest.
fn own_files(workspace: &Workspace, cases: &[Case]) -> Vec<PathBuf> {
    let packages = workspace.metadata.packages.iter().filter(|package| package.source.is_none());
    let roots = packages.flat_map(|package| {
        package.targets.iter().map(|target| &target.src_path).chain([&package.manifest_path])
    });
    let top = ["Cargo.toml", "Cargo.lock"].map(|name| workspace.metadata.workspace_root.join(name));
    let samples = cases.iter().flat_map(|case| [case.input.clone(), case.answer.clone()]).flatten();
    roots.chain(&top).map(PathBuf::from).chain(samples).collect()
}

fn note_stale(error: anyhow::Error, destination: Option<&Destination>) -> anyhow::Error {
    match destination.filter(|destination| destination.exists()) {
        Some(old) => {
            anyhow!("{error:#}\n  note: {old} was not changed, so it is stale: do not submit it")
        }
        None => error,
    }
}
