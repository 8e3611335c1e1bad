//! Boards as pictures: reading and printing.

use crate::{Bitboard, Cell};
use core::fmt::{self, Write};
use core::str::FromStr;

/// Why a text is no picture of a board, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParseError {
    /// The board's row, counted from 0 as in [`Cell::row`]. The message counts from 1.
    pub row: usize,
    /// The board's column, counted in the same way.
    pub column: usize,
    /// What is wrong there.
    pub kind: ParseErrorKind,
}

/// The ways in which a picture can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// A character other than `X`, `x`, `.`, `/` and white space.
    BadCharacter,
    /// A row ends before its third cell.
    ShortRow,
    /// A row has a fourth cell.
    LongRow,
    /// The text ends before the third row.
    MissingRow,
    /// There is a fourth row.
    ExtraRow,
}

impl ParseErrorKind {
    const fn message(self) -> &'static str {
        match self {
            ParseErrorKind::BadCharacter => "expected `X` or `.`",
            ParseErrorKind::ShortRow => "a row has fewer than three cells",
            ParseErrorKind::LongRow => "a row has more than three cells",
            ParseErrorKind::MissingRow => "the board has fewer than three rows",
            ParseErrorKind::ExtraRow => "the board has more than three rows",
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (row, column) = (self.row + 1, self.column + 1);
        write!(f, "row {row}, column {column}: {}", self.kind.message())
    }
}

impl Bitboard {
    /// The set drawn in `picture`: `X` for a cell in the set and `.` for one outside it, with `/`
    /// or a line break between rows. Other white space and blank lines do not count.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// const CORNERS: Bitboard = Bitboard::picture("
    ///     X . X
    ///     . . .
    ///     X . X
    /// ");
    /// assert_eq!(format!("{CORNERS:?}"), r#"Bitboard::picture("X.X/.../X.X")"#);
    /// assert_eq!(CORNERS.to_string(), "X.X\n...\nX.X");
    /// ```
    ///
    /// # Panics
    ///
    /// On a bad picture, which in a `const` is a compile error. Use [`str::parse`] for input.
    ///
    /// ```compile_fail,E0080
    /// const SHORT: ninebit_core::Bitboard = ninebit_core::Bitboard::picture("XX/.../...");
    /// ```
    #[track_caller]
    pub const fn picture(picture: &str) -> Bitboard {
        match parse(picture) {
            Ok(board) => board,
            Err(error) => panic!("{}", error.kind.message()),
        }
    }

    /// Displays three lines, with `held` for each cell of the set and `free` for any other.
    ///
    /// ```
    /// # use ninebit_core::Bitboard;
    /// assert_eq!(Bitboard::picture("XX./.X./...").draw('#', '-').to_string(), "##-\n-#-\n---");
    /// ```
    pub const fn draw(self, held: char, free: char) -> impl fmt::Display {
        Drawing { board: self, held, free, between_rows: '\n' }
    }
}

struct Drawing {
    board: Bitboard,
    held: char,
    free: char,
    between_rows: char,
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for cell in Bitboard::FULL {
            if cell.row() > 0 && cell.column() == 0 {
                f.write_char(self.between_rows)?;
            }
            f.write_char(if self.board.contains(cell) { self.held } else { self.free })?;
        }
        Ok(())
    }
}

const fn parse(picture: &str) -> Result<Bitboard, ParseError> {
    let mut rest = match picture.as_bytes() {
        [0xEF, 0xBB, 0xBF, after_byte_order_mark @ ..] => after_byte_order_mark,
        bytes => bytes,
    };
    let mut board = Bitboard::EMPTY;
    let (mut row, mut column) = (0, 0);
    let kind = loop {
        match (rest, column) {
            ([mark @ (b'X' | b'x' | b'.'), ..], _) => match Cell::at(row, column) {
                Some(cell) if *mark != b'.' => {
                    board = board.with(cell);
                    column += 1;
                }
                Some(_) => column += 1,
                None if row == 3 => break ParseErrorKind::ExtraRow,
                None => break ParseErrorKind::LongRow,
            },
            ([] | [b'/' | b'\n', ..], 3) => (row, column) = (row + 1, 0),
            ([] | [b'/' | b'\n', ..], 1..) => break ParseErrorKind::ShortRow,
            ([], _) if row == 3 => return Ok(board),
            ([], _) => break ParseErrorKind::MissingRow,
            ([b'/' | b'\n' | b'\r' | b'\t' | b' ', ..], _) => {}
            _ => break ParseErrorKind::BadCharacter,
        }
        if let [_, tail @ ..] = rest {
            rest = tail;
        }
    };
    Err(ParseError { row, column, kind })
}

/// Reads what [`Bitboard::picture`] reads and `Display` prints.
///
/// ```
/// # use ninebit_core::Bitboard;
/// let error = "X../.O./...".parse::<Bitboard>().unwrap_err();
/// assert_eq!(error.to_string(), "row 2, column 2: expected `X` or `.`");
/// ```
impl FromStr for Bitboard {
    type Err = ParseError;

    fn from_str(picture: &str) -> Result<Bitboard, ParseError> {
        parse(picture)
    }
}

/// Three lines of `X` and `.`, with no line break after the last.
impl fmt::Display for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.draw('X', '.'), f)
    }
}

/// The call to [`Bitboard::picture`] that makes this set.
impl fmt::Debug for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let picture = Drawing { board: *self, held: 'X', free: '.', between_rows: '/' };
        write!(f, "Bitboard::picture(\"{picture}\")")
    }
}

/// The [`bits`](Bitboard::bits).
impl fmt::Binary for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Binary::fmt(&self.0, f)
    }
}
