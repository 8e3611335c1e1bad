//! Which compiler is used, and what it may allow.

use crate::{Outcome, Sandbox, package};

#[test]
fn a_feature_is_refused_for_a_named_judge() {
    let feature = "#![feature(never_type)]\npub fn never(_: Option<!>) {}\n";
    let sandbox = Sandbox::problem("[dependencies]\nalgo = { path = \"algo\" }", "");
    sandbox.write("algo/Cargo.toml", package("algo"));
    let bundle = |flags: &str| {
        Outcome::of(sandbox.command(&format!("bundle{flags}")).env("RUSTC_BOOTSTRAP", "1"))
    };
    for (library, solution, place) in [
        (feature, "fn main() { algo::never(None) }".to_owned(), "lib.rs:2: "),
        ("", format!("{feature}fn main() {{}}"), "main.rs:1: "),
    ] {
        sandbox.write("algo/src/lib.rs", library);
        sandbox.write("src/main.rs", solution);
        bundle(" --judge kattis --force").fails().says(place).says("a judge has stable Rust");
    }
    bundle("").passes();
}

#[test]
#[cfg(unix)]
fn cargos_own_setting_names_the_compiler() {
    let sandbox = Sandbox::problem("", crate::ECHO);
    sandbox.script("bin/own", "echo \"$@\" >> \"$(dirname \"$0\")/calls\"\nexec rustc \"$@\"");
    sandbox.write(".cargo/config.toml", "build.rustc = \"bin/own\"");
    Outcome::of(sandbox.command("bundle").env_remove("RUSTC")).passes();
    assert!(sandbox.read("bin/calls").contains("ninebit_bundle.rs"));
}

#[test]
#[cfg(unix)]
fn a_pinned_toolchain_that_is_missing_is_named() {
    let sandbox = Sandbox::problem("", crate::ECHO);
    // What rustup's proxy does, if it may not or cannot install one.
    sandbox.script("bin/proxy", "echo \"error: toolchain '1.89.0' is not installed\" >&2\nexit 1");
    let outcome = Outcome::of(sandbox.command("bundle").env("RUSTC", sandbox.path("bin/proxy")));
    outcome.fails().says("toolchain '1.89.0' is not installed");
}

#[test]
#[cfg(unix)]
fn nothing_rests_on_the_comparison_with_a_compiler_whose_ir_it_cannot_read() {
    let dependency = "[dependencies]\nalgo = { path = \"algo\" }";
    let sandbox = Sandbox::problem(dependency, "fn main() { println!(\"{}\", algo::Id(1).0) }");
    sandbox.write("algo/Cargo.toml", package("algo"));
    sandbox.write("algo/src/lib.rs", "#[derive(Debug)]\npub struct Id(pub u8);");
    assert!(!sandbox.run("bundle -o -").passes().stdout.contains("Debug"));

    // It writes two floats in a way that makes them look the same.
    sandbox.script(
        "bin/strange",
        r#"rustc "$@" || exit
        for last; do :; done
        case $last in */pairs.rs) sed -i.old -E 's/double [^%,)][^,)]*/double %x/g' "${last%rs}ll" ;; esac"#,
    );
    let bundle = |flags: &str| {
        let mut command = sandbox.command(&format!("bundle -o -{flags}"));
        Outcome::of(command.env("RUSTC", sandbox.path("bin/strange")))
    };
    bundle("").passes().prints("Debug").says("every impl and body stays").says("`float`");
    sandbox.write("algo/Cargo.toml", package("algo").replace("2021", "2018"));
    bundle("").fails().says("`algo` is moved from edition 2018 to 2021");
    bundle(" --force").passes();
}
