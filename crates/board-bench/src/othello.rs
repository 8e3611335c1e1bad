//! Othello: the moves of lines-macro's example, beside the same steps with masks written by hand.

#[allow(dead_code)]
#[path = "../../lines-macro/examples/othello.rs"]
mod example;

use crate::race::race;
use example::{cells, Position};
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::SeedableRng;
use std::hint::black_box;

const NOT_LEFT: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_RIGHT: u64 = 0x7f7f_7f7f_7f7f_7f7f;

fn moves_by_hand(Position { own, other }: Position) -> u64 {
    #[inline(always)]
    fn ends(own: u64, other: u64, step: impl Fn(u64) -> u64) -> u64 {
        let mut run = step(own) & other;
        for _ in 0..5 {
            run |= step(run) & other;
        }
        step(run)
    }
    let ends = ends(own, other, |discs| discs >> 8)
        | ends(own, other, |discs| discs << 8)
        | ends(own, other, |discs| (discs >> 1) & NOT_RIGHT)
        | ends(own, other, |discs| (discs << 1) & NOT_LEFT)
        | ends(own, other, |discs| (discs >> 9) & NOT_RIGHT)
        | ends(own, other, |discs| (discs >> 7) & NOT_LEFT)
        | ends(own, other, |discs| (discs << 7) & NOT_RIGHT)
        | ends(own, other, |discs| (discs << 9) & NOT_LEFT);
    ends & !(own | other)
}

/// The positions of 300 random games, each up to its first pass.
fn random_positions() -> Vec<Position> {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut positions = Vec::new();
    for _ in 0..300 {
        let next = |last: &Position| Some(last.after(cells(last.moves()).choose(&mut rng)?));
        positions.extend(std::iter::successors(Some(Position::START), next));
    }
    positions
}

pub fn race_moves() {
    let positions = random_positions();
    assert!(positions.iter().all(|&position| position.moves() == moves_by_hand(position)));
    let by_hand = || positions.iter().fold(0, |all, &it| all ^ moves_by_hand(black_box(it)));
    let by_shift = || positions.iter().fold(0, |all, &it| all ^ black_box(it).moves());
    race(
        "Othello, the moves of one position",
        positions.len(),
        &[("masks written by hand", &by_hand), ("shift", &by_shift)],
    );
}
