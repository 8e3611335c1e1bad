//! Reading and printing as the solution goes.

use crate::digits::natural;
use crate::shared::{buffer, Shared, CAPACITY};
use crate::{Usize1, Value};
use std::convert::TryFrom;
use std::fmt::{Arguments, Display};
use std::io::{self, BufWriter, Error, Read, Result, Write};
use std::str::FromStr;

/// A solution's input and output. Output is buffered, and sent whenever the solution has to wait
/// for input, so an interactive problem needs no flushing.
///
/// ```no_run
/// use judge_io::{Io, Result};
///
/// fn solve(io: &mut Io) -> Result<()> {
///     let count = io.read()?;
///     let numbers: Vec<i64> = io.vec(count)?;
///     io.print(numbers.iter().sum::<i64>())
/// }
///
/// fn main() {
///     Io::run(solve);
/// }
/// ```
pub struct Io<'a> {
    input: &'a mut dyn Read,
    output: Box<dyn Write + 'a>,
    /// The latest piece of the input. It never ends within a word.
    text: String,
    /// What has arrived of the word after `text`.
    pending: Vec<u8>,
    /// `start..at` is what was last read of `text`.
    start: usize,
    at: usize,
    /// The line of `start`.
    line: usize,
    /// How many characters came before `text` on its first line.
    indent: usize,
    /// Whether a line has been read as it is. It may have been empty, and so have moved nothing.
    had_line: bool,
    /// Whether the last call looked past the white space at `at`.
    looks_ahead: bool,
}

impl<'a> Io<'a> {
    /// Runs `solve` on standard input and output. It may leave input unread.
    ///
    /// Bad input gets one line on standard error, and exit code 1.
    pub fn run(solve: impl FnOnce(&mut Io) -> Result<()>) {
        Io::run_on(io::stdin(), io::stdout(), solve)
    }

    /// As [`Io::run`], on other streams, such as named files.
    pub fn run_on(
        mut input: impl Read,
        output: impl Write + Send + 'static,
        solve: impl FnOnce(&mut Io) -> Result<()>,
    ) {
        *buffer() = Some(BufWriter::with_capacity(CAPACITY, Box::new(output)));
        let end = solve(&mut Io::of(&mut input, Box::new(Shared))).and(Shared.flush());
        *buffer() = None;
        match end {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                eprintln!("error: {error}");
                std::process::exit(1)
            }
            _ => {}
        }
    }

    /// Reads and prints in memory, as for a test. Its buffer is its own, and is sent when it is dropped.
    pub fn new(input: &'a mut dyn Read, output: &'a mut dyn Write) -> Io<'a> {
        Io::of(input, Box::new(BufWriter::new(output)))
    }

    fn of(input: &'a mut dyn Read, output: Box<dyn Write + 'a>) -> Io<'a> {
        Io {
            input,
            output,
            text: String::new(),
            pending: Vec::new(),
            start: 0,
            at: 0,
            line: 1,
            indent: 0,
            had_line: false,
            looks_ahead: false,
        }
    }

    /// The next [`Value`].
    pub fn read<T: Value>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// The next word, as any type that has `FromStr`.
    pub fn parse<T: FromStr>(&mut self) -> Result<T> {
        self.parse_as("a word that parses")
    }

    /// The next `count` values.
    pub fn vec<T: Value>(&mut self, count: usize) -> Result<Vec<T>> {
        // A wrong count must end in a message, not in a failed allocation.
        let mut values = Vec::with_capacity(count.min(1 << 20));
        for _ in 0..count {
            values.push(T::read(self)?);
        }
        Ok(values)
    }

    /// The next `count` indices, which the input counts from 1, counted from 0.
    pub fn indices(&mut self, count: usize) -> Result<Vec<usize>> {
        Ok(self.vec(count)?.into_iter().map(|Usize1(index)| index).collect())
    }

    /// `rows` rows of `columns` values.
    pub fn matrix<T: Value>(&mut self, rows: usize, columns: usize) -> Result<Vec<Vec<T>>> {
        (0..rows).map(|_| self.vec(columns)).collect()
    }

    /// `rows` lines of `columns` ASCII symbols. Blank lines and white space do not count.
    pub fn grid(&mut self, rows: usize, columns: usize) -> Result<Vec<Vec<u8>>> {
        let read_row = |_| {
            let mut row = self.skip_line()?.as_bytes().to_vec();
            row.retain(|byte| !byte.is_ascii_whitespace());
            if row.len() != columns || !row.is_ascii() {
                return Err(self.expected(&format!("a row of {columns} ASCII symbols")));
            }
            Ok(row)
        };
        (0..rows).map(read_row).collect()
    }

    /// The next line that is not blank, or what is left of this one, without white space around it.
    pub fn line(&mut self) -> Result<String> {
        self.skip_line()?;
        self.taken("a line").map(String::from)
    }

    /// The next line as it is, even if it is blank or indented, without its line break. If more than
    /// white space is left of the line that was last read from, it is that rest.
    pub fn raw_line(&mut self) -> Result<String> {
        let is_within_line = self.had_line || self.at > 0;
        self.start = self.at;
        self.had_line = true;
        self.looks_ahead = false;
        if self.skip_to_break()?.trim().is_empty() && is_within_line {
            let line_break = usize::from(self.at < self.text.len());
            self.at += line_break;
            self.line += line_break;
            self.start = self.at;
            self.skip_to_break()?;
        }
        if self.start == self.at && self.at < self.text.len() {
            return Ok(String::new());
        }
        self.taken("a line").map(|line| line.trim_end_matches('\r').into())
    }

    /// Whether only white space is left. It waits for input to tell.
    pub fn is_at_end(&mut self) -> Result<bool> {
        self.looks_ahead = true;
        while self.next_word() == self.text.len() {
            if !self.refill()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The error that says what was expected in place of what was last read, or was looked at.
    /// It shows the first 100 characters of that, with the invisible ones escaped.
    pub fn expected(&self, what: &str) -> Error {
        let place = if self.looks_ahead { self.next_word() } else { self.start };
        let line = self.line + self.text[self.start..place].matches('\n').count();
        let column = self.indent_of(place) + 1;
        let word = self.text[place..].split_ascii_whitespace().next().unwrap_or("");
        let text = if self.looks_ahead { word } else { &self.text[place..self.at] };
        let mut found = format!("found {:?}", format!("{text:.100}"));
        if place == self.text.len() {
            found = "the input ends".into();
        }
        Error::other(format!("line {line}, column {column}: expected {what}, but {found}"))
    }

    /// Prints a value on a line.
    pub fn print(&mut self, value: impl Display) -> Result<()> {
        writeln!(self.output, "{value}")
    }

    /// Prints values on one line, with spaces between them.
    pub fn print_list(&mut self, values: impl IntoIterator<Item = impl Display>) -> Result<()> {
        for (i, value) in values.into_iter().enumerate() {
            self.output.write_all(if i == 0 { b"" } else { b" " })?;
            write!(self.output, "{value}")?;
        }
        writeln!(self.output)
    }

    /// What `write!(io, ..)` and `writeln!(io, ..)` call.
    pub fn write_fmt(&mut self, text: Arguments) -> Result<()> {
        self.output.write_fmt(text)?;
        // Standard output itself holds back a line that has no end yet.
        if CAPACITY == 0 {
            _ = Shared.flush();
        }
        Ok(())
    }

    /// Sends what has been printed now.
    pub fn flush(&mut self) -> Result<()> {
        self.output.flush()
    }

    /// Leaves all but plain integers of up to 18 digits to `parse`, which is slower.
    #[inline(always)]
    pub(crate) fn integer<T: FromStr + TryFrom<i64>>(&mut self, what: &str) -> Result<T> {
        self.skip_space()?;
        let rest = &self.text.as_bytes()[self.at..];
        let plain = match rest {
            [digit @ b'0'..=b'9', b' ' | b'\n', ..] => Some((1, i64::from(digit - b'0'))),
            [b'-', b'1'..=b'9', ..] => natural(&rest[1..]).map(|(length, n)| (length + 1, -n)),
            _ => natural(rest),
        };
        let Some((length, Ok(value))) = plain.map(|(length, n)| (length, T::try_from(n))) else {
            return self.parse_as(what);
        };
        self.at += length;
        Ok(value)
    }

    pub(crate) fn parse_as<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.skip_word()?;
        self.text[self.start..self.at].parse().map_err(|_| self.expected(what))
    }

    pub(crate) fn word(&mut self) -> Result<String> {
        self.skip_word()?;
        self.taken("a word").map(String::from)
    }

    pub(crate) fn character(&mut self) -> Result<char> {
        self.skip_space()?;
        let next = self.text[self.at..].chars().next();
        self.at += next.map_or(0, char::len_utf8);
        self.taken("a character").map(|_| next.unwrap_or_default())
    }

    /// What was last read, as text.
    fn taken(&self, what: &str) -> Result<&str> {
        match &self.text[self.start..self.at] {
            "" => Err(self.expected(what)),
            text if text.contains(char::REPLACEMENT_CHARACTER) => Err(self.expected("UTF-8 text")),
            text => Ok(text),
        }
    }

    fn skip_line(&mut self) -> Result<&str> {
        self.skip_space()?;
        let length = self.skip_to_break()?.trim_end().len();
        self.at = self.start + length;
        Ok(&self.text[self.start..self.at])
    }

    /// Moves to the end of the line, and returns the text from `start` to there.
    fn skip_to_break(&mut self) -> Result<&str> {
        loop {
            self.at += self.text[self.at..].split('\n').next().map_or(0, str::len);
            if self.at < self.text.len() || !self.refill()? {
                return Ok(&self.text[self.start..self.at]);
            }
        }
    }

    /// Where the white space at `at` ends.
    fn next_word(&self) -> usize {
        self.at + self.text[self.at..].bytes().take_while(u8::is_ascii_whitespace).count()
    }

    fn skip_word(&mut self) -> Result<()> {
        self.skip_space()?;
        self.at += self.text[self.at..].bytes().take_while(|it| !it.is_ascii_whitespace()).count();
        Ok(())
    }

    #[inline]
    fn skip_space(&mut self) -> Result<()> {
        self.looks_ahead = false;
        loop {
            let bytes = self.text.as_bytes();
            let mut at = self.at;
            let mut line = self.line;
            while bytes.get(at).is_some_and(u8::is_ascii_whitespace) {
                line += usize::from(bytes[at] == b'\n');
                at += 1;
            }
            self.start = at;
            self.at = at;
            self.line = line;
            if at < bytes.len() || !self.refill()? {
                return Ok(());
            }
        }
    }

    /// Drops the text before `start`, and adds the whole words that have arrived, or waits for
    /// one. False at the end of the input. Bytes that are not UTF-8 are an error only once they
    /// are read.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        self.flush()?;
        let mut bytes = std::mem::take(&mut self.pending);
        loop {
            let old = bytes.len();
            bytes.resize(old + (1 << 14), 0);
            let new = self.input.read(&mut bytes[old..])?;
            bytes.truncate(old + new);
            match bytes[old..].iter().rposition(u8::is_ascii_whitespace) {
                Some(space) => self.pending = bytes.split_off(old + space + 1),
                None if new > 0 => continue,
                None if old == 0 => return Ok(false),
                None => {}
            }
            break;
        }
        let mut piece = String::from_utf8_lossy(&bytes);
        if !piece.is_ascii() {
            piece = piece.replace('\u{feff}', "").replace('\u{a0}', " ").into();
        }
        self.indent = self.indent_of(self.start);
        self.text.drain(..self.start);
        self.at -= self.start;
        self.start = 0;
        self.text += &piece;
        Ok(true)
    }

    fn indent_of(&self, place: usize) -> usize {
        match self.text[..place].rsplit_once('\n') {
            Some((_, line)) => line.chars().count(),
            None => self.indent + self.text[..place].chars().count(),
        }
    }
}
