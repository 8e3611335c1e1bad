//! Reading that checks the whole input before anything is printed.

use std::io::{self, Error, Read, Result, Write};
use std::str::FromStr;

/// Reads a whole input and returns the whole output.
pub type Solver = fn(&mut Input) -> Result<String>;

const LIMIT: usize = 64 << 20;

/// Solves standard input, of at most 64 MiB, and prints the answer.
///
/// Bad input gets one line on standard error, nothing on standard output, and exit code 1.
pub fn run(solve: Solver) {
    let mut bytes = Vec::new();
    let read = io::stdin().take(LIMIT as u64 + 1).read_to_end(&mut bytes);
    match read.and_then(|_| write!(io::stdout(), "{}", answer(&bytes, solve)?)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "error: {error}");
            std::process::exit(1)
        }
        _ => {}
    }
}

/// What `solve` prints for an input. Only white space may follow what it reads.
///
/// A byte order mark is dropped, and the no-break spaces of web pages count as spaces.
///
/// ```
/// use judge_io::{Input, Result};
///
/// fn solve(input: &mut Input) -> Result<String> {
///     let count = input.count(100)?;
///     let numbers: Vec<i64> = input.numbers(count)?;
///     Ok(format!("{}\n", numbers.iter().sum::<i64>()))
/// }
///
/// // A solution's `main` is `judge_io::run(solve)`.
/// assert_eq!(judge_io::answer(b"2\n3 4\n", solve).unwrap(), "7\n");
/// let error = judge_io::answer(b"2\n3 x\n", solve).unwrap_err();
/// assert_eq!(error.to_string(), "line 2, column 3: expected a number (i64)");
/// ```
pub fn answer(bytes: &[u8], solve: Solver) -> Result<String> {
    let text = match std::str::from_utf8(bytes) {
        _ if bytes.len() > LIMIT => return Err(expected(&bytes[..LIMIT], "at most 64 MiB")),
        Err(error) => return Err(expected(&bytes[..error.valid_up_to()], "UTF-8 text")),
        Ok(text) => text.trim_start_matches('\u{feff}').replace('\u{a0}', " "),
    };
    let mut input = Input { text: &text, at: 0 };
    let output = solve(&mut input)?;
    if input.skip_space() < text.len() {
        return Err(input.expected(input.at, "the end of the input"));
    }
    Ok(output)
}

/// The error at the place that follows `before`.
fn expected(before: &[u8], what: &str) -> Error {
    let text = String::from_utf8_lossy(before);
    let line = text.split('\n').count();
    let column = text.chars().rev().take_while(|&c| c != '\n').count() + 1;
    Error::other(format!("line {line}, column {column}: expected {what}"))
}

/// A cursor over a judge's input. Places in it are byte offsets.
pub struct Input<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Input<'a> {
    /// The error that says what was expected at a place.
    pub fn expected(&self, place: usize, what: &str) -> Error {
        expected(&self.text.as_bytes()[..place], what)
    }

    /// Moves past white space and blank lines, and returns the new place.
    pub fn skip_space(&mut self) -> usize {
        self.skip(u8::is_ascii_whitespace)
    }

    /// The next run of characters other than white space.
    pub fn word(&mut self) -> Result<&'a str> {
        match (self.skip_space(), self.skip(|byte| !byte.is_ascii_whitespace())) {
            (start, end) if start < end => Ok(&self.text[start..end]),
            (start, _) => Err(self.expected(start, "a word")),
        }
    }

    /// The next word, as a number.
    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let start = self.skip_space();
        let number = self.word().ok().and_then(|word| word.parse().ok());
        number.ok_or_else(|| {
            let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
            self.expected(start, &format!("a number ({name})"))
        })
    }

    /// The next word, as a count of at most `max`.
    pub fn count(&mut self, max: usize) -> Result<usize> {
        let start = self.skip_space();
        match self.text[start..self.skip(|byte| !byte.is_ascii_whitespace())].parse() {
            Ok(count) if count <= max => Ok(count),
            _ => Err(self.expected(start, &format!("a count of at most {max}"))),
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
            (end, "") => Err(self.expected(end, "a line")),
            (_, line) => Ok(line),
        }
    }

    /// The place and the text up to the next line break, less trailing white space. It is empty
    /// past the end.
    pub fn raw_line(&mut self) -> (usize, &'a str) {
        let (start, end) = (self.at, self.skip(|&byte| byte != b'\n'));
        self.at = self.text.len().min(end + 1);
        (start, self.text[start..end].trim_end())
    }

    /// `R` rows of `C` of the ASCII `marks`, one row a line. A letter that is not among them is
    /// taken in its other case, if that is. Blank lines and white space between cells do not count.
    ///
    /// A cell's marks are counted, not searched, since counting has no branch to mispredict.
    #[inline]
    pub fn grid<const R: usize, const C: usize>(&mut self, marks: &str) -> Result<[[u8; C]; R]> {
        let mut grid = [[0; C]; R];
        for row in &mut grid {
            self.skip_space();
            for cell in row {
                *cell = self.peek();
                if marks.bytes().filter(|mark| mark == cell).count() == 0 {
                    let other = marks.bytes().find(|mark| mark.eq_ignore_ascii_case(cell));
                    *cell = other
                        .ok_or_else(|| self.expected(self.at, &format!("one of `{marks}`")))?;
                }
                self.at += 1;
                self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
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

    fn skip(&mut self, test: impl Fn(&u8) -> bool) -> usize {
        while self.text.as_bytes().get(self.at).is_some_and(&test) {
            self.at += 1;
        }
        self.at
    }
}
