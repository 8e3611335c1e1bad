//! The public items and the examples, against published counts.

#[allow(dead_code)]
#[path = "../examples/connect_four.rs"]
mod connect_four;
#[allow(dead_code)]
#[path = "../examples/othello.rs"]
mod othello;
#[allow(dead_code)]
#[path = "../examples/polyominoes.rs"]
mod polyominoes;
#[allow(dead_code)]
#[path = "../examples/queens.rs"]
mod queens;

use connect_four::Position;
use std::collections::{BTreeSet, HashMap};

#[test]
fn connect_fours_distinct_positions() {
    let mut positions = vec![Position::default()];
    let mut counts = vec![1];
    for _ in 0..8 {
        let open = positions.iter().filter(|position| !position.is_won());
        let next = open.flat_map(|position| (0..7).filter_map(|it| position.after_column(it)));
        let distinct: HashMap<_, _> = next.map(|it| ((it.next, it.last), it)).collect();
        positions = distinct.into_values().collect();
        counts.push(positions.len());
    }
    assert_eq!(counts, [1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275]);
}

#[test]
fn othellos_move_sequences() {
    let counts = Vec::from_iter((1..=8).map(|moves| othello::Position::START.sequences(moves)));
    assert_eq!(counts, [4, 12, 56, 244, 1396, 8200, 55092, 390216]);
}

#[test]
fn eight_queens_by_the_example() {
    assert_eq!(queens::ways(0, queens::ALL_CELLS), 92);
    let ways_through = |column| queens::ways(0, !queens::ROW_MASKS[0] | queens::cell(0, column));
    assert_eq!([0, 1, 2, 3].map(ways_through), [4, 8, 16, 18]);
}

#[test]
fn eight_queens_by_the_diagonals_and_up_to_symmetry() {
    lines_macro::board!(rows = 8, columns = 8);
    let lines = [&COLUMN_MASKS[..], &DIAGONAL_MASKS, &ANTI_DIAGONAL_MASKS].concat();
    let is_peaceful = |queens: &Mask| lines.iter().all(|line| (queens & line).count_ones() <= 1);
    let mut boards = vec![0];
    for row in ROW_MASKS {
        let longer = boards.iter().flat_map(|queens| cells(row).map(move |queen| queens | queen));
        boards = longer.filter(is_peaceful).collect();
    }
    let distinct = BTreeSet::from_iter(boards.iter().map(|&queens| canonical(queens).0));
    assert_eq!((boards.len(), distinct.len()), (92, 12));
}

#[test]
fn fixed_and_free_pentominoes() {
    lines_macro::board!(rows = 5, columns = 5);
    let top_left = |shape| placements(shape).next().unwrap();
    let grown = |shape: Mask| cells(neighbours_4(shape) & !shape).map(move |cell| shape | cell);
    let mut fixed = BTreeSet::from([cell(0, 0)]);
    for _ in 1..5 {
        fixed = fixed.into_iter().flat_map(placements).flat_map(grown).map(top_left).collect();
    }
    let turns = |&shape: &Mask| Symmetry::ALL.map(|it| top_left(transform(shape, it)));
    let free = BTreeSet::from_iter(fixed.iter().map(|shape| turns(shape).into_iter().min()));
    assert_eq!((fixed.len(), free.len()), (63, 12));
}

#[test]
fn squares_up_to_symmetry_and_connected_sets() {
    lines_macro::board!(rows = 4, columns = 4);
    assert_eq!(subsets(ALL_CELLS).filter(|&set| canonical(set).0 == set).count(), 8548);
    let is_connected = |&set: &Mask| nth(set, 0).is_some_and(|seed| flood_4(seed, set) == set);
    assert_eq!(subsets(ALL_CELLS).filter(is_connected).count(), 11_506);
}

#[test]
fn the_tetrominoes_that_tile_a_square_by_themselves() {
    use polyominoes::{can_tile, from_grid, ALL_CELLS};
    let piece = |rows: &[&str]| from_grid(rows, |&mark| mark == b'#');
    let [i, o, t, l, j, s] =
        [["####", ""], ["##", "##"], ["###", ".#"], ["###", "#"], ["###", "..#"], [".##", "##"]]
            .map(|rows| piece(&rows));
    let tiles = [i, o, t, l, j, s].map(|piece| can_tile(ALL_CELLS, &[piece; 4]));
    assert_eq!(tiles, [true, true, true, true, true, false]);
    assert!(!can_tile(ALL_CELLS, &[o; 3]));
    assert!(can_tile(l, &[l]) && !can_tile(l, &[j]));
}
