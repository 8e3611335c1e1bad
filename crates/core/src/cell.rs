//! One of the nine cells, and which cells touch.

use crate::tables::{NEIGHBOURS_4, NEIGHBOURS_8};
use crate::Bitboard;

/// One of the nine cells. Cells are ordered by index, as one reads:
///
/// ```text
/// 0 1 2
/// 3 4 5
/// 6 7 8
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub(crate) u8);

impl Cell {
    /// All cells, in order.
    pub const ALL: [Cell; 9] = {
        let mut all = [Cell(0); 9];
        let mut index = 0;
        while index < 9 {
            all[index] = Cell(index as u8);
            index += 1;
        }
        all
    };

    /// The cell with this index, if it is below 9.
    #[must_use]
    pub const fn from_index(index: usize) -> Option<Cell> {
        if index < 9 {
            Some(Cell(index as u8))
        } else {
            None
        }
    }

    /// The cell in this row and column, if both are below 3. Row 0 is on top.
    ///
    /// ```
    /// # use ninebit_core::Cell;
    /// assert_eq!(Cell::at(1, 2), Cell::from_index(5));
    /// assert_eq!(Cell::at(0, 3), None);
    /// ```
    #[must_use]
    pub const fn at(row: usize, column: usize) -> Option<Cell> {
        if row < 3 && column < 3 {
            Some(Cell((row * 3 + column) as u8))
        } else {
            None
        }
    }

    /// `row * 3 + column`, which is also the cell's bit in a [`Bitboard`].
    #[must_use]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The row, from 0 on top to 2.
    #[must_use]
    pub const fn row(self) -> usize {
        self.index() / 3
    }

    /// The column, from 0 on the left to 2.
    #[must_use]
    pub const fn column(self) -> usize {
        self.index() % 3
    }

    /// The cell so many rows down and columns right, if that is on the board.
    #[must_use]
    pub const fn offset(self, down: isize, right: isize) -> Option<Cell> {
        let row = self.row().wrapping_add_signed(down);
        Cell::at(row, self.column().wrapping_add_signed(right))
    }

    /// The up to eight cells that share a side or a corner with this one.
    ///
    /// ```
    /// # use ninebit_core::{Bitboard, Cell};
    /// assert_eq!(Cell::ALL[0].neighbours(), Bitboard::picture("
    ///     . X .
    ///     X X .
    ///     . . .
    /// "));
    /// ```
    pub const fn neighbours(self) -> Bitboard {
        Bitboard(NEIGHBOURS_8[self.index()])
    }

    /// The up to four cells that share a side with this one.
    pub const fn side_neighbours(self) -> Bitboard {
        Bitboard(NEIGHBOURS_4[self.index()])
    }
}

impl Bitboard {
    /// The cells that share a side or a corner with some cell of the set.
    /// A cell of the set is among them only if it touches another.
    pub const fn neighbours(self) -> Bitboard {
        self.union_over(&NEIGHBOURS_8)
    }

    /// The cells that share a side with some cell of the set.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// let corners = Bitboard::picture("
    ///     X . X
    ///     . . .
    ///     . . .
    /// ");
    /// assert_eq!(corners.side_neighbours(), Bitboard::picture("
    ///     . X .
    ///     X . X
    ///     . . .
    /// "));
    /// ```
    pub const fn side_neighbours(self) -> Bitboard {
        self.union_over(&NEIGHBOURS_4)
    }

    const fn union_over(mut self, table: &[u16; 9]) -> Bitboard {
        let mut union = 0;
        while let Some(cell) = self.first() {
            union |= table[cell.index()];
            self = self.without(cell);
        }
        Bitboard(union)
    }
}
