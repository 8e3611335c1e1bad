//! Win checks and the walk of the whole game tree, beside other tic-tac-toe crates.
//!
//! Each crate is driven through its fastest public way to play, by the same generic code.
#![allow(clippy::incompatible_msrv)] // The harness and the peers need a newer Rust than the crate.

use divan::{black_box, Bencher};
use ninebit_core::Bitboard;

trait Game: Sized + Sync {
    fn start() -> Self;
    fn is_won(&self) -> bool;
    /// The position after each legal move.
    fn moves(&self) -> impl Iterator<Item = Self>;
    fn each_move(&self, mut visit: impl FnMut(Self)) {
        for next in self.moves() {
            visit(next);
        }
    }
}

struct Ninebit {
    to_move: Bitboard,
    just_moved: Bitboard,
}

impl Game for Ninebit {
    fn start() -> Self {
        Ninebit { to_move: Bitboard::EMPTY, just_moved: Bitboard::EMPTY }
    }
    fn is_won(&self) -> bool {
        self.just_moved.has_line()
    }
    fn moves(&self) -> impl Iterator<Item = Self> {
        let Ninebit { to_move, just_moved } = *self;
        let free = !(to_move | just_moved);
        free.iter().map(move |cell| Ninebit { to_move: just_moved, just_moved: to_move.with(cell) })
    }
}

struct TicTacToeBoard(tic_tac_toe_board::TicTacToe);

impl Game for TicTacToeBoard {
    fn start() -> Self {
        Self(tic_tac_toe_board::TicTacToe::new())
    }
    fn is_won(&self) -> bool {
        use tic_tac_toe_board::TicTacToeState::{VictoryPlayerOne, VictoryPlayerTwo};
        matches!(self.0.state(), VictoryPlayerOne | VictoryPlayerTwo)
    }
    fn moves(&self) -> impl Iterator<Item = Self> {
        self.0.open_fields().map(|cell| {
            let mut next = self.0;
            next.play_move(&cell);
            Self(next)
        })
    }
}

struct AiTictactoe(ai_tictactoe::Position);

impl Game for AiTictactoe {
    fn start() -> Self {
        Self(ai_tictactoe::Position::start())
    }
    fn is_won(&self) -> bool {
        matches!(self.0.result(), ai_tictactoe::GameResult::Win(_))
    }
    fn moves(&self) -> impl Iterator<Item = Self> {
        self.0.legal_moves().map(|legal| {
            let mut next = self.0;
            next.make_move(legal).unwrap();
            Self(next)
        })
    }
}

struct Gamie(gamie::tictactoe::Game);

impl Game for Gamie {
    fn start() -> Self {
        Self(gamie::tictactoe::Game::new().unwrap())
    }
    fn is_won(&self) -> bool {
        matches!(self.0.status(), gamie::tictactoe::Status::Win(_))
    }
    fn moves(&self) -> impl Iterator<Item = Self> {
        (0..9).filter(|cell| self.0.get(cell / 3, cell % 3).is_none()).map(|cell| {
            let mut next = self.0.clone();
            next.put(cell / 3, cell % 3).unwrap();
            Self(next)
        })
    }
}

/// Uses the board's unchecked inner masks: its checked `play` also builds a string of the moves.
struct Norts(u16, u16);

impl Norts {
    fn board(&self) -> norts::Board {
        let mut board = norts::Board::new();
        board.bitboard.x_bitboard = self.0;
        board.bitboard.o_bitboard = self.1;
        board
    }
}

impl Game for Norts {
    fn start() -> Self {
        Self(0, 0)
    }
    fn is_won(&self) -> bool {
        self.board().situation() != 0
    }
    fn moves(&self) -> impl Iterator<Item = Self> {
        (0..9).filter(|&cell| self.board().bitboard.is_legal(cell)).map(|cell| {
            let mut next = self.board().bitboard;
            next.play(cell);
            Self(next.x_bitboard, next.o_bitboard)
        })
    }
}

/// The number of games that go on from a position which nobody has won.
fn games<G: Game>(position: &G) -> u32 {
    let mut count = 0;
    for next in position.moves() {
        count += if next.is_won() { 1 } else { games(&next) };
    }
    count.max(1)
}

/// The same through a callback. The compiler does better with one form or the other for each crate.
fn games_by_callback<G: Game>(position: &G) -> u32 {
    let mut count = 0;
    position.each_move(|next| count += if next.is_won() { 1 } else { games_by_callback(&next) });
    count.max(1)
}

#[divan::bench(types = [Ninebit, TicTacToeBoard, AiTictactoe, Gamie, Norts], min_time = 1)]
fn walk_by_loop<G: Game>() {
    assert_eq!(games(&black_box(G::start())), 255_168);
}

#[divan::bench(types = [Ninebit, TicTacToeBoard, AiTictactoe, Gamie, Norts], min_time = 1)]
fn walk_by_callback<G: Game>() {
    assert_eq!(games_by_callback(&black_box(G::start())), 255_168);
}

/// 10,000 positions, each after up to nine random moves.
#[divan::bench(types = [Ninebit, TicTacToeBoard, AiTictactoe, Gamie, Norts], min_time = 1)]
fn win_checks<G: Game>(bencher: Bencher) {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut random_position = || {
        let mut position = G::start();
        for _ in 0..rng.u8(..=9) {
            if !position.is_won() {
                let mut moves: Vec<G> = position.moves().collect();
                position = moves.swap_remove(rng.usize(..moves.len()));
            }
        }
        position
    };
    let positions: Vec<G> = (0..10_000).map(|_| random_position()).collect();
    bencher.bench(|| black_box(&positions).iter().filter(|p| p.is_won()).count());
}

fn main() {
    divan::main();
}
