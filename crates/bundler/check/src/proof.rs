//! Whether the comparison can be trusted with this compiler, which may write its IR in a new way.

use cargo_metadata::Edition;
use ninebit_ir::{Behaviour, Listing, Rename, SourceFacts};
use ninebit_link::Draft;
use ninebit_program::{Diagnostic, Program, Result, at_path};
use ninebit_toolchain::{Cache, Flags, Product, Rustc, read, write};
use std::path::Path;

/// Each pair is a function's name, and two bodies that do different things.
const PAIRS: [(&str, &str, &str); 9] = [
    ("integer", "see(32)", "see(64)"),
    ("float", "see(0.1)", "see(0.2)"),
    ("infinite", "see(f32::INFINITY)", "see(f32::NEG_INFINITY)"),
    ("text", "see(\"a\")", "see(\"b\")"),
    ("call", "see(1u8.count_ones())", "see(1u8.count_zeros())"),
    (
        "count",
        "let a = Rc::new(0); { let _b = a.clone(); } see(Rc::strong_count(&a))",
        "let a = Rc::new(0); let _b = a.clone(); see(Rc::strong_count(&a))",
    ),
    (
        "output",
        "{ let _a = BufWriter::new(stdout()); } println!()",
        "let _a = BufWriter::new(stdout()); println!()",
    ),
    (
        "borrow",
        "let a = RefCell::new(0); { let _b = a.borrow(); } see(a.take())",
        "let a = RefCell::new(0); let _b = a.borrow(); see(a.take())",
    ),
    ("own_drop", "{ let _a = Loud; } println!()", "let _a = Loud; println!()"),
];
const PRELUDE: &str =
    "use std::{cell::RefCell, io::{BufWriter, stdout}, rc::Rc}; fn see<T>(_: T) {}
struct Loud; impl Drop for Loud { fn drop(&mut self) { println!() } }\n";

/// Tests the comparison on the `PAIRS`, and returns the names of those in which it sees no
/// difference. The result is cached for each compiler.
pub fn missed_pairs(rustc: &Rustc, cache: &Cache) -> Result<Vec<String>> {
    cache.value(("proof", &rustc.program, &rustc.release), |dir| try_pairs(rustc, dir))
}

/// Both bodies of each pair are compiled in one program, in the modules `first` and `second`. Its
/// IR is then read twice, each time with one of those modules renamed to `side`, so that the two
/// bodies meet under one name.
fn try_pairs(rustc: &Rustc, dir: &Path) -> Result<Vec<String>> {
    let first = PAIRS.map(|(name, body, _)| format!("pub fn {name}() {{ {body} }}\n")).concat();
    let second = PAIRS.map(|(name, _, body)| format!("pub fn {name}() {{ {body} }}\n")).concat();
    let calls = PAIRS.map(|(name, ..)| format!("first::{name}(); second::{name}();")).concat();
    let modules = format!("mod first {{ {PRELUDE}{first} }} mod second {{ {PRELUDE}{second} }}");
    write(&dir.join("pairs.rs"), &format!("{modules} fn main() {{ {calls} }}"))?;
    let mut command = rustc.command(Edition::E2021, Product::Ir, &Flags::default(), dir);
    command.arg(dir.join("pairs.rs")).output().map_err(at_path(&rustc.program))?;

    let listings = [Listing::new(read(&dir.join("pairs.ll"))?)];
    let [first, second] = ["first", "second"].map(|module| {
        let renames = &[Rename::new("pairs", module, "side")];
        Behaviour::of(&listings, SourceFacts { renames, ..SourceFacts::default() })
    });
    let differences = first.differences(&second, "");
    let is_seen = |name| differences.iter().any(|it| it.function == format!("side::{name}"));
    Ok(PAIRS
        .into_iter()
        .map(|(name, ..)| name)
        .filter(|name| !is_seen(*name))
        .map(String::from)
        .collect())
}

/// What the user is told if the comparison has failed its own test.
pub struct Distrust {
    pub note: Diagnostic,
    /// Set if a crate has changed its edition, since only the comparison could tell that this is
    /// safe.
    pub doubt: Option<Diagnostic>,
}

pub fn distrust(program: &Program, draft: &Draft) -> Option<Distrust> {
    let missed = program.missed_pairs.first()?;
    let why = format!(
        "ninebit cannot compare programs from this version of Rust (its test `{missed}` fails)"
    );
    let note = Diagnostic {
        place: None,
        cause: format!("every impl and body stays, since {why}"),
        way_out: "update ninebit, or use an older Rust".into(),
    };
    let crates = draft.text.libraries().map(|(_, it)| it).chain([program.binary()]);
    let moved = crates.map(|it| &program.crates[it]).find(|it| it.edition() != draft.edition);
    let doubt = moved.map(|krate| Diagnostic {
        place: Some((krate.package.manifest_path.clone().into(), 1)),
        cause: format!(
            "`{}` is moved from edition {} to {}, and {why}",
            krate.package.name,
            krate.edition(),
            draft.edition
        ),
        way_out: format!("give all crates one edition that the judge has; or {}", note.way_out),
    });
    Some(Distrust { note, doubt })
}
