//! What users stored with version 0.1.0 opens whole. That version's `new` made the problems in
//! `tests/stored`, and it passed them. Never edit them to make this test pass.

use crate::{Sandbox, package};

#[test]
fn problems_of_the_first_release_open_whole() {
    let sandbox = Sandbox::empty();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"crates/problems/*\"]");
    sandbox.write("crates/judge-io/Cargo.toml", package("judge-io"));
    sandbox.copy("../crates/judge-io/src", "crates/judge-io/src");
    sandbox.copy("tests/stored", "crates/problems");

    assert_eq!(
        sandbox.run("list").passes().stdout,
        "ID        TITLE   TIME  MEMORY  SAMPLES\n\
         abc349_e  Halves   2 s  256 MB        2\n\
         1068               2 s  256 MB        1\n"
    );
    let tested = sandbox.run("test").passes().prints("abc349_e: 2 of 2").prints("1068: 1 of 1");
    assert!(!tested.stderr.contains("warning"), "{}", tested.stderr);
    sandbox.run("stress e --rounds 3").passes().prints("no difference in 3 rounds");
    sandbox.run("bundle 1068").passes().says("1 sample passed");
    let header = "// 1068\n// https://cses.fi/problemset/task/1068\n\
                  // Made by `ninebit bundle 1068` for edition 2021.\n";
    assert!(sandbox.read("target/bundle/1068.rs").starts_with(header));
}
