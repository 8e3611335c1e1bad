//! Keeps cargo from warning of what a new crate has on purpose.

use crate::judges::OnlineJudge;
use crate::manifest::Manifest;
use anyhow::Result;
use std::process::Command;
use std::sync::LazyLock;
use toml_edit::{Array, InlineTable, Value};

/// Without this, cargo warns of each `#[cfg(ONLINE_JUDGE)]`.
pub fn declare_cfgs<'j>(
    manifest: &mut Manifest,
    judges: impl IntoIterator<Item = &'j OnlineJudge>,
) -> Result<()> {
    let cfgs = Array::from_iter(judges.into_iter().flat_map(OnlineJudge::cfg_declarations));
    if !cfgs.is_empty() {
        let lint = [("level", Value::from("warn")), ("check-cfg", cfgs.into())];
        let lint = InlineTable::from_iter(lint).into();
        manifest.table(&["lints", "rust"])?.insert("unexpected_cfgs", lint);
    }
    Ok(())
}

/// Keeps cargo from warning of dependencies that a new crate does not use yet. The setting is
/// written only if this cargo knows it: one before 1.100 has no such warning, but would warn of the
/// setting.
pub fn allow_unused_dependencies(manifest: &mut Manifest) -> Result<()> {
    static IS_KNOWN: LazyLock<bool> = LazyLock::new(|| knows_the_setting().unwrap_or(false));
    if *IS_KNOWN {
        manifest.table(&["lints", "cargo"])?.insert("unused_dependencies", "allow".into());
    }
    Ok(())
}

/// Whether cargo reads a manifest with the setting and says nothing.
fn knows_the_setting() -> std::io::Result<bool> {
    const PROBE: &str = r#"
        package = { name = "probe", edition = "2021" }
        lib.path = "lib.rs"
        lints.cargo.unused_dependencies = "allow"
        [workspace]"#;
    let dir = tempfile::tempdir()?;
    let manifest = dir.path().join("Cargo.toml");
    std::fs::write(&manifest, PROBE)?;
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["fetch", "--offline", "--manifest-path"]).arg(manifest);
    let output = cargo.env("CARGO_TERM_QUIET", "false").output()?;
    Ok(output.status.success() && output.stderr.is_empty())
}
