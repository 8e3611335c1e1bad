//! Every operation, on all 512 sets or all pairs, against sets of (row, column).

use ninebit_core::{Bitboard, Cell, Grid, Symmetry};
use std::collections::BTreeSet;

type Point = (isize, isize);
type Points = BTreeSet<Point>;

fn points_where(test: impl Fn(Point) -> bool) -> Points {
    let all = (0..3).flat_map(|row| (0..3).map(move |column| (row, column)));
    all.filter(|&point| test(point)).collect()
}

fn points(board: Bitboard) -> Points {
    assert!(board.bits() < 512);
    points_where(|(row, column)| board.bits() >> (row * 3 + column) & 1 == 1)
}

fn point(cell: Cell) -> Point {
    (cell.row() as isize, cell.column() as isize)
}

fn all_sets() -> Vec<(Bitboard, Points)> {
    let boards = (0..512).map(|bits| Bitboard::from_bits(bits).unwrap());
    boards.map(|board| (board, points(board))).collect()
}

fn lines() -> Vec<Points> {
    let rows = (0..3).map(|i| points_where(|(row, _)| row == i));
    let columns = (0..3).map(|i| points_where(|(_, column)| column == i));
    let diagonals = [points_where(|(r, c)| r == c), points_where(|(r, c)| r + c == 2)];
    rows.chain(columns).chain(diagonals).collect()
}

/// The symmetry as a map of the plane, about the centre of the board.
fn image((row, column): Point, symmetry: Symmetry) -> Point {
    let x = column - 1;
    let y = 1 - row;
    let (x, y) = match symmetry {
        Symmetry::Identity => (x, y),
        Symmetry::RotateLeft => (-y, x),
        Symmetry::RotateHalf => (-x, -y),
        Symmetry::RotateRight => (y, -x),
        Symmetry::FlipLeftRight => (-x, y),
        Symmetry::FlipTopBottom => (x, -y),
        Symmetry::Transpose => (-y, -x),
        Symmetry::AntiTranspose => (y, x),
    };
    (1 - y, x + 1)
}

#[test]
fn only_nine_bits_make_a_set() {
    for bits in 0..=u16::MAX {
        let back = Bitboard::from_bits(bits).map(Bitboard::bits);
        assert_eq!(back, (bits < 512).then_some(bits));
    }
    assert_eq!([Bitboard::EMPTY.bits(), Bitboard::FULL.bits()], [0, 511]);
    assert_eq!(Bitboard::default(), Bitboard::EMPTY);
}

#[test]
fn cells_are_checked() {
    let tried = || (0..12).chain([256, usize::MAX]);
    for index in tried() {
        let cell = Cell::from_index(index);
        assert_eq!(cell.map(Cell::index), (index < 9).then_some(index));
        assert_eq!(cell, Cell::ALL.get(index).copied());
    }
    for (row, column) in tried().flat_map(|row| tried().map(move |column| (row, column))) {
        let found = Cell::at(row, column).map(|cell| (cell.row(), cell.column(), cell.index()));
        let on_board = row < 3 && column < 3;
        assert_eq!(found, on_board.then(|| (row, column, row * 3 + column)));
    }
}

#[test]
fn queries_and_iteration() {
    for (board, set) in all_sets() {
        assert_eq!((board.len(), board.is_empty()), (set.len(), set.is_empty()));
        assert_eq!(board.first().map(point), set.first().copied());
        assert_eq!(board.last().map(point), set.last().copied());
        for n in (0..20).chain([256, usize::MAX]) {
            assert_eq!(board.nth(n).map(point), set.iter().nth(n).copied());
        }
        let only = set.first().filter(|_| set.len() == 1);
        assert_eq!(board.single().map(point), only.copied());
        assert_eq!(points(!board), points_where(|p| !set.contains(&p)));
        assert!(board.into_iter().map(point).eq(set.iter().copied()));
        assert!(board.iter().rev().map(point).eq(set.iter().rev().copied()));
        assert_eq!(board.iter().collect::<Bitboard>(), board);

        let mut cells = board.iter();
        let mut expected = set.iter().copied();
        for _ in 0..6 {
            assert_eq!(cells.len(), expected.len());
            assert_eq!(cells.next().map(point), expected.next());
            assert_eq!(cells.next_back().map(point), expected.next_back());
        }
        let grid = [0, 1, 2].map(|row| [0, 1, 2].map(|column| (row, column)));
        assert_eq!(Bitboard::from_grid(&grid, |p| set.contains(p)), board);
        assert_eq!(Grid::from(grid).cells_where(|p| set.contains(p)), board);
    }
}

#[test]
fn a_set_and_a_cell() {
    for (board, set) in all_sets() {
        for cell in Cell::ALL {
            assert_eq!(board.contains(cell), set.contains(&point(cell)));
            let mut added = board;
            let mut expected = set.clone();
            assert_eq!(added.insert(cell), expected.insert(point(cell)));
            assert_eq!(
                [added, board.with(cell), board | cell].map(points),
                [(); 3].map(|()| expected.clone())
            );
            let mut removed = board;
            let mut expected = set.clone();
            assert_eq!(removed.remove(cell), expected.remove(&point(cell)));
            assert_eq!(
                [removed, board.without(cell), board - cell].map(points),
                [(); 3].map(|()| expected.clone())
            );
        }
    }
}

#[test]
fn all_pairs() {
    let sets = all_sets();
    for (a, left) in &sets {
        let mut subsets = Vec::new();
        for (b, right) in &sets {
            let a = *a;
            let b = *b;
            let results = [a | b, a & b, a - b, a ^ b];
            let expected = [left | right, left & right, left - right, left ^ right];
            assert!(results.map(|r| &sets[r.bits() as usize].1).into_iter().eq(&expected));
            let named = [a.union(b), a.intersection(b), a.difference(b), a.symmetric_difference(b)];
            assert_eq!(named, results);
            let mut assigned = [a; 4];
            assigned[0] |= b;
            assigned[1] &= b;
            assigned[2] -= b;
            assigned[3] ^= b;
            assert_eq!(assigned, results);
            let mut extended = a;
            extended.extend(b);
            assert_eq!(extended, results[0]);
            assert_eq!(a.is_subset(b), left.is_subset(right));
            assert_eq!(a.is_superset(b), left.is_superset(right));
            assert_eq!(a.is_disjoint(b), left.is_disjoint(right));
            subsets.extend(right.is_subset(left).then_some(b));
        }
        assert!(a.subsets().eq(subsets));
    }
}

#[test]
fn neighbours_and_shifts() {
    let steps = || (-3..=3).chain([isize::MIN, isize::MAX]);
    for (board, set) in all_sets() {
        let within = |reach| {
            let distance = |p: Point, q: &Point| (p.0 - q.0).pow(2) + (p.1 - q.1).pow(2);
            points_where(|p| set.iter().any(|q| (1..=reach).contains(&distance(p, q))))
        };
        assert_eq!(points(board.side_neighbours()), within(1));
        assert_eq!(points(board.neighbours()), within(2));
        if let Some(cell) = board.single() {
            assert_eq!(points(cell.side_neighbours()), within(1));
            assert_eq!(points(cell.neighbours()), within(2));
        }
        for step in steps().flat_map(|down| steps().map(move |right| (down, right))) {
            let moved = points_where(|p| set.iter().any(|q| (p.0 - q.0, p.1 - q.1) == step));
            assert_eq!(points(board.shift(step.0, step.1)), moved);
        }
    }
}

#[test]
fn lines_and_completing_cells() {
    let lines = lines();
    assert_eq!(Bitboard::LINES.map(points)[..], lines);
    for cell in Cell::ALL {
        let through = lines.iter().filter(|line| line.contains(&point(cell)));
        assert!(cell.lines().map(points).eq(through.cloned()));
    }
    for (board, set) in all_sets() {
        let completed = lines.iter().filter(|line| line.is_subset(&set));
        assert_eq!(board.has_line(), completed.clone().count() > 0);
        assert!(board.lines().map(points).eq(completed.cloned()));
        let completing = points_where(|p| lines.iter().any(|line| line.difference(&set).eq([&p])));
        assert_eq!(points(board.completing_cells()), completing);
    }
}

#[test]
fn symmetries() {
    assert_eq!(BTreeSet::from(Symmetry::ALL).len(), 8);
    for (board, set) in all_sets() {
        for first in Symmetry::ALL {
            let moved = board.transform(first);
            assert_eq!(points(moved), set.iter().map(|&p| image(p, first)).collect());
            assert_eq!(moved.transform(first.inverse()), board);
            for next in Symmetry::ALL {
                assert_eq!(board.transform(first.then(next)), moved.transform(next));
            }
        }
        let images = Symmetry::ALL.map(|symmetry| (board.transform(symmetry), symmetry));
        let least = images.into_iter().min_by_key(|(image, _)| image.bits());
        assert_eq!(Some(board.canonical()), least);
    }
}

#[test]
fn the_canonical_form_of_every_pair_is_its_least_image() {
    let images = |board: Bitboard| Symmetry::ALL.map(|s| board.transform(s));
    let sets: Vec<_> = Bitboard::FULL.subsets().map(images).collect();
    for (a, b) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
        let least = (0..8).min_by_key(|&i| (a[i].bits(), b[i].bits())).unwrap();
        let expected = ([a[least], b[least]], Symmetry::ALL[least]);
        assert_eq!(Symmetry::canonical([a[0], b[0]]), expected);
    }
}

#[test]
fn a_position_index_is_the_position_in_base_three() {
    let sets = all_sets();
    let mut indices = BTreeSet::new();
    for ((a, mine), (b, theirs)) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
        let digit = |p| if mine.contains(&p) { 1 } else { 2 * usize::from(theirs.contains(&p)) };
        let expected = (0..9).rev().fold(0, |index, i| index * 3 + digit((i / 3, i % 3)));
        assert_eq!(a.position_index(*b), expected);
        indices.insert(expected);
    }
    assert!(indices.into_iter().eq(0..Bitboard::POSITIONS));
}

#[test]
fn a_grid_keeps_each_value_with_its_cell() {
    let grid = Grid::from([0, 1, 2].map(|row| [0, 1, 2].map(|column| (row, column))));
    let in_order = points_where(|_| true);
    assert_eq!(Grid::from_fn(point), grid);
    assert!(grid.iter().eq(&in_order) && (&grid).into_iter().eq(&in_order));
    assert!(grid.into_iter().eq(in_order));
    for cell in Cell::ALL {
        assert_eq!(grid[cell], point(cell));
        assert_eq!(grid.map(|p| format!("{p:?}"))[cell], format!("{:?}", point(cell)));
        let mut marked = Grid::default();
        marked[cell] = true;
        assert_eq!(marked.cells_where(|&mark| mark), cell.into());
        for other in Cell::ALL {
            let mut swapped = grid;
            let mut expected = grid;
            swapped.swap(cell, other);
            expected[cell] = point(other);
            expected[other] = point(cell);
            assert_eq!(swapped, expected);
        }
        for symmetry in Symmetry::ALL {
            assert_eq!(image(grid.transform(symmetry)[cell], symmetry), point(cell));
        }
    }
}
