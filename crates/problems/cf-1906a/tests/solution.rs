#![allow(dead_code)] // The included programs bring their `main`.

#[path = "../examples/cf_1906a_reference.rs"]
mod reference;
#[path = "../src/main.rs"]
mod solution;
#[path = "../../testing.rs"]
mod testing;

use solution::solve;
use testing::{all_boards, check_damage, check_respellings, check_samples, outcome};

#[test]
fn every_grid_agrees_with_the_reference_however_it_is_typed() {
    let mut rng = fastrand::Rng::with_seed(1906);
    let mut count = 0;
    for grid in all_boards("ABC") {
        assert_eq!(outcome(solve, &grid), reference::answer(&grid), "{grid}");
        check_respellings(solve, &grid, true, &mut rng);
        check_damage(solve, &grid, &mut rng);
        count += 1;
    }
    assert_eq!(count, 19_683);
}

#[test]
fn a_lone_a_in_the_centre_gives_abb() {
    assert_eq!(outcome(solve, "BBB\nBAB\nBBB"), "ABB\n");
}

#[test]
fn a_diagonal_of_a_gives_aaa() {
    assert_eq!(outcome(solve, "ACB\nBAC\nCBA"), "AAA\n");
}

#[test]
fn two_corners_joined_by_the_centre_give_aba() {
    assert_eq!(outcome(solve, "ABC\nCBC\nABC"), "ABA\n");
}

#[test]
fn the_program_answers_the_samples() {
    check_samples(env!("CARGO_BIN_EXE_cf-1906a"));
}
