// Single cells, and the cells and subsets of a mask.

/// The mask of one cell. Row 0 is on top. Panics if the cell is off the board.
#[inline]
#[track_caller]
pub const fn cell(row: usize, column: usize) -> Mask {
    assert!(row < ROWS && column < COLUMNS, "the cell is off the board");
    1 << (row * COLUMNS + column)
}

/// A block of so many rows and columns, at the first cell. Panics if it is larger than the board.
#[track_caller]
pub const fn rectangle(rows: usize, columns: usize) -> Mask {
    assert!(rows <= ROWS && columns <= COLUMNS, "the rectangle is larger than the board");
    if rows == 0 || columns == 0 {
        return 0;
    }
    let top_row = Mask::MAX >> (Mask::BITS as usize - columns);
    let mut mask = 0;
    let mut row = 0;
    while row < rows {
        mask |= top_row << (row * COLUMNS);
        row += 1;
    }
    mask
}

/// The cells of `grid`, given as rows, whose value passes the test. Panics if one is off the board.
#[track_caller]
pub fn from_grid<T>(grid: &[impl AsRef<[T]>], mut test: impl FnMut(&T) -> bool) -> Mask {
    let mut mask = 0;
    for (row, values) in grid.iter().enumerate() {
        for (column, value) in values.as_ref().iter().enumerate() {
            if test(value) {
                mask |= cell(row, column);
            }
        }
    }
    mask
}

/// The row of a single cell. Panics for any other mask.
#[inline]
#[track_caller]
pub const fn row_of(cell: Mask) -> usize {
    bit_of(cell) / COLUMNS
}

/// The column of a single cell. Panics for any other mask.
#[inline]
#[track_caller]
pub const fn column_of(cell: Mask) -> usize {
    // With one column, clippy would refuse a `%` in the caller's crate.
    bit_of(cell).rem_euclid(COLUMNS)
}

#[inline]
#[track_caller]
const fn bit_of(cell: Mask) -> usize {
    let on_board = cell & ALL_CELLS;
    assert!(on_board.is_power_of_two(), "the mask is not one cell");
    on_board.trailing_zeros() as usize
}

/// Each cell of the mask as a mask of its own, row by row.
#[inline]
pub fn cells(mask: Mask) -> impl DoubleEndedIterator<Item = Mask> + ExactSizeIterator + Clone {
    Cells(mask & ALL_CELLS)
}

#[derive(Clone)]
struct Cells(Mask);

impl Iterator for Cells {
    type Item = Mask;

    #[inline]
    fn next(&mut self) -> Option<Mask> {
        let first = self.0 & self.0.wrapping_neg();
        self.0 ^= first;
        (first != 0).then_some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl DoubleEndedIterator for Cells {
    #[inline]
    fn next_back(&mut self) -> Option<Mask> {
        let last = 1 << self.0.checked_ilog2()?;
        self.0 ^= last;
        Some(last)
    }
}

impl ExactSizeIterator for Cells {}

/// The cell that comes after `n` others in [`cells`], if the mask has so many.
#[inline]
pub const fn nth(mask: Mask, mut n: usize) -> Option<Mask> {
    let mut rest = mask & ALL_CELLS;
    if n >= rest.count_ones() as usize {
        return None;
    }
    while n > 0 {
        rest &= rest - 1;
        n -= 1;
    }
    Some(rest & rest.wrapping_neg())
}

/// All subsets, in order, from the empty one to the mask itself.
#[inline]
pub fn subsets(mask: Mask) -> impl Iterator<Item = Mask> + Clone {
    let whole = mask & ALL_CELLS;
    // Counts up in the mask's own bits: the borrow ripples through the others.
    ::core::iter::successors(Some(0), move |&subset: &Mask| {
        (subset != whole).then_some(subset.wrapping_sub(whole) & whole)
    })
}
