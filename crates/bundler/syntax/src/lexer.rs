//! Turns text into [`Token`] trees. proc-macro2 does the lexing, and this adds byte spans and spacing.

use crate::{Blank, Kind, Lines, Span, Token, TokenBuilder};
use proc_macro2::{Delimiter, LineColumn, Spacing, TokenStream, TokenTree};
use std::collections::BTreeMap;

/// How deeply brackets may nest, and how many operators one expression may have. Both keep each
/// recursion over tokens, here and in syn, within the stack.
pub const BRACKET_LIMIT: usize = 256;
pub const OPERATOR_LIMIT: usize = 4096;

/// Why a text could not be lexed, with the offset of the cause.
#[derive(Debug)]
pub enum LexError {
    Malformed(usize),
    TooDeep(usize),
}

pub fn lex(text: &str) -> Result<Vec<Token>, LexError> {
    let mut cursor = Cursor { text, at: 0, offsets: Offsets::of(text) };
    let malformed =
        |error: proc_macro2::LexError| LexError::Malformed(cursor.offsets.at(error.span().start()));
    let stream = text.parse().map_err(malformed)?;
    let mut tokens = convert(stream, &mut cursor, 0, 0)?;
    note_spelling(&mut tokens, text, 0);
    Ok(tokens)
}

/// Finds the byte span of each token, given the tokens in the order of their text.
struct Cursor<'a> {
    text: &'a str,
    /// Where the last token ends. The `#[doc = ..]` tokens of a doc comment do not count, as the
    /// text does not spell them.
    at: usize,
    offsets: Offsets,
}

impl Cursor<'_> {
    /// The span of the next token, which reads `spelling`. It usually starts right after the white
    /// space. Only if a comment is in the way is proc-macro2 asked for the place, since that is
    /// slow.
    fn find(&mut self, spelling: &str, span: proc_macro2::Span) -> Span {
        let rest = self.text[self.at..].trim_ascii_start();
        let start = self.text.len() - rest.len();
        let found = if rest.starts_with(spelling) && !rest.starts_with('/') {
            start..start + spelling.len()
        } else {
            self.offsets.at(span.start())..self.offsets.at(span.end())
        };
        if self.text[found.clone()] == *spelling {
            self.at = found.end;
        }
        found
    }
}

/// Turns proc-macro2's lines and columns into byte offsets. Its own `byte_range` is slower.
struct Offsets {
    lines: Lines,
    /// For each line that is not ASCII, the offset of each column and of its end.
    wide_lines: BTreeMap<usize, Vec<usize>>,
}

impl Offsets {
    fn of(text: &str) -> Offsets {
        let lines = Lines::of(text);
        let mut wide_lines = BTreeMap::new();
        for (number, (line, start)) in (1..).zip(text.split('\n').zip(&lines.starts)) {
            if !line.is_ascii() {
                let columns = line.char_indices().map(|(at, _)| at).chain([line.len()]);
                wide_lines.insert(number, columns.map(|at| start + at).collect());
            }
        }
        Offsets { lines, wide_lines }
    }

    fn at(&self, LineColumn { line, column }: LineColumn) -> usize {
        match self.wide_lines.get(&line) {
            Some(columns) => columns[column],
            None => self.lines.starts[line - 1] + column,
        }
    }
}

/// Sets what proc-macro2 does not keep: the white space before each token, and that the text of a
/// doc comment reaches a macro as a raw string. `end` is where the token before these ends.
fn note_spelling(tokens: &mut [Token], text: &str, mut end: usize) {
    for token in tokens {
        token.blank = match text.get(end..token.span.start).unwrap_or("") {
            "" => Blank::None,
            blank if blank.contains('\n') => Blank::Line,
            _ => Blank::Space,
        };
        if token.kind == Kind::Literal && text[token.span.start..].starts_with('/') {
            token.text = as_raw_string(token);
        }
        note_spelling(&mut token.children, text, token.span.start + 1);
        end = token.span.end;
    }
}

/// The string literal as a raw one, with the fewest `#` that will do. That is how rustc spells it.
fn as_raw_string(literal: &Token) -> String {
    if !literal.text.contains('\\') {
        return format!("r{}", literal.text);
    }
    let value = literal.string_value().unwrap_or_default();
    let hashes_after = |rest: &str| rest.bytes().take_while(|&it| it == b'#').count();
    let longest_run = value.split('"').skip(1).map(hashes_after).max();
    let fence = "#".repeat(longest_run.map_or(0, |run| run + 1));
    format!("r{fence}\"{value}\"{fence}")
}

/// The tokens of a `stream` that stands inside `depth` brackets. The expression around those has
/// had `outer_operators` operators so far.
fn convert(
    stream: TokenStream,
    cursor: &mut Cursor,
    depth: usize,
    outer_operators: usize,
) -> Result<Vec<Token>, LexError> {
    let mut builder = TokenBuilder::default();
    let mut operators = outer_operators;
    for tree in stream {
        if depth > BRACKET_LIMIT || operators > OPERATOR_LIMIT {
            return Err(LexError::TooDeep(cursor.offsets.at(tree.span().start())));
        }
        let mut leaf = |kind, text: String, span| {
            let span = cursor.find(&text, span);
            Token::new(kind, text, span)
        };
        match tree {
            TokenTree::Ident(ident) => {
                builder.push(leaf(Kind::Ident, ident.to_string(), ident.span()), false)
            }
            TokenTree::Literal(literal) => {
                builder.push(leaf(Kind::Literal, literal.to_string(), literal.span()), false)
            }
            TokenTree::Punct(punct) => {
                let ends_expression = ",;#".contains(punct.as_char());
                operators = if ends_expression { outer_operators } else { operators + 1 };
                let token = leaf(Kind::Punct, punct.as_char().into(), punct.span());
                builder.push(token, punct.spacing() == Spacing::Joint);
            }
            TokenTree::Group(group) => {
                let [opening, closing] = match group.delimiter() {
                    Delimiter::Parenthesis => ["(", ")"],
                    Delimiter::Bracket => ["[", "]"],
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::None => ["", ""],
                };
                let brackets = group.delim_span();
                let stream = group.stream();
                // With the group gone the stream has one owner, and is iterated without a copy.
                drop(group);
                let start = cursor.find(opening, brackets.open()).start;
                let children = convert(stream, cursor, depth + 1, operators)?;
                let span = start..cursor.find(closing, brackets.close()).end;
                if opening == "{" {
                    operators = outer_operators;
                }
                builder.push(Token { children, ..Token::new(Kind::Group, opening, span) }, false);
            }
        }
    }
    Ok(builder.tokens)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flatten;

    #[test]
    fn operators_and_lifetimes_are_single_tokens_with_their_spans() {
        let text = "é::<'a>..= /* no */ (x)";
        let tokens = lex(text).unwrap();
        let spans = Vec::from_iter(tokens.iter().map(|token| &text[token.span.clone()]));
        assert_eq!(spans, ["é", "::", "<", "'a", ">", "..=", "(x)"]);
    }

    #[test]
    fn spans_are_those_that_proc_macro2_gives() {
        fn spans(stream: TokenStream, all: &mut Vec<Span>) {
            for tree in stream {
                all.push(tree.span().byte_range());
                if let TokenTree::Group(group) = tree {
                    spans(group.stream(), all);
                }
            }
        }
        let pieces = [
            "é",
            "r#a",
            "/ ",
            "# ",
            "[]",
            "[ a /* ] */ ]",
            "(b /// ]\n)",
            "\"数\n\"",
            "1.5e3",
            "\u{2028}",
            "\r\n",
            "// [\n",
            "/// [数]\n",
            "/** ] */",
            "//! é\n",
        ];
        for code in 0..pieces.len().pow(3) {
            let piece = |at| pieces[code / pieces.len().pow(at) % pieces.len()];
            let text = format!("\u{feff}{} {}{}", piece(0), piece(1), piece(2));
            let Ok(stream) = text.parse() else { continue };
            let mut expected = Vec::new();
            spans(stream, &mut expected);
            let tokens = lex(&text).unwrap();
            assert_eq!(
                Vec::from_iter(flatten(&tokens).map(|it| it.span.clone())),
                expected,
                "{text:?}"
            );
        }
    }

    #[test]
    fn an_error_has_its_offset() {
        assert!(matches!(lex("ab )"), Err(LexError::Malformed(3))));
        let nested = |depth| lex(&format!("{}x{}", "(".repeat(depth), ")".repeat(depth)));
        assert!(nested(BRACKET_LIMIT).is_ok());
        assert!(matches!(nested(BRACKET_LIMIT + 1), Err(LexError::TooDeep(257))));
    }
}
