//! The real program against an interactor that speaks as CodinGame's referee does.

use crate::reference::{Point, Reference};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

fn start_bot() -> Child {
    let mut bot = Command::new(env!("CARGO_BIN_EXE_ultimate"));
    bot.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Plays random moves against the bot, whose moves must all be legal.
fn referee(bot_turn: usize) {
    let mut bot = start_bot();
    let mut replies = BufReader::new(bot.stdout.take().unwrap()).lines();
    let mut game = Reference::default();
    let mut rng = fastrand::Rng::with_seed(2);
    let text = |(row, column): &Point| format!("{row} {column}");
    while !game.moves().is_empty() {
        let mut moves = game.moves();
        rng.shuffle(&mut moves);
        if game.history.len() % 2 != bot_turn {
            game.play(moves[0]);
            continue;
        }
        let last = game.history.last().map_or("-1 -1".into(), text);
        let list = Vec::from_iter(moves.iter().map(text));
        writeln!(bot.stdin.as_ref().unwrap(), "{last}\n{}\n{}", list.len(), list.join("\n"))
            .unwrap();
        let reply = replies.next().expect("a reply").unwrap();
        game.play(moves[list.iter().position(|legal| *legal == reply).expect("a legal move")]);
    }
    let end = bot.wait_with_output().unwrap();
    assert!(end.status.success() && end.stderr.is_empty() && replies.next().is_none());
}

#[test]
fn the_bot_plays_a_whole_game_as_x() {
    referee(0);
}

#[test]
fn the_bot_plays_a_whole_game_as_o() {
    referee(1);
}

#[test]
fn a_move_off_the_grid_gets_one_message() {
    let bot = start_bot();
    bot.stdin.as_ref().unwrap().write_all(b"4 9\n1\n0 0\n").unwrap();
    let end = bot.wait_with_output().unwrap();
    assert_eq!((end.status.code(), &end.stdout[..]), (Some(1), &b""[..]));
    assert_eq!(end.stderr, b"error: line 1, column 3: expected a legal move, but found \"9\"\n");
}
