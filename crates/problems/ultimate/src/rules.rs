//! The rules of Ultimate Tic-Tac-Toe.
//!
//! What a playout calls is `#[inline]`, so that it is as fast from another crate as in a bundle.

use ninebit_core::{Bitboard, Cell, Grid};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    X,
    O,
}

/// A cell of one of the nine small boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub board: Cell,
    pub cell: Cell,
}

#[derive(Clone, Copy)]
pub struct Game {
    /// Each side's marks on each board, and the boards that it has won.
    marks: [Grid<Bitboard>; 2],
    won: [Bitboard; 2],
    /// The unmarked cells of each board.
    free: Grid<Bitboard>,
    /// How many cells can still be played on each board, and on all. A win leaves none. They are
    /// kept, not counted, because each random move has to wait for one of them.
    room: Grid<usize>,
    total_room: usize,
    to_move: Side,
    /// The board that the last move points to.
    sent_to: Option<Cell>,
}

impl Game {
    pub fn start() -> Game {
        Game {
            marks: [Grid::from_fn(|_| Bitboard::EMPTY); 2],
            won: [Bitboard::EMPTY; 2],
            free: Grid::from_fn(|_| Bitboard::FULL),
            room: Grid::from_fn(|_| 9),
            total_room: 81,
            to_move: Side::X,
            sent_to: None,
        }
    }

    pub fn to_move(&self) -> Side {
        self.to_move
    }

    pub fn won_boards(&self, side: Side) -> Bitboard {
        self.won[side as usize]
    }

    /// Who has won a finished game: the side with a line of boards, or else with more boards.
    pub fn winner(&self) -> Option<Side> {
        let [x, o] = [Side::X, Side::O].map(|side| self.won_boards(side));
        match (x.has_line(), x.len()).cmp(&(o.has_line(), o.len())) {
            Ordering::Greater => Some(Side::X),
            Ordering::Less => Some(Side::O),
            Ordering::Equal => None,
        }
    }

    /// The legal moves, board by board. There are none when the game is over.
    pub fn moves(&self) -> impl Iterator<Item = Move> + '_ {
        let open = self.room.cells_where(|&room| room > 0);
        let boards = self.forced_board().map_or(open, Bitboard::from);
        boards
            .iter()
            .flat_map(move |board| self.free[board].iter().map(move |cell| Move { board, cell }))
    }

    /// Makes one of the legal moves.
    #[inline]
    pub fn play(&mut self, Move { board, cell }: Move) {
        let side = self.to_move as usize;
        let marks = self.marks[side][board].with(cell);
        self.marks[side][board] = marks;
        self.free[board] -= cell;
        self.room[board] -= 1;
        self.total_room -= 1;
        if marks.has_line() {
            self.total_room -= std::mem::take(&mut self.room[board]);
            self.won[side] |= board;
            if self.won[side].has_line() {
                self.room = Grid::from_fn(|_| 0);
                self.total_room = 0;
            }
        }
        self.to_move = if self.to_move == Side::X { Side::O } else { Side::X };
        self.sent_to = Some(cell);
    }

    /// Plays to the end. Given the number of legal moves, `pick_below` says which of
    /// [`moves`](Self::moves) to make, counting from 0.
    #[inline]
    pub fn play_out(mut self, mut pick_below: impl FnMut(usize) -> usize) -> Game {
        while self.total_room > 0 {
            let (board, n) = match self.forced_board() {
                Some(board) => (board, pick_below(self.room[board])),
                None => self.locate(pick_below(self.total_room)),
            };
            let cell = self.free[board].nth(n).expect("the pick is below the count");
            self.play(Move { board, cell });
        }
        self
    }

    /// The board that the next move must be on, unless that one is won or full.
    #[inline]
    fn forced_board(&self) -> Option<Cell> {
        self.sent_to.filter(|&board| self.room[board] > 0)
    }

    /// The board of the `n`th of all playable cells, and its place among that board's.
    #[inline]
    fn locate(&self, mut n: usize) -> (Cell, usize) {
        for board in Cell::ALL {
            if n < self.room[board] {
                return (board, n);
            }
            n -= self.room[board];
        }
        panic!("the pick is not below the count")
    }
}
