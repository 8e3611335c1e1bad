use super::own_name;
use anstream::eprintln;
use anyhow::{Result, bail, ensure};
use ninebit_workspace::catalog::Catalog;
use ninebit_workspace::files::Changes;
use ninebit_workspace::making::batch::{Batch, Twin};
use ninebit_workspace::making::identity::Identity;
use ninebit_workspace::making::scaffold::{self, Plan};
use ninebit_workspace::project::Project;
use ninebit_workspace::terminal;

/// Make a crate for each problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit new 4A --title Watermelon
  ninebit new abc349_a abc349_b abc349_c
  ninebit new cses.fi/problemset/task/1068
  ninebit new hello --judge kattis")]
pub struct Args {
    /// Each problem's id or URL
    #[arg(value_name = "ID|URL", required = true)]
    ids: Vec<String>,
    /// The problem's title
    #[arg(long, default_value = "", hide_default_value = true)]
    title: String,
    /// The judge, where an id or URL does not tell
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    ensure!(args.ids.len() == 1 || args.title.is_empty(), "--title is for one problem");
    let mut changes = Changes::default();
    let metadata = scaffold::survey(project, &mut changes)?;
    let catalog = Catalog::of(&metadata)?;
    let judges = &catalog.config.judges;
    let mut batch = Batch::new(&metadata, &catalog)?;
    let judge = args.judge.as_deref().map(|name| judges.named(name)).transpose()?;
    for id in &args.ids {
        let identity = Identity::parse(id, judges, judge)?;
        let plan = Plan {
            identity,
            title: args.title.clone(),
            keys: Vec::new(),
            files: Default::default(),
        };
        // An id that is taken by another problem is an error here. `listen` would pick a free one,
        // but this user has asked for that very id.
        match batch.find(&plan)?.or(batch.with_id(id.trim())?) {
            Some(Twin::OfThisBatch(_)) => {}
            Some(Twin::Stored(old)) => {
                bail!("{} is already in {}", old.id(), terminal::path(old.dir()))
            }
            None => drop(batch.create(&plan, &mut changes)?),
        }
    }
    let ninebit = own_name(&batch.enrol(project, &mut changes)?.metadata);
    changes.keep();

    let made = batch.made;
    for problem in &made {
        terminal::status("Created", format!("{} in {}", problem.id, terminal::path(&problem.dir)));
    }
    let id = &made[0].id;
    let solution = terminal::path(&made[0].solution());
    eprintln!("Next:");
    eprintln!("  1. {ninebit} sample {id}");
    eprintln!("  2. Solve it in {solution}, and check the limits in Cargo.toml.");
    eprintln!("  3. {ninebit} test {id}");
    eprintln!("  4. {ninebit} bundle {id} --copy");
    Ok(())
}
