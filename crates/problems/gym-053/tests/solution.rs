#![allow(dead_code)] // The included programs bring their `main`.

#[path = "../examples/gym_053_reference.rs"]
mod reference;
#[path = "../src/main.rs"]
mod solution;
#[path = "../../testing.rs"]
mod testing;

use solution::solve;
use testing::{all_boards, check_damage, check_respellings, check_samples, outcome};

fn all_inputs() -> impl Iterator<Item = String> {
    all_boards("XO ").flat_map(|board| ["X", "O"].map(|side| format!("{side}\n{board}")))
}

#[test]
fn both_sides_of_every_board_agree_with_the_reference() {
    let mut unfinished = 0;
    let mut yes = 0;
    for input in all_inputs() {
        let output = outcome(solve, &input);
        assert_eq!(output, reference::answer(&input), "{input}");
        if !reference::lines(&input).iter().any(|line| line == b"XXX" || line == b"OOO") {
            unfinished += 1;
            yes += usize::from(output == "Yes you can.\n");
        }
    }
    assert_eq!((unfinished, yes), (22_250, 13_170));
}

#[test]
fn every_layout_gives_the_same_answer() {
    let mut rng = fastrand::Rng::with_seed(53);
    for input in all_inputs() {
        let empty = rng.choice([" ", ".", "-", "_", "·"]).unwrap();
        // Spaces between spaces would leave a board that no wide row marks as spaced.
        let between = rng.choice(["", "|", if empty == " " { "|" } else { " " }]).unwrap();
        let respell = |line: &str| {
            let cells = line.chars().map(|c| c.to_string().replace(' ', empty));
            Vec::from_iter(cells).join(between) + "\n"
        };
        let text: String = input.lines().map(respell).collect();
        assert_eq!(outcome(solve, &text), reference::answer(&input), "{text}");
        check_respellings(solve, &text, false, &mut rng);
        check_damage(solve, &text, &mut rng);
    }
}

#[test]
fn one_wide_row_makes_the_short_ones_spaced() {
    assert_eq!(outcome(solve, "X\nX X\nO . O"), "Yes you can.\n");
    assert_eq!(outcome(solve, "X\nX X O"), "No you can't.\n");
}

#[test]
fn bad_input_is_located() {
    for (input, message) in [
        ("", "line 1, column 1: expected `X` or `O`"),
        ("XO\n", "line 1, column 1: expected `X` or `O`"),
        ("X\n·0·", "line 2, column 2: expected `X`, `O` or an empty cell"),
        ("X\n\nXOXO", "line 3, column 2: expected a space or `|` between cells"),
        ("X\nX|O|X|", "line 2, column 6: expected the end of the row"),
        ("X\n\n\n\nXX", "line 5, column 1: expected the end of the input"),
    ] {
        assert_eq!(outcome(solve, input), message);
    }
}

#[test]
fn the_program_answers_the_samples() {
    check_samples(env!("CARGO_BIN_EXE_gym-053"));
}
