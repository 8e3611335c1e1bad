//! Linking small crates.

use super::link;
use cargo_metadata::Edition;
use ninebit_load::Expansion;
use ninebit_program::{Callers, Files};

/// The bundle of a library `lib` and a solution, on one line, and the cause of each pending refusal
/// or doubt.
fn linked(library: &str, solution: &str) -> (String, Vec<String>) {
    let program = ninebit_fixtures::program_of(&["lib", "app"]);
    let mut files = Files::default();
    let sources = program
        .crates
        .keys()
        .zip([library, solution].map(|it| ninebit_fixtures::text_of(it).source))
        .collect();
    let linked = link(
        &program,
        Edition::E2021,
        &sources,
        &Callers::default(),
        &Expansion::default(),
        &mut files,
    )
    .unwrap();
    let text = Vec::from_iter(linked.source.text.split_whitespace()).join(" ");
    (text, files.pending.into_iter().map(|pending| pending.cause).collect())
}

#[test]
fn a_librarys_root_paths_lead_into_its_module() {
    let library = "#![no_std] fn f() { crate::g(); stringify!(crate::g); } mod m { use crate::f; }";
    assert_eq!(
        linked(library, "fn main() { ::lib::f() }").0,
        "fn main() { crate::lib::f() } \
         mod lib { fn f() { crate::lib::g(); stringify!(crate::g); } mod m { use super::f; } }"
    );
}

#[test]
fn a_module_that_names_a_crate_imports_it() {
    assert_eq!(
        linked("pub fn f() {}", "use lib; mod m { fn g() { lib::f() } } mod n { fn h() {} }").0,
        "mod m { use crate::lib; fn g() { lib::f() } } mod n { fn h() {} } mod lib { pub fn f() {} }"
    );
}

#[test]
fn a_library_makes_way_for_the_solutions_own_name() {
    assert_eq!(
        linked("pub fn f() {}", "mod lib {} fn main() { ::lib::f() }").0,
        "mod lib {} fn main() { crate::lib_crate::f() } mod lib_crate { pub fn f() {} }"
    );
}

#[test]
fn an_exported_macro_stays_in_its_library() {
    assert_eq!(
        linked(
            "#[macro_export] macro_rules! m { () => { $crate::f() } }",
            "#[macro_use] extern crate lib; m!();"
        )
        .0,
        "use crate::lib::m; m!(); mod lib { macro_rules! m { () => { $crate::lib::f() } } pub(crate) use m; }"
    );
}

#[test]
fn the_libraries_come_first_if_a_macro_of_the_solution_would_hide_one() {
    assert_eq!(
        linked("fn f() { vec![] }", "macro_rules! vec {}").0,
        "mod lib { fn f() { vec![] } } macro_rules! vec {}"
    );
}
