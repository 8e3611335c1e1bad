mod protocol;
mod reference;

use reference::{point, Reference};
use std::collections::BTreeSet;
use ultimate::player::best_move;
use ultimate::rules::{Game, Side};

fn positions(game: &Game, depth: usize) -> usize {
    if depth == 1 {
        return game.moves().count();
    }
    let after = |legal| {
        let mut next = *game;
        next.play(legal);
        positions(&next, depth - 1)
    };
    game.moves().map(after).sum()
}

/// The counts are those of the crate board-game 0.8.2, and `board-bench` prints them.
#[test]
fn the_number_of_positions_at_each_depth() {
    let counts = [1, 2, 3, 4, 5, 6].map(|depth| positions(&Game::start(), depth));
    assert_eq!(counts, [81, 720, 6_336, 55_080, 473_256, 4_020_960]);
}

#[test]
fn random_games_agree_with_the_reference_to_their_end() {
    let mut endings = BTreeSet::new();
    for seed in 0..1000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let played_out = Game::start().play_out(|count| rng.usize(..count));
        rng.seed(seed);

        let mut game = Game::start();
        let mut reference = Reference::default();
        loop {
            let moves = Vec::from_iter(game.moves());
            let mut points = Vec::from_iter(moves.iter().copied().map(point));
            points.sort();
            assert_eq!(points, reference.moves(), "{:?}", reference.history);
            if moves.is_empty() {
                break;
            }
            let next = moves[rng.usize(..moves.len())];
            game.play(next);
            reference.play(point(next));
        }
        assert_eq!(game.winner(), reference.winner(), "{:?}", reference.history);
        let boards = |game: Game| [Side::X, Side::O].map(|side| game.won_boards(side));
        assert_eq!(boards(played_out), boards(game));
        assert_eq!(best_move(&game, || false), None);
        endings.insert(format!("{:?}", (game.winner(), reference.line_of_boards())));
    }
    // Each side has won by a line and by the tie-break, and there was a draw.
    assert_eq!(endings.len(), 5);
}

#[test]
fn the_player_beats_random_moves_on_either_side() {
    let mut rng = fastrand::Rng::with_seed(5);
    let is_won = |&side: &Side| {
        let mut game = Game::start();
        while let Some(random) = rng.choice(Vec::from_iter(game.moves())) {
            let mut rounds = 0..20;
            let mut best = || best_move(&game, || rounds.next().is_some()).unwrap();
            let next = if game.to_move() == side { best() } else { random };
            game.play(next);
        }
        game.winner() == Some(side)
    };
    let wins = [Side::X, Side::O].repeat(10).into_iter().filter(is_won).count();
    assert!(wins >= 18, "{wins} of 20");
}
