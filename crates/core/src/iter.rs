//! Iteration over a set's cells and subsets, and collecting cells into a set.

use crate::{Bitboard, Cell};
use core::iter::FusedIterator;

impl Bitboard {
    /// The cells of the set, in order.
    pub const fn iter(self) -> Cells {
        Cells(self.0)
    }

    /// All subsets, in order, from the empty set to this one.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// assert_eq!(Bitboard::FULL.subsets().filter(|set| set.len() == 2).count(), 36);
    /// ```
    pub const fn subsets(self) -> Subsets {
        Subsets { of: self, next: Some(Bitboard::EMPTY) }
    }
}

/// The cells of a [`Bitboard`], from [`Bitboard::iter`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Cells(u16);

impl Iterator for Cells {
    type Item = Cell;

    #[inline]
    fn next(&mut self) -> Option<Cell> {
        let cell = Bitboard(self.0).first()?;
        self.0 &= self.0 - 1;
        Some(cell)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = Bitboard(self.0).len();
        (len, Some(len))
    }
}

impl DoubleEndedIterator for Cells {
    #[inline]
    fn next_back(&mut self) -> Option<Cell> {
        let cell = Bitboard(self.0).last()?;
        self.0 = Bitboard(self.0).without(cell).0;
        Some(cell)
    }
}

impl ExactSizeIterator for Cells {}

impl FusedIterator for Cells {}

impl IntoIterator for Bitboard {
    type Item = Cell;
    type IntoIter = Cells;

    fn into_iter(self) -> Cells {
        Cells(self.0)
    }
}

impl FromIterator<Cell> for Bitboard {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Bitboard {
        cells.into_iter().fold(Bitboard::EMPTY, Bitboard::with)
    }
}

impl Extend<Cell> for Bitboard {
    fn extend<I: IntoIterator<Item = Cell>>(&mut self, cells: I) {
        *self = cells.into_iter().fold(*self, Bitboard::with);
    }
}

/// The subsets of a [`Bitboard`], from [`Bitboard::subsets`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Subsets {
    of: Bitboard,
    next: Option<Bitboard>,
}

impl Iterator for Subsets {
    type Item = Bitboard;

    #[inline]
    fn next(&mut self) -> Option<Bitboard> {
        let subset = self.next?;
        // Counts up in the set's own bits: the borrow ripples through the others.
        let following = Bitboard(subset.0.wrapping_sub(self.of.0) & self.of.0);
        self.next = (subset != self.of).then_some(following);
        Some(subset)
    }
}

impl FusedIterator for Subsets {}
