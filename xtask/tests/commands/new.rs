use crate::{Outcome, Sandbox, package};
use std::path::Path;

fn workspace(members: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "Cargo.toml",
        format!("[workspace]\nresolver = \"2\"\nmembers = [\"judge-io\", {members}]\n"),
    );
    sandbox.write("judge-io/Cargo.toml", package("judge-io"));
    let judge_io = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/judge-io/src/lib.rs");
    sandbox.write("judge-io/src/lib.rs", std::fs::read(judge_io).unwrap());
    sandbox.write("crates/problems/.keep", "");
    sandbox
}

#[test]
fn a_new_problem_is_listed_and_bundles_as_it_is() {
    let sandbox = workspace("\"crates/problems/*\"");
    sandbox.run("new 4a --title Watermelon").passes().says("ninebit test 4A");
    sandbox.run("list").passes().prints("4A  Watermelon   2 s  256 MB        0");
    sandbox.run("bundle 4A").passes().says("only compiled");
    assert!(
        sandbox
            .read("target/bundle/4A.rs")
            .contains("// https://codeforces.com/problemset/problem/4/A\n")
    );

    sandbox.write("crates/problems/cf-4a/src/main.rs", "// mine");
    sandbox.run("new https://codeforces.com/contest/4/problem/A").fails().says("already");
    assert_eq!(sandbox.read("crates/problems/cf-4a/src/main.rs"), "// mine");
    sandbox.run("new ../4B").fails().says("no safe id");
}

#[test]
fn a_title_and_a_url_stay_text() {
    let sandbox = workspace("\"crates/problems/*\"");
    sandbox.write("judge-io/Cargo.toml", package("other-io"));
    let title = "a \"b\" */ ''' \u{202e}\r\n[evil]\ncompile_error!(\"\");";
    let url = "https://example.org/p/one?q=\"*/\nfn main() {}";
    Outcome::of(sandbox.command("new --title").args([title, url])).passes();
    sandbox.run("bundle one").passes();
    let bundle = sandbox.read("target/bundle/one.rs");
    let header = "// one: a \"b\" */ '''    [evil] compile_error!(\"\");\n// https://example.org/p/one?q=\"*/ fn main() {}\n";
    assert!(bundle.starts_with(header), "{bundle}");
}

#[test]
fn a_workspace_that_would_not_see_the_problem_is_left_as_it_was() {
    let sandbox = workspace("");
    sandbox.run("new 4A").fails().says("add \"crates/problems/*\" to `members`");
    assert!(!sandbox.path("crates/problems/cf-4a").exists());
}
