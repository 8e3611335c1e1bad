//! `transform`, `flood_4` and `rays` on 8x8, beside what one would write by hand.

use crate::race::race;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::hint::black_box;

lines_macro::board!(rows = 8, columns = 8);

/// With far fewer, the processor learns where each flood ends.
const JOBS: usize = 200_000;
const NOT_LEFT: u64 = 0xfefe_fefe_fefe_fefe;
const NOT_RIGHT: u64 = 0x7f7f_7f7f_7f7f_7f7f;
const QUEENS_STEPS: [(isize, isize); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

/// Times two functions that must agree, each on one cell and a mask of about half the cells at a time.
fn race_pair(
    title: &str,
    (hands_name, by_hand): (&str, impl Fn(u64, u64) -> u64),
    (name, generated): (&str, impl Fn(u64, u64) -> u64),
) {
    let mut rng = SmallRng::seed_from_u64(1);
    let jobs = Vec::from_iter((0..JOBS).map(|_| (1 << rng.gen_range(0..64), rng.gen::<u64>())));
    assert!(jobs.iter().all(|&(cell, mask)| by_hand(cell, mask) == generated(cell, mask)));
    let by_hand = || jobs.iter().fold(0, |all, &(cell, mask)| all ^ by_hand(cell, black_box(mask)));
    let generated =
        || jobs.iter().fold(0, |all, &(cell, mask)| all ^ generated(cell, black_box(mask)));
    race(title, jobs.len(), &[(hands_name, &by_hand), (name, &generated)]);
}

fn mirror_by_hand(mask: u64) -> u64 {
    let swap = |mask: u64, lower: u64, by: u32| (mask >> by) & lower | (mask & lower) << by;
    let pairs = swap(mask, 0x5555_5555_5555_5555, 1);
    swap(swap(pairs, 0x3333_3333_3333_3333, 2), 0x0f0f_0f0f_0f0f_0f0f, 4)
}

fn transpose_by_hand(mask: u64) -> u64 {
    let swap = |mask: u64, lower: u64, by: u32| {
        let differing = (mask ^ mask >> by) & lower;
        mask ^ differing ^ differing << by
    };
    let quarters = swap(mask, 0x0000_0000_f0f0_f0f0, 28);
    swap(swap(quarters, 0x0000_cccc_0000_cccc, 14), 0x00aa_00aa_00aa_00aa, 7)
}

pub fn race_transforms() {
    macro_rules! symmetries {
        ($($symmetry:ident: $by_hand:expr,)*) => {$(
            race_pair(
                concat!("8x8, ", stringify!($symmetry)),
                ("flips written by hand", |_, mask| $by_hand(mask)),
                ("transform", |_, mask| transform(mask, Symmetry::$symmetry)),
            );
        )*};
    }
    symmetries! {
        Transpose: transpose_by_hand,
        FlipLeftRight: mirror_by_hand,
        RotateRight: |mask: u64| transpose_by_hand(mask.swap_bytes()),
        FlipTopBottom: u64::swap_bytes,
        RotateLeft: |mask| transpose_by_hand(mask).swap_bytes(),
        RotateHalf: u64::reverse_bits,
        AntiTranspose: |mask| transpose_by_hand(mask).reverse_bits(),
    }
}

fn flood_by_hand(seeds: u64, within: u64) -> u64 {
    let mut flooded = seeds & within;
    let mut last = 0;
    while flooded != last {
        last = flooded;
        flooded |=
            (last << 8 | last >> 8 | (last << 1) & NOT_LEFT | (last >> 1) & NOT_RIGHT) & within;
    }
    flooded
}

pub fn race_floods() {
    race_pair(
        "8x8, the region of one cell",
        ("a loop written by hand", |seed, open| flood_by_hand(seed, open | seed)),
        ("flood_4", |seed, open| flood_4(seed, open | seed)),
    );
}

fn attacks_by_coordinates(queen: u64, blockers: u64) -> u64 {
    let start = queen.trailing_zeros() as isize;
    let mut attacked = 0;
    for (down, right) in QUEENS_STEPS {
        let mut row = start / 8 + down;
        let mut column = start % 8 + right;
        while (0..8).contains(&row) && (0..8).contains(&column) {
            attacked |= 1 << (row * 8 + column);
            if blockers >> (row * 8 + column) & 1 == 1 {
                break;
            }
            row += down;
            column += right;
        }
    }
    attacked
}

fn attacks_by_rays(queen: u64, blockers: u64) -> u64 {
    QUEENS_STEPS.iter().fold(0, |all, &(down, right)| all | rays(queen, down, right, blockers))
}

pub fn race_rays() {
    race_pair(
        "8x8, what one queen attacks",
        ("a loop over coordinates", attacks_by_coordinates),
        ("rays", attacks_by_rays),
    );
}
