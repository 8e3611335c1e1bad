use super::{Choice, Debugging, Example};
use crate::judging::compile::Compiler;
use anyhow::{Context, Result, ensure};
use local_judge::run_attached;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::process::{ExitCode, Stdio};

/// Run a solution on standard input, with the judge's stack and no limits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit run 1906A
  ninebit run 1906A < big.in
  ninebit run 1906A --case 2 --debug")]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    example: Example,
    /// Use this sample's input instead
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    #[command(flatten)]
    debugging: Debugging,
}

/// Returns the solution's exit code.
pub fn run(args: &Args, project: &Project) -> Result<ExitCode> {
    let workspace = project.open_for(args.choice.id.as_deref())?;
    let problem = args.example.or(&args.choice, &workspace)?;
    let settings = &problem.settings;
    let sample = args.case.as_deref().map(|name| {
        ensure!(
            settings.interactor.is_none(),
            "a case of {} is the interactor's input, so only `test` can run it",
            problem.id()
        );
        let case = samples::pick(samples::find(&problem, None)?, name)?;
        case.input.with_context(|| format!("there is no {}.in", case.name))
    });
    let sample = sample.transpose()?;
    let compiler = Compiler::new(&workspace, &problem, args.debugging.debug)?;
    let mut command = compiler.solution()?.command();
    if sample.is_none() && io::stdin().is_terminal() {
        let heading = problem.heading();
        terminal::status(
            "Running",
            format!("{heading}; {} ends the input", terminal::END_OF_INPUT),
        );
    }

    // A problem with an input or an output file runs in a temporary folder. Standard input is
    // copied to the one file, and the other is printed afterwards.
    let dir = tempfile::tempdir_in(compiler.scratch())?;
    if settings.input_file.is_some() || settings.output_file.is_some() {
        command.current_dir(&dir);
    }
    let sample = sample.as_deref().map(samples::read).transpose()?;
    if let Some(name) = &settings.input_file {
        fs::write(dir.path().join(name.as_str()), sample.map_or_else(samples::read_stdin, Ok)?)?;
        command.stdin(Stdio::null());
    } else if let Some(sample) = sample {
        fs::write(dir.path().join("stdin"), sample)?;
        command.stdin(File::open(dir.path().join("stdin"))?);
    }
    let status =
        run_attached(command, problem.limits().stack).context("cannot run the solution")?;
    if let Some(name) = &settings.output_file {
        match File::open(dir.path().join(name.as_str())) {
            Ok(mut output) => drop(io::copy(&mut output, &mut io::stdout())),
            Err(_) => terminal::warning(format!("the solution did not write {}", name.as_str())),
        }
    }
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map(ExitCode::from).with_context(|| format!("{} crashed ({status})", problem.id()))
}
