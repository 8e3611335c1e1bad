//! The types that [`Io`] reads.

use crate::{Io, Result};

/// What [`Io::read`] reads: a number, a `char`, a word as a `String`, a `Vec<u8>` or a
/// `Vec<char>`, a [`Usize1`], or a tuple or an array of values.
pub trait Value: Sized {
    /// Reads one.
    fn read(io: &mut Io) -> Result<Self>;
}

macro_rules! numbers {
    ($method:ident: $($number:ty)*) => {$(
        impl Value for $number {
            #[inline]
            fn read(io: &mut Io) -> Result<Self> {
                io.$method(concat!("a number (", stringify!($number), ")"))
            }
        }
    )*};
}
numbers!(integer: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(parse_as: f32 f64);

/// An index that the input counts from 1. It holds the index counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usize1(pub usize);

impl Value for Usize1 {
    #[inline]
    fn read(io: &mut Io) -> Result<Self> {
        let what = "an index of at least 1";
        let index: usize = io.integer(what)?;
        index.checked_sub(1).map(Usize1).ok_or_else(|| io.expected(what))
    }
}

/// The next character other than white space, even from within a word.
impl Value for char {
    fn read(io: &mut Io) -> Result<Self> {
        io.character()
    }
}

impl Value for String {
    fn read(io: &mut Io) -> Result<Self> {
        io.word()
    }
}

impl Value for Vec<u8> {
    fn read(io: &mut Io) -> Result<Self> {
        io.word().map(String::into_bytes)
    }
}

impl Value for Vec<char> {
    fn read(io: &mut Io) -> Result<Self> {
        io.word().map(|word| word.chars().collect())
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn read(io: &mut Io) -> Result<Self> {
        let mut outcome = Ok(());
        let values = [(); N].map(|()| match outcome {
            Ok(()) => T::read(io).map_err(|error| outcome = Err(error)).ok(),
            Err(_) => None,
        });
        outcome.map(|()| values.map(|value| value.expect("no read has failed")))
    }
}

macro_rules! tuple {
    ($($part:ident)*) => {
        impl<$($part: Value),*> Value for ($($part,)*) {
            fn read(io: &mut Io) -> Result<Self> {
                Ok(($($part::read(io)?,)*))
            }
        }
    };
}
tuple!(A B);
tuple!(A B C);
tuple!(A B C D);
tuple!(A B C D E);
tuple!(A B C D E F);
