//! The same questions, answered by walking coordinates.

/// A row and a column, or a step down and right.
pub type Point = (i32, i32);

/// A board's shape, and a mask on it.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub rows: i32,
    pub columns: i32,
    pub mask: u128,
}

impl Reference {
    fn has_room(self, row: i32, column: i32) -> bool {
        0 <= row && row < self.rows && 0 <= column && column < self.columns
    }

    pub fn holds(self, row: i32, column: i32) -> bool {
        self.has_room(row, column) && self.mask >> (row * self.columns + column) & 1 == 1
    }

    pub fn cells_where(self, test: impl Fn(i32, i32) -> bool) -> u128 {
        let cells =
            (0..self.rows * self.columns).filter(|i| test(i / self.columns, i % self.columns));
        cells.map(|i| 1 << i).sum()
    }

    /// The cells that would lie in a line if they were held.
    pub fn in_line(self, run: i32) -> u128 {
        self.cells_where(|row, column| {
            let ray = |down, right| {
                (1..).take_while(|i| self.holds(row + i * down, column + i * right)).count() as i32
            };
            let length = |(down, right): (i32, i32)| ray(down, right) + 1 + ray(-down, -right);
            [(0, 1), (1, 0), (1, 1), (1, -1)].into_iter().any(|step| length(step) >= run)
        })
    }

    pub fn shifted(self, down: i32, right: i32) -> u128 {
        self.cells_where(|row, column| self.holds(row - down, column - right))
    }

    pub fn held_cells(self) -> Vec<u128> {
        let held = (0..self.rows * self.columns)
            .filter(|i| self.holds(i / self.columns, i % self.columns));
        held.map(|i| 1 << i).collect()
    }

    pub fn drawn(self, held: char, free: char) -> String {
        let symbol = |row, column| if self.holds(row, column) { held } else { free };
        let line = |row| String::from_iter((0..self.columns).map(|column| symbol(row, column)));
        Vec::from_iter((0..self.rows).map(line)).join("\n")
    }

    pub fn within(self, squared_distance: i32) -> u128 {
        self.cells_where(|row, column| {
            steps(squared_distance).any(|(down, right)| self.holds(row + down, column + right))
        })
    }

    pub fn with(self, mask: u128) -> Reference {
        Reference { mask, ..self }
    }

    fn points(self) -> impl Iterator<Item = Point> + Clone {
        let all = (0..self.rows * self.columns).map(move |i| (i / self.columns, i % self.columns));
        all.filter(move |&(row, column)| self.holds(row, column))
    }

    /// None if a point is off the board.
    fn mask_of(self, points: impl IntoIterator<Item = Point>) -> Option<u128> {
        points.into_iter().try_fold(0, |mask, (row, column)| {
            self.has_room(row, column).then(|| mask | 1 << (row * self.columns + column))
        })
    }

    pub fn transformed(self, symmetry: &str) -> u128 {
        let bottom = self.rows - 1;
        let right = self.columns - 1;
        let image = |(row, column)| match symmetry {
            "Identity" => (row, column),
            "Transpose" => (column, row),
            "FlipLeftRight" => (row, right - column),
            "RotateRight" => (column, bottom - row),
            "FlipTopBottom" => (bottom - row, column),
            "RotateLeft" => (right - column, row),
            "RotateHalf" => (bottom - row, right - column),
            "AntiTranspose" => (right - column, bottom - row),
            other => panic!("no symmetry is called {other}"),
        };
        self.mask_of(self.points().map(image)).unwrap()
    }

    pub fn rays(self, (down, right): Point, blockers: u128) -> u128 {
        let mut reached = Vec::new();
        for (row, column) in self.points() {
            let steps =
                (1..=self.rows.max(self.columns)).map(|i| (row + i * down, column + i * right));
            for (row, column) in steps.take_while(|&(row, column)| self.has_room(row, column)) {
                reached.push((row, column));
                if self.with(blockers).holds(row, column) {
                    break;
                }
            }
        }
        self.mask_of(reached).unwrap()
    }

    pub fn leaps(self, (a, b): Point) -> u128 {
        let ways = [(a, b), (a, -b), (-a, b), (-a, -b), (b, a), (b, -a), (-b, a), (-b, -a)];
        self.cells_where(|row, column| {
            ways.iter().any(|way| self.holds(row + way.0, column + way.1))
        })
    }

    /// The held cells that are joined to a seed, by steps no longer than this.
    pub fn flooded(self, seeds: u128, squared_distance: i32) -> u128 {
        let mut pending = Vec::from_iter(self.with(seeds).points());
        let mut dry = self;
        while let Some((row, column)) = pending.pop() {
            if dry.holds(row, column) {
                dry.mask ^= 1 << (row * self.columns + column);
                pending.extend(steps(squared_distance).map(|it| (row + it.0, column + it.1)));
            }
        }
        self.mask ^ dry.mask
    }

    pub fn placements(self) -> Vec<u128> {
        let points = Vec::from_iter(self.points());
        let Some(&(top, left)) = points.first() else { return vec![0] };
        let with_first_at = |(row, column): Point| {
            self.mask_of(points.iter().map(|it| (it.0 - top + row, it.1 - left + column)))
        };
        self.with(u128::MAX).points().filter_map(with_first_at).collect()
    }

    /// The bits of a subset's number tell which of the held cells it has.
    pub fn subsets(self) -> impl Iterator<Item = u128> {
        let held = self.held_cells();
        let last = u128::MAX.checked_shr(128 - held.len() as u32).unwrap_or(0);
        (0..=last).map(move |number| {
            let used_bits = (128 - number.leading_zeros()) as usize;
            (0..used_bits).filter(|bit| number >> bit & 1 == 1).map(|bit| held[bit]).sum()
        })
    }
}

fn steps(squared_distance: i32) -> impl Iterator<Item = Point> {
    let all = (0..9).map(|i| (i / 3 - 1, i % 3 - 1));
    all.filter(move |(down, right)| (1..=squared_distance).contains(&(down * down + right * right)))
}

/// Masks of every density, the same in each run.
pub fn random_masks(count: i32) -> impl Iterator<Item = u128> {
    let mut rng = fastrand::Rng::with_seed(4);
    (0..count).map(move |i| (0..128).map(|bit| u128::from(rng.i32(0..100) < i % 100) << bit).sum())
}
