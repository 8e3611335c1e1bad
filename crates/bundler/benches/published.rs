//! The size of bundles with published crates, and the time that they take beside `rustc -O`.

#[path = "../tests/programs/archive.rs"]
mod archive;

use archive::Archive;
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use ninebit_bundler::{Bundler, Output, Target, Workspace};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// Each program, with a statement that uses a further type and trait of its libraries.
const PROGRAMS: [(&str, &str); 6] = [
    (
        "typical",
        "let _ = <ac_library::Min<i64> as ac_library::Monoid>::identity(); ac_library::Dsu::new(2).merge(0, 1);",
    ),
    ("num-gcd", "let _ = num::Zero::is_zero(&num::Complex::new(1, 2));"),
    (
        "small-utils",
        "let _ = ordered_float::Pow::pow(ordered_float::NotNan::new(2f64).unwrap(), 2i32);",
    ),
    (
        "num-bigint",
        "let _ = num_bigint::ToBigUint::to_biguint(&7u8).map(|it| it.iter_u32_digits().count());",
    ),
    ("petgraph-union-find", "let _ = <petgraph::Directed as petgraph::EdgeType>::is_directed();"),
    ("rand-seeded", "let _ = rand_pcg::Pcg32::seed_from_u64(1).next_u32();"),
];
const ROUNDS: usize = 5;
const CODEFORCES_RUST: Version = Version::new(1, 89, 0);
/// It stands for a judge's compiler that is not installed.
const MISSING_RUST: Version = Version::new(1, 87, 0);

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// For a judge like Codeforces.
fn bundle(archive: &Archive, rust: Version) -> Output {
    let judge = Target::new().edition(Edition::E2021).edition(Edition::E2024);
    let judge = judge.system("x86_64-pc-windows-msvc").cfg("ONLINE_JUDGE").rust(rust);
    let workspace = Workspace::open(Some(&archive.manifest()), false).unwrap();
    let bundler = Bundler::new(&workspace, workspace.binary(None, None).unwrap());
    bundler.target(judge).build(true).run().unwrap()
}

fn unpack(name: &str, dir: &Path) -> Archive {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/published/{name}.txtar"));
    let archive = Archive::parse(dir.into(), &fs::read_to_string(file).unwrap());
    archive.unpack().unwrap();
    archive
}

fn start_main_with(archive: &Archive, statement: &str) {
    let path = archive.root.join("src/main.rs");
    let start = "fn main() {\n";
    let solution = fs::read_to_string(&path).unwrap();
    fs::write(path, solution.replace(start, &format!("{start}    {statement}\n"))).unwrap();
}

/// The seconds that a bundle takes now, and that as a multiple of a bare `rustc -O` of it.
struct Sample {
    seconds: f64,
    ratio: f64,
    runs: usize,
}

fn sample(archive: &Archive) -> Sample {
    let (seconds, output) = timed(|| bundle(archive, MISSING_RUST));
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("main.rs"), &output.text).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "main.rs", "--cfg=ONLINE_JUDGE", "--edition", output.edition.as_str()]);
    let (bare, status) = timed(|| rustc.current_dir(&dir).output().unwrap().status);
    assert!(status.success());
    Sample { seconds, ratio: seconds / bare, runs: output.compilations }
}

fn median(mut measure: impl FnMut(usize) -> Sample) -> Sample {
    let mut samples = Vec::from_iter((0..ROUNDS).map(&mut measure));
    samples.sort_by(|one, other| one.ratio.total_cmp(&other.ratio));
    samples.swap_remove(ROUNDS / 2)
}

/// How many times as long an edit of the typical solution takes if Codeforces' compiler checks it.
fn price_of_the_judges_compiler() -> Option<f64> {
    let dir = tempfile::tempdir().unwrap();
    let [with, without] = ["with", "without"].map(|it| unpack("typical", &dir.path().join(it)));
    if !bundle(&with, CODEFORCES_RUST).install.is_empty()
        || bundle(&without, MISSING_RUST).install.is_empty()
    {
        return None;
    }
    let mut ratios = Vec::from_iter((0..3 * ROUNDS).map(|round| {
        let seconds = |archive, rust| {
            start_main_with(archive, &format!("let _ = {round};"));
            timed(|| bundle(archive, rust)).0
        };
        seconds(&with, CODEFORCES_RUST) / seconds(&without, MISSING_RUST)
    }));
    ratios.sort_by(f64::total_cmp);
    Some(ratios[ratios.len() / 2])
}

fn main() {
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("CARGO_TERM_QUIET", "true") };
    match price_of_the_judges_compiler() {
        Some(ratio) => {
            println!("With the judge's compiler, an edit takes {ratio:.2} times as long.\n")
        }
        None => println!(
            "To time the judge's compiler, have Rust {CODEFORCES_RUST} for Windows, and no {MISSING_RUST}.\n"
        ),
    }
    println!("| program | bytes | first time | an edit | an edit with a new use | no change |");
    println!("|---|--:|--:|--:|--:|--:|");
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    for (name, new_use) in PROGRAMS.into_iter().filter(|(name, _)| is_chosen(name)) {
        let dir = tempfile::tempdir().unwrap();
        let archive = unpack(name, &dir.path().join(name));
        let (first, bytes) = timed(|| bundle(&archive, MISSING_RUST).text.len());
        let unchanged = median(|_| sample(&archive));
        let edited = median(|round| {
            start_main_with(&archive, &format!("let _ = {round};"));
            sample(&archive)
        });
        // A use is new only once.
        start_main_with(&archive, new_use);
        let cells = [edited, sample(&archive), unchanged].map(|Sample { seconds, ratio, runs }| {
            format!("**{ratio:.2}** ({seconds:.2} s, {runs})")
        });
        println!("| {name} | {bytes} | {first:.0} s | {} |", cells.join(" | "));
    }
}
