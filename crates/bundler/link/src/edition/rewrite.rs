//! Rewrites code of another edition, so that it keeps its meaning in the file's.

use super::forms::{IfLet, bare_jumps, closure_body, loop_keyword, tail};
use ninebit_program::{Files, Result};
use ninebit_syntax::{
    Edits, Item, Kind, Origin, Source, Spot, Token, names, span_of, starts_with, walk,
};
use std::collections::BTreeSet;

/// The name of a trait that the bundle defines for every type. A bound `MayBorrow<&'a ()>` only
/// serves to name `'a`, so that an `impl Trait` result may borrow for that long.
const CAPTURING: &str = "MayBorrow";
const LOOP_LABEL: &str = "'enclosing_loop";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rewrite {
    /// For older code in a file of 2024. Before 2024, an `if let` keeps its temporaries through the
    /// `else`, as a `match` does in every edition.
    IfLetAsMatch,
    /// For code of 2024 in an older file. In 2024, an `if let` drops its temporaries before the `else`,
    /// and a condition can be a chain of `let`s.
    IfLetAsStatement,
    /// For a loop around an `IfLetAsStatement`. That makes a labelled block, which only a `break` or a
    /// `continue` with a label can leave.
    LabelLoop,
    /// For code of 2024 in an older file. In 2024, a block drops the temporaries of its last expression
    /// before its variables, as a `let` does in every edition.
    TailAsLet,
    /// For older code in a file of 2024. Before 2024, a closure that never returns has the result type
    /// `()`.
    ClosureGivesUnit,
    /// For code of 2024 in an older file. In 2024, a closure that never returns has the result type
    /// `!`.
    ClosureGivesNever,
    /// For code of 2024 in an older file. In 2024, an `impl Trait` result may borrow from all the
    /// parameters, and before that only from those that its bounds name.
    CaptureBorrows,
    /// A replacement that rustc suggests.
    Replace { old: String, new: String },
}

/// The rewrites to make, each with the origin of the place where it starts.
#[derive(Clone, Debug, Default)]
pub struct Rewrites(pub BTreeSet<(Origin, Rewrite)>);

impl Rewrites {
    pub fn apply(&self, source: Source, files: &Files) -> Result<Source> {
        if self.0.is_empty() {
            return Ok(source);
        }
        let mut edits = Edits::default();
        walk(&files.lex(&source)?, |spot| {
            let origin = source.origin(spot.token().span.start);
            for (_, rewrite) in self.0.iter().filter(|(at, _)| *at == origin) {
                rewrite.make(spot, &source, &mut edits);
            }
        });
        let mut source = source.edited(edits);
        if names(&files.lex(&source)?).any(|name| name == CAPTURING) {
            source.push(format!(
                "\n\npub trait {CAPTURING}<T> {{}}\nimpl<T, U: ?Sized> {CAPTURING}<T> for U {{}}"
            ));
        }
        Ok(source)
    }
}

impl Rewrite {
    /// Adds the edits for the code that starts at `spot`. Returns `None` if that is not the kind of
    /// code that this rewrite is for.
    pub fn make(&self, spot: Spot, source: &Source, edits: &mut Edits) -> Option<()> {
        match self {
            Rewrite::IfLetAsMatch => if_let_as_match(spot, source, edits),
            Rewrite::IfLetAsStatement => if_let_as_statement(spot, edits),
            Rewrite::LabelLoop => label_loop(spot, edits),
            Rewrite::TailAsLet => tail_as_let(spot, edits),
            Rewrite::ClosureGivesUnit => name_closures_result(spot, "()", edits),
            Rewrite::ClosureGivesNever => name_closures_result(spot, "!", edits),
            Rewrite::CaptureBorrows => capture_borrows(spot, edits),
            Rewrite::Replace { old, new } => {
                let start = spot.token().span.start;
                if !source.text[start..].starts_with(old) {
                    return None;
                }
                edits.replace(start..start + old.len(), new.as_str());
                Some(())
            }
        }
    }
}

/// The braces to put around what replaces the `if` at `spot`. It needs them only after an `else`.
fn braces_for_if(spot: Spot) -> [&'static str; 2] {
    if spot.follows(&["else"]) { ["{ ", " }"] } else { ["", ""] }
}

/// `if let P = v { a } else { b }` becomes `match v { P => { a } _ => { b } }`.
fn if_let_as_match(spot: Spot, source: &Source, edits: &mut Edits) -> Option<()> {
    let found = IfLet::at(spot.rest())?;
    let (pattern, value) = found.sides()?;
    let else_keyword = found.otherwise.first()?;
    let [open, close] = braces_for_if(spot);
    let arm = ["{ ".into(), source.slice(span_of(pattern)), " => ".into()];
    edits.replace(spot.token().span.start..value[0].span.start, format!("{open}match "));
    edits.insert(found.then.span.start, Source::join(arm));
    edits.replace(else_keyword.span.clone(), "_ =>");
    edits.insert(span_of(found.tokens).end, format!(" }}{close}"));
    Some(())
}

/// `if a && let P = v { b } else { c }` becomes
/// `'branch: { if a { if let P = v { break 'branch { b } } }; { c } }`, and a `while` with such a
/// condition becomes a `loop`.
fn if_let_as_statement(spot: Spot, edits: &mut Edits) -> Option<()> {
    let found = IfLet::at(spot.rest())?;
    let else_keyword = found.otherwise.first();
    let links = Vec::from_iter(found.links());
    if else_keyword.is_none() && links.is_empty() {
        return None;
    }
    links.iter().for_each(|link| edits.replace(link.span.clone(), "{ if"));
    let then = &found.then.span;
    let closing_links = " }".repeat(links.len());
    if found.is_loop() {
        edits.replace(spot.token().span.clone(), "loop { if");
        edits.insert(then.start, "{ ");
        edits.insert(then.end, format!(" continue }}{closing_links} break }}"));
        return Some(());
    }
    edits.insert(then.end, closing_links);
    if let Some(else_keyword) = else_keyword {
        let [open, close] = braces_for_if(spot);
        edits.insert(spot.token().span.start, format!("{open}'branch: {{ "));
        edits.insert(then.start, "{ break 'branch ");
        edits.replace(else_keyword.span.clone(), "};");
        edits.insert(span_of(found.tokens).end, format!(" }}{close}"));
    }
    Some(())
}

/// Gives a label to the loop whose `body` this is, and adds it to each `break` and `continue` of that loop.
fn label_loop(body: Spot, edits: &mut Edits) -> Option<()> {
    let keyword = loop_keyword(body)?;
    let own = keyword.back(2).map(Spot::token).filter(|it| it.kind == Kind::Lifetime);
    let label = own.map_or(LOOP_LABEL, |label| &label.text);
    if own.is_none() {
        edits.insert(keyword.token().span.start, format!("{label}: "));
    }
    for jump in bare_jumps(&body.token().children) {
        edits.insert(jump.span.end, format!(" {label}"));
    }
    Some(())
}

/// A block's last expression `e` becomes `let value = { e }; value`.
fn tail_as_let(spot: Spot, edits: &mut Edits) -> Option<()> {
    let tail = span_of(tail(spot)?);
    edits.insert(tail.start, "let value = { ");
    edits.insert(tail.end, " }; value");
    Some(())
}

/// `|a| body` becomes `|a| -> result { body }`.
fn name_closures_result(spot: Spot, result: &str, edits: &mut Edits) -> Option<()> {
    let body = closure_body(spot)?;
    let is_block = matches!(body, [only] if only.is("{"));
    let [open, close] = if is_block { ["", ""] } else { ["{ ", " }"] };
    edits.insert(span_of(body).start, format!("-> {result} {open}"));
    edits.insert(span_of(body).end, close);
    Some(())
}

/// `fn f(a: &A) -> impl T` becomes `fn f<'borrow>(a: &'borrow A) -> impl T + MayBorrow<(&'borrow (),)>`.
/// The new bound names each lifetime of the function, and `Self` for those of its impl.
fn capture_borrows(spot: Spot, edits: &mut Edits) -> Option<()> {
    if !spot.token().is("fn") {
        return None;
    }
    let function = Item::at(spot.rest())?;
    let [_, name, rest @ ..] = function.declaration else { return None };
    let parameters = rest.windows(2).position(|it| starts_with(it, &["(", "->"]))?;
    let result = rest[parameters..].split(|it| it.is("where") || it.is("{")).next()?;

    let generics =
        rest[..parameters].windows(2).filter(|pair| ["<", ","].contains(&&*pair[0].text));
    let lifetimes = generics.map(|pair| &pair[1]).filter(|it| it.kind == Kind::Lifetime);
    let mut captured = Vec::from_iter(lifetimes.map(|it| format!("&{} ()", it.text)));
    let is_method =
        spot.parent.is_some_and(|it| it.is_headed_by(&["impl"]) && !it.is_headed_by(&["fn"]));
    if is_method {
        captured.push("*const Self".into());
    }
    captured.extend(name_borrows(name, &rest[0], &rest[parameters], edits));

    // In a result such as `Option<impl Trait>`, the bound goes before the closing `>`.
    let before_impl = &result[..result.iter().position(|it| it.is("impl"))?];
    let open_brackets = before_impl.iter().filter(|it| it.is("<")).count();
    let end = span_of(result).end - open_brackets;
    edits.insert(end, format!(" + crate::{CAPTURING}<({},)>", captured.join(", ")));
    Some(())
}

/// Gives the name `'borrow` to each lifetime that a function's `parameters` leave unnamed, and declares it
/// after the function's `name`. Returns a type that has that lifetime, or `None` if there was none to name.
fn name_borrows(
    name: &Token,
    after_name: &Token,
    parameters: &Token,
    edits: &mut Edits,
) -> Option<String> {
    let is_unnamed =
        |pair: &&[Token]| pair[1].is("'_") || (pair[0].is("&") && pair[1].kind != Kind::Lifetime);
    let unnamed = Vec::from_iter(parameters.children.windows(2).filter(is_unnamed));
    if unnamed.is_empty() {
        return None;
    }
    if after_name.is("<") {
        edits.insert(after_name.span.end, "'borrow, ");
    } else {
        edits.insert(name.span.end, "<'borrow>");
    }
    for pair in unnamed {
        if pair[1].is("'_") {
            edits.replace(pair[1].span.clone(), "'borrow");
        } else {
            edits.insert(pair[0].span.end, "'borrow ");
        }
    }
    Some("&'borrow ()".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text, with the rewrite made wherever it can be.
    fn rewritten(rewrite: Rewrite, text: &str) -> String {
        let source = Source::placed(text.into(), Origin(0));
        let everywhere = source.origins.iter().map(|&origin| (origin, rewrite.clone()));
        Rewrites(everywhere.collect()).apply(source, &Files::default()).unwrap().text
    }

    #[test]
    fn an_if_let_with_an_else_becomes_a_match() {
        assert_eq!(
            rewritten(Rewrite::IfLetAsMatch, "if a {} else if let S { x } = f() { x } else { 0 }"),
            "if a {} else { match f() { S { x } => { x } _ => { 0 } } }"
        );
        assert_eq!(rewritten(Rewrite::IfLetAsMatch, "if let 1 = f() {}"), "if let 1 = f() {}");
    }

    #[test]
    fn a_let_chain_is_nested_and_its_else_stands_once() {
        let statement = |text| rewritten(Rewrite::IfLetAsStatement, text);
        assert_eq!(statement("if let &&1 = a && b { c }"), "if let &&1 = a { if b { c } }");
        assert_eq!(
            statement("if a && let 1 = b { c } else { d }"),
            "'branch: { if a { if let 1 = b { break 'branch { c } } }; { d } }"
        );
        assert_eq!(
            statement("if let 1 = match a { _ => 1 } && b { c } { d }"),
            "if let 1 = match a { _ => 1 } { if b { c } } { d }"
        );
        assert_eq!(
            statement("while let 1 = a && b { c }"),
            "loop { if let 1 = a { if b { { c } continue } } break }"
        );
    }

    #[test]
    fn each_jump_gets_the_label_of_its_own_loop() {
        assert_eq!(
            rewritten(Rewrite::LabelLoop, "for a in b { 'c: loop { break 1; } if d { continue } }"),
            "'enclosing_loop: for a in b { 'c: loop { break 'c 1; } if d { continue 'enclosing_loop } }"
        );
    }

    #[test]
    fn only_a_tail_after_locals_is_named() {
        assert_eq!(
            rewritten(Rewrite::TailAsLet, "{ let a = [0; 2]; for _ in a {} f(&g()) } { f(); g() }"),
            "{ let a = [0; 2]; for _ in a {} let value = { f(&g()) }; value } { f(); g() }"
        );
    }

    #[test]
    fn a_result_captures_each_lifetime_of_its_function_and_its_impl() {
        let first_line =
            |text| rewritten(Rewrite::CaptureBorrows, text).lines().next().unwrap().to_owned();
        assert_eq!(
            first_line("impl S<'_> { fn f<'a, T>(&self, b: B<'_>) -> impl A<T> where T: B {} }"),
            "impl S<'_> { fn f<'borrow, 'a, T>(&'borrow self, b: B<'borrow>) -> impl A<T> \
             + crate::MayBorrow<(&'a (), *const Self, &'borrow (),)> where T: B {} }"
        );
        assert_eq!(
            first_line("fn f(a: &A) -> Option<impl A<T>> {}"),
            "fn f<'borrow>(a: &'borrow A) -> Option<impl A<T> + crate::MayBorrow<(&'borrow (),)>> {}"
        );
    }

    #[test]
    fn a_closure_gets_a_result_and_an_operator_does_not() {
        assert_eq!(
            rewritten(Rewrite::ClosureGivesUnit, "f(move |a| exit(a), || { loop {} }, b || c)"),
            "f(move |a| -> () { exit(a) }, || -> () { loop {} }, b || c)"
        );
    }
}
