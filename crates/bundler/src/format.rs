//! Stage 7: indents modules and closes the gaps that deletions left. All else keeps its layout.

use crate::error::Result;
use crate::files::Files;
use crate::source::{Edits, Source, line_starts};
use crate::syntax::{Kind, Token, flatten, walk};

const INDENT: usize = 4;

pub fn format(source: &Source, files: &Files) -> Result<Source> {
    let tokens = files.lex(source)?;
    let lines = code_lines(source, &tokens);
    let width = |line: usize| source.indentation(lines[line]).replace('\t', "    ").len() as isize;
    let line_at = |offset: usize| lines.partition_point(|&start| start <= offset) - 1;
    let mut shifts = vec![0; lines.len()];
    walk(&tokens, |spot| {
        let (Some(_), Some(last)) = (spot.module_name(), spot.token().children.last()) else {
            return;
        };
        let (open, close) = (line_at(spot.token().span.start), line_at(spot.token().span.end - 1));
        let body = open + 1..close + usize::from(line_at(last.span.end - 1) == close);
        let first_lines = spot.token().children.iter().map(|token| line_at(token.span.start));
        if let Some(least) = first_lines.filter(|line| body.contains(line)).map(width).min() {
            let deeper = width(open) + INDENT as isize - least;
            let shift = shifts[open]
                + if source.is_untouched(spot.token().span.clone()) { 0 } else { deeper };
            shifts[body].fill(shift);
        }
    });

    let mut edits = Edits::default();
    let content = |line: usize| {
        source.text[lines[line]..*lines.get(line + 1).unwrap_or(&source.text.len())].trim()
    };
    let mut previous = "{";
    for (line, &start) in lines.iter().enumerate() {
        if !content(line).is_empty() {
            if shifts[line] != 0 {
                let spaces = " ".repeat((width(line) + shifts[line]).max(0) as usize);
                edits.replace(start..start + source.indentation(start).len(), spaces);
            }
        } else if let Some(&next) = lines.get(line + 1) {
            let is_gap = previous.is_empty()
                || previous.ends_with('{')
                || content(line + 1).starts_with('}');
            let around = source.text[..start].trim_end().len().saturating_sub(1)
                ..source.with_space(start..start).end + 1;
            if !source.is_untouched(around) {
                edits.delete(
                    start..if is_gap || content(line + 1).is_empty() { next } else { next - 1 },
                );
            }
            continue;
        }
        previous = content(line);
    }
    Ok(Source::join([source.edited(edits).trimmed(), Source::glue("\n")]))
}

/// The lines as a comment. Nothing in them can end it, or make rustc reject it.
pub fn comment(lines: &[String]) -> Source {
    let changes_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let comment = |line: &String| {
        format!(
            "// {}\n",
            line.replace(|c: char| c.is_control() || changes_direction(c), " ").trim_end()
        )
    };
    Source::glue(
        lines.iter().map(comment).chain(lines.first().map(|_| "\n".into())).collect::<String>(),
    )
}

/// Indents all lines but the first, for text that is put into a line with that indentation.
pub fn indented(source: &Source, indentation: &str, files: &Files) -> Result<Source> {
    let mut edits = Edits::default();
    if !indentation.is_empty() {
        for &start in &code_lines(source, &files.lex(source)?)[1..] {
            edits.insert(start, indentation);
        }
    }
    Ok(source.edited(edits))
}

/// The starts of the lines that do not begin inside a literal.
fn code_lines(source: &Source, tokens: &[Token]) -> Vec<usize> {
    let mut literals = flatten(tokens).filter(|token| token.kind == Kind::Literal).peekable();
    let mut lines = line_starts(&source.text);
    lines.retain(|&start| {
        while literals.next_if(|literal| literal.span.end <= start).is_some() {}
        literals.peek().is_none_or(|literal| literal.span.start >= start)
    });
    lines
}
