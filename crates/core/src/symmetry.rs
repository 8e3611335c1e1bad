//! The eight ways to turn or mirror the board.

use crate::{Bitboard, Cell};

/// A rotation or reflection of the board.
///
/// ```
/// use ninebit_core::{Bitboard, Symmetry};
///
/// let hook = Bitboard::picture("
///     X X .
///     . . .
///     . . .
/// ");
/// assert_eq!(hook.transform(Symmetry::RotateRight), Bitboard::picture("
///     . . X
///     . . X
///     . . .
/// "));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[must_use]
pub enum Symmetry {
    /// Leaves every cell in place.
    #[default]
    Identity,
    /// Swaps rows with columns: mirrors in the diagonal from the top left.
    Transpose,
    /// Swaps the left and right columns.
    FlipLeftRight,
    /// A quarter turn clockwise.
    RotateRight,
    /// Swaps the top and bottom rows.
    FlipTopBottom,
    /// A quarter turn anticlockwise.
    RotateLeft,
    /// A half turn.
    RotateHalf,
    /// Mirrors in the diagonal from the top right.
    AntiTranspose,
}

impl Symmetry {
    /// All eight, the identity first.
    pub const ALL: [Symmetry; 8] = [
        Symmetry::Identity,
        Symmetry::Transpose,
        Symmetry::FlipLeftRight,
        Symmetry::RotateRight,
        Symmetry::FlipTopBottom,
        Symmetry::RotateLeft,
        Symmetry::RotateHalf,
        Symmetry::AntiTranspose,
    ];

    /// The symmetry that undoes this one.
    pub const fn inverse(self) -> Symmetry {
        match self {
            Symmetry::RotateRight => Symmetry::RotateLeft,
            Symmetry::RotateLeft => Symmetry::RotateRight,
            own_inverse => own_inverse,
        }
    }

    /// The symmetry that does this one and then `next`.
    pub const fn then(self, next: Symmetry) -> Symmetry {
        // Where the top left corner and the cell on its right go tells the eight apart.
        let corner = Cell(0).transform(self).transform(next);
        let edge = Cell(1).transform(self).transform(next);
        let mut i = 0;
        while Cell(0).transform(Symmetry::ALL[i]).0 != corner.0
            || Cell(1).transform(Symmetry::ALL[i]).0 != edge.0
        {
            i += 1;
        }
        Symmetry::ALL[i]
    }

    /// The least image of several boards turned together, such as each player's marks, and the
    /// first symmetry that gives it. Positions are alike exactly when their canonical forms are equal.
    ///
    /// ```
    /// # use ninebit_core::{Bitboard, Symmetry};
    /// let position = [Bitboard::picture(".../.../..X"), Bitboard::picture(".../..X/...")];
    /// let (canonical, symmetry) = Symmetry::canonical(position);
    /// assert_eq!(canonical, [Bitboard::picture("X../.../..."), Bitboard::picture(".X./.../...")]);
    /// assert_eq!(canonical.map(|board| board.transform(symmetry.inverse())), position);
    /// ```
    pub fn canonical<const N: usize>(boards: [Bitboard; N]) -> ([Bitboard; N], Symmetry) {
        let image = |symmetry| (boards.map(|board| board.transform(symmetry)), symmetry);
        let images = Symmetry::ALL.iter().copied().map(image);
        images.fold((boards, Symmetry::Identity), Ord::min)
    }
}

impl Cell {
    /// Where `symmetry` takes this cell.
    #[must_use]
    pub const fn transform(self, symmetry: Symmetry) -> Cell {
        let (row, column) = (self.0 / 3, self.0 % 3);
        let (row, column) = match symmetry {
            Symmetry::Identity => (row, column),
            Symmetry::Transpose => (column, row),
            Symmetry::FlipLeftRight => (row, 2 - column),
            Symmetry::RotateRight => (column, 2 - row),
            Symmetry::FlipTopBottom => (2 - row, column),
            Symmetry::RotateLeft => (2 - column, row),
            Symmetry::RotateHalf => (2 - row, 2 - column),
            Symmetry::AntiTranspose => (2 - column, 2 - row),
        };
        Cell(row * 3 + column)
    }
}

impl Bitboard {
    /// Where `symmetry` takes this set.
    pub const fn transform(mut self, symmetry: Symmetry) -> Bitboard {
        let mut image = Bitboard::EMPTY;
        while let Some(cell) = self.first() {
            image = image.with(cell.transform(symmetry));
            self = self.without(cell);
        }
        image
    }

    /// The least of the set's eight images, and the first symmetry that gives it.
    /// For several boards together, see [`Symmetry::canonical`].
    pub fn canonical(self) -> (Bitboard, Symmetry) {
        let ([board], symmetry) = Symmetry::canonical([self]);
        (board, symmetry)
    }
}
