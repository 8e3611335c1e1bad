//! Print the least word spelled by three distinct cells, each next to the one before.

use judge_io::{Input, Result};
use ninebit_core::{Bitboard, Cell};

pub fn solve(input: &mut Input) -> Result<String> {
    let letters = input.grid::<3, 3>("ABC")?.concat();
    let letter = |cell: Cell| char::from(letters[cell.index()]);
    let mut least = ['C'; 3];
    for first in Bitboard::FULL {
        for second in first.neighbours() {
            // Only the first cell could repeat.
            for third in second.neighbours().without(first) {
                least = least.min([first, second, third].map(letter));
            }
        }
    }
    Ok(least.iter().collect::<String>() + "\n")
}

fn main() {
    judge_io::run(solve);
}
