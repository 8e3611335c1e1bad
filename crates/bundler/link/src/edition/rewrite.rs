//! Says in the file's edition what a piece of code meant in its own.

use super::forms::{IfLet, bare_jumps, closure_body, loop_keyword, tail};
use ninebit_program::{Files, Result};
use ninebit_syntax::{
    Edits, Item, Kind, Origin, Source, Spot, Token, names, span_of, starts_with, walk,
};
use std::collections::BTreeSet;

/// A trait that every type has, and that is only there for its argument.
const CAPTURING: &str = "MayBorrow";
const LOOP_LABEL: &str = "'enclosing_loop";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rewrite {
    /// Before 2024, an `if let` keeps its temporaries through the `else`, as a `match` always does.
    IfLetAsMatch,
    /// In 2024, an `if let` drops them before the `else`, and it or a `while` can be a chain.
    IfLetAsStatement,
    /// [`Rewrite::IfLetAsStatement`] may make a labelled block, which only a jump with a label can
    /// leave.
    LabelLoop,
    /// In 2024, a block drops its tail's temporaries before its locals, as a `let` always does.
    TailAsLet,
    /// Before 2024, a closure that never returns has the result `()`.
    ClosureGivesUnit,
    /// In 2024, it has `!`.
    ClosureGivesNever,
    /// In 2024, a result of `impl Trait` may borrow from all the parameters. Before, only from
    /// those that its bounds name.
    CaptureBorrows,
    /// What rustc suggests.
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

/// Gives one name to the lifetimes that a function's `parameters` leave unnamed, and returns a type that has it.
fn name_borrows(
    name: &Token,
    after_name: &Token,
    parameters: &Token,
    edits: &mut Edits,
) -> Option<String> {
    let pairs = parameters.children.windows(2);
    let unnamed = Vec::from_iter(
        pairs.filter(|it| it[1].is("'_") || (it[0].is("&") && it[1].kind != Kind::Lifetime)),
    );
    unnamed.first()?;
    match after_name.is("<") {
        true => edits.insert(after_name.span.end, "'borrow, "),
        false => edits.insert(name.span.end, "<'borrow>"),
    }
    for pair in unnamed {
        match pair[1].is("'_") {
            true => edits.replace(pair[1].span.clone(), "'borrow"),
            false => edits.insert(pair[0].span.end, "'borrow "),
        }
    }
    Some("&'borrow ()".into())
}

impl Rewrite {
    /// Adds the edits. `None` if the code here does not have the form.
    pub fn make(&self, spot: Spot, source: &Source, edits: &mut Edits) -> Option<()> {
        let start = spot.token().span.start;
        // What follows an `else` needs braces once it is no `if`.
        let (open, close) = if spot.follows(&["else"]) { ("{ ", " }") } else { ("", "") };
        match self {
            Rewrite::IfLetAsMatch => {
                let found = IfLet::at(spot.rest())?;
                let (pattern, value) = found.sides()?;
                let keyword = found.otherwise.first()?;
                let arm = ["{ ".into(), source.slice(span_of(pattern)), " => ".into()];
                edits.replace(start..value[0].span.start, format!("{open}match "));
                edits.insert(found.then.span.start, Source::join(arm));
                edits.replace(keyword.span.clone(), "_ =>");
                edits.insert(span_of(found.tokens).end, format!(" }}{close}"));
            }
            Rewrite::IfLetAsStatement => {
                let found = IfLet::at(spot.rest())?;
                let keyword = found.otherwise.first();
                let links = Vec::from_iter(found.links());
                if keyword.is_none() && links.is_empty() {
                    return None;
                }
                links.iter().for_each(|link| edits.replace(link.span.clone(), "{ if"));
                if found.is_loop() {
                    edits.replace(spot.token().span.clone(), "loop { if");
                    edits.insert(found.then.span.start, "{ ");
                    edits.insert(found.then.span.end, " continue }");
                }
                edits.insert(found.then.span.end, " }".repeat(links.len()));
                if found.is_loop() {
                    edits.insert(found.then.span.end, " break }");
                } else if let Some(keyword) = keyword {
                    edits.insert(start, format!("{open}'branch: {{ "));
                    edits.insert(found.then.span.start, "{ break 'branch ");
                    edits.replace(keyword.span.clone(), "};");
                    edits.insert(span_of(found.tokens).end, format!(" }}{close}"));
                }
            }
            Rewrite::LabelLoop => {
                let keyword = loop_keyword(spot)?;
                let own = keyword.back(2).map(Spot::token).filter(|it| it.kind == Kind::Lifetime);
                let label = own.map_or(LOOP_LABEL, |label| &label.text);
                if own.is_none() {
                    edits.insert(keyword.token().span.start, format!("{label}: "));
                }
                for jump in bare_jumps(&spot.token().children) {
                    edits.insert(jump.span.end, format!(" {label}"));
                }
            }
            Rewrite::TailAsLet => {
                let tail = span_of(tail(spot)?);
                edits.insert(start, "let value = { ");
                edits.insert(tail.end, " }; value");
            }
            Rewrite::ClosureGivesUnit | Rewrite::ClosureGivesNever => {
                let result = if *self == Rewrite::ClosureGivesUnit { "()" } else { "!" };
                let body = closure_body(spot)?;
                let is_block = matches!(body, [only] if only.is("{"));
                let (open, close) = if is_block { ("", "") } else { ("{ ", " }") };
                edits.insert(span_of(body).start, format!("-> {result} {open}"));
                edits.insert(span_of(body).end, close);
            }
            Rewrite::CaptureBorrows => {
                let function = Item::at(spot.rest()).filter(|_| spot.token().is("fn"))?;
                let [_, name, rest @ ..] = function.declaration else { return None };
                let arrow = rest.windows(2).position(|it| starts_with(it, &["(", "->"]))?;
                let result = rest[arrow..].split(|it| it.is("where") || it.is("{")).next()?;
                let generics =
                    rest[..arrow].windows(2).filter(|pair| ["<", ","].contains(&&*pair[0].text));
                let named = generics.map(|pair| &pair[1]).filter(|it| it.kind == Kind::Lifetime);
                let mut captured = Vec::from_iter(named.map(|it| format!("&{} ()", it.text)));
                let is_method = spot
                    .parent
                    .is_some_and(|it| it.is_headed_by(&["impl"]) && !it.is_headed_by(&["fn"]));
                captured.extend(is_method.then(|| "*const Self".into()));
                captured.extend(name_borrows(name, &rest[0], &rest[arrow], edits));
                // In a type such as `Option<impl Trait>`, the bounds end before the brackets around them.
                let before = &result[..result.iter().position(|it| it.is("impl"))?];
                let last = &result[result.len() - 1];
                let end = last.span.end - before.iter().filter(|it| it.is("<")).count();
                edits.insert(end, format!(" + crate::{CAPTURING}<({},)>", captured.join(", ")));
            }
            Rewrite::Replace { old, new } => {
                source.text[start..].starts_with(old).then_some(())?;
                edits.replace(start..start + old.len(), new.as_str());
            }
        }
        Some(())
    }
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
