//! Rows, columns and diagonals.

use crate::tables::{ALL_CELLS, LINES};
use crate::{Bitboard, Cell};

/// [`Bitboard::has_line`] for each of the 512 sets.
const HAS_LINE: &[bool; 512] = &{
    let mut table = [false; 512];
    let mut i = 0;
    while i < 512 * LINES.len() {
        let (bits, line) = (i / LINES.len(), LINES[i % LINES.len()]);
        table[bits] |= bits as u16 & line == line;
        i += 1;
    }
    table
};

impl Bitboard {
    /// The eight lines: three rows from the top, three columns from the left, then the diagonals
    /// from the top left and from the top right.
    pub const LINES: [Bitboard; 8] = {
        let mut lines = [Bitboard::EMPTY; 8];
        let mut i = 0;
        while i < lines.len() {
            lines[i] = Bitboard(LINES[i]);
            i += 1;
        }
        lines
    };

    /// Whether the set holds a full row, column or diagonal.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// assert!(Bitboard::picture("
    ///     X . X
    ///     . X .
    ///     X . .
    /// ").has_line());
    /// ```
    #[must_use]
    #[inline]
    pub const fn has_line(self) -> bool {
        // The mask spares the bounds check.
        HAS_LINE[(self.0 & ALL_CELLS) as usize]
    }

    /// The lines that the set has completed, in the order of [`LINES`](Self::LINES).
    pub fn lines(self) -> impl Iterator<Item = Bitboard> {
        let all = Bitboard::LINES.iter().copied();
        all.filter(move |line| line.is_subset(self))
    }

    /// The cells outside the set that would each complete a line of it.
    ///
    /// Those that are still free win in one; the opponent's must be blocked; two make a fork.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// let mine = Bitboard::picture("
    ///     X . X
    ///     . . .
    ///     X . .
    /// ");
    /// assert_eq!(mine.completing_cells(), Bitboard::picture("
    ///     . X .
    ///     X X .
    ///     . . .
    /// "));
    /// ```
    pub const fn completing_cells(self) -> Bitboard {
        let mut cells = 0;
        let mut i = 0;
        while i < LINES.len() {
            let missing = LINES[i] & !self.0;
            if missing.is_power_of_two() {
                cells |= missing;
            }
            i += 1;
        }
        Bitboard(cells)
    }
}

impl Cell {
    /// The two to four lines through this cell, in the order of [`Bitboard::LINES`].
    pub fn lines(self) -> impl Iterator<Item = Bitboard> {
        let all = Bitboard::FULL.lines();
        all.filter(move |line| line.contains(self))
    }
}
