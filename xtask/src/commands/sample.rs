use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::files::check_id;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Add a case to a problem's samples, from the terminal or from files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit sample 4A
  ninebit sample 4A --input big.txt --answer big-answer.txt
  python3 worst.py | ninebit sample 4A --name worst")]
pub struct Args {
    /// A problem's id, its letter in the last contest, a binary's name, its source file, or . for the current folder's problem
    id: Option<String>,
    /// The file with the input [default: standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The file with the answer [default: asked for on a terminal, or else none]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// The case's name [default: the first free number]
    #[arg(long)]
    name: Option<String>,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    let workspace = project.open_for(args.id.as_deref())?;
    let catalog = Catalog::of(&workspace.metadata)?;
    let problem = catalog.open(catalog.choose(&workspace, args.id.as_deref())?, None)?;
    let dir = problem.samples_dir();
    // The name and the answer's file are checked first, so that nothing is typed in vain.
    if let Some(name) = &args.name {
        check_id(name).context("--name")?;
    }
    let name = match &args.name {
        Some(name) => samples::free_name(&dir, [name.clone()])?,
        None => samples::free_name(&dir, samples::numbers())?,
    };
    let mut answer = args.answer.as_deref().map(samples::read).transpose()?;

    let input = args.input.as_deref().map_or_else(|| ask("the input"), samples::read)?;
    ensure!(args.input.is_some() || !input.is_empty(), "the input is empty, so nothing is saved");
    if answer.is_none() && problem.settings.interactor.is_none() && io::stdin().is_terminal() {
        answer = Some(ask("the answer, if you know it")?).filter(|it| !it.trim_ascii().is_empty());
    }
    let path = terminal::path(&samples::write(&dir, &name, &input, answer.as_deref())?);
    terminal::status("Saved", path + if answer.is_some() { " and its answer" } else { "" });
    Ok(())
}

fn ask(what: &str) -> Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        eprintln!("Paste {what}, then press {} on an empty line:", terminal::END_OF_INPUT);
    }
    samples::read_stdin()
}
