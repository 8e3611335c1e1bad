use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Edition, Metadata};
use ninebit_workspace::config::Config;
use ninebit_workspace::files::Changes;
use ninebit_workspace::judges::OnlineJudge;
use ninebit_workspace::making::lints;
use ninebit_workspace::making::scaffold;
use ninebit_workspace::making::starter::{self, STD_TEMPLATE};
use ninebit_workspace::manifest::Manifest;
use ninebit_workspace::project::Project;
use ninebit_workspace::terminal;
use std::path::{Path, PathBuf};
use toml_edit::{Array, InlineTable};

/// The files of a crate's `src`, each with its name.
type Sources = &'static [(&'static str, &'static str)];

/// The sources of judge-io. A package cannot read files outside itself, so these are copies, which
/// a test keeps up to date.
macro_rules! judge_io_sources {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../templates/judge-io/", $name)))),*]
    };
}

const JUDGE_IO: Sources =
    judge_io_sources!("lib.rs", "digits.rs", "shared.rs", "stream.rs", "strict.rs", "value.rs");
const JUDGE_IO_TEMPLATE: &str = include_str!("../../templates/judge_io.rs");
const LIBRARY: Sources = &[("lib.rs", include_str!("../../templates/library.rs"))];
const PRINTING_LIBRARY: Sources = &[("lib.rs", include_str!("../../templates/library_io.rs"))];
const SETTINGS: [&str; 3] = ["workspace", "metadata", "ninebit"];
const TEMPLATE: &str = "template.rs";

/// Start a workspace, or add what is missing to a package or a workspace
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ninebit init
  ninebit init contests")]
pub struct Args {
    /// The folder [default: the current one]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, project: &Project) -> Result<()> {
    let dir = match &args.dir {
        Some(dir) => std::path::absolute(dir).context("cannot find the folder")?,
        None => project.dir()?,
    };
    let nearest = dir.ancestors().find(|dir| dir.join("Cargo.toml").exists());
    if let Some(outer) = nearest.filter(|&outer| outer != dir && args.dir.is_none()) {
        bail!(
            "this folder is inside the Cargo project {}: run this there, \
             or start another workspace here with `ninebit init .`",
            outer.display()
        );
    }
    let project = Project::at(&dir);
    let mut changes = Changes::default();
    let mut added = Vec::new();
    if !dir.join("Cargo.toml").exists() {
        changes.create(&dir.join("Cargo.toml"), "[workspace]\nresolver = \"2\"\nmembers = []\n")?;
    }
    let metadata = scaffold::survey(&project, &mut changes)?;
    let config = Config::of(&metadata)?;
    let root = metadata.workspace_root.as_std_path();
    let mut manifest = Manifest::of(root)?;

    // The template and the library use judge-io only if this command adds that crate. One that is
    // there already may have any other interface.
    let mut first_text = STD_TEMPLATE;
    if config.dependencies.is_none() {
        let mut add = |name, sources, siblings: &[&str]| {
            let judges = config.judges.all();
            add_crate(name, sources, siblings, judges, root, &mut manifest, &mut changes)
        };
        let is_judge_io_ours = !metadata.packages.iter().any(|package| package.name == "judge-io");
        if is_judge_io_ours {
            added.push(add("judge-io", JUDGE_IO, &[])?);
            first_text = JUDGE_IO_TEMPLATE;
        }
        let mut own = libraries(&metadata);
        if own.is_empty() {
            added.push(if is_judge_io_ours {
                add("library", PRINTING_LIBRARY, &["judge-io"])?
            } else {
                add("library", LIBRARY, &[])?
            });
            own.push("library".into());
        }
        let names = Array::from_iter(["judge-io".into()].iter().chain(&own));
        manifest.table(&SETTINGS)?.insert("dependencies", names.into());
    }
    if config.template.is_none() {
        manifest.table(&SETTINGS)?.insert("template", TEMPLATE.into());
    }
    if manifest.save(&mut changes)? {
        added.push(root.join("Cargo.toml"));
    }
    let template = root.join(config.template.unwrap_or(TEMPLATE.into()));
    // If cargo cannot read what has been made, all of it is undone.
    project.survey()?;
    if !template.exists() {
        changes.create(&template, first_text)?;
        added.push(template);
    }
    added.extend(ignore_target(root, &mut changes)?);
    changes.keep();

    added.iter().for_each(|path| terminal::status("Wrote", terminal::path(path)));
    if added.is_empty() {
        terminal::status("Ready", "nothing was missing");
    }
    let place = args.dir.as_ref().map_or(String::new(), |dir| format!(", in {}", dir.display()));
    eprintln!("Next{place}: `ninebit listen` for problems from the browser, or `ninebit new 4A`.");
    Ok(())
}

/// The user's libraries, but for those that are only parts of another.
fn libraries(metadata: &Metadata) -> Vec<String> {
    let all = Vec::from_iter(metadata.packages.iter().filter(|it| starter::is_users_library(it)));
    let is_part = |name: &str| all.iter().flat_map(|it| &it.dependencies).any(|it| it.name == name);
    all.iter().map(|package| package.name.to_string()).filter(|name| !is_part(name)).collect()
}

/// Writes a crate, adds it to the workspace, and returns its folder. It depends on its `siblings`,
/// which must have been added before.
fn add_crate(
    name: &str,
    sources: Sources,
    siblings: &[&str],
    judges: &[OnlineJudge],
    root: &Path,
    workspace: &mut Manifest,
    changes: &mut Changes,
) -> Result<PathBuf> {
    let place = workspace.place_for_members("crates/");
    let dir = scaffold::native(root, place).join(name);
    ensure!(!dir.exists(), "{} already exists, and is no member", terminal::path(&dir));
    let mut manifest = Manifest::of(&dir)?;
    // Code moves to a newer edition more surely than to an older, and not every judge has 2024.
    scaffold::describe_package(&mut manifest, name, Edition::E2021)?;
    lints::declare_cfgs(&mut manifest, judges)?;
    if !siblings.is_empty() {
        lints::allow_unused_dependencies(&mut manifest)?;
    }
    for sibling in siblings {
        let dependency = InlineTable::from_iter([("path", format!("../{sibling}"))]);
        manifest.table(&["dependencies"])?.insert(sibling, dependency.into());
    }
    manifest.save(changes)?;
    for (file, text) in sources {
        changes.create(&dir.join("src").join(file), text)?;
    }
    if !workspace.lists_member(&format!("{place}*")) {
        workspace.add_member(&format!("{place}{name}"))?;
    }
    Ok(dir)
}

/// Adds `/target` to the `.gitignore` unless it has that. Returns the file's path if it was
/// changed.
fn ignore_target(root: &Path, changes: &mut Changes) -> Result<Option<PathBuf>> {
    let path = root.join(".gitignore");
    let old = path.exists().then(|| std::fs::read(&path)).transpose();
    let old = old.with_context(|| terminal::path(&path))?.unwrap_or_default();
    let is_target = |line: &str| line.trim().trim_matches(['/', '*', '\u{feff}']) == "target";
    if String::from_utf8_lossy(&old).lines().any(is_target) {
        return Ok(None);
    }
    let line_break = if old.is_empty() || old.ends_with(b"\n") { "" } else { "\n" };
    changes.write(&path, [&old, line_break.as_bytes(), b"/target\n"].concat())?;
    Ok(Some(path))
}
