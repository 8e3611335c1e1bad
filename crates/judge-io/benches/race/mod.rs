//! Times programs against each other. Each is the benchmark's own executable, given a name.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 40;

pub type Entrant = (&'static str, fn());

/// Whether this process was started as one of them. If so, it has now run.
pub fn is_entrant(entrants: &[Entrant]) -> bool {
    let argument = std::env::args().nth(1).unwrap_or_default();
    entrants.iter().find(|(name, _)| *name == argument).map(|(_, run)| run()).is_some()
}

/// Prints each one's best time, also as a multiple of the first's. They take turns, so that a busy
/// machine slows all alike.
pub fn run(title: &str, entrants: &[Entrant], input: &str, expected: &str) {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("race.in");
    fs::write(&file, input).unwrap();
    let mut best = vec![f64::INFINITY; entrants.len()];
    for _ in 0..ROUNDS {
        for ((name, _), best) in entrants.iter().zip(&mut best) {
            let mut program = Command::new(std::env::current_exe().unwrap());
            program.arg(name).stdin(File::open(&file).unwrap());
            let start = Instant::now();
            let printed = program.output().unwrap().stdout;
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
            assert!(printed == expected.as_bytes(), "{name} is wrong");
        }
    }
    println!("{title}");
    for ((name, _), time) in entrants.iter().zip(&best) {
        println!("  {name:<10} {time:>6.1} ms {:>6.2}", time / best[0]);
    }
}
