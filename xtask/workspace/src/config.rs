//! A workspace's own settings: `[workspace.metadata.ninebit]`.

use crate::judges::Judges;
use crate::terminal;
use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::PathBuf;

pub struct Config {
    pub judges: Judges,
    /// A new problem's solution, from the workspace's root.
    pub template: Option<PathBuf>,
    /// The names of a new problem's dependencies.
    pub dependencies: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct Table {
    judges: Map<String, Value>,
    template: Option<PathBuf>,
    dependencies: Option<Vec<String>>,
}

impl Config {
    pub fn of(metadata: &Metadata) -> Result<Config> {
        let table = metadata.workspace_metadata.get("ninebit");
        Config::parse(table).with_context(|| Config::place(metadata))
    }

    /// Where these settings are written, for a message.
    pub fn place(metadata: &Metadata) -> String {
        let manifest = metadata.workspace_root.join("Cargo.toml");
        format!("{}: [workspace.metadata.ninebit]", terminal::path(manifest.as_ref()))
    }

    fn parse(table: Option<&Value>) -> Result<Config> {
        let Table { judges, template, dependencies } =
            table.map(serde_path_to_error::deserialize).transpose()?.unwrap_or_default();
        Ok(Config { judges: Judges::corrected_by(&judges)?, template, dependencies })
    }
}
