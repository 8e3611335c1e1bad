//! A value for each cell.

use crate::{Bitboard, Cell, Symmetry};
use core::ops::{Index, IndexMut};

/// A value for each of the nine [`Cell`]s.
///
/// ```
/// use ninebit_core::{Bitboard, Grid};
///
/// let scores = Grid::from([
///     [2, 7, 6],
///     [9, 5, 1],
///     [4, 3, 8],
/// ]);
/// let sum = |cells: Bitboard| cells.iter().map(|cell| scores[cell]).sum::<i32>();
///
/// assert_eq!(Bitboard::LINES.map(sum), [15; 8]);
/// assert_eq!(scores.cells_where(|score| score % 2 == 0), Bitboard::picture("X.X/.../X.X"));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grid<T>([T; 9]);

impl<T> Grid<T> {
    /// The grid with `value(cell)` in each cell, made in order.
    pub fn from_fn(value: impl FnMut(Cell) -> T) -> Grid<T> {
        Grid(Cell::ALL.map(value))
    }

    /// The grid with each value changed.
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Grid<U> {
        Grid(self.0.map(change))
    }

    /// The values, in the order of their cells.
    pub fn iter(&self) -> core::slice::Iter<'_, T> {
        self.0.iter()
    }

    /// The cells whose value passes the test.
    pub fn cells_where(&self, mut test: impl FnMut(&T) -> bool) -> Bitboard {
        Bitboard(self.iter().zip(0..).map(|(value, i)| u16::from(test(value)) << i).sum())
    }

    /// Swaps the values of two cells.
    pub fn swap(&mut self, a: Cell, b: Cell) {
        self.0.swap(a.index(), b.index());
    }

    /// The grid with each value where `symmetry` takes its cell.
    #[must_use]
    pub fn transform(&self, symmetry: Symmetry) -> Grid<T>
    where
        T: Clone,
    {
        Grid::from_fn(|cell| self[cell.transform(symmetry.inverse())].clone())
    }
}

/// From three rows, the top one first.
impl<T> From<[[T; 3]; 3]> for Grid<T> {
    fn from([[a, b, c], [d, e, f], [g, h, i]]: [[T; 3]; 3]) -> Grid<T> {
        Grid([a, b, c, d, e, f, g, h, i])
    }
}

impl<T> Index<Cell> for Grid<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.0[cell.index()]
    }
}

impl<T> IndexMut<Cell> for Grid<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[cell.index()]
    }
}

impl<T> IntoIterator for Grid<T> {
    type Item = T;
    type IntoIter = core::array::IntoIter<T, 9>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIterator::into_iter(self.0)
    }
}

impl<'a, T> IntoIterator for &'a Grid<T> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
