//! One program of a workspace that can be a problem, before its settings are read.

use crate::contest::Seat;
use crate::problem::{binaries_of, case_dirs, own_table};
use crate::settings::Settings;
use crate::terminal::plain;
use anyhow::{Result, ensure};
use cargo_metadata::{Package, Target};
use ninebit_bundler::Binary;
use ninebit_toolchain::time_of;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A binary, or an example that has a table in the manifest. Its keys are kept as they are written,
/// and are checked only when it is opened, so that a mistake in them troubles no other problem.
pub struct Entry<'w> {
    pub binary: Binary<'w>,
    keys: Map<String, Value>,
    pub(crate) is_declared: bool,
    pub(crate) owns_package: bool,
}

impl<'w> Entry<'w> {
    /// Gathers a binary's keys from its package's `[package.metadata.problem]`. If that table is
    /// about one binary, as when it has an id, the others get only its `judge`. Otherwise it holds
    /// defaults for all. The keys of the binary's own `bin.NAME` table come on top.
    pub(crate) fn of(binary: Binary<'w>) -> Entry<'w> {
        let table = binary.package.metadata.get("problem");
        let owner = owner(binary.package);
        let owns_package = owner.is_some_and(|it| it == binary.target);
        let mut keys = table.and_then(Value::as_object).cloned().unwrap_or_default();
        keys.retain(|key, _| match (key.as_str(), owner) {
            ("bin", _) => false,
            ("judge", _) => true,
            (_, Some(_)) => owns_package,
            (key, None) => !["id", "aliases", "title", "url"].contains(&key),
        });
        let own = own_table(binary);
        keys.extend(own.and_then(Value::as_object).cloned().unwrap_or_default());
        let is_declared = own.is_some() || table.is_some() && (owns_package || owner.is_none());
        Entry { binary, keys, is_declared, owns_package }
    }

    pub fn id(&self) -> &str {
        self.text("id").unwrap_or(&self.binary.target.name)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.keys.get(key).and_then(Value::as_str)
    }

    pub(crate) fn seat(&self) -> Option<Seat> {
        let [title, url] = ["title", "url"].map(|key| self.text(key).unwrap_or_default());
        Seat::of(self.id(), title, url)
    }

    /// The solution's main file.
    pub fn solution(&self) -> &'w Path {
        self.binary.target.src_path.as_ref()
    }

    pub fn case_dirs(&self) -> [PathBuf; 3] {
        case_dirs(self.binary, self.owns_package)
    }

    /// When its solution was made or last saved.
    pub fn saved(&self) -> Option<SystemTime> {
        time_of(self.solution())
    }

    /// Whether the solution was edited since it was made. A new problem's manifest is written after
    /// its solution, so a newer solution has been edited.
    pub fn is_edited(&self) -> bool {
        self.saved() > time_of(self.binary.package.manifest_path.as_ref())
    }

    /// Its aliases and its id.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let aliases = self.keys.get("aliases").and_then(Value::as_array).into_iter().flatten();
        aliases.filter_map(Value::as_str).chain([self.id()])
    }

    pub fn has_id(&self, name: &str) -> bool {
        self.ids().any(|id| id.eq_ignore_ascii_case(name))
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        let package = self.binary.package;
        let table = package.metadata.get("problem");
        let bins = table.and_then(|table| table.get("bin"));
        let tables = [table, bins, own_table(self.binary)];
        ensure!(tables.into_iter().flatten().all(Value::is_object), "expected a table");
        for name in bins.and_then(Value::as_object).into_iter().flat_map(Map::keys) {
            let mut programs = package.targets.iter().filter(|it| it.is_bin() || it.is_example());
            let is_known = programs.any(|target| target.name == *name);
            ensure!(is_known, "bin.{}: the package has no such binary", plain(name));
        }
        Ok(Settings { id: self.id().into(), ..Settings::parse(&self.keys)? })
    }
}

pub(crate) fn is_default_run(binary: Binary) -> bool {
    binary.package.default_run.as_ref() == Some(&binary.target.name)
}

/// The binary that the package's own table, samples and examples are about.
pub fn owner(package: &Package) -> Option<&Target> {
    let binaries: Vec<&Target> = binaries_of(package).collect();
    if let [only] = binaries[..] {
        return Some(only);
    }
    let id = package.metadata.get("problem")?.get("id")?.as_str()?;
    let names = [package.default_run.as_deref(), Some(id), Some(package.name.as_str())];
    let named = |name| binaries.iter().copied().find(|it| it.name.eq_ignore_ascii_case(name));
    names.into_iter().flatten().find_map(named)
}
