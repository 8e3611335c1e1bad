//! The tables against published line counts and a reference that works from coordinates.

use std::collections::BTreeSet;

/// Each line is found from its two ends, which lie `run - 1` king moves apart in a straight line.
fn reference_lines(rows: i32, columns: i32, run: i32) -> BTreeSet<u128> {
    let cells = || (0..rows).flat_map(move |r| (0..columns).map(move |c| (r, c)));
    let mut lines = BTreeSet::new();
    for (from, to) in cells().flat_map(|from| cells().map(move |to| (from, to))) {
        let down = to.0 - from.0;
        let right = to.1 - from.1;
        let straight = down == 0 || right == 0 || down.abs() == right.abs();
        if straight && down.abs().max(right.abs()) == run - 1 {
            let bit = |i| (from.0 + down.signum() * i) * columns + from.1 + right.signum() * i;
            lines.insert((0..run).fold(0, |line, i| line | 1 << bit(i)));
        }
    }
    lines
}

fn reference_neighbours(rows: i32, columns: i32, max_squared_distance: i32) -> Vec<u128> {
    let near = |a: i32, b: i32| {
        let distance = (a / columns - b / columns).pow(2) + (a % columns - b % columns).pow(2);
        (1..=max_squared_distance).contains(&distance)
    };
    let cells = || 0..rows * columns;
    let around = |a| cells().fold(0, |mask, b| mask | u128::from(near(a, b)) << b);
    cells().map(around).collect()
}

macro_rules! boards {
    ($($name:ident: $rows:tt x $columns:tt, run $run:tt => $count:tt lines of $mask:ty;)*) => {$(
        #[test]
        fn $name() {
            lines_macro::tables!(rows = $rows, columns = $columns, run = $run);
            let lines: [$mask; $count] = LINES;
            let distinct = BTreeSet::from(lines.map(u128::from));
            assert_eq!(distinct.len(), $count);
            assert_eq!(distinct, reference_lines($rows, $columns, $run));
            assert_eq!(NEIGHBOURS_4.map(u128::from)[..], reference_neighbours($rows, $columns, 1));
            assert_eq!(NEIGHBOURS_8.map(u128::from)[..], reference_neighbours($rows, $columns, 2));
            assert_eq!(ALL_CELLS.trailing_ones(), $rows * $columns);
            assert_eq!(ALL_CELLS.count_ones(), $rows * $columns);
        }
    )*};
}

boards! {
    tic_tac_toe: 3 x 3, run 3 => 8 lines of u16;
    three_on_four: 4 x 4, run 3 => 24 lines of u16;
    four_on_four: 4 x 4, run 4 => 10 lines of u16;
    connect_four: 6 x 7, run 4 => 69 lines of u64;
    four_on_eight: 8 x 8, run 4 => 130 lines of u64;
    five_on_ten: 10 x 10, run 5 => 192 lines of u128;
    run_of_one: 3 x 3, run 1 => 9 lines of u16;
    one_cell: 1 x 1, run 1 => 1 lines of u8;
    one_row: 1 x 8, run 3 => 6 lines of u8;
    one_column: 17 x 1, run 17 => 1 lines of u32;
    largest: 2 x 64, run 64 => 2 lines of u128;
}

#[test]
fn bad_input_is_an_error_at_the_offending_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
