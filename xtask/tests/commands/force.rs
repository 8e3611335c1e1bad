//! The user has the last word, and is told what was not checked.

use crate::{ECHO, Sandbox};

const BUNDLE: &str = "target/bundle/P1.rs";
const HINT: &str = "`--force` writes the file all the same";

#[test]
fn a_failing_sample_is_a_warning() {
    let sandbox = Sandbox::problem("", ECHO);
    sandbox.sample("1", "1 2", "2 1");
    sandbox.sample("2", "3", "3");
    sandbox.run("bundle").fails().says("passes only 1 of 2 samples").says(HINT);
    assert!(!sandbox.path(BUNDLE).exists());

    let mut command = sandbox.command("bundle --force");
    #[cfg(target_os = "linux")]
    sandbox.mock_clipboard(command.arg("--copy"));
    let outcome = crate::Outcome::of(&mut command).passes().says("WA   1");
    outcome
        .says("warning: the bundle passes only 1 of 2")
        .says("1 sample passed, 1 failed; forced");
    assert!(sandbox.read(BUNDLE).contains("--force` for edition 2021.\n// It was forced"));
    #[cfg(target_os = "linux")]
    assert_eq!(sandbox.read("copied"), sandbox.read(BUNDLE));
}

#[test]
fn so_is_a_difference_from_the_program() {
    let solution = "struct Loud(u8);
        impl Drop for Loud { fn drop(&mut self) { eprintln!(\"{}\", self.0) } }
        fn main() {
            let _local = Loud(1);
            drop(&Loud(2))
        }";
    let sandbox = Sandbox::problem("judge = \"atcoder\"", solution);
    sandbox.sample("1", "", "");
    let refused =
        sandbox.run("bundle").fails().says("error: ").says("main.rs:5: `app` has edition 2021");
    refused.says("write `let value = drop(&Loud(2)); value`").says(HINT);
    let forced = sandbox.run("bundle --force").passes().says("1 sample passed");
    assert!(!forced.says("warning: ").says("main.rs:5: `app` has").stderr.contains("error"));
}

#[test]
fn a_file_that_does_not_compile_is_never_written() {
    let sandbox = Sandbox::problem("judge = \"atcoder\"", "");
    for line in ["let _: u8 = \"\";", "#[cfg(atcoder)] let _: u8 = \"\";"] {
        sandbox.write("src/main.rs", format!("fn main() {{ {line} }}"));
        for command in ["bundle", "bundle --force"] {
            let outcome = sandbox.run(command).fails().says("mismatched types");
            assert!(!outcome.stderr.contains("--force") && !sandbox.path(BUNDLE).exists());
        }
    }
}

#[test]
fn the_closing_line_names_a_compiler_that_has_not_seen_the_file() {
    let judges = "[workspace.metadata.ninebit.judges]\nold.rust = \"1.57\"\nnew.rust = \"1.999\"";
    let sandbox = Sandbox::problem(judges, "fn main() {}");
    let closing = |flags: &str| sandbox.run(&format!("bundle --no-verify{flags}")).passes();
    let install = "`rustup toolchain install 1.57 --profile minimal`";
    closing(" --judge old")
        .says(&format!("verified; not tried with the judge's Rust 1.57: {install})"));
    closing(" --judge new").says("not verified; not tried with the judge's Rust 1.999");
    closing("").says("not verified)");
}

#[test]
fn a_system_that_cannot_be_studied_here_gets_whole_libraries() {
    let sandbox = Sandbox::problem("judge = \"codeforces\"", "fn main() { app::used() }");
    // Each alias fails only once the one before it is left out.
    let aliases = String::from_iter((0..9).map(|n| format!("pub type A{} = A{n};", n + 1)));
    let windows = format!("pub type A0 = std::os::windows::raw::HANDLE; {aliases}");
    let library =
        format!("#[cfg(windows)] mod api {{ {windows} }} pub fn used() {{}} pub fn spare() {{}}");
    sandbox.write("src/lib.rs", library);
    sandbox.run("bundle").fails().says("no bundle can be checked with").says(HINT);
    sandbox.run("bundle --force -o -").passes().prints("fn spare()");
}
