//! A perfect tic-tac-toe player, playing against itself.

use ninebit_core::{Bitboard, Cell};

/// The best move for the side that holds `mine`, with the outcome it forces: 1 a win, 0 a draw,
/// -1 a loss. There is none when the game is over.
fn best_move(mine: Bitboard, theirs: Bitboard) -> Option<(i8, Cell)> {
    if theirs.has_line() {
        return None;
    }
    let free = !(mine | theirs);
    if let Some(win) = (mine.completing_cells() & free).first() {
        return Some((1, win));
    }
    let blocks = theirs.completing_cells() & free;
    let choices = if blocks.is_empty() { free } else { blocks };
    // No move here wins at once, so a move with no reply has filled the board.
    let outcome = |cell| best_move(theirs, mine.with(cell)).map_or(0, |(reply, _)| -reply);
    choices.iter().map(|cell| (outcome(cell), cell)).max()
}

fn main() {
    let (mut mine, mut theirs) = (Bitboard::EMPTY, Bitboard::EMPTY);
    let mut grid = [['.'; 3]; 3];
    for mark in "XO".chars().cycle() {
        let Some((_, cell)) = best_move(mine, theirs) else {
            break;
        };
        (mine, theirs) = (theirs, mine.with(cell));
        grid[cell.row()][cell.column()] = mark;
        println!("{}\n", grid.map(String::from_iter).join("\n"));
    }
    println!("{}", if theirs.has_line() { "A win." } else { "A draw." });
}

#[test]
fn every_position_gets_a_move_that_plain_minimax_agrees_with() {
    fn minimax(mine: Bitboard, theirs: Bitboard) -> i8 {
        if theirs.has_line() {
            return -1;
        }
        let outcome = |cell| -minimax(theirs, mine.with(cell));
        let best = (!(mine | theirs)).iter().map(outcome).max();
        if let Some((claimed, cell)) = best_move(mine, theirs) {
            assert_eq!(Some(claimed), best);
            // The move forces the claim if the reply, itself checked above, can do no better.
            let reply = best_move(theirs, mine.with(cell)).map(|(reply, _)| -reply);
            assert_eq!(reply.unwrap_or(mine.with(cell).has_line().into()), claimed);
        }
        best.unwrap_or(0)
    }
    assert_eq!(minimax(Bitboard::EMPTY, Bitboard::EMPTY), 0);
    assert!(matches!(best_move(Bitboard::EMPTY, Bitboard::EMPTY), Some((0, _))));
}
