use judge_io::{answer, Input, Result, Solver};

fn outcome(input: &[u8], solve: Solver) -> String {
    answer(input, solve).unwrap_or_else(|error| error.to_string())
}

fn mixed(input: &mut Input) -> Result<String> {
    let count = input.count(3)?;
    let numbers: Vec<i8> = input.numbers(count)?;
    let word = input.word()?;
    let line = input.line()?;
    let [row] = input.grid::<1, 2>("AB")?;
    Ok(format!("{numbers:?} {word} {line:?} {}", row.escape_ascii()))
}

#[test]
fn reads_numbers_words_lines_and_grids() {
    for input in
        ["2\n-5 7\nné\ntwo  words\nAB\n", "\u{feff}\r\n 2 -5\t7 né \r\n\r\n two  words \r\n a\tb"]
    {
        assert_eq!(outcome(input.as_bytes(), mixed), r#"[-5, 7] né "two  words" AB"#);
    }
}

#[test]
fn errors_give_the_line_the_column_and_what_was_expected() {
    for (input, message) in [
        (&b""[..], "line 1, column 1: expected a count of at most 3"),
        (b"\xEF\xBB\xBF 4", "line 1, column 2: expected a count of at most 3"),
        (b"2\n1 128", "line 2, column 3: expected a number (i8)"),
        (b"1 1\n", "line 2, column 1: expected a word"),
        (b"1 1 \xC3\xA9", "line 1, column 6: expected a line"),
        (b"1 1 w l\nA\nB", "line 2, column 2: expected one of `AB`"),
        (b"1 1 w l\nABA", "line 2, column 3: expected the end of the row"),
        (b"1 1 w l\nAB\n\n AB", "line 4, column 2: expected the end of the input"),
        (b"1\n\xC3\xA9\xFF", "line 2, column 2: expected UTF-8 text"),
    ] {
        assert_eq!(outcome(input, mixed), message);
    }
}

#[test]
fn a_symbol_as_given_wins_and_only_then_the_other_case() {
    for symbols in ["xo.", "XO.", "Kk", "kK", "Xo", "@[", "`{"] {
        for byte in (b'!'..=b'~').map(char::from) {
            let spellings = [byte, byte.to_ascii_uppercase(), byte.to_ascii_lowercase()];
            let expected = match spellings.into_iter().find(|&c| symbols.contains(c)) {
                Some(symbol) => symbol.to_string(),
                None => format!("line 2, column 1: expected one of `{symbols}`"),
            };
            let read: Solver = |input| {
                let symbols = input.word()?;
                Ok(char::from(input.grid::<1, 1>(symbols)?[0][0]).into())
            };
            assert_eq!(outcome(format!("{symbols}\n{byte}").as_bytes(), read), expected);
        }
    }
}

#[test]
fn raw_lines_keep_their_indentation_and_run_past_the_end() {
    let lines: Solver = |input| Ok(format!("{:?}", [(); 4].map(|()| input.raw_line())));
    assert_eq!(outcome(b" a \r\n\nb", lines), r#"[(0, " a"), (5, ""), (6, "b"), (7, "")]"#);
}

#[test]
fn the_limit_is_64_mib() {
    let mut input = vec![b'x'; 64 << 20];
    let length: Solver = |input| Ok(input.raw_line().1.len().to_string());
    assert_eq!(outcome(&input, length), "67108864");
    input.push(b'x');
    assert_eq!(outcome(&input, length), "line 1, column 67108865: expected at most 64 MiB");
}

#[test]
fn no_bytes_cause_a_panic() {
    let pieces = ["1", "2", " ", "\n", "\r", "A", "b", "é", "\u{feff}", "\u{2003}", "-", "\0"];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..100_000 {
        let mut input = b"1 1 w l\nAB"[..rng.usize(..=10)].to_vec();
        for _ in 0..rng.usize(..8) {
            input.extend(rng.choice(pieces).unwrap().bytes().take(rng.usize(1..9)));
        }
        let text = outcome(&input, mixed);
        assert!(text.starts_with('[') || text.starts_with("line "), "{text}");
    }
}
