// Single cells, and the cells and subsets of a mask.

/// The mask of one cell. Row 0 is on top. Panics if the cell is off the board.
#[inline]
#[track_caller]
pub const fn cell(row: usize, column: usize) -> Mask {
    assert!(row < ROWS && column < COLUMNS, "the cell is off the board");
    1 << (row * COLUMNS + column)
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
pub fn cells(mask: Mask) -> impl Iterator<Item = Mask> + Clone {
    let mut rest = mask & ALL_CELLS;
    ::core::iter::from_fn(move || {
        let first = rest & rest.wrapping_neg();
        rest ^= first;
        (first != 0).then_some(first)
    })
}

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
