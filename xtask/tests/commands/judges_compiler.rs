//! The judge's own compiler: how it is fetched, and what it decides. rustup is a stand-in.
#![cfg(unix)]

use crate::{ECHO, Outcome, Running, Sandbox};
use std::process::Command;

const CLUB: &str = "judge = \"club\"\n[workspace.metadata.ninebit.judges.club]\nrust = \"1.81\"\n";
const CODEFORCES_URL: &str = "codeforces.com/contest/1/problem/";
const INSTALL: &str = "toolchain install 1.89 --profile minimal --target x86_64-pc-windows-msvc";

/// The command, with the sandbox's rustup, which may install.
fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    let real_dir = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    let own_dir = sandbox.path("bin");
    let rest = std::env::var("PATH").unwrap();
    command.env("PATH", format!("{}:{real_dir}:{rest}", own_dir.display()));
    command.env("RUSTUP_HOME", sandbox.path("rustup")).env_remove("RUSTUP_AUTO_INSTALL");
    command
}

/// Its rustup has no toolchain. An install is noted in `installs`, and fails once there is a file `end`.
fn without_toolchains() -> Sandbox {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.script(
        "bin/rustup",
        r#"cd "$(dirname "$0")/.."
        [ "$1" = default ] && [ -e no-default ] && exit 1
        [ "$2" = install ] || exit 0
        echo "$@" >> noted && cp noted copy && mv copy installs
        while [ -e Cargo.toml ] && [ ! -e end ]; do sleep 0.05; done
        exit 1"#,
    );
    sandbox
}

fn new(sandbox: &Sandbox, letter_and_flags: &str) -> Command {
    command(sandbox, &format!("new {CODEFORCES_URL}{letter_and_flags}"))
}

fn installs(command: &mut Command) -> bool {
    Outcome::of(command).passes().stderr.contains("Installing")
}

#[test]
fn a_new_problem_starts_one_install_and_does_not_wait_for_it() {
    let sandbox = without_toolchains();
    Outcome::of(&mut new(&sandbox, "A")).passes().says(&format!("rustup {INSTALL}\n"));
    sandbox.await_file("installs");
    assert!(!installs(&mut new(&sandbox, "B")));
    assert_eq!(sandbox.read("installs"), format!("{INSTALL} --no-self-update\n"));
    let bundled = Outcome::of(&mut command(&sandbox, "bundle P1 --judge codeforces")).passes();
    bundled
        .says("not tried with the judge's Rust 1.89: an install is running in the background)\n");

    sandbox.write("end", "");
    let mut later = (2..200).map(|number| new(&sandbox, &format!("C{number}")));
    assert!(later.any(|mut command| installs(&mut command)), "a failure is never tried again");
}

#[test]
fn nothing_is_installed_against_the_users_wish_nor_by_a_bundle() {
    let sandbox = without_toolchains();
    assert!(!installs(&mut new(&sandbox, "A --offline")));
    assert!(!installs(new(&sandbox, "B").env("RUSTUP_AUTO_INSTALL", "0")));
    let bundled = Outcome::of(&mut command(&sandbox, "bundle P1 --judge codeforces")).passes();
    bundled.says(&format!("not tried with the judge's Rust 1.89: `rustup {INSTALL}`)\n"));
    sandbox.write("rustup/settings.toml", "version = \"12\"\nauto_install = \"disable\"\n");
    assert!(!installs(&mut new(&sandbox, "C")));
    assert!(!installs(new(&sandbox, "D").env("RUSTUP_AUTO_INSTALL", "")));
    assert!(!sandbox.path("noted").exists());
}

#[test]
fn no_install_becomes_rustups_default() {
    let sandbox = without_toolchains();
    sandbox.write("no-default", "");
    assert!(!installs(&mut new(&sandbox, "A")));
}

#[test]
fn a_problem_from_the_browser_starts_the_install() {
    let sandbox = without_toolchains();
    let mut listener = Running::start(command(&sandbox, "listen --port 0"));
    crate::listen::send_problem(&mut listener, &format!("https://{CODEFORCES_URL}A"));
    listener.until(INSTALL);
    sandbox.await_file("installs");
}

/// Its rustup has a Rust 1.81, which is this machine's compiler with `--cfg old`.
fn with_toolchain(manifest: &str, solution: &str) -> Sandbox {
    let sandbox = Sandbox::problem(&format!("{CLUB}{manifest}"), solution);
    sandbox.script(
        "bin/rustup",
        r#"case $1 in
            toolchain) echo 1.81.0-stand-in ;;
            which) echo "$(dirname "$0")/old" ;;
        esac"#,
    );
    sandbox.script(
        "bin/old",
        r#"[ "$1" = -vV ] || exec rustc "$@" --cfg old
        rustc -vV | sed 's/1\.[0-9]*\.[0-9]*/1.81.0/'"#,
    );
    sandbox
}

#[test]
fn what_the_judges_compiler_rejects_is_refused_even_by_force() {
    let sandbox = with_toolchain("", ECHO);
    let bundle = |flags: &str| Outcome::of(&mut command(&sandbox, &format!("bundle{flags}")));
    assert!(!bundle("").passes().stderr.contains("not tried"));

    // Only making code finds this.
    let late_error = "fn check<T>() { const { assert!(!cfg!(old) || size_of::<T>() == 0) } }";
    sandbox.write("src/main.rs", format!("fn main() {{ check::<u8>() }}\n{late_error}"));
    bundle(" --force").fails().says("main.rs:2: the judge's compiler, rustc 1.81.0 for ");
}

#[test]
fn the_judges_compiler_has_the_judges_crates() {
    // The command itself depends on strsim, so it is at hand without a network.
    let solution = "fn main() { println!(\"{}\", strsim::levenshtein(\"\", \"ab\")); }";
    let manifest = "crates.strsim = \"0.11.1\"\n[dependencies]\nstrsim = \"=0.11.1\"\n";
    let sandbox = with_toolchain(manifest, solution);
    let bundled = Outcome::of(&mut command(&sandbox, "bundle --offline -o -")).passes();
    assert!(!bundled.stdout.contains("fn levenshtein") && !bundled.stderr.contains("not compiled"));
}

#[test]
fn the_judges_compiler_builds_the_program_for_the_samples_in_place_of_ours() {
    let solution = "fn main() { println!(\"{} {:?}\", cfg!(old), option_env!(\"LOCAL\")) }";
    let sandbox = with_toolchain("", solution);
    sandbox.sample("1", "", "true None");
    let mut bundle = command(&sandbox, "bundle");
    bundle.env("NINEBIT_LOG", "1").env("LOCAL", "1");
    let bundled = Outcome::of(&mut bundle).passes().says("1 sample passed)");
    assert_eq!(bundled.stderr.matches("as the judge compiles it").count(), 1);
    assert!(!bundled.stderr.contains("with the judge's compiler"), "{}", bundled.stderr);
}

#[test]
fn a_toolchain_without_std_counts_as_missing() {
    let sandbox = with_toolchain("", ECHO);
    sandbox.script(
        "bin/old",
        r#"[ "$1" = -vV ] || exec rustc "$@" --sysroot "$(dirname "$0")"
        rustc -vV | sed 's/1\.[0-9]*\.[0-9]*/1.81.0/'"#,
    );
    let bundled = Outcome::of(&mut command(&sandbox, "bundle")).passes();
    bundled
        .says("`rustup toolchain uninstall 1.81.0-stand-in`, then `rustup toolchain install 1.81 ");
}

#[test]
fn all_places_that_are_too_new_are_shown_at_once() {
    let new_calls =
        "fn main() {\n    None::<u8>.is_none_or(|n| n > 0);\n    let _ = 4u8.isqrt();\n}";
    let by_clippy = Sandbox::problem(CLUB, new_calls);
    by_clippy.run("bundle").fails().says("main.rs:2: ").says("main.rs:3: ");

    let rejected = "fn main() {\n    #[cfg(old)] one();\n    #[cfg(old)] two();\n}";
    let by_compiler = with_toolchain("", rejected);
    Outcome::of(&mut command(&by_compiler, "bundle"))
        .fails()
        .says("main.rs:2: ")
        .says("main.rs:3: ");
}
