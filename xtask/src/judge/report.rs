//! A verdict as the user reads it.

use super::cases::Missing;
use super::compare::{Difference, Line};
use super::run::OUTPUT_LIMIT;
use super::{Judgement, Verdict};
use crate::terminal::{BAD, GOOD, plain};

const SHORT_LINES: usize = 20;
const SHORT_WIDTH: usize = 100;

/// One line, and for a failure the details under it.
pub fn print_case(name: &str, input: &[u8], Judgement { verdict, run }: &Judgement) -> String {
    let (code, details) = match verdict {
        Verdict::Accepted => ("AC", String::new()),
        Verdict::WrongAnswer(difference) => ("WA", describe(difference)),
        Verdict::RuntimeError(description) => ("RE", format!("\n    {description}")),
        Verdict::TimeLimit => ("TLE", String::new()),
        Verdict::MemoryLimit => ("MLE", String::new()),
    };
    let passed = matches!(verdict, Verdict::Accepted);
    let style = if passed { GOOD } else { BAD };
    let memory = run
        .usage
        .memory
        .map_or(String::new(), |bytes| format!("  {:6.1} MB", bytes as f64 / f64::from(1 << 20)));
    let line =
        format!("{style}{code:<3}{style:#}  {name}  {:5} ms{memory}", run.usage.time.as_millis());
    if passed {
        return line;
    }
    let is_short = input.len() <= SHORT_LINES * SHORT_WIDTH
        && input.split(|&byte| byte == b'\n').count() <= SHORT_LINES + 1;
    let input = if is_short {
        excerpt("input", input)
    } else {
        format!("\n    input: {} bytes, not shown", input.len())
    };
    format!("{line}{input}{details}{}", excerpt("stderr", &run.stderr))
}

pub fn print_incomplete(name: &str, missing: Missing) -> String {
    let extension = match missing {
        Missing::Input => "in",
        Missing::Answer => "out",
    };
    format!("{BAD}??{BAD:#}   {name}  not run: there is no {}.{extension}", name.trim_end())
}

fn describe(difference: &Difference) -> String {
    match difference {
        Difference::Flood => format!("\n    stopped after {} MB of output", OUTPUT_LIMIT >> 20),
        Difference::Rejected(message) if message.is_empty() => {
            "\n    the checker rejects the output".into()
        }
        Difference::Rejected(message) => excerpt("checker", message),
        Difference::Token { expected, found, position } => {
            let show = |line: &Option<Line>| match line {
                Some((number, text)) => format!("line {number}: {}", around(text, *position)),
                None => "the end of the output".into(),
            };
            format!("\n    expected {}\n    found    {}", show(expected), show(found))
        }
    }
}

/// The line, or in a long one the part around a token.
fn around(line: &[u8], position: usize) -> String {
    let line = String::from_utf8_lossy(line);
    if line.len() <= SHORT_WIDTH || position < 3 {
        return clipped(line.trim_end());
    }
    let tokens: Vec<&str> =
        line.split_ascii_whitespace().skip(position).take(SHORT_WIDTH).collect();
    format!("(from token {}) {}", position + 1, clipped(&tokens.join(" ")))
}

fn clipped(line: &str) -> String {
    match line.char_indices().nth(SHORT_WIDTH) {
        Some((end, _)) => plain(&line[..end]) + "...",
        None => plain(line),
    }
}

/// The last lines of a text under a label, or nothing if it is empty.
pub fn excerpt(label: &str, text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let lines: Vec<&str> = text.trim_end().trim_start_matches('\n').lines().collect();
    let skipped = lines.len().saturating_sub(SHORT_LINES);
    let body: String =
        lines[skipped..].iter().map(|line| format!("\n      {}", clipped(line))).collect();
    match (lines.len(), skipped) {
        (0, _) => String::new(),
        (_, 0) => format!("\n    {label}:{body}"),
        _ => format!("\n    {label}, last lines:{body}"),
    }
}
