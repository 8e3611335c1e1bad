//! Indents the libraries by tabs, and drops the blank lines that deletions left.
//!
//! Line breaks stay where their authors put them, and the solution keeps its layout. Each licence
//! notice stays once; the other comments of a published crate go. No token changes here.

use crate::link::LinkedText;
use ninebit_program::{Files, Program, Result};
use ninebit_syntax::{Edits, Kind, Source, Span, Token, code_lines, is_notice};
use std::collections::HashSet;

/// The operators that can start an expression or a pattern. After a `}`, one of these begins a new
/// statement or match arm, and does not continue the last.
const PREFIXES: [&str; 9] = ["*", "&", "-", "!", "|", "<", "::", "..", "..="];

/// A line that does not start inside a literal.
struct Line<'a> {
    span: Span,
    /// The line's text, without the white space around it.
    content: &'a str,
    depth: usize,
}

pub fn format(program: &Program, text: &LinkedText, files: &Files) -> Result<LinkedText> {
    let source = &text.source;
    let lines = lines_of(text);
    let mut edits = Edits::default();
    let mut notices = HashSet::new();
    let mut previous = "{";
    let mut rest = &lines[..];
    while let [line, following @ ..] = rest {
        let start = line.span.start;
        let library = text.library_at(line.span.start);
        if let Some(library) = library
            && !is_comment(previous)
        {
            let is_published = program.crates[library].is_published();
            if let comment @ [.., last] = droppable_comment(rest, is_published, &mut notices) {
                edits.delete(start..last.span.end);
                rest = &rest[comment.len()..];
                continue;
            }
        }
        if !line.content.is_empty() {
            if library.is_some() {
                let indentation = start..start + source.indentation(start).len();
                edits.replace(indentation, "\t".repeat(line.depth));
            }
            previous = line.content;
        } else if let Some(next) = following.first()
            && (library.is_some() || is_next_to_an_edit(source, start))
        {
            // One blank line between two items stays, without its spaces.
            let is_spare =
                previous.ends_with('{') || next.content.starts_with('}') || next.content.is_empty();
            let end = if is_spare { line.span.end } else { line.span.end - 1 };
            edits.delete(start..end);
        }
        rest = following;
    }
    text.with_source(Source::join([source.edited(edits).trimmed(), Source::glue("\n")]), files)
}

fn lines_of(LinkedText { source, tokens, .. }: &LinkedText) -> Vec<Line<'_>> {
    let starts = code_lines(&source.text, tokens);
    let mut depths = vec![0; starts.len()];
    set_depths(tokens, &starts, 0, &mut depths);
    let ends = starts.iter().skip(1).copied().chain([source.text.len()]);
    let spans = starts.iter().zip(ends).map(|(&start, end)| start..end);
    spans
        .zip(depths)
        .map(|(span, depth)| Line { content: source.text[span.clone()].trim(), span, depth })
        .collect()
}

/// The lines of the comment that starts `lines`, if it is to be deleted, and otherwise none. A
/// licence notice is deleted if it is already in `notices`, and any other comment if the library is
/// published.
fn droppable_comment<'l, 'a>(
    lines: &'l [Line<'a>],
    is_published: bool,
    notices: &mut HashSet<Vec<&'a str>>,
) -> &'l [Line<'a>] {
    let comment =
        Vec::from_iter(lines.iter().map(|line| line.content).take_while(|it| is_comment(it)));
    let has_notice = comment.iter().any(|line| is_notice(line));
    let is_unwanted = if has_notice { !notices.insert(comment.clone()) } else { is_published };
    if is_unwanted && comment.iter().all(|line| is_plain_comment(line)) {
        &lines[..comment.len()]
    } else {
        &[]
    }
}

/// Whether something was deleted or added in the white space around an offset.
fn is_next_to_an_edit(source: &Source, offset: usize) -> bool {
    let last_before = source.text[..offset].trim_end().len().saturating_sub(1);
    !source.is_untouched(last_before..source.with_space(offset..offset).end + 1)
}

fn is_comment(line: &str) -> bool {
    line.starts_with("//")
}

/// Whether a line that starts with `//` can be deleted safely. A doc comment cannot, since a macro
/// may read it, nor a line with a `*/`, which may end a block comment that started above.
fn is_plain_comment(line: &str) -> bool {
    !(line.starts_with("///") || line.starts_with("//!") || line.contains("*/"))
}

/// Sets in `depths` how far each line of these tokens is indented. A line is one level deeper than
/// the line that opens its bracket, and one more if it continues an expression from the line
/// before. `starts` has the offset of each line.
fn set_depths(tokens: &[Token], starts: &[usize], depth: usize, depths: &mut [usize]) {
    let line_of = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
    let mut in_bounds = false;
    let mut in_generics = false;
    for (index, token) in tokens.iter().enumerate() {
        let line = line_of(token.span.start);
        if let Some(before) =
            tokens[..index].last().filter(|before| line_of(before.span.end - 1) < line)
        {
            let goes_on = match before.kind {
                Kind::Group if before.is("{") && PREFIXES.iter().any(|it| token.is(it)) => false,
                Kind::Group => token.kind == Kind::Punct,
                _ => !before.is(";") && !before.is(",") && !before.is("*"),
            };
            in_generics = (in_generics || before.is("<")) && !token.text.starts_with('>');
            let is_new = ["{", "where", "#", "$", "@", ">"].iter().any(|start| token.is(start));
            depths[line] = depth + usize::from((goes_on || in_bounds || in_generics) && !is_new);
        }
        in_bounds = token.is("where") || (in_bounds && !token.is("{") && !token.is(";"));
        in_generics &= !token.is("{") && !token.is(";");
        let last = line_of(token.span.end - 1);
        if token.kind == Kind::Group && line < last {
            let outer = depths[line];
            let closes_alone =
                token.children.last().is_none_or(|it| line_of(it.span.end - 1) < last);
            depths[line + 1..=last].fill(outer + 1);
            depths[last] = outer + usize::from(!closes_alone);
            set_depths(&token.children, starts, outer + 1, depths);
        }
    }
}

/// The lines as a comment. Nothing in them can end it, or make rustc reject it.
pub fn comment(lines: &[String]) -> Source {
    let changes_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain = |line: &String| line.replace(|c: char| c.is_control() || changes_direction(c), " ");
    let text =
        String::from_iter(lines.iter().map(|line| format!("// {}\n", plain(line).trim_end())));
    Source::glue(if text.is_empty() { text } else { text + "\n" })
}
