//! Cells, lines, neighbours, shifts and pictures.

use crate::reference::{random_masks, Reference};

/// Every mask of a small board. For a large one: each line, whole and less any one cell; evenly
/// spaced bits that are a line only if edges are ignored; and random masks of many densities.
fn masks(shape: Reference, run: i32, lines: &[u128]) -> Vec<u128> {
    let cells = shape.rows * shape.columns;
    if cells <= 16 {
        return (0..1 << cells).collect();
    }
    let mut masks = vec![0, u128::MAX];
    for &line in lines {
        masks.extend((0..cells).map(|i| line & !(1 << i)).filter(|&mask| mask != line));
    }
    for step in [1, shape.columns - 1, shape.columns, shape.columns + 1] {
        let bits = |start| (0..run).map(move |i| start + i * step).filter(|&bit| bit < 128);
        masks.extend((0..cells).map(|start| bits(start).fold(0, |mask, bit| mask | 1 << bit)));
    }
    masks.extend(random_masks(2000));
    masks
}

macro_rules! boards {
    ($($name:ident: $rows:tt x $columns:tt, run $run:tt;)*) => {$(
        #[test]
        fn $name() {
            lines_macro::board!(rows = $rows, columns = $columns, run = $run);
            const _: bool = has_line(completing_cells(neighbours_8(neighbours_4(cell(0, 0)))));

            let shape = Reference { rows: $rows, columns: $columns, mask: 0 };
            let points = (0..$rows).flat_map(|row| (0..$columns).map(move |column| (row, column)));
            for (i, (row, column)) in points.enumerate() {
                let cell = cell(row, column);
                assert_eq!((cell, row_of(cell), column_of(cell)), (1 << i, row, column));
                assert_eq!([neighbours_8(cell), neighbours_4(cell)], [NEIGHBOURS_8[i], NEIGHBOURS_4[i]]);
            }
            let rows = Vec::from_iter((0..$rows).map(|index| shape.cells_where(|row, _| row == index)));
            let columns = Vec::from_iter((0..$columns).map(|index| shape.cells_where(|_, column| column == index)));
            assert_eq!(ROW_MASKS.map(u128::from), rows[..]);
            assert_eq!(COLUMN_MASKS.map(u128::from), columns[..]);
            for (height, width) in (0..=$rows).flat_map(|height| (0..=$columns).map(move |width| (height, width))) {
                let block = shape.cells_where(|row, column| row < height && column < width);
                assert_eq!(u128::from(rectangle(height as usize, width as usize)), block);
            }

            // Every step, to just past the board, of each cell alone and of all cells at once.
            let steps = (-$rows..=$rows).flat_map(|down| (-$columns..=$columns).map(move |right| (down, right)));
            let steps: Vec<(i32, i32)> = steps.collect();
            for mask in (0..$rows * $columns).map(|i| 1 << i).chain([ALL_CELLS, !0]) {
                let reference = Reference { mask: u128::from(mask), ..shape };
                for &(down, right) in &steps {
                    let shifted = u128::from(shift(mask, down as isize, right as isize));
                    assert_eq!(shifted, reference.shifted(down, right), "{reference:?} {down} {right}");
                }
            }
            const FAR: [u128; 2] = [shift(!0, isize::MIN, 0) as u128, shift(!0, 0, isize::MAX) as u128];
            assert_eq!(FAR, [0, 0]);

            for (mask, &(down, right)) in masks(shape, $run, &LINES.map(u128::from)).into_iter().zip(steps.iter().cycle()) {
                let reference = Reference { mask, ..shape };
                let row = |row| Vec::from_iter((0..$columns).map(|column| reference.holds(row, column)));
                let on_board = from_grid(&Vec::from_iter((0..$rows).map(row)), |&held| held);
                assert_eq!(u128::from(on_board), mask & u128::from(ALL_CELLS));

                let missing = LINES.map(|line| line & !on_board);
                let completing = missing.iter().filter(|cells| cells.is_power_of_two());
                assert_eq!(has_line(on_board), missing.contains(&0));
                assert_eq!(completing_cells(on_board), completing.fold(0, |all, cell| all | cell));

                let in_line = reference.in_line($run);
                let expected = [in_line & !mask, reference.within(2), reference.within(1)];
                // `!` sets the bits beyond the board, and they must not count.
                for tried in [on_board, on_board | !ALL_CELLS] {
                    assert_eq!(has_line(tried), in_line & mask != 0, "{reference:?}");
                    let found = [completing_cells(tried), neighbours_8(tried), neighbours_4(tried)];
                    assert_eq!(found.map(u128::from), expected, "{reference:?}");
                    let shifted = shift(tried, down as isize, right as isize);
                    assert_eq!(u128::from(shifted), reference.shifted(down, right), "{reference:?}");
                    assert_eq!(Vec::from_iter(cells(tried).map(u128::from)), reference.held_cells());
                    assert!(cells(tried).rev().map(u128::from).eq(reference.held_cells().into_iter().rev()));
                    assert_eq!(cells(tried).len(), reference.held_cells().len());
                    assert_eq!(picture(tried).to_string(), reference.drawn('X', '.'));
                    assert_eq!(draw(tried, '.', '数').to_string(), reference.drawn('.', '数'));
                }
            }
        }
    )*};
}

boards! {
    one_cell: 1 x 1, run 1;
    run_of_one: 3 x 3, run 1;
    run_of_two: 2 x 2, run 2;
    tic_tac_toe: 3 x 3, run 3;
    three_on_four: 4 x 4, run 3;
    four_on_four: 4 x 4, run 4;
    one_row: 1 x 8, run 3;
    one_column: 8 x 1, run 3;
    two_columns: 5 x 2, run 2;
    only_across: 2 x 5, run 4;
    only_down: 5 x 2, run 5;
    connect_four: 6 x 7, run 4;
    six_on_eight: 8 x 8, run 6;
    five_on_ten: 10 x 10, run 5;
    seven_on_the_largest: 8 x 16, run 7;
    longest_row: 1 x 128, run 128;
    longest_column: 128 x 1, run 127;
    two_long_rows: 2 x 64, run 2;
}

mod four {
    lines_macro::board!(rows = 4, columns = 4, run = 3);
}

#[test]
fn a_grid_is_any_rows_of_values() {
    let expected = four::cell(0, 1) | four::cell(1, 0);
    assert_eq!(four::from_grid(&[".x", "x"], |&mark| mark == b'x'), expected);
    assert_eq!(four::from_grid(&[*b".x..", *b"x..."], |&mark| mark == b'x'), expected);
    assert_eq!(four::from_grid(&[vec![0, 7], vec![7]], |&score| score > 0), expected);
}

#[test]
#[should_panic(expected = "off the board")]
fn a_cell_does_not_wrap_into_the_next_row() {
    four::cell(0, 4);
}

#[test]
#[should_panic(expected = "off the board")]
fn a_grid_may_not_pass_the_last_row() {
    four::from_grid(&["x"; 5], |&mark| mark == b'x');
}

#[test]
#[should_panic(expected = "not one cell")]
fn two_cells_have_no_row() {
    four::row_of(four::cell(0, 0) | four::cell(1, 0));
}

#[test]
#[should_panic(expected = "not one cell")]
fn no_cell_has_no_column() {
    four::column_of(0);
}

#[test]
fn a_rectangle_is_a_shape_for_placements() {
    lines_macro::board!(rows = 4, columns = 5);
    assert_eq!(placements(rectangle(2, 3)).count(), 9);
}

#[test]
#[should_panic(expected = "the rectangle is larger than the board")]
fn a_rectangle_must_fit() {
    lines_macro::board!(rows = 4, columns = 5);
    rectangle(5, 4);
}
