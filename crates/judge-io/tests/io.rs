//! `Io` on streams in memory, which arrive in pieces of every size.

use judge_io::{Io, Result, Usize1, Value};
use std::cell::RefCell;
use std::fmt::Debug;
use std::io::{Read, Write};
use std::str::FromStr;

struct Pieces<'a> {
    rest: &'a [u8],
    size: usize,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        (&mut self.rest).take(self.size as u64).read(buffer)
    }
}

/// What `solve` prints, and then its error. That must not depend on how the input arrives.
fn outcome(input: impl AsRef<[u8]>, solve: impl Fn(&mut Io) -> Result<()>) -> String {
    let [whole, in_pieces @ ..] = [usize::MAX, 1, 2, 3, 7, 20].map(|size| {
        let mut input = Pieces { rest: input.as_ref(), size };
        let mut output = Vec::new();
        let error = solve(&mut Io::new(&mut input, &mut output)).err();
        String::from_utf8(output).unwrap() + &error.map_or(String::new(), |e| e.to_string())
    });
    in_pieces.iter().for_each(|outcome| assert_eq!(outcome, &whole));
    whole
}

fn show<T: Value + Debug>(io: &mut Io) -> Result<()> {
    let value: T = io.read()?;
    write!(io, "{value:?}")
}

fn everything(io: &mut Io) -> Result<()> {
    let (rows, columns) = io.read()?;
    let grid = io.grid(rows, columns)?;
    io.print_list(grid.iter().map(|row| row.escape_ascii()))?;
    let matrix: Vec<Vec<i8>> = io.matrix(rows, columns)?;
    let order = io.indices(rows)?;
    let (Usize1(u), letters, word): (_, [char; 2], Vec<u8>) = io.read()?;
    let (real, name): (f64, String) = io.read()?;
    let line = io.line()?;
    writeln!(io, "{matrix:?} {order:?} {u} {letters:?} {word:?} {real} {name} {line:?}")
}

const CLEAN: &str = "2 2\n#.\nxX\n1 -2\n30 4\n2 1\n7 aé AB\n0.5 né\ntwo  words\n";

#[test]
fn reads_every_kind_of_value_however_the_file_was_saved() {
    let expected = "#. xX\n[[1, -2], [30, 4]] [1, 0] 6 ['a', 'é'] [65, 66] 0.5 né \"two  words\"\n";
    for input in [
        CLEAN,
        CLEAN.trim_end(),
        &format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        &CLEAN.replace('\n', " \t\n\n "),
        &CLEAN.replace(' ', "\u{a0}"),
        &CLEAN.replace("#.", "# .").replace("aé", "a é"),
    ] {
        assert_eq!(outcome(input, everything), expected, "{input:?}");
    }
}

#[test]
fn a_word_is_read_as_its_characters() {
    assert_eq!(outcome(" né#\r\nx", show::<Vec<char>>), "['n', 'é', '#']");
}

#[test]
fn unread_input_is_ignored_even_if_it_is_bad_or_endless() {
    assert_eq!(outcome(b"\xEF\xBB\xBF1 x\xFF\n2", show::<u8>), "1");
    let mut endless = b"5".chain(std::io::repeat(b'\n'));
    let mut output = Vec::new();
    show::<u8>(&mut Io::new(&mut endless, &mut output)).unwrap();
    assert_eq!(output, b"5");
}

#[test]
fn errors_give_the_line_the_column_and_what_was_expected() {
    for (good, bad, message) in [
        (CLEAN, "", "line 1, column 1: expected a number (usize), but the input ends"),
        (
            CLEAN,
            "1 9999999999999",
            "line 1, column 16: expected a row of 9999999999999 ASCII symbols, but the input ends",
        ),
        ("2 2", "\u{feff}2 -2", "line 1, column 3: expected a number (usize), but found \"-2\""),
        ("xX", " x", "line 3, column 2: expected a row of 2 ASCII symbols, but found \"x\""),
        ("xX", "x X x", "line 3, column 1: expected a row of 2 ASCII symbols, but found \"x X x\""),
        ("xX", "é", "line 3, column 1: expected a row of 2 ASCII symbols, but found \"é\""),
        ("30 4", "30 128", "line 5, column 4: expected a number (i8), but found \"128\""),
        ("2 1", "2 0", "line 6, column 3: expected an index of at least 1, but found \"0\""),
        (
            "aé AB\n0.5 né\ntwo  words\n",
            "a",
            "line 7, column 4: expected a character, but the input ends",
        ),
        ("AB\n0.5", "AB 0,5", "line 7, column 9: expected a number (f64), but found \"0,5\""),
        ("né\ntwo  words\n", "", "line 8, column 5: expected a word, but the input ends"),
        ("two  words", " ", "line 10, column 1: expected a line, but the input ends"),
    ] {
        let outcome = outcome(CLEAN.replace(good, bad), everything);
        assert_eq!(outcome.lines().last(), Some(message));
    }
    assert_eq!(
        outcome(b"\n n\xE9", show::<String>),
        "line 2, column 2: expected UTF-8 text, but found \"n\u{fffd}\""
    );
    assert_eq!(
        outcome("1 x y", show::<[u8; 3]>),
        "line 1, column 3: expected a number (u8), but found \"x\""
    );
    let too_many = |io: &mut Io| io.vec::<u64>(usize::MAX).map(drop);
    assert_eq!(
        outcome("1 2", too_many),
        "line 1, column 4: expected a number (u64), but the input ends"
    );
    let own = |io: &mut Io| io.read::<[u8; 2]>().and(Err(io.expected("an even number")));
    assert_eq!(
        outcome("2\n  13 4", own),
        "line 2, column 3: expected an even number, but found \"13\""
    );
}

#[test]
fn an_error_shows_what_cannot_be_seen_and_no_more_than_a_line_holds() {
    let found =
        |input: &str| outcome(input, show::<u8>).split_once("but found ").unwrap().1.to_owned();
    assert_eq!(found("1\u{b}2 3"), r#""1\u{b}2""#);
    assert_eq!(found("1\u{3000}2"), r#""1\u{3000}2""#);
    assert_eq!(found("\u{1a}"), r#""\u{1a}""#);
    assert_eq!(found(&"é".repeat(500)), format!("\"{}\"", "é".repeat(100)));
}

#[test]
fn any_type_with_from_str_is_read() {
    let address = |io: &mut Io| {
        let address: std::net::Ipv4Addr = io.parse()?;
        io.print_list(address.octets())
    };
    assert_eq!(outcome(" 10.0.0.7\r\n", address), "10 0 0 7\n");
    let error = "line 1, column 1: expected a word that parses, but found \"10.0\"";
    assert_eq!(outcome("10.0 1", address), error);
}

#[test]
fn integers_are_what_std_parses() {
    fn check<T: Value + FromStr + Debug + PartialEq>(word: &str) {
        let text = format!("{word} 1234567890");
        let read = Io::new(&mut text.as_bytes(), &mut Vec::new()).read::<(T, u32)>().ok();
        assert_eq!(read, word.parse().ok().map(|number| (number, 1234567890)), "{word:?}");
    }
    let powers = (0..127).map(|i| 1 << i).chain((0..38).map(|i| 10_i128.pow(i)));
    let edges = powers.flat_map(|power| [power - 1, power, power + 1]);
    let mut words = Vec::from_iter(edges.chain(0..1000).map(|number| number.to_string()));
    let mut rng = fastrand::Rng::with_seed(3);
    for length in (1..=25).cycle().take(1000) {
        words.push((0..length).map(|_| rng.digit(10)).collect());
    }
    // Each character that is no white space, at each place of a number.
    for odd in ('\0'..='\u{100}').filter(|&c| !c.is_ascii_whitespace() && c != '\u{a0}') {
        words.extend((0..18).map(|place| format!("{}{odd}1", "9".repeat(place))));
    }
    for word in words.iter().flat_map(|word| ["", "-", "+"].map(|sign| format!("{sign}{word}"))) {
        check::<u8>(&word);
        check::<i32>(&word);
        check::<i64>(&word);
        check::<u64>(&word);
        check::<i128>(&word);
    }
}

#[test]
fn lines_and_words_may_be_longer_than_the_buffer() {
    let word = "é".repeat(70_000);
    let line = "ab ".repeat(50_000);
    let input = format!("{word} {line}\n{line}x");
    let mut input = input.as_bytes();
    let mut output = Vec::new();
    let mut io = Io::new(&mut input, &mut output);
    assert!(io.read::<String>().unwrap() == word && io.line().unwrap() == line.trim_end());
    assert!(io.vec::<String>(50_000).unwrap() == ["ab"; 50_000]);
    let error = io.read::<u8>().unwrap_err();
    assert_eq!(error.to_string(), "line 2, column 150001: expected a number (u8), but found \"x\"");
}

#[test]
fn reads_to_the_end_and_prints_lists() {
    let lists = |io: &mut Io| {
        while !io.is_at_end()? {
            let count: u8 = io.read()?;
            io.print_list(0..count)?;
        }
        io.print("done")
    };
    assert_eq!(outcome("3 0\n1\n\n", lists), "0 1 2\n\n0\ndone\n");
}

/// A judge that answers each guess at 617, and fails the test where a real one would wait for ever.
struct Guesses<'a>(&'a RefCell<Vec<u8>>);

impl Write for Guesses<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.0.borrow_mut().write(bytes)
    }
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Read for Guesses<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let sent = String::from_utf8(self.0.take()).unwrap();
        let guess: u32 = sent.strip_suffix('\n').expect("a guess was sent").parse().unwrap();
        (if 617 < guess { "<\n" } else { ">=\r\n" }).as_bytes().read(buffer)
    }
}

#[test]
fn output_is_sent_before_each_wait_and_no_input_is_awaited_early() {
    let sent = RefCell::default();
    let mut input = Guesses(&sent);
    let mut output = Guesses(&sent);
    let mut io = Io::new(&mut input, &mut output);
    let mut found = 0;
    for bit in (0..10).rev() {
        io.print(found + (1 << bit)).unwrap();
        assert!(sent.borrow().is_empty(), "output is buffered");
        let reply = if bit % 2 == 0 { io.line() } else { io.read() };
        found += u32::from(reply.unwrap() == ">=") << bit;
    }
    assert_eq!(found, 617);
}

#[test]
fn no_bytes_cause_a_panic() {
    let pieces = ["1", "2", " ", "\n", "\r", "é", "\u{feff}", "\u{2003}", "\u{a0}", "-", "\0"];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut input = CLEAN.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..input.len());
            input.splice(at..=at, rng.choice(pieces).unwrap().bytes().take(rng.usize(1..5)));
        }
        let text = outcome(&input, everything);
        assert!(
            text.ends_with("\"\n") || text.lines().last().unwrap().starts_with("line "),
            "{text}"
        );
    }
}

#[test]
fn a_raw_line_may_be_blank_or_indented() {
    let lines = |io: &mut Io| -> Result<()> {
        loop {
            let line = io.raw_line()?;
            write!(io, "{line:?} ")?;
        }
    };
    let after_a_number = |io: &mut Io| io.read::<u8>().and_then(|_| lines(io));
    let end =
        |line, column| format!("line {line}, column {column}: expected a line, but the input ends");
    for text in ["0\n\n2\n", "0 \r\n\r\n2\r\n"] {
        assert_eq!(outcome(text, after_a_number), format!(r#""" "2" {}"#, end(4, 1)));
    }
    assert_eq!(outcome("0 a \n\tb", after_a_number), format!(r#"" a " "\tb" {}"#, end(2, 3)));
    assert_eq!(outcome("0  ", after_a_number), end(1, 4));

    // Against `str::lines`, on every short text.
    for code in 0..3usize.pow(7) {
        let text = String::from_iter((0..7).map(|at| [' ', 'a', '\n'][code / 3usize.pow(at) % 3]));
        let expected = String::from_iter(text.lines().map(|line| format!("{line:?} ")));
        assert_eq!(outcome(&text, |io| lines(io).or(Ok(()))), expected, "{text:?}");
    }
}

#[test]
fn asking_for_the_end_loses_no_blank_line_and_places_an_error() {
    let lines = |io: &mut Io| {
        while !io.is_at_end()? {
            let line = io.raw_line()?;
            write!(io, "{line:?}")?;
        }
        Ok(())
    };
    assert_eq!(outcome("\n a\n\n\tb\n\n", lines), r#"""" a""""\tb""#);
    let nothing_more = |io: &mut Io| {
        io.read::<u8>()?;
        if io.is_at_end()? {
            Ok(())
        } else {
            Err(io.expected("the end"))
        }
    };
    assert_eq!(
        outcome("1\n\n  2", nothing_more),
        "line 3, column 3: expected the end, but found \"2\""
    );
}
