//! The size of bundles with published crates, and the time that they take beside `rustc -O`.

#[path = "../tests/programs/archive.rs"]
mod archive;

use archive::Archive;
use ninebit_bundler::{Bundler, Output, Workspace};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const PROGRAMS: [&str; 6] =
    ["typical", "num-gcd", "small-utils", "num-bigint", "petgraph-union-find", "rand-seeded"];
const ROUNDS: usize = 3;

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

fn bundle(archive: &Archive) -> Output {
    let workspace = Workspace::open(Some(&archive.manifest()), false).unwrap();
    Bundler::new(&workspace, workspace.binary(None, None).unwrap()).build(true).run().unwrap()
}

fn main() {
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("CARGO_TERM_QUIET", "true") };
    println!("| program | bytes | first time | after an edit | times `rustc -O` | rustc runs |");
    println!("|---|--:|--:|--:|--:|--:|");
    for name in PROGRAMS {
        let file =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/published/{name}.txtar"));
        let dir = tempfile::tempdir().unwrap();
        let archive = Archive::parse(dir.path().join(name), &fs::read_to_string(file).unwrap());
        archive.unpack().unwrap();
        let (first, mut output) = timed(|| bundle(&archive));
        let (mut again, mut bare) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            let solution = archive.root.join("src/main.rs");
            fs::write(&solution, fs::read_to_string(&solution).unwrap() + "\n").unwrap();
            let time;
            (time, output) = timed(|| bundle(&archive));
            fs::write(dir.path().join("main.rs"), &output.text).unwrap();
            let mut rustc = Command::new("rustc");
            rustc
                .args(["-O", "main.rs", "--edition", archive.get("edition", "2021")])
                .current_dir(&dir);
            let (compiling, status) = timed(|| rustc.output().unwrap().status);
            assert!(status.success());
            (again, bare) = (again.min(time), bare.min(compiling));
        }
        let (bytes, runs) = (output.text.len(), output.compilations);
        println!(
            "| {name} | {bytes} | {first:.0} s | {again:.1} s | {:.1} | {runs} |",
            again / bare
        );
    }
}
