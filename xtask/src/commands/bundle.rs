use super::{Choice, Example, own_name};
use crate::delivery::clipboard;
use crate::delivery::destination::Destination;
use crate::delivery::header;
use crate::delivery::leftovers;
use crate::delivery::shelf::{Record, Shelf};
use crate::judging::compile::{self, Compiler};
use crate::judging::size::USUAL_LIMIT;
use crate::judging::verify::{FORCE_HELP, vouch_for};
use crate::watch::{self, Watch};
use anyhow::{Context, Result, anyhow};
use local_judge::Case;
use ninebit_bundler::{Bundler, Error, Output, Step, Workspace};
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::problem::Problem;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal;
use ninebit_workspace::terminal::Activity;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

/// Write a solution and its libraries as one checked file that the judge can compile
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit bundle 1906A
  ninebit bundle A --copy
  ninebit bundle --watch --copy
  ninebit bundle 1906A --judge atcoder
  ninebit bundle --manifest-path ../contest/Cargo.toml --bin a -o a.rs")]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// The binary to bundle, in a package that has several
    #[arg(long, value_name = "NAME", conflicts_with_all = ["id", "example"])]
    bin: Option<String>,
    #[command(flatten)]
    example: Example,
    /// Where to write, or - for standard output [default: target/bundle/ID.rs]
    #[arg(short, long, value_name = "PATH")]
    output: Option<Destination>,
    /// Also put the file on the clipboard
    #[arg(long)]
    copy: bool,
    /// Write the best file that compiles, even if it differs from the program, fails a sample or is too large
    #[arg(long)]
    force: bool,
    /// Do not build the file and run it on the samples
    #[arg(long)]
    no_verify: bool,
    /// Keep the library code that the solution does not use
    #[arg(long)]
    no_prune: bool,
    /// Use the cases in this folder instead of the samples
    #[arg(long, value_name = "DIR", conflicts_with = "no_verify")]
    cases: Option<PathBuf>,
    /// Bundle again after each change; with no id, each solution that is saved
    #[arg(long)]
    watch: bool,
}

pub fn run(args: &Args, project: &Project) -> Result<ExitCode> {
    watch::run(args.watch, |watch| {
        if watch.memory().has_copied {
            terminal::note("the clipboard is stale until it is copied to again");
        }
        let outcome = bundle_all(args, project, watch);
        let shelf = watch.memory().shelf.clone();
        if let Some(shelf) = shelf {
            shelf.clear_stale();
        }
        outcome
    })
}

fn bundle_all(args: &Args, project: &Project, watch: &Watch) -> Result<()> {
    let with_stale_note = |error| {
        let known = watch.memory().output.clone().map(Destination::File);
        note_stale(error, args.output.clone().or(known).as_ref(), args.copy)
    };
    let workspace = &project.open_for(args.choice.id.as_deref()).map_err(with_stale_note)?;
    if args.watch {
        watch.memory().shelf = Some(Shelf::of(workspace));
        Shelf::of(workspace).keep_clear();
    }
    let deliver = |problem: Result<Problem>| {
        let problem = problem.map_err(with_stale_note)?;
        let default = default_file(workspace, &problem);
        watch.memory().output = Some(default.clone());
        let destination = args.output.clone().unwrap_or(Destination::File(default));
        let text =
            write(workspace, &problem, &destination, args, watch).map_err(with_stale_note)?;
        if args.copy { copy(&text, &problem, watch) } else { Ok(()) }
    };
    let catalog = Catalog::of(&workspace.metadata).map_err(with_stale_note)?;
    let open = |entry: &_| catalog.open(entry, args.choice.judge.as_deref());
    let is_unnamed = args.choice.id.is_none() && args.example.name.is_none();
    if let Some(name) = &args.bin {
        return deliver(catalog.binary(name).and_then(open));
    } else if !(args.watch && is_unnamed) || catalog.is_in_a_problem() {
        return deliver(args.example.or(&args.choice, workspace));
    }
    // The watcher may have several solutions to bundle. Only the one that was saved last gets the
    // clipboard and `--output`, and the others go to their default files.
    let shelve = |problem: Result<Problem>| {
        let problem = problem?;
        let destination = Destination::File(default_file(workspace, &problem));
        let written = write(workspace, &problem, &destination, args, watch);
        written.map(drop).map_err(|error| note_stale(error, Some(&destination), false))
    };
    for (index, entry) in watch.follow(&catalog, &workspace.metadata).into_iter().enumerate() {
        terminal::status("Taking", terminal::plain(entry.id()));
        let outcome = if index == 0 { deliver(open(entry)) } else { shelve(open(entry)) };
        if let Err(error) = outcome {
            terminal::error(&error);
        }
        watch.memory().follower.finish(entry);
    }
    Ok(())
}

fn default_file(workspace: &Workspace, problem: &Problem) -> PathBuf {
    Shelf::of(workspace).dir.join(problem.file_stem() + ".rs")
}

fn copy(text: &str, problem: &Problem, watch: &Watch) -> Result<()> {
    let mut memory = watch.memory();
    clipboard::copy(text).context("the bundle is written, but not on the clipboard")?;
    terminal::status("Copied", format!("{}, to the clipboard", problem.heading()));
    memory.has_copied = true;
    Ok(())
}

/// Makes the bundle, checks it, writes it, and returns its text.
fn write(
    workspace: &Workspace,
    problem: &Problem,
    destination: &Destination,
    args: &Args,
    watch: &Watch,
) -> Result<String> {
    watch.during(workspace, problem, args.cases.as_deref(), || {
        destination.refuse_if_someones(workspace.metadata.target_directory.as_ref())?;
        let cases = samples::find(problem, args.cases.as_deref())?;
        destination.refuse_if_among(cases.iter().flat_map(Case::files).map(PathBuf::from))?;

        let bundle = make(workspace, problem, &cases, args)?;
        let record = Record::of(workspace, &bundle);
        destination.refuse_if_among(bundle.sources.iter().cloned())?;
        let compiler = Compiler::new(workspace, problem, false)?;
        let checks = vouch_for(&bundle, &compiler, &cases, args.force);
        // Judging may have run cargo again, and with it a build script that rewrites a source.
        let record = record.with_inputs(workspace.take_inputs());
        watch.memory().list.add_inputs(record.files.clone());
        let checks = checks?;
        Shelf::of(workspace).put(&record, || {
            // The watcher cannot end this round while the memory is held, so the file is written
            // whole. It is then told to ignore the file, or writing it would start another round.
            let mut memory = watch.memory();
            destination.write(&bundle.text)?;
            let file = destination.existing_file();
            if let Some(file) = &file {
                memory.list.ignore(file);
            }
            Ok(file)
        })?;

        bundle.notes.iter().for_each(terminal::note);
        bundle.warnings.iter().for_each(terminal::warning);
        leftovers::warn(problem, &bundle);
        terminal::status(
            "Bundled",
            format!("{destination} ({} bytes, {checks})", bundle.text.len()),
        );
        Ok(bundle.text)
    })
}

fn make(workspace: &Workspace, problem: &Problem, cases: &[Case], args: &Args) -> Result<Output> {
    let activity = Activity::start("reading the program");
    // The notes that were shown early, and are not to be shown again at the end.
    let told = Mutex::new(Vec::new());
    let progress = |step: Step| {
        let (verb, object) = match step {
            Step::Studying(library) => ("Studying", library),
            Step::Expanding => ("Expanding", "proc macros"),
            Step::Pruning => ("Pruning", "unused library code"),
            Step::Verifying => ("Checking", "the bundle"),
            Step::Inlining(note) => {
                if let Ok(mut told) = told.lock() {
                    told.push(note.clone());
                }
                terminal::note(note);
                return;
            }
            _ => return,
        };
        terminal::status(verb, object);
        activity.is_now(format!("{} {object}", verb.to_lowercase()));
    };
    let own_name = own_name(&workspace.metadata);
    let request =
        header::Request { own_name, problem, is_whole: args.no_prune, is_forced: args.force };
    let header = |edition| header::lines(request, edition);
    let mut bundler = Bundler::new(workspace, problem.binary)
        .force(args.force)
        .header_for(&header)
        .size_limit(problem.source_limit().unwrap_or(USUAL_LIMIT))
        .prune(!args.no_prune)
        .build(!args.no_verify)
        .interactive(problem.may_be_dialogue(cases))
        .progress(&progress);
    if let Some(judge) = problem.build_judge() {
        bundler = bundler.target(judge.target());
    }
    if let Some(argument) = compile::stack_argument(problem)? {
        bundler = bundler.linker_argument(argument);
    }
    let mut bundle = bundler.run().map_err(with_helpful_flag)?;
    if let Ok(told) = told.lock() {
        bundle.notes.retain(|note| !told.contains(note));
    }
    Ok(bundle)
}

/// Adds the flag that may get around one of the bundler's errors.
fn with_helpful_flag(error: Error) -> anyhow::Error {
    let help = match error {
        Error::Doubt(_) => FORCE_HELP,
        Error::TooManyRuns { .. } => {
            "`--no-prune` needs fewer runs, as it keeps the libraries whole"
        }
        Error::Bug(_) => {
            "`--no-prune` may get around it; please report it, with what NINEBIT_LOG=1 prints"
        }
        _ => return error.into(),
    };
    anyhow!("{error}\n  help: {help}")
}

/// Adds to an error that the old bundle at the `destination`, and with `copies` the clipboard, must
/// not be submitted.
fn note_stale(
    error: anyhow::Error,
    destination: Option<&Destination>,
    copies: bool,
) -> anyhow::Error {
    let mut message = format!("{error:#}");
    if let Some(old) = destination
        && old.existing_file().is_some_and(|path| header::is_bundle(&path))
    {
        message += &format!("\n  note: {old} was not changed, so it is stale: do not submit it");
    }
    if copies {
        message += "\n  note: the clipboard was not changed, so it is stale: do not paste it";
    }
    anyhow!(message)
}
