//! Token trees with byte spans.

use crate::{Lines, Span, words};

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
    /// Which macro expansion wrote the token, or 0 for source text. Two variables of one name are
    /// different variables if this differs.
    pub hygiene: usize,
    pub blank: Blank,
}

/// The white space between a token and the one before it.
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

    /// An invisible group, in which a macro passes on what it has matched as an `$e:expr` or the
    /// like.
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
        let makes_word = is_word(self) && is_word(next);
        let makes_float = self.kind == Kind::Literal && next.is(".");
        // `$crate` may be printed as `::name`.
        let makes_colons = self.is(":") && next.is("$crate");
        let joined = String::from_iter(self.text.chars().chain(next.text.chars().take(1)));
        let makes_operator = joined != ">>" && COMPOUND_OPERATORS.contains(&&*joined);
        let makes_comment = joined == "//" || joined == "/*";
        makes_word || makes_float || makes_colons || makes_operator || makes_comment
    }

    /// Sets the blank before the token. A fragment has no text, so its first child gets the blank too.
    pub fn set_blank(&mut self, blank: Blank) {
        self.blank = blank;
        if self.is_fragment()
            && let Some(first) = self.children.first_mut()
        {
            first.set_blank(blank);
        }
    }

    pub fn string_value(&self) -> Option<String> {
        syn::parse_str::<syn::LitStr>(&self.text).ok().map(|literal| literal.value())
    }

    /// The names that a literal would capture if it were a format string: `x` and `w` for
    /// `"{x:w$}"`.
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

/// The offset of each line's start, but for the lines that begin inside a string literal.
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
    /// `is_joint` tells that the next token follows this one with no space between.
    pub fn push(&mut self, token: Token, is_joint: bool) {
        let joins = std::mem::replace(&mut self.last_is_joint, is_joint);
        if joins
            && token.kind != Kind::Group
            && let Some(last) = self.tokens.last_mut()
        {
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

/// Moves the tokens' spans, so that those of several texts can be told apart.
pub fn shift(tokens: &mut [Token], by: usize) {
    for token in tokens {
        token.span = token.span.start + by..token.span.end + by;
        shift(&mut token.children, by);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex;

    #[test]
    fn no_code_line_starts_in_a_string() {
        let text = "a\n\"b\nc\"\nd";
        assert_eq!(code_lines(text, &lex(text).unwrap()), [0, 2, 8]);
    }
}
