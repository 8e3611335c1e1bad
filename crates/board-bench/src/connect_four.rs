//! Connect Four: the win check alone, and whole games, since board-game's check is inside its move.

#[allow(dead_code)]
#[path = "../../lines-macro/examples/connect_four.rs"]
mod example;

use crate::race::race;
use board_game::board::{Board, Outcome};
use board_game::games::connect4::Connect4;
use example::{has_line, Position, LINES};
use rand::rngs::SmallRng;
use rand::SeedableRng;
use std::hint::black_box;

fn has_line_by_loop(mask: u64) -> bool {
    LINES.iter().any(|&line| line & !mask == 0)
}

/// The columns played in each of 1,000 random games.
fn random_games() -> Vec<Vec<u8>> {
    let mut rng = SmallRng::seed_from_u64(1);
    let random_game = |_| {
        let mut game = Connect4::default();
        let mut columns = Vec::new();
        while let Ok(column) = game.random_available_move(&mut rng) {
            game.play(column).unwrap();
            columns.push(column);
        }
        columns
    };
    (0..1000).map(random_game).collect()
}

/// The mover's discs after each move.
fn discs(columns: &[u8]) -> impl Iterator<Item = u64> + '_ {
    let mut position = Position::default();
    columns.iter().map(move |&column| {
        position = position.after_column(column.into()).unwrap();
        position.last
    })
}

pub fn race_win_checks() {
    let masks: Vec<u64> = random_games().iter().flat_map(|game| discs(game)).collect();
    assert!(masks.iter().all(|&mask| has_line(mask) == has_line_by_loop(mask)));
    // A search checks one mask at a time, so `black_box` keeps the compiler from batching them.
    let by_loop = || masks.iter().filter(|&&mask| has_line_by_loop(black_box(mask))).count();
    let by_shifts = || masks.iter().filter(|&&mask| has_line(black_box(mask))).count();
    race(
        "Connect Four, one win check",
        masks.len(),
        &[("the loop over LINES", &by_loop), ("has_line", &by_shifts)],
    );
}

pub fn race_replays() {
    let games = random_games();
    // Each gives the move, if any, that wins each game.
    let theirs = || {
        let replay = |columns: &Vec<u8>| {
            let mut game = Connect4::default();
            columns.iter().position(|&column| {
                game.play(column).unwrap();
                matches!(game.outcome(), Some(Outcome::WonBy(_)))
            })
        };
        Vec::from_iter(games.iter().map(replay))
    };
    let by_loop =
        || Vec::from_iter(games.iter().map(|game| discs(game).position(has_line_by_loop)));
    let by_shifts = || Vec::from_iter(games.iter().map(|game| discs(game).position(has_line)));
    assert!(by_shifts() == theirs());
    race(
        "Connect Four, one move and its win check",
        games.iter().map(Vec::len).sum(),
        &[("board-game", &theirs), ("the loop over LINES", &by_loop), ("has_line", &by_shifts)],
    );
}
