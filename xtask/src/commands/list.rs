use anyhow::Result;
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::project::Project;
use ninebit_workspace::samples;
use ninebit_workspace::terminal::{self, plain};

/// List the problems, with their limits and their number of samples
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninebit list")]
pub struct Args {}

pub fn run(project: &Project) -> Result<()> {
    let workspace = project.open()?;
    let mut rows = vec![["ID", "TITLE", "TIME", "MEMORY", "SAMPLES"].map(String::from)];
    let catalog = Catalog::of(&workspace.metadata)?;
    for entry in catalog.declared() {
        let problem = catalog.open(entry, None)?;
        let settings = &problem.settings;
        let cases = samples::own_cases(&problem)?.cases;
        rows.push([
            settings.id.clone(),
            plain(&settings.title),
            format!("{} s", settings.time_limit_seconds),
            format!("{} MB", settings.memory_limit_mb),
            cases.iter().filter(|case| case.input.is_some()).count().to_string(),
        ]);
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [id_width, title_width, time_width, memory_width, samples_width] =
        [0, 1, 2, 3, 4].map(width);
    for [id, title, time, memory, samples] in &rows {
        let names = format!("{id:id_width$}  {title:title_width$}");
        let limits = format!("{time:>time_width$}  {memory:>memory_width$}");
        terminal::print(format!("{names}  {limits}  {samples:>samples_width$}"))?;
    }
    if rows.len() == 1 && !catalog.entries().is_empty() {
        terminal::note("a binary is listed once its manifest has [package.metadata.problem]");
    }
    Ok(())
}
