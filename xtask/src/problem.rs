//! Problems: the workspace's packages that have `[package.metadata.problem]`.

use crate::identity::check_id;
use crate::terminal;
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Package;
use ninebit_bundler::{Binary, Workspace};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct Settings {
    pub id: String,
    pub aliases: Vec<String>,
    pub title: String,
    pub url: String,
    pub time_limit_seconds: f64,
    pub memory_limit_mb: u32,
    pub source_limit_kb: u32,
    pub float_tolerance: Option<f64>,
    pub checker: Option<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            id: String::new(),
            aliases: Vec::new(),
            title: String::new(),
            url: String::new(),
            time_limit_seconds: 2.0,
            memory_limit_mb: 256,
            source_limit_kb: 64,
            float_tolerance: None,
            checker: None,
        }
    }
}

impl Settings {
    fn parse(table: &serde_json::Value) -> Result<Settings> {
        let settings: Settings = serde_path_to_error::deserialize(table)?;
        check_id(&settings.id).context("id")?;
        ensure!(
            (0.001..=3600.0).contains(&settings.time_limit_seconds),
            "time-limit-seconds: expected 0.001 to 3600"
        );
        ensure!(settings.memory_limit_mb > 0, "memory-limit-mb: expected at least 1");
        ensure!(
            settings.float_tolerance.is_none_or(|tolerance| tolerance >= 0.0),
            "float-tolerance: expected at least 0"
        );
        ensure!(
            settings.float_tolerance.is_none() || settings.checker.is_none(),
            "a checker leaves no use for float-tolerance"
        );
        Ok(settings)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs_f64(self.time_limit_seconds)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.aliases.iter().chain([&self.id]).any(|known| known.eq_ignore_ascii_case(name))
    }
}

pub struct Problem<'w> {
    pub binary: Binary<'w>,
    pub settings: Settings,
    /// False for a plain binary, which goes by its name and has the default settings.
    pub is_declared: bool,
}

impl<'w> Problem<'w> {
    pub fn of(binary: Binary<'w>) -> Result<Problem<'w>> {
        let manifest = || terminal::path(binary.package.manifest_path.as_ref());
        let declared = table(binary.package).map(Settings::parse).transpose();
        let declared =
            declared.with_context(|| format!("{}: [package.metadata.problem]", manifest()))?;
        let is_declared = declared.is_some();
        let settings = declared
            .unwrap_or_else(|| Settings { id: binary.target.name.clone(), ..Settings::default() });
        Ok(Problem { binary, settings, is_declared })
    }

    /// Every declared problem, or what is wrong with its declaration.
    pub fn all(workspace: &'w Workspace) -> Vec<Result<Problem<'w>>> {
        let mut packages = workspace.metadata.workspace_packages();
        packages.retain(|package| table(package).is_some());
        packages.sort_by_key(|package| &package.name);
        let problem = |package: &'w Package| {
            Problem::of(workspace.binary(Some(package), None).context(package.name.clone())?)
        };
        packages.into_iter().map(problem).collect()
    }

    /// The problem with this id or alias, or else the binary with this name.
    pub fn find(workspace: &'w Workspace, id: &str) -> Result<Problem<'w>> {
        let (mut known, mut found, mut broken) = (Vec::new(), Vec::new(), None);
        for problem in Problem::all(workspace) {
            match problem {
                Ok(problem) if problem.settings.is_named(id) => found.push(problem),
                Ok(problem) => known.push(problem.settings.id),
                Err(error) => broken = Some(error),
            }
        }
        if let [first, second, ..] = &found[..] {
            bail!(
                "both {} and {} have the id `{id}`",
                first.binary.package.name,
                second.binary.package.name
            );
        }
        match (found.pop(), workspace.binary(None, Some(id)), broken) {
            (Some(problem), ..) => Ok(problem),
            (None, Ok(binary), _) => Problem::of(binary),
            (None, _, Some(error)) => Err(error),
            (None, Err(error), None) if known.is_empty() => Err(error.into()),
            (None, ..) => bail!(
                "no problem has the id `{}`; there are: {}",
                terminal::plain(id),
                known.join(", ")
            ),
        }
    }

    pub fn id(&self) -> &str {
        &self.settings.id
    }

    /// The id, and the title if there is one.
    pub fn heading(&self) -> String {
        match self.settings.title.as_str() {
            "" => self.id().into(),
            title => format!("{}: {}", self.id(), terminal::plain(title)),
        }
    }

    pub fn dir(&self) -> &Path {
        self.binary.package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
    }

    /// A package of several plain binaries has a folder of samples for each.
    pub fn samples_dir(&self) -> PathBuf {
        let binaries = self.binary.package.targets.iter().filter(|target| target.is_bin()).count();
        let samples = self.dir().join("samples");
        if self.is_declared || binaries == 1 {
            samples
        } else {
            samples.join(&self.binary.target.name)
        }
    }
}

fn table(package: &Package) -> Option<&serde_json::Value> {
    package.metadata.get("problem")
}
