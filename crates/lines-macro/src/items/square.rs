// The symmetries of a square board. `transform` reads the variants' numbers.

/// A rotation or reflection of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(dead_code)]
pub enum Symmetry {
    /// Leaves every cell in place.
    Identity = 0b000,
    /// Swaps rows with columns: mirrors in the diagonal from the top left.
    Transpose = 0b001,
    /// Reverses each row.
    FlipLeftRight = 0b010,
    /// A quarter turn clockwise.
    RotateRight = 0b011,
    /// Reverses each column.
    FlipTopBottom = 0b100,
    /// A quarter turn anticlockwise.
    RotateLeft = 0b101,
    /// A half turn.
    RotateHalf = 0b110,
    /// Mirrors in the diagonal from the top right.
    AntiTranspose = 0b111,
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
}
