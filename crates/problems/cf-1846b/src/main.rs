//! For each board, print the symbol that has a full line, or `DRAW`.

use judge_io::{Input, Result};
use ninebit_core::Bitboard;

pub fn solve(input: &mut Input) -> Result<String> {
    let mut output = String::new();
    for _ in 0..input.count(10_000_000)? {
        let start = input.skip_space();
        let grid = input.grid("XO+.")?;
        // A dot is an empty cell, so a line of dots wins nothing.
        let wins = |symbol| Bitboard::from_grid(&grid, |&cell| cell == symbol).has_line();
        output += match (wins(b'X'), wins(b'O'), wins(b'+')) {
            (true, false, false) => "X\n",
            (false, true, false) => "O\n",
            (false, false, true) => "+\n",
            (false, false, false) => "DRAW\n",
            _ => return Err(input.expected(start, "a board with at most one winner")),
        };
    }
    Ok(output)
}

fn main() {
    judge_io::run(solve);
}
