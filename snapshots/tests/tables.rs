//! The generated tables, drawn as boards.

lines_macro::tables!(rows = 3, columns = 3, run = 3);

/// The boards side by side. With `marks_own_cell`, board `i` has an `o` in cell `i`.
fn draw(masks: &[u16], marks_own_cell: bool) -> String {
    let symbol = |board: usize, cell: usize| match masks[board] >> cell & 1 {
        1 => '#',
        _ if marks_own_cell && board == cell => 'o',
        _ => '.',
    };
    let row_of =
        |row: usize, board| String::from_iter((0..3).map(|column| symbol(board, row * 3 + column)));
    let line = |row| Vec::from_iter((0..masks.len()).map(|board| row_of(row, board))).join("  ");
    [0, 1, 2].map(line).join("\n")
}

#[test]
fn tables() {
    insta::assert_snapshot!("all_cells", draw(&[ALL_CELLS], false));
    insta::assert_snapshot!("lines", draw(&LINES, false));
    insta::assert_snapshot!("neighbours_8", draw(&NEIGHBOURS_8, true));
    insta::assert_snapshot!("neighbours_4", draw(&NEIGHBOURS_4, true));
}
