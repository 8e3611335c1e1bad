//! The known counts of tic-tac-toe (OEIS A008907 and others), through the public API alone.

use ninebit_core::{Bitboard, Symmetry};
use std::collections::BTreeSet;

/// The crosses and the noughts.
type Position = [Bitboard; 2];

/// 0 if X has won, 1 if O has, 2 for a draw.
fn ending([x, o]: Position) -> Option<usize> {
    [x.has_line(), o.has_line(), x | o == Bitboard::FULL].iter().position(|&is_so| is_so)
}

fn walk([x, o]: Position, visit: &mut impl FnMut(Position)) {
    visit([x, o]);
    if ending([x, o]).is_none() {
        for cell in !(x | o) {
            walk(if x.len() == o.len() { [x | cell, o] } else { [x, o | cell] }, visit);
        }
    }
}

fn endings<'a>(positions: impl IntoIterator<Item = &'a Position>) -> [usize; 3] {
    let mut counts = [0; 3];
    positions.into_iter().filter_map(|&p| ending(p)).for_each(|ending| counts[ending] += 1);
    counts
}

#[test]
fn games_and_positions() {
    let mut tree = Vec::new();
    walk([Bitboard::EMPTY; 2], &mut |position| tree.push(position));
    assert_eq!(endings(&tree), [131_184, 77_904, 46_080]);

    let positions = BTreeSet::from_iter(tree);
    assert_eq!(positions.len(), 5_478);
    assert_eq!(endings(&positions), [626, 316, 16]);

    let classes: BTreeSet<_> = positions.iter().map(|&p| Symmetry::canonical(p).0).collect();
    assert_eq!(classes.len(), 765);
    assert_eq!(endings(&classes).iter().sum::<usize>(), 138);
}
