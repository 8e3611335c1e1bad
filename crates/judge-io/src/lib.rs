//! Reads a judge's input, and reports bad input with its line and column.
//!
//! ```
//! use judge_io::{Input, Result};
//!
//! fn solve(input: &mut Input) -> Result<String> {
//!     let count = input.number_in(1..=100)?;
//!     let numbers: Vec<i64> = input.numbers(count)?;
//!     Ok(format!("{}\n", numbers.iter().sum::<i64>()))
//! }
//!
//! // A solution's `main` is `judge_io::run(solve)`.
//! assert_eq!(judge_io::answer(b"2\n3 4\n", solve).unwrap(), "7\n");
//! let error = judge_io::answer(b"2\n3 x\n", solve).unwrap_err();
//! assert_eq!(error.to_string(), "line 2, column 3: expected a number (i64)");
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod input;

pub use input::Input;
use std::io::{self, Read, Write};
use std::process::ExitCode;

/// Bad input. The message says where it is and what was expected.
pub type Error = Box<dyn std::error::Error>;

/// What reading gives.
pub type Result<T> = std::result::Result<T, Error>;

/// Reads a whole input and returns the whole output.
pub type Solver = fn(&mut Input) -> Result<String>;

const INPUT_LIMIT: usize = 64 << 20;

/// Solves standard input, of at most 64 MiB, and prints the answer.
///
/// Bad input gets one line on standard error, nothing on standard output, and exit code 1.
pub fn run(solve: Solver) -> ExitCode {
    let print_answer = || -> Result<()> {
        let mut bytes = Vec::new();
        let mut stdin = io::stdin().take(INPUT_LIMIT as u64 + 1);
        stdin.read_to_end(&mut bytes)?;
        match io::stdout().write_all(answer(&bytes, solve)?.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    };
    print_answer().map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// What `solve` prints for an input. Only white space may follow what it reads.
pub fn answer(bytes: &[u8], solve: Solver) -> Result<String> {
    if bytes.len() > INPUT_LIMIT {
        return Err(expected(&bytes[..INPUT_LIMIT], "at most 64 MiB"));
    }
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let text = std::str::from_utf8(bytes)
        .map_err(|error| expected(&bytes[..error.valid_up_to()], "UTF-8 text"))?;
    let mut input = Input::new(text);
    let output = solve(&mut input)?;
    match input.skip_space() {
        at if at < text.len() => Err(input.expected(at, "the end of the input")),
        _ => Ok(output),
    }
}

/// The error at the place that follows `before`.
fn expected(before: &[u8], what: &str) -> Error {
    let before = String::from_utf8_lossy(before);
    let line = before.split('\n').count();
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!("line {line}, column {column}: expected {what}").into()
}
