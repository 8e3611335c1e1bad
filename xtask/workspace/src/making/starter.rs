//! What a new problem starts with: its dependencies, and its solution's first text.

use crate::config::Config;
use crate::judges::{Crate, OnlineJudge};
use crate::manifest::Manifest;
use crate::terminal::{self, plain};
use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, Package, Target};
use toml_edit::{Array, InlineTable, Item, Value};

/// What a problem depends on in a workspace that has these, and names no dependencies itself. The
/// library of its root package comes with them.
const LIBRARIES: [&str; 2] = ["judge-io", "ninebit-core"];
pub const STD_TEMPLATE: &str = include_str!("../../templates/std_only.rs");

pub fn is_users_library(package: &Package) -> bool {
    package.targets.iter().any(Target::is_lib)
        && package.name != "judge-io"
        && package.metadata.get("problem").is_none()
}

pub struct Starter<'a> {
    pub metadata: &'a Metadata,
    pub config: &'a Config,
    pub workspace: &'a Manifest,
}

impl Starter<'_> {
    pub fn dependencies(
        &self,
        judge: Option<&OnlineJudge>,
        member: &str,
    ) -> Result<Vec<(String, Item)>> {
        let pinned = |name: &str| judge?.crates.get(name).map(pin);
        let own = |name: &str| self.inherit(name).or_else(|| self.by_path(name, member));
        let defaults = LIBRARIES.into_iter().filter(|name| self.by_path(name, member).is_some());
        let root = self.metadata.root_package().filter(|package| is_users_library(package));
        let defaults = defaults.chain(root.map(|package| package.name.as_str()));
        let general = self.config.dependencies.clone();
        let general = general.unwrap_or_else(|| defaults.map(String::from).collect());
        let general = general.iter().map(|name| (name, own(name).or_else(|| pinned(name))));
        let special = judge.into_iter().flat_map(|judge| &judge.dependencies);
        let special = special.map(|name| (name, pinned(name).or_else(|| own(name))));
        let resolve = |(name, found): (&String, Option<Item>)| match found {
            Some(item) => Ok((name.clone(), item)),
            None => bail!(
                "{}: `{}` is named in `dependencies`, but is no member, no key of \
                 [workspace.dependencies], and no crate of this problem's judge",
                Config::place(self.metadata),
                plain(name)
            ),
        };
        general.chain(special).map(resolve).collect()
    }

    fn inherit(&self, name: &str) -> Option<Item> {
        self.workspace.get(&["workspace", "dependencies", name])?;
        let mut table = InlineTable::from_iter([("workspace", true)]);
        table.set_dotted(true);
        Some(table.into())
    }

    fn by_path(&self, name: &str, member: &str) -> Option<Item> {
        let library = self.metadata.packages.iter().find(|package| package.name == name)?;
        let dir = library.manifest_path.parent()?;
        let path = match dir.strip_prefix(&self.metadata.workspace_root) {
            Ok(down) => Vec::from_iter(member.split('/').map(|_| "..").chain(down)).join("/"),
            Err(_) => dir.to_string(),
        };
        Some(InlineTable::from_iter([("path", path)]).into())
    }

    /// The first text of a new solution: the judge's template, or else the workspace's. If neither
    /// is named, it is one on std alone, since nothing is known of the workspace's judge-io.
    pub fn template(&self, judge: Option<&OnlineJudge>) -> Result<String> {
        let own = judge.and_then(|judge| judge.template.as_ref()).or(self.config.template.as_ref());
        let Some(path) = own else { return Ok(STD_TEMPLATE.into()) };
        let path = self.metadata.workspace_root.as_std_path().join(path);
        let cannot = || format!("cannot read the template {}", terminal::path(&path));
        std::fs::read_to_string(&path).with_context(cannot)
    }
}

/// A dependency on exactly what the judge has.
fn pin(provided: &Crate) -> Item {
    let version = Value::from(format!("={}", provided.version()));
    if provided.features().is_empty() {
        return version.into();
    }
    let features = Array::from_iter(provided.features()).into();
    InlineTable::from_iter([("version", version), ("features", features)]).into()
}
