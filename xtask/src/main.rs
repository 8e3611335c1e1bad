//! The `ninebit` command, which this workspace also runs as `cargo xtask`.

// Each folder imports only from the groups below it, and from ninebit-workspace.
mod commands;

mod watch;

mod delivery;
mod judging;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{bundle, completions, init, list, listen, new, run, sample, stress, test};
use ninebit_workspace::project::Project;
use ninebit_workspace::terminal;
use std::process::ExitCode;

/// Make, test, stress and bundle solutions for online judges
#[derive(Parser)]
#[command(
    name = "ninebit",
    version,
    after_help = "\
Examples (in the ninebit workspace, `cargo xtask` stands for `ninebit`):
  ninebit init
  ninebit listen
  ninebit test 4A
  ninebit bundle 4A --copy"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    project: Project,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    New(new::Args),
    Listen(listen::Args),
    Sample(sample::Args),
    List(list::Args),
    Run(run::Args),
    Test(test::Args),
    Stress(stress::Args),
    Bundle(bundle::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    local_judge::supervise_if_asked();
    judging::hiding::be_rustc_if_asked();
    execute(Cli::parse()).inspect_err(terminal::error).unwrap_or(ExitCode::FAILURE)
}

fn execute(Cli { command, project }: Cli) -> anyhow::Result<ExitCode> {
    match command {
        Command::Init(args) => init::run(&args, &project)?,
        Command::New(args) => new::run(&args, &project)?,
        Command::Listen(args) => listen::run(&args, &project)?,
        Command::Sample(args) => sample::run(&args, &project)?,
        Command::List(_) => list::run(&project)?,
        Command::Run(args) => return run::run(&args, &project),
        Command::Test(args) => return test::run(&args, &project),
        Command::Stress(args) => stress::run(&args, &project)?,
        Command::Bundle(args) => return bundle::run(&args, &project),
        Command::Completions(args) => completions::run(&args, Cli::command())?,
    }
    Ok(ExitCode::SUCCESS)
}
