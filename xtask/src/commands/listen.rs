use anyhow::{Result, anyhow};
use local_judge::Comparison;
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::files::Changes;
use ninebit_workspace::making::batch::{Batch, Twin};
use ninebit_workspace::making::companion::{PORTS, Page};
use ninebit_workspace::making::scaffold::{self, Made, Plan};
use ninebit_workspace::making::server;
use ninebit_workspace::manifest::Manifest;
use ninebit_workspace::problem::Problem;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::settings::FileName;
use ninebit_workspace::terminal;
use std::path::{Path, PathBuf};
use toml_edit::Value;

/// Make problems from what the Competitive Companion browser extension sends
#[derive(clap::Args)]
#[command(after_help = "\
Leave it running, and click the extension's button on a problem's or a contest's page.

Examples:
  ninebit listen
  ninebit listen --port 27121")]
pub struct Args {
    /// The port on this machine
    #[arg(long, value_name = "N", default_value_t = PORTS[0])]
    port: u16,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    // A mistake in the workspace should show before the contest starts.
    Catalog::of(&scaffold::survey(project, &mut Changes::default())?)?;
    let (port, pages) = server::listen::<Page>(args.port).map_err(|error| {
        let others = PORTS.iter().filter(|port| **port != args.port).map(u16::to_string);
        let others = Vec::from_iter(others).join(", ");
        anyhow!("{error}\n  help: choose another with --port; the extension also posts to {others}")
    })?;
    terminal::status(
        "Listening",
        format!("on port {port} for Competitive Companion; Ctrl-C stops"),
    );
    // A contest's pages come faster than cargo reads the workspace, so those that wait go together.
    while let Ok(first) = pages.recv() {
        take(&Vec::from_iter([first].into_iter().chain(pages.try_iter())), project);
    }
    Ok(())
}

/// Where a page's problem is.
struct Placed {
    verb: &'static str,
    id: String,
    samples_dir: PathBuf,
    solution: PathBuf,
}

fn take(pages: &[Page], project: &Project) {
    let complain = |page: &Page, error: anyhow::Error| {
        terminal::error(&error.context(format!("cannot make {}", page.title())))
    };
    match (place(pages, project), pages) {
        (Ok(placed), _) => {
            for (page, placed) in pages.iter().zip(placed) {
                announce(page, &placed).unwrap_or_else(|error| complain(page, error));
            }
        }
        (Err(error), [page]) => complain(page, error),
        // The whole batch was undone. Each page is now tried alone, so that one bad page does not
        // cost the others.
        (Err(_), _) => pages.chunks(1).for_each(|one| take(one, project)),
    }
}

/// Finds or makes the problem of each page.
fn place(pages: &[Page], project: &Project) -> Result<Vec<Placed>> {
    let mut changes = Changes::default();
    let metadata = scaffold::survey(project, &mut changes)?;
    let catalog = Catalog::of(&metadata)?;
    let mut batch = Batch::new(&metadata, &catalog)?;
    let mut placed = Vec::new();
    let in_crate = |verb, made: Made| Placed {
        verb,
        samples_dir: made.samples_dir(),
        solution: made.solution(),
        id: made.id,
    };
    for page in pages {
        let plan = page.plan(&catalog.config.judges);
        placed.push(match batch.find(&plan)? {
            Some(Twin::Stored(problem)) => {
                complete(&problem, &plan, &mut changes)?;
                let solution = problem.binary.target.src_path.clone().into();
                let id = problem.id().into();
                let samples_dir = problem.samples_dir();
                Placed { verb: "Found", id, samples_dir, solution }
            }
            Some(Twin::OfThisBatch(made)) => in_crate("Found", made),
            None => in_crate("Created", batch.create(&plan, &mut changes)?),
        });
    }
    if !batch.made.is_empty() {
        batch.enrol(project, &mut changes)?;
    }
    changes.keep();
    Ok(placed)
}

/// Adds the page's samples, and tells where its problem is.
fn announce(page: &Page, Placed { verb, id, samples_dir, solution }: &Placed) -> Result<()> {
    let added = terminal::count(add_samples(page, samples_dir)?, "new sample");
    let kind = if page.is_interactive() { "interactive" } else { &added };
    terminal::status(verb, format!("{id}: {} ({kind})", page.title()));
    terminal::print(terminal::path(solution))
}

/// For a page whose problem exists already. If `new` has made that from an id alone, it gets the
/// page's title and limits. Any other manifest is the user's work, and is left as it is.
fn complete(problem: &Problem, plan: &Plan, changes: &mut Changes) -> Result<()> {
    let settings = &problem.settings;
    let is_bare = settings.title.is_empty() && settings.interactor.is_none();
    if is_bare && problem.is_declared && problem.owns_package {
        fill_in_from_page(problem, plan, changes)
    } else {
        note_other_values(problem, plan);
        Ok(())
    }
}

/// Tells of each limit or file that the page has otherwise than the problem's manifest.
fn note_other_values(problem: &Problem, plan: &Plan) {
    let settings = &problem.settings;
    let file = |name: &Option<FileName>| name.as_ref().map_or("", FileName::as_str).into();
    let stored: [(&str, Value); 5] = [
        ("time-limit-seconds", scaffold::number(settings.time_limit_seconds)),
        ("memory-limit-mb", scaffold::number(settings.memory_limit_mb.into())),
        ("interactive", settings.is_interactive().into()),
        ("input-file", file(&settings.input_file)),
        ("output-file", file(&settings.output_file)),
    ];
    let table = plan.table();
    let id = problem.id();
    for (key, ours) in stored {
        let Some((_, theirs)) = table.iter().find(|(it, _)| *it == key) else { continue };
        if theirs.to_string() != ours.to_string() {
            terminal::note(format!("{id} keeps {key} = {ours}; the page has {theirs}"));
        }
    }
}

/// Sets each key of the problem's manifest that is missing, empty or at its default to the page's
/// value.
fn fill_in_from_page(problem: &Problem, plan: &Plan, changes: &mut Changes) -> Result<()> {
    let id = problem.id();
    for (key, name) in plan.files.keys() {
        terminal::note(format!("{id} has {key} = {name}, which its solution must open"));
    }
    let mut manifest = Manifest::of(problem.dir())?;
    let table = manifest.table(&["package", "metadata", "problem"])?;
    for (key, value) in plan.table() {
        let is_default = |old: &Value| {
            let is_old =
                |(it, limit): &(&str, Value)| *it == key && limit.as_integer() == old.as_integer();
            old.as_str() == Some("") || scaffold::default_limits().iter().any(is_old)
        };
        match table.get_mut(key).and_then(|old| old.as_value_mut()) {
            Some(old) if is_default(old) => {
                let decor = old.decor().clone();
                *old = value;
                *old.decor_mut() = decor;
            }
            Some(_) => {}
            None => drop(table.insert(key, value.into())),
        }
    }
    manifest.save(changes).map(drop)
}

/// Adds the page's inputs and answers that the samples lack, and returns how many inputs those were.
fn add_samples(page: &Page, dir: &Path) -> Result<usize> {
    let mut added = 0;
    for test in page.tests() {
        let input = samples::clean(test.input.as_bytes())?;
        let answer = samples::clean(test.output.as_bytes())?;
        let Some(twin) = samples::with_input(dir, &input)?.into_iter().next() else {
            let name = samples::free_name(dir, samples::numbers())?;
            samples::write(dir, &name, &input, Some(&answer))?;
            added += 1;
            continue;
        };
        let Some(own) = &twin.answer else {
            samples::write_answer(dir, &twin.name, &answer)?;
            continue;
        };
        if Comparison::default().mismatch(&samples::read(own)?, &answer).is_some() {
            terminal::note(format!("{} is kept; the page has another answer", terminal::path(own)));
        }
    }
    Ok(added)
}
