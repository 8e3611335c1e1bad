//! A macro passes on an `$e:expr` as a *fragment*: a group with invisible brackets. Written as
//! text, a fragment may need real ones, as `1 + 2` does in `$e * 3`.

use crate::{Blank, Kind, Token};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

/// The tokens as syn reads them.
pub fn stream(tokens: &[Token]) -> TokenStream {
    let convert = |token: &Token| {
        let delimiter = match token.text.as_str() {
            "(" => Delimiter::Parenthesis,
            "[" => Delimiter::Bracket,
            "{" => Delimiter::Brace,
            "" => Delimiter::None,
            "$crate" => return "crate".parse().unwrap_or_default(),
            text => return text.parse().unwrap_or_default(),
        };
        TokenStream::from(TokenTree::from(Group::new(delimiter, stream(&token.children))))
    };
    tokens.iter().flat_map(convert).collect()
}

/// The tokens with nothing inside their `{ }`. syn parses those much faster, which suits a caller
/// who only asks where an expression or a type ends.
pub fn with_empty_braces(tokens: &[Token]) -> Vec<Token> {
    let emptied =
        |token: &Token| if token.is("{") { token.with_children(Vec::new()) } else { token.clone() };
    tokens.iter().map(emptied).collect()
}

/// How tightly a fragment holds together without brackets.
#[derive(PartialEq)]
enum Binding {
    Whole,
    /// `a.b`, which must not become a method call.
    Field,
    /// `-a` or `&a`.
    Prefix,
    /// `{ .. }` or `match .. { .. }`, which would end a statement that it starts.
    Block,
    /// `a + b`, a cast, a closure or the like, which any operator beside it could tear apart.
    Loose,
}

fn binding(tokens: &[Token]) -> Binding {
    match syn::parse2(stream(tokens)) {
        Ok(Expr::Field(_)) => Binding::Field,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => Binding::Prefix,
        Ok(Expr::Lit(_)) if tokens[0].is("-") => Binding::Prefix,
        Ok(Expr::Block(_) | Expr::Const(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_)) => {
            Binding::Block
        }
        Ok(Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_)) => Binding::Block,
        Ok(
            Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_),
        ) => Binding::Loose,
        Ok(Expr::Break(_) | Expr::Return(_) | Expr::Struct(_)) => Binding::Loose,
        Ok(Expr::Group(_)) => binding(&tokens[0].children),
        Err(_)
            if tokens.first().is_some_and(|first| first.is("dyn"))
                && tokens.iter().any(|token| token.is("+")) =>
        {
            Binding::Loose
        }
        _ => Binding::Whole,
    }
}

/// Whether there is any place in which these tokens would need parentheses to stay one expression.
pub fn needs_grouping(tokens: &[Token]) -> bool {
    binding(tokens) != Binding::Whole
}

/// What stands around some tokens.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'t> {
    pub before: Option<&'t Token>,
    pub after: Option<&'t Token>,
    /// Whether they are among a macro's arguments. The macro may then put them next to anything.
    pub in_macro_call: bool,
}

impl Surroundings<'_> {
    fn need_parentheses(self, fragment: &[Token]) -> bool {
        let is_one_of = |token: Option<&Token>, texts: &[&str]| {
            token.is_some_and(|token| texts.contains(&token.text.as_str()))
        };
        let at_start = self.before.is_none()
            || is_one_of(self.before, &[",", ";", "=", "=>", "{", ":", "return"]);
        let at_end = self.after.is_none() || is_one_of(self.after, &[",", ";", "=>"]);
        let before_operator =
            !at_end && self.after.is_some_and(|after| after.kind == Kind::Punct || after.is("as"));
        match binding(fragment) {
            Binding::Whole => false,
            Binding::Field => is_one_of(self.after, &["("]),
            Binding::Prefix => is_one_of(self.after, &[".", "(", "[", "?"]),
            Binding::Block => at_start && (before_operator || is_one_of(self.after, &["(", "["])),
            Binding::Loose => self.in_macro_call || !(at_start && at_end),
        }
    }
}

/// Replaces each fragment with its tokens, in parentheses where it needs them.
pub fn with_parentheses(tokens: &[Token], outer: Surroundings) -> Vec<Token> {
    let mut result: Vec<Token> = Vec::new();
    for (i, token) in tokens.iter().enumerate() {
        let around = Surroundings {
            before: tokens[..i].last().or(outer.before),
            after: tokens.get(i + 1).or(outer.after),
            ..outer
        };
        let in_macro_call =
            outer.in_macro_call || around.before.is_some_and(|before| before.is("!"));
        if !token.is_fragment() {
            let inside = Surroundings { in_macro_call, ..Surroundings::default() };
            result.push(token.with_children(with_parentheses(&token.children, inside)));
        } else if around.need_parentheses(&token.children) {
            let mut children = with_parentheses(&token.children, Surroundings::default());
            if let Some(first) = children.first_mut() {
                first.blank = Blank::None;
            }
            result.push(Token { text: "(".into(), ..token.with_children(children) });
        } else {
            result.extend(with_parentheses(&token.children, around));
        }
    }
    result
}
