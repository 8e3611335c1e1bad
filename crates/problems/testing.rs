//! What the problems' tests share. Each includes this file beside its solution and its reference.

use judge_io::Solver;

/// Every 3x3 board of `symbols`, as three lines.
pub fn all_boards(symbols: &str) -> impl Iterator<Item = String> + '_ {
    (0..symbols.len().pow(9)).map(move |number| {
        let cell = |i| &symbols[number / symbols.len().pow(i) % symbols.len()..][..1];
        let row = |start| [cell(start), cell(start + 1), cell(start + 2), "\n"].concat();
        [0, 3, 6].map(row).concat()
    })
}

/// What the solution prints: its answer, or its message about bad input.
pub fn outcome(solve: Solver, input: &str) -> String {
    judge_io::answer(input.as_bytes(), solve).unwrap_or_else(|error| error.to_string())
}

/// Checks random mixtures of the ways in which people save and type a file. A `loose` input may
/// also have blank lines between its rows and white space between its cells.
pub fn check_respellings(solve: Solver, input: &str, loose: bool, rng: &mut fastrand::Rng) {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let newline = pick(&["\n", "\r\n"]);
    let mut text = [pick(&["", "\u{feff}"]), pick(&["", "\n", " \r\n\n"])].concat();
    for line in input.lines() {
        for symbol in line.chars() {
            text.push(symbol);
            if loose && !symbol.is_ascii_digit() {
                text += pick(&["", " ", "\t", "\u{a0}"]);
            }
        }
        text += pick(&["", " ", "\t ", "\u{a0}"]);
        text += newline;
        if loose {
            text += pick(&["", newline]);
        }
    }
    let expected = judge_io::answer(input.as_bytes(), solve).unwrap();
    for text in [&text, text.trim_end(), &text.to_lowercase(), &(text.clone() + "\n \n")] {
        assert_eq!(outcome(solve, text), expected, "{text:?}");
    }
}

/// Checks that a damaged input gets an answer or one located line, and never a panic.
pub fn check_damage(solve: Solver, input: &str, rng: &mut fastrand::Rng) {
    let mut bytes = input.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            2 => bytes.insert(at, b"\n\r |X9"[rng.usize(..6)]),
            _ => drop(bytes.splice(at..at, rng.char(..).to_string().into_bytes())),
        }
    }
    if let Err(error) = judge_io::answer(&bytes, solve) {
        let message = error.to_string();
        assert!(message.starts_with("line ") && !message.contains('\n'), "{message}");
    }
}

/// Checks what the real program prints for each sample.
pub fn check_samples(program: &str) {
    let files = std::fs::read_dir("samples").unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ext| ext == "in")).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        let stdin = std::fs::File::open(&input).unwrap();
        let output = std::process::Command::new(program).stdin(stdin).output().unwrap();
        assert_eq!(output.stdout, std::fs::read(input.with_extension("out")).unwrap(), "{input:?}");
    }
}
