//! Which cells form a line, and which touch.

/// A set of cells: bit `row * columns + column`.
pub type Mask = u128;

/// Rows down and columns right.
pub type Step = (isize, isize);

pub const SIDES: [Step; 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];
pub const CORNERS: [Step; 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const LINE_DIRECTIONS: [(&str, Step); 4] =
    [("across", (0, 1)), ("down", (1, 0)), ("down_right", (1, 1)), ("down_left", (1, -1))];

#[derive(Clone, Copy)]
pub struct Geometry {
    pub rows: usize,
    pub columns: usize,
}

/// A geometry in which `run` cells in a straight row are a line.
#[derive(Clone, Copy)]
pub struct Lines {
    pub geometry: Geometry,
    pub run: usize,
}

/// What `board!` is given.
pub struct Board {
    pub geometry: Geometry,
    pub lines: Option<Lines>,
}

impl Geometry {
    pub fn cells(self) -> usize {
        self.rows * self.columns
    }

    pub fn is_square(self) -> bool {
        self.rows == self.columns
    }

    pub fn all_cells(self) -> Mask {
        self.cells_where(|_, _| true)
    }

    pub fn row_masks(self) -> Vec<Mask> {
        self.masks_by(self.rows, |row, _| row)
    }

    pub fn column_masks(self) -> Vec<Mask> {
        self.masks_by(self.columns, |_, column| column)
    }

    pub fn diagonal_masks(self) -> Vec<Mask> {
        self.masks_by(self.rows + self.columns - 1, |row, column| row + (self.columns - 1 - column))
    }

    pub fn anti_diagonal_masks(self) -> Vec<Mask> {
        self.masks_by(self.rows + self.columns - 1, |row, column| row + column)
    }

    /// The cells from which this step stays on the board.
    pub fn sources(self, step: Step) -> Mask {
        self.cells_where(|row, column| self.cell_at(row * self.columns + column, step).is_some())
    }

    /// What this step adds to a cell's bit number.
    pub fn shift(self, (down, right): Step) -> isize {
        down * self.columns as isize + right
    }

    /// For each cell, the cells one of `steps` away.
    pub fn neighbours(self, steps: &[Step]) -> Vec<Mask> {
        let around = |cell| steps.iter().filter_map(move |&s| self.cell_at(cell, s));
        (0..self.cells()).map(|cell| around(cell).sum()).collect()
    }

    /// The cells whose row and column pass the test.
    pub fn cells_where(self, test: impl Fn(usize, usize) -> bool) -> Mask {
        let chosen =
            (0..self.cells()).filter(|cell| test(cell / self.columns, cell % self.columns));
        chosen.map(|cell| 1 << cell).sum()
    }

    /// So many masks, with each cell in the one that its row and column give the index of.
    fn masks_by(self, count: usize, index_of: impl Fn(usize, usize) -> usize) -> Vec<Mask> {
        let mut masks = vec![0; count];
        for cell in 0..self.cells() {
            masks[index_of(cell / self.columns, cell % self.columns)] |= 1 << cell;
        }
        masks
    }

    /// The cell a step away from `start`, unless that is off the board.
    fn cell_at(self, start: usize, (down, right): Step) -> Option<Mask> {
        let row = (start / self.columns).checked_add_signed(down)?;
        let column = (start % self.columns).checked_add_signed(right)?;
        (row < self.rows && column < self.columns).then(|| 1 << (row * self.columns + column))
    }
}

impl Lines {
    pub fn masks(self) -> Vec<Mask> {
        let line = |start, (down, right): Step| {
            (0..self.run as isize)
                .map(|i| self.geometry.cell_at(start, (down * i, right * i)))
                .sum::<Option<Mask>>()
        };
        self.directions()
            .flat_map(|(_, step)| {
                (0..self.geometry.cells()).filter_map(move |start| line(start, step))
            })
            .collect()
    }

    /// The directions in which a line fits, with their names.
    pub fn directions(self) -> impl Iterator<Item = (&'static str, Step)> {
        // A single cell is the same line in every direction.
        let distinct = if self.run == 1 { 1 } else { 4 };
        let fits = move |&(_, step): &(_, Step)| self.starts(step) != 0;
        LINE_DIRECTIONS.into_iter().take(distinct).filter(fits)
    }

    /// The cells at which a line starts in this direction.
    pub fn starts(self, (down, right): Step) -> Mask {
        let steps = self.run as isize - 1;
        self.geometry.sources((down * steps, right * steps))
    }
}
