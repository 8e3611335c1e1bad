use crate::terminal::{self, plain};
use crate::workspace::catalog::Catalog;
use crate::workspace::project::Project;
use crate::workspace::samples;

use anyhow::Result;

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
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(width);
    for [id, title, time, memory, samples] in &rows {
        terminal::print(format!("{id:a$}  {title:b$}  {time:>c$}  {memory:>d$}  {samples:>e$}"))?;
    }
    if rows.len() == 1 && !catalog.entries().is_empty() {
        terminal::note("a binary is listed once its manifest has [package.metadata.problem]");
    }
    Ok(())
}
