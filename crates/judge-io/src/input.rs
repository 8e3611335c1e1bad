//! The cursor over the input.

use crate::{Error, Result};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// A cursor over a judge's input. Places in it are byte offsets.
pub struct Input<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Input<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Input { text, at: 0 }
    }

    /// The place of the cursor.
    pub fn place(&self) -> usize {
        self.at
    }

    /// The error that says what was expected at a place.
    pub fn expected(&self, place: usize, what: &str) -> Error {
        crate::expected(&self.text.as_bytes()[..place], what)
    }

    /// Moves past white space and blank lines, and returns the new place.
    #[inline]
    pub fn skip_space(&mut self) -> usize {
        self.skip_while(char::is_whitespace);
        self.at
    }

    /// The next run of characters other than white space.
    pub fn word(&mut self) -> Result<&'a str> {
        let start = self.skip_space();
        self.skip_while(|c| !c.is_whitespace());
        match &self.text[start..self.at] {
            "" => Err(self.expected(start, "a word")),
            word => Ok(word),
        }
    }

    /// The next word, as a number.
    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let start = self.skip_space();
        let number = self.word().ok().and_then(|word| word.parse().ok());
        let name = std::any::type_name::<T>;
        number.ok_or_else(|| self.expected(start, &format!("a number ({})", name())))
    }

    /// The next word, as a number within `range`.
    pub fn number_in<T: FromStr + PartialOrd + Display>(
        &mut self,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        let start = self.skip_space();
        match self.word().map(str::parse) {
            Ok(Ok(number)) if range.contains(&number) => Ok(number),
            _ => {
                let (min, max) = range.into_inner();
                Err(self.expected(start, &format!("a number from {min} to {max}")))
            }
        }
    }

    /// The next `count` words, as numbers.
    pub fn numbers<T: FromStr>(&mut self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|_| self.number()).collect()
    }

    /// The next line that is not blank, or what is left of this one, without white space around it.
    pub fn line(&mut self) -> Result<&'a str> {
        self.skip_space();
        match self.raw_line() {
            "" => Err(self.expected(self.at, "a line")),
            line => Ok(line),
        }
    }

    /// All up to the next line break, less trailing white space. It is empty past the end.
    pub fn raw_line(&mut self) -> &'a str {
        let line = self.text[self.at..].split_inclusive('\n').next().unwrap_or("");
        self.at += line.len();
        line.trim_end()
    }

    /// Rows of `symbols`, one row a line. Letters may be in either case and come back in upper
    /// case, as `symbols` must have them. Blank lines and white space between cells do not count.
    #[inline]
    pub fn grid<const ROWS: usize, const COLUMNS: usize>(
        &mut self,
        symbols: &str,
    ) -> Result<[[u8; COLUMNS]; ROWS]> {
        let mut grid = [[0; COLUMNS]; ROWS];
        for row in &mut grid {
            self.skip_space();
            for cell in row {
                *cell = self.peek().to_ascii_uppercase();
                if symbols.bytes().filter(|symbol| symbol == cell).count() == 0 {
                    return Err(self.expected(self.at, &format!("one of `{symbols}`")));
                }
                self.at += 1;
                self.skip_while(|c| c != '\n' && c.is_whitespace());
            }
            if self.peek() != b'\n' {
                return Err(self.expected(self.at, "the end of the row"));
            }
        }
        Ok(grid)
    }

    /// The next byte. The end of the input counts as a line break.
    fn peek(&self) -> u8 {
        *self.text.as_bytes().get(self.at).unwrap_or(&b'\n')
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(test).len();
    }
}
