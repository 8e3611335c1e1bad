//! Can your side complete a line with one move?
//!
//! The samples are ours, and the format is inferred from public solutions: an empty cell is a space.

use judge_io::{Input, Result};
use ninebit_core::Bitboard;

pub fn solve(input: &mut Input) -> Result<String> {
    input.skip_space();
    let side = match input.raw_line() {
        (_, "X" | "x") => b'X',
        (_, "O" | "o") => b'O',
        (start, _) => return Err(input.expected(start, "`X` or `O`")),
    };
    let grid = read_board(input)?;
    let mine = Bitboard::from_grid(&grid, |&cell| cell == side);
    let empty = Bitboard::from_grid(&grid, |&cell| cell == b' ');
    if mine.completing_cells().is_disjoint(empty) {
        Ok("No you can't.\n".into())
    } else {
        Ok("Yes you can.\n".into())
    }
}

// An empty cell can be a space, so a row may be short, blank or missing.
fn read_board(input: &mut Input) -> Result<[[u8; 3]; 3]> {
    let rows = [(); 3].map(|()| input.raw_line());
    // One wide row puts the whole board in the spaced layout: `X . O` or `X| |O`.
    let spaced = rows.iter().any(|(_, row)| row.chars().count() > 3);
    let step = if spaced { 2 } else { 1 };
    let mut grid = [[b' '; 3]; 3];
    for (cells, (start, row)) in grid.iter_mut().zip(rows) {
        for (column, (offset, c)) in row.char_indices().enumerate() {
            let expected = |what| Err(input.expected(start + offset, what));
            match c.to_ascii_uppercase() {
                _ if column > 4 => return expected("the end of the row"),
                ' ' | '|' => {}
                _ if column % step != 0 => return expected("a space or `|` between cells"),
                mark @ ('X' | 'O') => cells[column / step] = mark as u8,
                _ if c.is_alphanumeric() => return expected("`X`, `O` or an empty cell"),
                _ => {}
            }
        }
    }
    Ok(grid)
}

fn main() {
    judge_io::run(solve);
}
