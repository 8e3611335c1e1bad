// The symmetries of a board that is not square. `transform` reads the variants' numbers.

/// A rotation or reflection that keeps the board's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(dead_code)]
pub enum Symmetry {
    /// Leaves every cell in place.
    Identity = 0b000,
    /// Reverses each row.
    FlipLeftRight = 0b010,
    /// Reverses each column.
    FlipTopBottom = 0b100,
    /// A half turn.
    RotateHalf = 0b110,
}

impl Symmetry {
    /// All four, the identity first.
    pub const ALL: [Symmetry; 4] = [
        Symmetry::Identity,
        Symmetry::FlipLeftRight,
        Symmetry::FlipTopBottom,
        Symmetry::RotateHalf,
    ];

    /// The symmetry that undoes this one, which on this board is the same.
    pub const fn inverse(self) -> Symmetry {
        self
    }
}
