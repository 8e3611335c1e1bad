//! Makes a problem's crate, for `new` and `listen`.

use super::identity::Identity;
use super::lints::{allow_unused_dependencies, declare_cfgs};
use super::named_files::NamedFiles;
use super::starter::Starter;
use crate::files::Changes;
use crate::judges::OnlineJudge;
use crate::manifest::Manifest;
use crate::project::{PROBLEMS, Project};
use crate::settings::Settings;
use crate::terminal;
use anyhow::{Result, ensure};
use cargo_metadata::{Edition, Metadata};
use std::path::{Path, PathBuf};
use toml_edit::Value;

/// What is known of a problem that is to be made.
pub struct Plan<'j> {
    pub identity: Identity<'j>,
    pub title: String,
    /// Further keys of its table.
    pub keys: Vec<(&'static str, Value)>,
    pub files: NamedFiles,
}

/// A problem's new crate.
#[derive(Clone)]
pub struct Made {
    pub id: String,
    pub package: String,
    pub dir: PathBuf,
}

impl Made {
    pub fn solution(&self) -> PathBuf {
        self.dir.join("src").join("main.rs")
    }

    pub fn samples_dir(&self) -> PathBuf {
        self.dir.join("samples")
    }
}

impl Plan<'_> {
    /// The keys of its table, but for the id.
    pub fn table(&self) -> Vec<(&'static str, Value)> {
        let Plan { identity, title, keys, files } = self;
        let mut table = vec![("title", title.into()), ("url", (&identity.url).into())];
        table.extend(identity.judge.map(|judge| ("judge", (&judge.name).into())));
        table.extend(keys.iter().cloned().chain(files.keys()));
        table
    }

    /// Writes its crate. `member` is the crate's folder as the workspace's manifest would list it.
    pub fn write(
        &self,
        made: &Made,
        member: &str,
        starter: &Starter,
        changes: &mut Changes,
    ) -> Result<()> {
        let Made { id, package, dir } = made;
        ensure!(!dir.exists(), "{} already exists", terminal::path(dir));
        let mut manifest = Manifest::of(dir)?;
        let edition = self.identity.judge.and_then(OnlineJudge::newest_edition);
        describe_package(&mut manifest, package, edition.unwrap_or(Edition::E2021))?;
        declare_cfgs(&mut manifest, self.identity.judge)?;
        allow_unused_dependencies(&mut manifest)?;
        let table = manifest.table(&["package", "metadata", "problem"])?;
        table.insert("id", id.as_str().into());
        for (key, value) in self.table().into_iter().chain(default_limits()) {
            table.entry(key).or_insert(value.into());
        }
        let dependencies = starter.dependencies(self.identity.judge, member)?;
        let solution = starter.template(self.identity.judge)?;
        let solution = self.files.opened_in(solution, id);
        let table = manifest.table(&["dependencies"])?;
        dependencies.into_iter().for_each(|(name, value)| drop(table.insert(&name, value)));
        // A key that the user adds at the end of the file is then in this table.
        manifest.put_last(&["package", "metadata", "problem"])?;
        changes.create(&made.solution(), solution)?;
        changes.create_dir(&made.samples_dir())?;
        manifest.save(changes).map(drop)
    }
}

pub fn default_limits() -> [(&'static str, Value); 2] {
    let Settings { time_limit_seconds, memory_limit_mb, .. } = Settings::default();
    [
        ("time-limit-seconds", number(time_limit_seconds)),
        ("memory-limit-mb", number(memory_limit_mb.into())),
    ]
}

/// A number for a manifest. A whole one is written as `2`, and not as `2.0`.
pub fn number(number: f64) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

pub fn describe_package(manifest: &mut Manifest, name: &str, edition: Edition) -> Result<()> {
    let package = manifest.table(&["package"])?;
    package.insert("name", name.into());
    package.insert("version", "0.0.0".into());
    package.insert("edition", edition.as_str().into());
    package.insert("publish", false.into());
    Ok(())
}

/// A path under `root`, from one written with `/`.
pub fn native(root: &Path, relative: &str) -> PathBuf {
    relative.split_terminator('/').fold(root.into(), |path: PathBuf, part| path.join(part))
}

/// Reads the workspace's members. If it lists the folder of problems as a glob and that is empty,
/// which cargo rejects, a `.gitkeep` is put there first.
pub fn survey(project: &Project, changes: &mut Changes) -> Result<Metadata> {
    if let Some(root) = &project.root_with_glob()?
        && !native(root, PROBLEMS).read_dir().is_ok_and(|mut entries| entries.next().is_some())
    {
        keep_glob_alive(root, changes)?;
    }
    project.survey()
}

/// A `members` glob that matches nothing breaks every cargo command. A file is match enough.
pub fn keep_glob_alive(root: &Path, changes: &mut Changes) -> Result<()> {
    changes.create(&native(root, PROBLEMS).join(".gitkeep"), "")
}
