//! Has rustup install a new problem's judge's compiler, so that it is there by the first bundle.

use crate::judges::OnlineJudge;
use crate::terminal;
use ninebit_toolchain::{JudgesRust, Lock, Rustc, digest, has_default_toolchain};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use toml_edit::DocumentMut;

/// Starts the install of the first of the `judges`' compilers that is missing, and does not wait
/// for it. If it fails, `bundle` tells the user what to run.
pub fn fetch<'j>(own: &Rustc, judges: impl IntoIterator<Item = &'j OnlineJudge>) {
    let Some(home) = rustup_home().filter(|home| allows_installs(home.join("settings.toml")))
    else {
        return;
    };
    let Some(lock) = Lock::for_a_child(&lock_file(&home)) else { return };
    let mut judges = Vec::from_iter(judges);
    judges.dedup_by_key(|judge| &judge.name);
    let mut compilers = judges.into_iter().map(|judge| (judge, judge.compiler(own)));
    // It is not for us to remove a toolchain, even a broken one.
    let is_missing =
        |rust: &JudgesRust| !rust.install.is_empty() && rust.broken_toolchain.is_none();
    let Some((judge, rust)) = compilers.find(|(_, rust)| is_missing(rust)) else { return };
    // With no default toolchain, rustup would make the judge's old Rust the user's default.
    if rust.missing_version.is_some() && !has_default_toolchain() {
        return;
    }

    let arguments = rust.install;
    let mut rustup = Command::new("rustup");
    rustup.args(&arguments).stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    // rustup would otherwise replace its own executable, while other commands are using it.
    rustup.args((arguments[0] == "toolchain").then_some("--no-self-update"));
    // In a group of its own, it outlasts the Ctrl-C that ends `listen`.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut rustup, 0);
    if let Ok(mut child) = rustup.spawn() {
        let what =
            format!("{}'s compiler in the background: rustup {}", judge.name, arguments.join(" "));
        terminal::status("Installing", what);
        std::thread::spawn(move || child.wait());
    }
}

/// Whether an install that we have started is still running. A second one could break the toolchain.
pub fn is_installing() -> bool {
    rustup_home().is_some_and(|home| Lock::is_a_childs(&lock_file(&home)))
}

fn lock_file(rustup_home: &Path) -> PathBuf {
    std::env::temp_dir().join(format!("ninebit-rustup-{:x}.lock", digest(rustup_home)))
}

fn rustup_home() -> Option<PathBuf> {
    let usual = || Some(std::env::home_dir()?.join(".rustup"));
    std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(usual)
}

/// Whether the user lets toolchains be installed unasked. As for rustup itself,
/// `RUSTUP_AUTO_INSTALL` wins over the setting, unless it is empty.
fn allows_installs(settings: PathBuf) -> bool {
    let is_disabled = || {
        let settings: DocumentMut = std::fs::read_to_string(settings).ok()?.parse().ok()?;
        Some(settings.get("auto_install")?.as_str()? == "disable")
    };
    let variable = std::env::var_os("RUSTUP_AUTO_INSTALL").filter(|value| !value.is_empty());
    variable.map_or_else(|| is_disabled() != Some(true), |it| it != "0")
}
