//! Bundles whole programs, compiles each bundle with bare rustc, and runs it.

mod archive;
mod case;
mod generate;

use case::Case;
use libtest_mimic::{Arguments, Trial};
use std::path::Path;

fn main() {
    // SAFETY: there is no other thread yet.
    unsafe {
        std::env::set_var("CARGO_TERM_QUIET", "true");
        // The cases are full of unused code, on purpose.
        std::env::set_var("RUSTFLAGS", "-Awarnings");
    }
    let mut trials = vec![Trial::test("idle-assertions", case::idle_assertions_are_rejected)];
    // Those with published crates are slow, and run with `--ignored`.
    for (folder, is_slow) in [("cases", false), ("published", true)] {
        let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
        for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.extension().is_some_and(|extension| extension == "txtar") {
                let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
                let case = Case::parse(&name, &std::fs::read_to_string(path).unwrap());
                trials.push(Trial::test(name, move || case.check()).with_ignored_flag(is_slow));
            }
        }
    }
    let seeds = std::env::var("NINEBIT_SEEDS").map_or(10, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let name = format!("generated-{seed}");
        trials.push(Trial::test(name.clone(), move || {
            Case::parse(&name, &generate::workspace(seed)).check()
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
