//! CSES 1624, Chessboard and Queens: the ways to place eight queens so that none attacks another, and
//! none stands on a square marked `*`.

lines_macro::board!(rows = 8, columns = 8);

/// Each row gets one queen, so a queen only takes away the free squares below it.
pub fn ways(row: usize, free: Mask) -> usize {
    if row == ROWS {
        return 1;
    }
    let attacked = |queen| rays(queen, 1, -1, 0) | rays(queen, 1, 0, 0) | rays(queen, 1, 1, 0);
    cells(free & ROW_MASKS[row]).map(|queen| ways(row + 1, free & !attacked(queen))).sum()
}

fn main() -> std::io::Result<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    let rows: Vec<&str> = input.split_whitespace().collect();
    println!("{}", ways(0, from_grid(&rows, |&square| square == b'.')));
    Ok(())
}
