#![allow(dead_code)] // The included programs bring their `main`.

#[path = "../examples/cf_1846b_reference.rs"]
mod reference;
#[path = "../src/main.rs"]
mod solution;
#[path = "../../testing.rs"]
mod testing;

use solution::solve;
use testing::{all_boards, check_damage, check_respellings, check_samples, outcome};

fn board(rows: &str) -> String {
    outcome(solve, &format!("1\n{}", rows.replace('/', "\n")))
}

#[test]
fn every_board_agrees_with_the_reference() {
    let (valid, two_winners): (Vec<_>, Vec<_>) = all_boards("XO+.")
        .partition(|board| reference::winners(&Vec::from_iter(board.lines())).len() < 2);
    let input = format!("{}\n{}", valid.len(), valid.concat());
    let output = outcome(solve, &input);
    assert!(output == reference::answer(&input));
    let count = |verdict| output.lines().filter(|&line| line == verdict).count();
    assert_eq!(["X", "O", "+", "DRAW"].map(count), [26_500, 26_500, 26_500, 180_400]);
    assert_eq!(valid.len(), 259_900);
    for rows in two_winners {
        assert_eq!(board(&rows), "line 2, column 1: expected a board with at most one winner");
    }
}

#[test]
fn xox_oxo_oxo_is_a_draw() {
    assert_eq!(board("XOX/OXO/OXO"), "DRAW\n");
}

#[test]
fn a_row_of_dots_does_not_end_the_search() {
    assert_eq!(board(".../XXX/OO."), "X\n");
}

#[test]
fn respelled_and_damaged_input() {
    let mut rng = fastrand::Rng::with_seed(1846);
    for _ in 0..2000 {
        check_respellings(solve, include_str!("../samples/1.in"), true, &mut rng);
        check_damage(solve, include_str!("../samples/1.in"), &mut rng);
    }
}

#[test]
fn the_program_answers_the_samples() {
    check_samples(env!("CARGO_BIN_EXE_cf-1846b"));
}
