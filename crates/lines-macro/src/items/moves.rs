// Moving all the cells of a mask at once.

const TOP_ROW: Mask = ALL_CELLS >> ((ROWS - 1) * COLUMNS);
const LEFT_COLUMN: Mask = ALL_CELLS / TOP_ROW;

/// The mask moved so many rows down and columns right. Cells that leave the board are lost.
#[inline(always)]
pub const fn shift(mask: Mask, down: isize, right: isize) -> Mask {
    let (rows, columns) = (down.unsigned_abs(), right.unsigned_abs());
    if rows >= ROWS || columns >= COLUMNS {
        return 0;
    }
    let first_columns = (TOP_ROW >> columns) * LEFT_COLUMN;
    let first_rows = ALL_CELLS >> (rows * COLUMNS);
    let reached_columns = first_columns << if right > 0 { columns } else { 0 };
    let reached_rows = first_rows << if down > 0 { rows * COLUMNS } else { 0 };
    // A rotation needs no branch for its direction. What goes round lands in no reached cell.
    let distance = down * COLUMNS as isize + right;
    mask.rotate_left(distance as u32) & (reached_columns & reached_rows)
}

/// The cells that one or more such steps reach from a cell of the mask, up to and with the first blocker.
#[inline(always)]
pub const fn rays(mask: Mask, down: isize, right: isize, blockers: Mask) -> Mask {
    let mut reached = shift(mask, down, right);
    // The cells that a ray enters if it is so many steps before them. Each round doubles the steps.
    let mut open = shift(!blockers, down, right);
    let mut steps = 1;
    let mut distance = down.wrapping_mul(COLUMNS as isize).wrapping_add(right) as u32;
    while steps < ROWS || steps < COLUMNS {
        reached |= open & reached.rotate_left(distance);
        open &= open.rotate_left(distance);
        steps *= 2;
        distance = distance.wrapping_mul(2);
    }
    reached
}

/// The cells that are `a` rows and `b` columns, or `b` rows and `a` columns, from a cell of the mask.
#[inline(always)]
pub const fn leaps(mask: Mask, a: isize, b: isize) -> Mask {
    let (minus_a, minus_b) = (a.wrapping_neg(), b.wrapping_neg());
    let a_across = shift(mask, 0, a) | shift(mask, 0, minus_a);
    let b_across = shift(mask, 0, b) | shift(mask, 0, minus_b);
    let b_upright = shift(a_across, b, 0) | shift(a_across, minus_b, 0);
    b_upright | shift(b_across, a, 0) | shift(b_across, minus_a, 0)
}

/// The cells of `within` that are joined by sides to a seed in it.
#[inline]
pub const fn flood_4(seeds: Mask, within: Mask) -> Mask {
    let mut flooded = seeds & within & ALL_CELLS;
    loop {
        let wider = flooded | (neighbours_4(flooded) & within);
        if wider == flooded {
            return flooded;
        }
        flooded = wider;
    }
}

/// The cells of `within` that are joined by sides or corners to a seed in it.
#[inline]
pub const fn flood_8(seeds: Mask, within: Mask) -> Mask {
    let mut flooded = seeds & within & ALL_CELLS;
    loop {
        let wider = flooded | (neighbours_8(flooded) & within);
        if wider == flooded {
            return flooded;
        }
        flooded = wider;
    }
}

/// Each translation of the shape that fits on the board, row by row from the top left one.
#[inline]
pub fn placements(shape: Mask) -> impl Iterator<Item = Mask> + Clone {
    let top = slide(shape & ALL_CELLS, -1, 0).last().unwrap_or(0);
    let top_left = slide(top, 0, -1).last().unwrap_or(0);
    slide(top_left, 1, 0).flat_map(|left| slide(left, 0, 1))
}

/// The shape, and then the shape after each further step for as long as it moves and loses no cell.
#[inline]
fn slide(shape: Mask, down: isize, right: isize) -> impl Iterator<Item = Mask> + Clone {
    ::core::iter::successors(Some(shape), move |&last| {
        let next = shift(last, down, right);
        (next != last && shift(next, -down, -right) == last).then_some(next)
    })
}
