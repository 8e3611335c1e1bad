//! Hides variables from rustc in a run of cargo. Cargo has no way to leave out one of its `[env]`, so
//! this program stands between the two.

use std::process::Command;

/// The variable in which the names of the hidden ones are passed. They are separated by `=`, which
/// no name can have.
const NAMES: &str = "NINEBIT_HIDDEN_VARIABLES";
const SEPARATOR: &str = "=";

pub fn hide_variables(cargo: &mut Command, names: &[&str]) -> std::io::Result<()> {
    if !names.is_empty() {
        for name in names {
            cargo.env_remove(name);
        }
        cargo.env("RUSTC_WRAPPER", std::env::current_exe()?).env(NAMES, names.join(SEPARATOR));
    }
    Ok(())
}

/// If cargo has started this program in place of rustc, runs rustc and never returns.
pub fn be_rustc_if_asked() {
    let names = std::env::var(NAMES);
    let mut arguments = std::env::args_os().skip(1);
    let (Ok(names), Some(program)) = (names, arguments.next()) else { return };
    let mut rustc = Command::new(program);
    for name in names.split(SEPARATOR) {
        rustc.env_remove(name);
    }
    let status =
        rustc.args(arguments).status().inspect_err(|error| eprintln!("cannot run rustc: {error}"));
    std::process::exit(status.ok().and_then(|status| status.code()).unwrap_or(1))
}
