//! Token trees with byte spans.

use crate::{Lines, Span, words};
use proc_macro2::{Delimiter, LineColumn, Spacing, TokenStream, TokenTree};
use std::collections::BTreeMap;

/// Limits that keep every recursive step here, and in syn, within the stack.
pub const BRACKET_LIMIT: usize = 256;
pub const OPERATOR_LIMIT: usize = 4096;

const COMPOUND_OPERATORS: [&str; 25] = [
    "::", "->", "=>", "<-", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "..", "...", "..=",
    "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=",
];

/// The keywords that cannot be a part of a path.
const KEYWORDS: [&str; 31] = [
    "as", "box", "break", "const", "continue", "dyn", "else", "enum", "extern", "fn", "for", "if",
    "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub", "ref", "return", "static",
    "struct", "trait", "type", "unsafe", "use", "where", "while",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ident,
    Lifetime,
    Literal,
    Punct,
    Group,
}

/// One token as `macro_rules!` sees it: `::` and `'a` are single, and a doc comment is `#[doc]`.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// For a group, its opening bracket. That is empty for a macro fragment, such as an `$e:expr`.
    pub text: String,
    pub children: Vec<Token>,
    pub span: Span,
    /// Local names of different hygiene are different names. Source text has 0.
    pub hygiene: usize,
    pub blank: Blank,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blank {
    None,
    Space,
    Line,
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<String>, span: Span) -> Token {
        Token {
            kind,
            text: text.into(),
            children: Vec::new(),
            span,
            hygiene: 0,
            blank: Blank::Space,
        }
    }

    pub fn fragment(children: Vec<Token>) -> Token {
        let (span, blank) =
            children.first().map_or((0..0, Blank::Space), |it| (it.span.clone(), it.blank));
        Token { children, blank, ..Token::new(Kind::Group, "", span) }
    }

    pub fn with_children(&self, children: Vec<Token>) -> Token {
        Token {
            children,
            hygiene: self.hygiene,
            blank: self.blank,
            ..Token::new(self.kind, &self.text, self.span.clone())
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_fragment(&self) -> bool {
        self.text.is_empty()
    }

    /// An identifier that can be a part of a path.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Ident && !KEYWORDS.contains(&self.text.as_str())
    }

    /// The identifier without `r#`.
    pub fn name(&self) -> &str {
        self.text.strip_prefix("r#").unwrap_or(&self.text)
    }

    /// Whether this and the next would read as one token with no space between them.
    pub fn would_join(&self, next: &Token) -> bool {
        let is_word = |token: &Token| !matches!(token.kind, Kind::Punct | Kind::Group);
        let joined = self.text.chars().chain(next.text.chars().take(1)).collect::<String>();
        (is_word(self) && (is_word(next) || (self.kind == Kind::Literal && next.is("."))))
            || (self.is(":") && next.is("$crate"))
            || (joined != ">>"
                && COMPOUND_OPERATORS.iter().chain(&["//", "/*"]).any(|it| *it == joined))
    }

    /// Sets the blank before the token. A fragment has no text, so its first child gets the blank too.
    pub fn set_blank(&mut self, blank: Blank) {
        self.blank = blank;
        if self.is_fragment() {
            self.children.iter_mut().take(1).for_each(|first| first.set_blank(blank));
        }
    }

    pub fn string_value(&self) -> Option<String> {
        syn::parse_str::<syn::LitStr>(&self.text).ok().map(|literal| literal.value())
    }

    /// The names that a literal would capture as a format string.
    pub fn captured_names(&self) -> impl Iterator<Item = &str> {
        let literal = if self.kind == Kind::Literal { &*self.text } else { "" };
        let fields = literal.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
        fields.flat_map(words)
    }
}

pub fn span_of(tokens: &[Token]) -> Span {
    tokens[0].span.start..tokens[tokens.len() - 1].span.end
}

pub fn starts_with(tokens: &[Token], texts: &[&str]) -> bool {
    tokens.len() >= texts.len() && tokens.iter().zip(texts).all(|(token, text)| token.is(text))
}

pub fn split_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.is(",")).filter(|part| !part.is_empty())
}

/// Every token at any depth, in order.
pub fn flatten(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let mut stack = vec![tokens.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(token) = stack.last_mut()?.next() else {
                stack.pop();
                continue;
            };
            if token.kind == Kind::Group {
                stack.push(token.children.iter());
            }
            return Some(token);
        }
    })
}

/// The starts of the lines that do not begin inside a literal.
pub fn code_lines(text: &str, tokens: &[Token]) -> Vec<usize> {
    let mut literals = flatten(tokens).filter(|token| token.kind == Kind::Literal).peekable();
    let mut lines = Lines::of(text).starts;
    lines.retain(|&start| {
        while literals.next_if(|literal| literal.span.end <= start).is_some() {}
        literals.peek().is_none_or(|literal| literal.span.start >= start)
    });
    lines
}

/// Every identifier at any depth.
pub fn names(tokens: &[Token]) -> impl Iterator<Item = &str> {
    flatten(tokens).filter(|token| token.kind == Kind::Ident).map(Token::name)
}

/// Collects tokens, joining the characters of compound operators and lifetimes.
#[derive(Default)]
pub struct TokenBuilder {
    pub tokens: Vec<Token>,
    last_is_joint: bool,
}

impl TokenBuilder {
    pub fn push(&mut self, token: Token, is_joint: bool) {
        let joins = std::mem::replace(&mut self.last_is_joint, is_joint);
        if let Some(last) = self.tokens.last_mut().filter(|_| joins && token.kind != Kind::Group) {
            let text = [last.text.as_str(), &token.text].concat();
            if last.is("'") || COMPOUND_OPERATORS.contains(&text.as_str()) {
                let kind = if last.is("'") { Kind::Lifetime } else { Kind::Punct };
                *last = Token { kind, text, span: last.span.start..token.span.end, ..token };
                return;
            }
        }
        self.tokens.push(token);
    }
}

/// What is wrong, and at which offset.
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

/// Finds the tokens in their text, one after the other.
struct Cursor<'a> {
    text: &'a str,
    /// The end of the last token that stands in the text as it is spelled. A doc comment's do not.
    at: usize,
    offsets: Offsets,
}

impl Cursor<'_> {
    /// Only past a comment is proc-macro2 asked for a place, since that takes longer than its lexing.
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

/// The offset of each line and column. proc-macro2's own `byte_range` is slower.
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

/// Sets what only the text tells: each blank, and that a doc comment is a raw string to a macro.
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

/// With the fewest `#` that will do, as rustc has it.
fn as_raw_string(literal: &Token) -> String {
    if !literal.text.contains('\\') {
        return format!("r{}", literal.text);
    }
    let value = literal.string_value().unwrap_or_default();
    let runs =
        value.split('"').skip(1).map(|rest| 1 + rest.bytes().take_while(|&it| it == b'#').count());
    let fence = "#".repeat(runs.max().unwrap_or(0));
    format!("r{fence}\"{value}\"{fence}")
}

/// Moves the tokens' spans, so that those of several texts can be told apart.
pub fn shift(tokens: &mut [Token], by: usize) {
    for token in tokens {
        token.span = token.span.start + by..token.span.end + by;
        shift(&mut token.children, by);
    }
}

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
                operators =
                    if ",;#".contains(punct.as_char()) { outer_operators } else { operators + 1 };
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
                operators = if opening == "{" { outer_operators } else { operators };
                builder.push(Token { children, ..Token::new(Kind::Group, opening, span) }, false);
            }
        }
    }
    Ok(builder.tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_fault_has_its_offset() {
        assert!(matches!(lex("ab )"), Err(LexError::Malformed(3))));
        let nested = |depth| lex(&format!("{}x{}", "(".repeat(depth), ")".repeat(depth)));
        assert!(nested(BRACKET_LIMIT).is_ok());
        assert!(matches!(nested(BRACKET_LIMIT + 1), Err(LexError::TooDeep(257))));
    }

    #[test]
    fn no_code_line_starts_in_a_string() {
        let text = "a\n\"b\nc\"\nd";
        assert_eq!(code_lines(text, &lex(text).unwrap()), [0, 2, 8]);
    }
}
