//! A program's text, cut to what a report has room for.

use ninebit_workspace::terminal::plain;

pub const SHORT_LINES: usize = 20;
pub const SHORT_WIDTH: usize = 100;

pub fn clipped(line: &str) -> String {
    clipped_to(line, SHORT_WIDTH)
}

fn clipped_to(line: &str, width: usize) -> String {
    match line.char_indices().nth(width) {
        Some((end, _)) => plain(&line[..end]) + "...",
        None => plain(line),
    }
}

/// The last lines of a text under a label, or nothing if it is empty.
pub fn excerpt(label: &str, text: &[u8], most: usize) -> String {
    let text = String::from_utf8_lossy(text);
    let lines: Vec<&str> = text.trim_end().trim_start_matches('\n').lines().collect();
    let skipped = lines.len().saturating_sub(most);
    let line = |line: &&str| format!("\n      {}", clipped_to(line, most.max(2 * SHORT_WIDTH)));
    let body: String = lines[skipped..].iter().map(line).collect();
    match (lines.len(), skipped) {
        (0, _) => String::new(),
        (_, 0) => format!("\n    {label}:{body}"),
        _ => format!("\n    {label}, last lines:{body}"),
    }
}
