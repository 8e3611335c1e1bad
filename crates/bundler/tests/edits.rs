//! What a bundle remembers of the last makes it quicker, and changes nothing in it.

use ninebit_bundler::{Bundler, Output, Target, Workspace};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// `Sorted` needs `Ord` for `Key` in a body that never runs, and `inner` hides an unused import.
const LIBRARY: &str = r#"
mod inner { pub use std::cmp::max as larger; }
mod outer { pub use crate::inner::larger; }
pub use outer::larger;
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u32);
#[derive(Debug, Default)]
pub struct Meters(pub u32);
pub struct Sorted(pub Vec<Key>);
impl Sorted {
    pub fn len(&self) -> usize { self.0.len() }
    pub fn sort(&mut self) { self.0.sort() }
}
pub fn never_called(sorted: &mut Sorted) { sorted.sort() }
pub fn wide(_: u8) -> u32 { large::WIDTH }
#[macro_export]
macro_rules! pick { (first) => { 1 }; ($other:tt) => { 2 }; }
"#;

struct Program(TempDir);

impl Program {
    fn new() -> Program {
        let program = Program(tempfile::tempdir().unwrap());
        let package = |name: &str, rest: &str| {
            format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}")
        };
        program
            .write("Cargo.toml", &package("app", "[workspace]\n[dependencies]\nkit.path = 'kit'"));
        program.write("kit/Cargo.toml", &package("kit", "[dependencies]\nlarge.path = '../large'"));
        program.write("kit/src/lib.rs", LIBRARY);
        // A crate of this size is not loaded until it is known to be needed.
        let filler = "\n".repeat(100_000);
        program.write("large/Cargo.toml", &package("large", ""));
        program.write("large/src/lib.rs", &format!("pub const WIDTH: u32 = 64;{filler}"));
        program
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// `main` prints `value`, and `unused` is the body of a function that nothing calls.
    fn solve(&self, value: &str, unused: &str) {
        let text = format!(
            "#![allow(unused)]\nuse kit::*;\nfn shown(_: impl std::fmt::Debug) {{}}\n\
             fn unused() {{ {unused} }}\nfn main() {{ print!(\"{{}}\", {value}); }}\n"
        );
        self.write("src/main.rs", &text);
    }

    fn bundle(&self) -> Output {
        let workspace = Workspace::open(Some(&self.0.path().join("Cargo.toml")), true).unwrap();
        let bundler = Bundler::new(&workspace, workspace.binary(None, None).unwrap());
        bundler.target(Target::new()).build(true).run().unwrap()
    }
}

fn printed(bundle: &Output) -> String {
    String::from_utf8(Command::new(&bundle.builds[0].path).output().unwrap().stdout).unwrap()
}

#[test]
fn each_bundle_of_a_series_of_edits_is_that_of_a_new_workspace() {
    let sorts = "never_called(&mut Sorted(Vec::new()))";
    let edits = [
        ("Meters(1).0", "", "1"),
        ("Meters(2).0", "", "2"),
        // Only a bound needs `Debug`, and then nothing does.
        ("Meters(2).0", "shown(Meters(0))", "2"),
        ("Meters(2).0", "shown(0)", "2"),
        ("Sorted(vec![Key(1)]).len()", sorts, "1"),
        ("Sorted(vec![Key(1), Key(2)]).len()", sorts, "2"),
        ("Sorted(vec![Key(1), Key(2)]).len()", "", "2"),
        // Without its first rule the macro would still take `first`.
        ("pick!(second)", "", "2"),
        ("pick!(first)", "", "1"),
        ("larger(3, 4)", "let _ = wide(0u8);", "4"),
        ("5", "let larger = 0;", "5"),
        ("Meters(1).0", "", "1"),
        ("Meters(1).0", "", "1"),
    ];
    let edited = Program::new();
    let mut texts = Vec::new();
    for (value, unused, expected) in edits {
        let fresh = Program::new();
        edited.solve(value, unused);
        fresh.solve(value, unused);
        let bundle = edited.bundle();
        assert_eq!(bundle.text, fresh.bundle().text);
        assert_eq!(printed(&bundle), expected, "{}", bundle.text);
        texts.push(bundle.text);
    }
    let having = |text| Vec::from_iter((0..texts.len()).filter(|&it| texts[it].contains(text)));
    assert_eq!(having("#[derive(Debug)]"), [2]);
    assert_eq!(having("Ord"), [4, 5]);
    assert_eq!(having("mod large"), [9]);
}

#[test]
fn an_edit_that_uses_nothing_new_repeats_no_search() {
    let program = Program::new();
    let unused = "never_called(&mut Sorted(Vec::new())); wide(0u8); let larger = 0;";
    program.solve("1", unused);
    program.bundle();
    let unchanged = program.bundle();
    assert_eq!((unchanged.compilations, printed(&unchanged)), (0, "1".into()));

    // The solution as written and with marks; a type check for each of three tidyings; the
    // comparison; and the judge's build.
    program.solve("2", unused);
    let edited = program.bundle();
    assert_eq!((edited.compilations, printed(&edited)), (7, "2".into()));
    assert_eq!(printed(&unchanged), "1");
}

#[test]
fn a_change_that_cargo_does_not_see_is_in_the_next_bundle() {
    let program = Program::new();
    program.solve("value()", "");
    let value = "pub fn value() -> &'static str { #[cfg(debug_assertions)] return \"\"; \
                 #[cfg(not(debug_assertions))] return include_str!(\"value.txt\"); }";
    program.write("kit/src/lib.rs", value);
    for value in ["a", "b"] {
        program.write("kit/src/value.txt", value);
        assert_eq!(printed(&program.bundle()), value);
    }
}
