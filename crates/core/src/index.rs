//! Numbering a set's cells, and the positions of two sides.

use crate::tables::ALL_CELLS;
use crate::{Bitboard, Cell};

/// The cells of each of the 512 sets, in order, and then 9s.
const NTH: &[[u8; 9]; 512] = &{
    let mut table = [[9; 9]; 512];
    let mut i: usize = 0;
    while i < 512 * 9 {
        let bits = i / 9;
        let cell = i % 9;
        if bits >> cell & 1 == 1 {
            let cells_before = (bits % (1 << cell)).count_ones();
            table[bits][cells_before as usize] = cell as u8;
        }
        i += 1;
    }
    table
};

/// The bits of each of the 512 sets, read as digits in base 3.
const TERNARY: &[u16; 512] = &{
    let mut table = [0; 512];
    let mut bits = 1;
    while bits < 512 {
        table[bits] = table[bits / 2] * 3 + bits as u16 % 2;
        bits += 1;
    }
    table
};

impl Bitboard {
    /// 3<sup>9</sup>, the length of a table with a place for each
    /// [`position_index`](Self::position_index).
    pub const POSITIONS: usize = 19_683;

    /// The cell that has `n` of the set's cells before it, in constant time. With a random `n`
    /// below [`len`](Self::len), it is a random move.
    ///
    /// ```
    /// # use ninebit_core::{Bitboard, Cell};
    /// let corners = Bitboard::picture("X.X/.../X.X");
    /// assert_eq!(corners.nth(2), Cell::at(2, 0));
    /// assert_eq!(corners.nth(4), None);
    /// ```
    #[must_use]
    #[inline]
    pub const fn nth(self, n: usize) -> Option<Cell> {
        if n < 9 {
            Cell::from_index(NTH[(self.0 & ALL_CELLS) as usize][n] as usize)
        } else {
            None
        }
    }

    /// A number below [`POSITIONS`](Self::POSITIONS) for the position in which one side holds this
    /// set and the other holds `theirs`. Its digit for a cell, in base 3, is 1 if the cell is in
    /// this set, or else 2 if it is in `theirs`.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// let (mine, theirs) = (Bitboard::picture("X../.../..."), Bitboard::picture("..X/.../..."));
    /// assert_eq!(mine.position_index(theirs), 1 + 2 * 9);
    ///
    /// let mut memo = vec![None; Bitboard::POSITIONS];
    /// memo[mine.position_index(theirs)] = Some("a win");
    /// ```
    #[must_use]
    #[inline]
    pub const fn position_index(self, theirs: Bitboard) -> usize {
        (TERNARY[self.0 as usize] + 2 * TERNARY[(theirs.0 & !self.0) as usize]) as usize
    }
}
