//! Stage 7: indents the libraries by tabs, and drops the blank lines that deletions left.
//!
//! Line breaks stay where their authors put them, and the solution keeps its layout. Each licence
//! notice stays once; the other comments of a published crate go.

use crate::error::Result;
use crate::files::Files;
use crate::link::Libraries;
use crate::program::Program;
use crate::source::{Edits, Source, is_notice};
use crate::syntax::{Kind, Token, code_lines};
use std::collections::HashSet;

/// After a block, these start a statement or a match arm.
const PREFIXES: [&str; 9] = ["*", "&", "-", "!", "|", "<", "::", "..", "..="];

pub fn format(
    program: &Program,
    source: &Source,
    libraries: &Libraries,
    files: &Files,
) -> Result<Source> {
    let tokens = files.lex(source)?;
    let modules =
        Vec::from_iter(libraries.find(&tokens).map(|(module, krate)| (module.span(), krate)));
    let starts = code_lines(&source.text, &tokens);
    let mut depths = vec![0; starts.len()];
    set_depths(&tokens, &starts, 0, &mut depths);
    let line = |index: usize| starts[index]..*starts.get(index + 1).unwrap_or(&source.text.len());
    let content = |index: usize| source.text[line(index)].trim();

    let (mut edits, mut notices, mut previous) = (Edits::default(), HashSet::new(), "{");
    let mut index = 0;
    while let Some(&start) = starts.get(index) {
        let library = modules.iter().find(|(module, _)| module.contains(&start));
        let in_library = library.is_some();
        let comment = (index..starts.len()).take_while(|&it| {
            in_library && !previous.starts_with("//") && content(it).starts_with("//")
        });
        let comment = Vec::from_iter(comment.map(content));
        let is_dropped = if comment.iter().any(|line| is_notice(line)) {
            !notices.insert(comment.clone())
        } else {
            library.is_some_and(|&(_, krate)| program.crates[krate].is_published())
        };
        if is_dropped && !comment.is_empty() && comment.iter().all(|line| is_plain_comment(line)) {
            edits.delete(start..line(index + comment.len() - 1).end);
            index += comment.len();
            continue;
        }
        if !content(index).is_empty() {
            if in_library {
                let indentation = start..start + source.indentation(start).len();
                edits.replace(indentation, "\t".repeat(depths[index]));
            }
            previous = content(index);
        } else if let Some(&next) = starts.get(index + 1) {
            let is_spare = previous.ends_with('{')
                || content(index + 1).starts_with('}')
                || content(index + 1).is_empty();
            let around = source.text[..start].trim_end().len().saturating_sub(1)
                ..source.with_space(start..start).end + 1;
            if in_library || !source.is_untouched(around) {
                edits.delete(start..if is_spare { next } else { next - 1 });
            }
        }
        index += 1;
    }
    Ok(Source::join([source.edited(edits).trimmed(), Source::glue("\n")]))
}

/// A doc comment is a token, and a line may end a block comment that started above it.
fn is_plain_comment(line: &str) -> bool {
    !(line.starts_with("///") || line.starts_with("//!") || line.contains("*/"))
}

/// A line is one deeper than the line that opens its bracket, and one more if it goes on with an
/// expression from the line before.
fn set_depths(tokens: &[Token], starts: &[usize], depth: usize, depths: &mut [usize]) {
    let line_of = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
    let (mut in_bounds, mut in_generics) = (false, false);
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
