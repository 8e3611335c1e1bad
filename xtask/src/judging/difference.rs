//! How an output differs from its answer, as the user reads it.

use super::excerpt::{SHORT_LINES, SHORT_WIDTH, clipped};
use local_judge::{Comparison, Judgement, Mismatch, Tail, Token};

const SPELLED_WIDTH: usize = 40;

/// The answer and the output in full, with a mark on each line that differs. It is `None` if either
/// is long, or if both are one line, which [`first_difference`] shows anyway.
pub fn whole(judgement: &Judgement, comparison: Comparison) -> Option<String> {
    let Judgement { output, answer, .. } = judgement;
    let found = short_lines(output)?;
    let expected = short_lines(answer)?;
    if found.len().max(expected.len()) <= 1 {
        return None;
    }
    let [wrong, missed] = comparison.differing_lines(&output.bytes, &answer.bytes);
    let mut text = String::new();
    for (label, lines, marked) in [("answer", expected, missed), ("output", found, wrong)] {
        text += &format!("{label}:{}\n    ", if lines.is_empty() { " none" } else { "" });
        for (number, line) in (1..).zip(lines) {
            let mark = if marked.contains(&number) { '>' } else { ' ' };
            text += &format!("{mark} {}\n    ", clipped(&line));
        }
    }
    Some(text)
}

fn short_lines(tail: &Tail) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(tail.bytes.trim_ascii_end());
    let lines = Vec::from_iter(text.lines().map(String::from));
    let is_short = tail.size == tail.bytes.len() as u64
        && lines.len() <= SHORT_LINES
        && lines.iter().all(|line| line.chars().count() <= SHORT_WIDTH);
    is_short.then_some(lines)
}

pub fn first_difference(Mismatch { expected, found, .. }: &Mismatch) -> String {
    let [expected_line, found_line] = [expected, found].map(|token| match token {
        Some(token) => format!("line {}: {}", token.line_number, around(token)),
        None => "the end of the output".into(),
    });
    let mut text = format!("expected {expected_line}\n    found    {found_line}");
    let tokens = [expected, found].map(|token| token.as_ref().map_or(&[][..], |it| &it.text));
    // Two tokens can look alike: one has an invisible character or one of another script, or they
    // differ only far in. They are then also spelled out with escapes.
    let is_plain = |token: &&[u8]| token.iter().all(u8::is_ascii_graphic);
    let common = tokens[0].iter().zip(tokens[1]).take_while(|(a, b)| a == b).count();
    if !tokens.iter().all(is_plain) || common >= SHORT_WIDTH / 2 {
        let [expected, found] = tokens.map(|token| spelled(token, common));
        text += &format!("\n    exactly, expected {expected} and found {found}");
    }
    text
}

/// The part of a token around a byte, in ASCII.
fn spelled(token: &[u8], at: usize) -> String {
    let is_char_start = |index: &usize| token[*index] & 0xC0 != 0x80;
    let start = (0..at.saturating_sub(SPELLED_WIDTH / 2)).rfind(is_char_start).unwrap_or(0);
    let chunks = token[start..].utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|c| c.escape_default().to_string());
        valid.chain([chunk.invalid().escape_ascii().to_string()])
    });
    let text: String = chunks.take(SPELLED_WIDTH).collect();
    if start == 0 { format!("\"{text}\"") } else { format!("\"{text}\" (from byte {})", start + 1) }
}

/// The token's line, or in a long one the part from the token on.
fn around(token: &Token) -> String {
    let line = String::from_utf8_lossy(&token.line);
    if line.len() <= SHORT_WIDTH || token.position < 3 {
        return clipped(line.trim_end());
    }
    let tokens = line.split_ascii_whitespace().skip(token.position).take(SHORT_WIDTH);
    format!("(from token {}) {}", token.position + 1, clipped(&Vec::from_iter(tokens).join(" ")))
}
