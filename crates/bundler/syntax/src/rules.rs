//! One step of a `macro_rules!` expansion.
//!
//! This is simpler than rustc's matcher: repetitions are greedy, and a fragment of one token passes
//! for that token. So a caller must compile the output, and compare it with what rustc makes.

use crate::{Blank, Item, Kind, Token, names, starts_with, stream, with_empty_braces};
use std::collections::HashMap;
use syn::parse::{ParseStream, Parser};

/// A fragment such as `HashMap<A, B>` can hold a comma. One that comes after this many tokens is
/// taken to end the fragment.
const LONGEST: usize = 32;

#[derive(Clone)]
enum Capture {
    One(Vec<Token>),
    Many(Vec<Capture>),
}

type Captures<'r> = HashMap<&'r str, Capture>;

/// Expands a macro: the output of the first of its `rules` that matches the `input`. The tokens
/// that come from the rule, and not from the input, get the given `hygiene`.
pub fn apply(rules: &[Token], input: &[Token], hygiene: usize) -> Option<Vec<Token>> {
    rules.split(|token| token.is(";")).find_map(|rule| {
        let [pattern, _, body] = rule else { return None };
        let captures_of = |input: &[Token]| {
            let mut captures = Captures::new();
            take(&pattern.children, input, &mut captures)?.is_empty().then_some(captures)
        };
        // A `$t:ty` may end in the middle of a `>>`, so a second try has each as two `>`.
        let may_split =
            input.iter().any(|it| it.is(">>")) && names(&pattern.children).any(|it| it == "ty");
        let captures = match captures_of(input) {
            None if may_split => captures_of(&split_shifts(input))?,
            captures => captures?,
        };
        let captures = captures.iter().map(|(name, capture)| (*name, capture)).collect();
        Some(transcribe(&body.children, &captures, hygiene))
    })
}

fn split_shifts(tokens: &[Token]) -> Vec<Token> {
    let half = |token: &Token, blank| Token { text: ">".into(), blank, ..token.clone() };
    let split = |token: &Token| {
        if token.is(">>") {
            vec![half(token, token.blank), half(token, Blank::None)]
        } else {
            vec![token.clone()]
        }
    };
    tokens.iter().flat_map(split).collect()
}

/// `$( body ) separator operator`
struct Repetition<'r> {
    body: &'r [Token],
    separator: Option<&'r Token>,
    operator: &'r str,
    rest: &'r [Token],
}

impl<'r> Repetition<'r> {
    fn at(tokens: &'r [Token]) -> Option<Repetition<'r>> {
        if !starts_with(tokens, &["$", "("]) {
            return None;
        }
        let after = &tokens[2..];
        let operator = after
            .iter()
            .take(2)
            .position(|token| matches!(token.text.as_str(), "*" | "+" | "?"))?;
        let separator = after[..operator].first();
        Some(Repetition {
            body: &tokens[1].children,
            separator,
            operator: &after[operator].text,
            rest: &after[operator + 1..],
        })
    }
}

/// The names of the metavariables at any depth.
fn variables(tokens: &[Token]) -> Vec<&str> {
    let own = tokens
        .windows(2)
        .filter(|pair| pair[0].is("$") && pair[1].kind == Kind::Ident)
        .map(|pair| pair[1].name());
    own.chain(tokens.iter().flat_map(|token| variables(&token.children))).collect()
}

/// Matches the `pattern` against the start of the `input`, and returns the rest of the input.
fn take<'r, 'i>(
    mut pattern: &'r [Token],
    mut input: &'i [Token],
    captures: &mut Captures<'r>,
) -> Option<&'i [Token]> {
    while let Some(expected) = pattern.first() {
        if let Some(repetition) = Repetition::at(pattern) {
            input = take_repeated(&repetition, input, captures)?;
            pattern = repetition.rest;
        } else if let [dollar, name, colon, kind, rest @ ..] = pattern
            && dollar.is("$")
            && colon.is(":")
        {
            let (taken, left) = input.split_at(fragment_length(&kind.text, input)?);
            let grouped = ["expr", "expr_2021", "literal", "ty", "pat", "pat_param"];
            let mut taken = taken.to_vec();
            if taken.len() > 1 && grouped.contains(&kind.text.as_str()) {
                taken = vec![Token::fragment(taken)];
            }
            captures.insert(name.name(), Capture::One(taken));
            pattern = rest;
            input = left;
        } else {
            let found = input.first().filter(|found| found.text == expected.text)?;
            take(&expected.children, &found.children, captures).filter(|rest| rest.is_empty())?;
            pattern = &pattern[1..];
            input = &input[1..];
        }
    }
    Some(input)
}

fn take_repeated<'r, 'i>(
    repetition: &Repetition<'r>,
    mut input: &'i [Token],
    captures: &mut Captures<'r>,
) -> Option<&'i [Token]> {
    let mut rounds: Vec<Captures> = Vec::new();
    while repetition.operator != "?" || rounds.is_empty() {
        let start = match repetition.separator {
            Some(separator) if !rounds.is_empty() => {
                if !starts_with(input, &[&separator.text]) {
                    break;
                }
                &input[1..]
            }
            _ => input,
        };
        let mut round = Captures::new();
        let Some(rest) =
            take(repetition.body, start, &mut round).filter(|rest| rest.len() < input.len())
        else {
            break;
        };
        rounds.push(round);
        input = rest;
    }
    for name in variables(repetition.body) {
        let of_each_round = rounds.iter_mut().filter_map(|round| round.remove(name));
        captures.insert(name, Capture::Many(of_each_round.collect()));
    }
    (repetition.operator != "+" || !rounds.is_empty()).then_some(input)
}

/// How many tokens at the start of the `input` a fragment of this `kind`, such as `expr`, matches.
fn fragment_length(kind: &str, input: &[Token]) -> Option<usize> {
    let single = |test: fn(&Token) -> bool| input.first().filter(|first| test(first)).map(|_| 1);
    let parse: fn(ParseStream) -> syn::Result<()> = match kind {
        "tt" => return single(|_| true),
        "ident" => return single(|token| token.kind == Kind::Ident && !token.is("_")),
        "lifetime" => return single(|token| token.kind == Kind::Lifetime),
        "literal" if input.first()?.kind == Kind::Literal => return Some(1),
        "literal" if input[0].is("-") && input.get(1)?.kind == Kind::Literal => return Some(2),
        "block" => return single(|token| token.is("{")),
        "stmt" => {
            return input.first().map(|_| input.iter().take_while(|token| !token.is(";")).count());
        }
        "item" => return Item::at(input).map(|item| item.tokens.len()),
        "expr" | "expr_2021" => |input| input.parse::<syn::Expr>().map(drop),
        "literal" => |input| input.parse::<syn::Lit>().map(drop),
        "ty" => |input| input.parse::<syn::Type>().map(drop),
        "path" => |input| input.parse::<syn::Path>().map(drop),
        "meta" => |input| input.parse::<syn::Meta>().map(drop),
        "vis" => |input| input.parse::<syn::Visibility>().map(drop),
        "pat" => |input| syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        "pat_param" => |input| syn::Pat::parse_single(input).map(drop),
        _ => return None,
    };
    parsed_length(parse, input)
}

/// How many tokens at the start of the `input` syn's `parse` takes.
fn parsed_length(parse: fn(ParseStream) -> syn::Result<()>, input: &[Token]) -> Option<usize> {
    // For speed, syn gets only the tokens that the fragment can reach.
    let ends =
        |(index, token): (usize, &Token)| token.is(";") || (token.is(",") && index > LONGEST);
    let end = input.iter().enumerate().position(ends).unwrap_or(input.len());
    let input = &with_empty_braces(&input[..end])[..];

    let count_trees = |tokens: &[Token]| stream(tokens).into_iter().count();
    let count_rest = |input: ParseStream| {
        parse(input)?;
        Ok(input.parse::<proc_macro2::TokenStream>()?.into_iter().count())
    };
    let mut parsed_trees = count_trees(input) - count_rest.parse2(stream(input)).ok()?;

    // One of our tokens can be several of syn's trees, as `::` is.
    let mut length = 0;
    for token in input {
        let Some(left) = parsed_trees.checked_sub(count_trees(std::slice::from_ref(token))) else {
            break;
        };
        parsed_trees = left;
        length += 1;
    }
    (parsed_trees == 0).then_some(length)
}

/// Gives the first of the tokens, if there is one, the white space `blank`.
fn start_with_blank(tokens: &mut [Token], blank: Blank) {
    if let Some(first) = tokens.first_mut() {
        first.set_blank(blank);
    }
}

/// A rule's `body` with its variables filled in.
fn transcribe(
    mut body: &[Token],
    captures: &HashMap<&str, &Capture>,
    hygiene: usize,
) -> Vec<Token> {
    let mut output: Vec<Token> = Vec::new();
    while let Some(token) = body.first() {
        let variable = if token.is("$") { body.get(1) } else { None };
        if let Some(repetition) = Repetition::at(body)
            && let Some(repeated) = transcribe_repeated(&repetition, token.blank, captures, hygiene)
        {
            output.extend(repeated);
            body = repetition.rest;
        } else if let Some(Capture::One(tokens)) =
            variable.and_then(|name| captures.get(name.name()))
        {
            let start = output.len();
            // In `x as $t << 1` the type gets parentheses, as the `<<` after `u8` would start
            // generic arguments.
            let is_cast = output.last().is_some_and(|it| it.is("as"))
                && matches!(&tokens[..], [only] if only.text.starts_with(char::is_lowercase));
            if is_cast && body.get(2).is_some_and(|it| it.is("<") || it.is("<<")) {
                let mut group = Token { text: "(".into(), ..Token::fragment(tokens.clone()) };
                start_with_blank(&mut group.children, Blank::None);
                output.push(group);
            } else {
                output.extend_from_slice(tokens);
            }
            start_with_blank(&mut output[start..], token.blank);
            body = &body[2..];
        } else if variable.is_some_and(|name| name.is("crate")) {
            output.push(Token {
                blank: token.blank,
                ..Token::new(Kind::Ident, "$crate", token.span.clone())
            });
            body = &body[2..];
        } else {
            output.push(Token {
                hygiene,
                ..token.with_children(transcribe(&token.children, captures, hygiene))
            });
            body = &body[1..];
        }
    }
    output
}

/// Fills in a `$( .. )*`. Returns `None` if it has no repeated variable of this rule: it then
/// belongs to another macro, which the rule defines.
fn transcribe_repeated(
    &Repetition { body, separator, .. }: &Repetition,
    before: Blank,
    captures: &HashMap<&str, &Capture>,
    hygiene: usize,
) -> Option<Vec<Token>> {
    let list = |name| match captures.get(name)? {
        Capture::Many(rounds) => Some((name, rounds)),
        Capture::One(_) => None,
    };
    let lists = Vec::from_iter(variables(body).into_iter().filter_map(list));
    let mut output = Vec::new();
    let round_count = lists.iter().map(|(_, rounds)| rounds.len()).min()?;
    for round in 0..round_count {
        let mut captures = captures.clone();
        captures.extend(lists.iter().map(|(name, rounds)| (*name, &rounds[round])));
        let written = before.max(body[0].blank);
        let blank = match (body, body.last().and_then(|it| captures.get(it.name()))) {
            _ if round == 0 => written,
            // `$($token)*` passes its input on as it was spaced.
            ([_, _], Some(Capture::One(given))) if !given.is_empty() => given[0].blank,
            _ if separator.is_some_and(|it| it.is(",")) => written.max(Blank::Space),
            _ => written,
        };
        let mut tokens = transcribe(body, &captures, hygiene);
        start_with_blank(&mut tokens, blank);
        if round > 0 {
            output.extend(separator.cloned());
        }
        output.extend(tokens);
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use crate::{Surroundings, apply, lex, spelled, with_parentheses};

    fn expanded(rules: &str, input: &str) -> Option<String> {
        let output = apply(&lex(rules).unwrap(), &lex(input).unwrap(), 1)?;
        Some(spelled(&with_parentheses(&output, Surroundings::default())).trim().into())
    }

    #[test]
    fn the_first_rule_that_matches_is_taken() {
        let rules = "(a) => {1}; ($t:ty) => {2}; ($($x:tt)+) => {3};";
        let outputs = ["a", "Vec<Vec<u8>>", "a b"].map(|input| expanded(rules, input).unwrap());
        assert_eq!(outputs, ["1", "2", "3"]);
        assert_eq!(expanded(rules, ""), None);
    }

    #[test]
    fn repetitions_nest() {
        let rules = "($($k:ident: $($v:literal)*),*) => {$($($k($v);)*)*}";
        assert_eq!(expanded(rules, "f: 1 2, g:, h: 3").unwrap(), "f(1);f(2);h(3);");
    }

    #[test]
    fn an_expression_keeps_its_grouping() {
        assert_eq!(expanded("($e:expr) => { $e * f($e) }", "1 + 2").unwrap(), "(1 + 2) * f(1 + 2)");
        assert_eq!(expanded("($e:expr) => { $e.abs() + $e }", "-a").unwrap(), "(-a).abs() + -a");
        assert_eq!(expanded("($e:expr) => { $e() }", "a.b").unwrap(), "(a.b)()");
    }
}
