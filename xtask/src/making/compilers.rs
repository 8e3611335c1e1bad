//! Has rustup install a new problem's judge's compiler, so that it is there by the first bundle.

use crate::terminal;
use crate::workspace::judges::OnlineJudge;
use ninebit_toolchain::{Lock, Rustc, digest};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use toml_edit::DocumentMut;

/// Starts one installation at most, and does not wait for it. If it fails, `bundle` names the command.
pub fn fetch<'j>(own: &Rustc, judges: impl IntoIterator<Item = &'j OnlineJudge>) {
    let Some(home) = rustup_home().filter(|home| allows_installs(home.join("settings.toml")))
    else {
        return;
    };
    let lock_file = std::env::temp_dir().join(format!("ninebit-rustup-{:x}.lock", digest(home)));
    let Some(lock) = Lock::for_a_child(&lock_file) else { return };
    let mut judges = Vec::from_iter(judges);
    judges.dedup_by_key(|judge| &judge.name);
    let mut needs = judges.into_iter().map(|judge| (judge, judge.missing_compiler(own)));
    let Some((judge, arguments)) = needs.find(|(_, arguments)| !arguments.is_empty()) else {
        return;
    };

    let mut rustup = Command::new("rustup");
    rustup.args(&arguments).stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    // It would otherwise replace its own executable, under the commands that run meanwhile.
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

fn rustup_home() -> Option<PathBuf> {
    let usual = || Some(std::env::home_dir()?.join(".rustup"));
    std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(usual)
}

/// As for rustup itself, the variable wins over the setting.
fn allows_installs(settings: PathBuf) -> bool {
    let is_disabled = || {
        let settings: DocumentMut = std::fs::read_to_string(settings).ok()?.parse().ok()?;
        Some(settings.get("auto_install")?.as_str()? == "disable")
    };
    std::env::var_os("RUSTUP_AUTO_INSTALL")
        .map_or_else(|| is_disabled() != Some(true), |it| it != "0")
}
