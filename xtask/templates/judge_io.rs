#![allow(unused_macros)]
use judge_io::{Io, Result};

// These share `io`'s buffer.
macro_rules! print { ($($t:tt)*) => {{ write!(judge_io::IoBuffer, $($t)*); }} }
macro_rules! println { ($($t:tt)*) => {{ writeln!(judge_io::IoBuffer, $($t)*); }} }

// `io` also has vec, indices, grid and print_list.
fn solve(io: &mut Io) -> Result<()> {
    // Test cases: for _ in 0..io.read()? { .. }
    let n: usize = io.read()?;
    io.print(n)
}

fn main() {
    Io::run(solve);
}
