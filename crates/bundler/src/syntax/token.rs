//! Token trees with byte spans.

use crate::source::Span;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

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
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<String>, span: Span) -> Token {
        Token { kind, text: text.into(), children: Vec::new(), span, hygiene: 0 }
    }

    pub fn fragment(children: Vec<Token>) -> Token {
        let span = children.first().map_or(0..0, |first| first.span.clone());
        Token { children, ..Token::new(Kind::Group, "", span) }
    }

    pub fn with_children(&self, children: Vec<Token>) -> Token {
        Token {
            children,
            hygiene: self.hygiene,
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

    pub fn string_value(&self) -> Option<String> {
        syn::parse_str::<syn::LitStr>(&self.text).ok().map(|literal| literal.value())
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
pub enum LexError {
    Malformed(usize),
    TooDeep(usize),
}

pub fn lex(text: &str) -> Result<Vec<Token>, LexError> {
    let malformed =
        |error: proc_macro2::LexError| LexError::Malformed(error.span().byte_range().start);
    convert(text.parse().map_err(malformed)?, 0, 0)
}

fn convert(
    stream: TokenStream,
    depth: usize,
    outer_operators: usize,
) -> Result<Vec<Token>, LexError> {
    let (mut builder, mut operators) = (TokenBuilder::default(), outer_operators);
    for tree in stream {
        let span = tree.span().byte_range();
        if depth > BRACKET_LIMIT || operators > OPERATOR_LIMIT {
            return Err(LexError::TooDeep(span.start));
        }
        match tree {
            TokenTree::Ident(ident) => {
                builder.push(Token::new(Kind::Ident, ident.to_string(), span), false)
            }
            TokenTree::Literal(literal) => {
                builder.push(Token::new(Kind::Literal, literal.to_string(), span), false)
            }
            TokenTree::Punct(punct) => {
                operators =
                    if ",;#".contains(punct.as_char()) { outer_operators } else { operators + 1 };
                builder.push(
                    Token::new(Kind::Punct, punct.as_char(), span),
                    punct.spacing() == Spacing::Joint,
                );
            }
            TokenTree::Group(group) => {
                let bracket = match group.delimiter() {
                    Delimiter::Parenthesis => "(",
                    Delimiter::Bracket => "[",
                    Delimiter::Brace => "{",
                    Delimiter::None => "",
                };
                let stream = group.stream();
                // With the group gone the stream has one owner, and is iterated without a copy.
                drop(group);
                let children = convert(stream, depth + 1, operators)?;
                operators = if bracket == "{" { outer_operators } else { operators };
                builder.push(Token { children, ..Token::new(Kind::Group, bracket, span) }, false);
            }
        }
    }
    Ok(builder.tokens)
}
