//! The operators. The right-hand side is a set or a single cell.

use crate::{Bitboard, Cell};
use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign};
use core::ops::{Not, Sub, SubAssign};

impl From<Cell> for Bitboard {
    fn from(cell: Cell) -> Bitboard {
        Bitboard::EMPTY.with(cell)
    }
}

impl Not for Bitboard {
    type Output = Bitboard;
    fn not(self) -> Bitboard {
        self.complement()
    }
}

impl<T: Into<Bitboard>> BitOr<T> for Bitboard {
    type Output = Bitboard;
    fn bitor(self, other: T) -> Bitboard {
        self.union(other.into())
    }
}

impl<T: Into<Bitboard>> BitOrAssign<T> for Bitboard {
    fn bitor_assign(&mut self, other: T) {
        *self = self.union(other.into());
    }
}

impl<T: Into<Bitboard>> BitAnd<T> for Bitboard {
    type Output = Bitboard;
    fn bitand(self, other: T) -> Bitboard {
        self.intersection(other.into())
    }
}

impl<T: Into<Bitboard>> BitAndAssign<T> for Bitboard {
    fn bitand_assign(&mut self, other: T) {
        *self = self.intersection(other.into());
    }
}

impl<T: Into<Bitboard>> BitXor<T> for Bitboard {
    type Output = Bitboard;
    fn bitxor(self, other: T) -> Bitboard {
        self.symmetric_difference(other.into())
    }
}

impl<T: Into<Bitboard>> BitXorAssign<T> for Bitboard {
    fn bitxor_assign(&mut self, other: T) {
        *self = self.symmetric_difference(other.into());
    }
}

impl<T: Into<Bitboard>> Sub<T> for Bitboard {
    type Output = Bitboard;
    fn sub(self, other: T) -> Bitboard {
        self.difference(other.into())
    }
}

impl<T: Into<Bitboard>> SubAssign<T> for Bitboard {
    fn sub_assign(&mut self, other: T) {
        *self = self.difference(other.into());
    }
}
