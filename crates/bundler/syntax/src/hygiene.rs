//! A macro's `let x` and its caller's `x` are two variables, which only their *hygiene* tells
//! apart. Plain text has no hygiene, so all but one of them need another name.

use crate::{Kind, Spot, Token, walk};
use std::collections::{BTreeMap, HashSet};

/// The [`Token::hygiene`] of the tokens that the macro's caller wrote.
const CALLERS: usize = 0;

const PRIMITIVES: &str =
    "_ self bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize true false";

/// The locals to rename in a macro's output.
pub struct Renaming<'t> {
    /// The name and the hygiene of each variable that gets a new name.
    locals: Vec<(&'t str, usize)>,
    /// Whether the renamed text surely means the same. It may not if two variables still share a
    /// name, or if a renamed one may also be a field, or stand in a format string.
    pub is_sure: bool,
}

/// For each name, how it is used in each hygiene.
type Names<'t> = BTreeMap<&'t str, BTreeMap<usize, Uses>>;

#[derive(Default)]
struct Uses {
    is_declared: bool,
    /// Whether the name may be short for `name: name`, as in `Point { x }`.
    may_be_field: bool,
    /// Whether the name may be a loop's label or a variable with a capital. Those look like a
    /// lifetime and a type.
    may_be_bound: bool,
}

impl<'t> Renaming<'t> {
    /// The renaming for an item that a macro has made. No code outside an item sees its variables.
    pub fn of_item(item: &'t [Token]) -> Renaming<'t> {
        Renaming::of(item, None)
    }

    /// The renaming for a macro's `output` inside a function, whose other code has the `nearby`
    /// names.
    pub fn of_statements(output: &'t [Token], nearby: &HashSet<String>) -> Renaming<'t> {
        Renaming::of(output, Some(nearby))
    }

    fn of(tokens: &'t [Token], nearby: Option<&HashSet<String>>) -> Renaming<'t> {
        let mut variables = Names::new();
        let mut others = Names::new();
        let mut captured = Vec::new();
        walk(tokens, |spot| {
            let token = spot.token();
            let is_variable = is_variable(spot);
            if is_variable || token.is_name() || token.kind == Kind::Lifetime {
                let names = if is_variable { &mut variables } else { &mut others };
                let uses = names.entry(token.name()).or_default().entry(token.hygiene).or_default();
                uses.is_declared |= is_declared(spot);
                if is_variable {
                    uses.may_be_field |= may_be_field(spot);
                } else {
                    uses.may_be_bound |= may_be_bound(spot);
                }
            }
            captured.extend(token.captured_names());
        });
        for (name, hygienes) in &mut variables {
            if nearby.is_some_and(|nearby| nearby.contains(*name)) {
                hygienes.entry(CALLERS).or_default();
            }
        }

        let mut renaming = Renaming { locals: Vec::new(), is_sure: true };
        // A variable that the macro's caller named keeps its name, as the statements after the call
        // may use it.
        let may_rename = |hygiene| nearby.is_none() || hygiene != CALLERS;
        for (name, hygienes) in others.iter().filter(|(_, hygienes)| hygienes.len() > 1) {
            renaming.add(name, hygienes, may_rename);
            renaming.is_sure &= hygienes.values().all(|uses| !uses.may_be_bound);
        }
        for (name, hygienes) in variables.iter().filter(|(_, hygienes)| hygienes.len() > 1) {
            let is_resolved = renaming.add(name, hygienes, may_rename);
            renaming.is_sure &= is_resolved && !captured.contains(name);
        }
        renaming
    }

    /// Picks all but one of the variables that share `name` for renaming. Returns whether that ends
    /// the clash safely: there were enough that these tokens declare, and none may be a field.
    fn add(
        &mut self,
        name: &'t str,
        hygienes: &BTreeMap<usize, Uses>,
        may_rename: impl Fn(usize) -> bool,
    ) -> bool {
        let mut chosen = Vec::from_iter(hygienes);
        chosen.retain(|&(&hygiene, uses)| uses.is_declared && may_rename(hygiene));
        chosen.sort_by_key(|(_, uses)| uses.may_be_field);
        chosen.truncate(hygienes.len() - 1);
        self.locals.extend(chosen.iter().map(|&(&hygiene, _)| (name, hygiene)));
        chosen.len() == hygienes.len() - 1 && chosen.iter().all(|(_, uses)| !uses.may_be_field)
    }

    /// The tokens with the new names.
    pub fn apply(&self, tokens: &[Token]) -> Vec<Token> {
        self.apply_within(tokens, None)
    }

    fn apply_within(&self, siblings: &[Token], parent: Option<&Spot>) -> Vec<Token> {
        let rename = |(index, token): (usize, &Token)| {
            let spot = Spot { siblings, index, parent };
            let mut new = token.with_children(self.apply_within(&token.children, Some(&spot)));
            let number = self.locals.iter().position(|&it| it == (token.name(), token.hygiene));
            if let Some(number) = number
                && is_local(spot)
            {
                new.text += &format!("_m{number}");
            }
            new
        };
        siblings.iter().enumerate().map(rename).collect()
    }
}

/// Whether a name here could be a local variable or a label.
fn is_local(spot: Spot) -> bool {
    let next = spot.rest().get(1).map_or("", |next| &next.text);
    ![".", "::", "fn"].iter().any(|before| spot.follows(&[before])) && next != "::" && next != "!"
}

fn is_variable(spot: Spot) -> bool {
    let token = spot.token();
    token.is_name()
        && is_local(spot)
        && !token.text.starts_with(char::is_uppercase)
        && !PRIMITIVES.split(' ').any(|word| token.is(word))
}

/// Whether a `let`, a `for` or a closure declares this variable, or a loop this label.
fn is_declared(spot: Spot) -> bool {
    let mut parts =
        std::iter::once(spot).chain(spot.ancestors().take_while(|group| !group.token().is("{")));
    let in_pattern = parts.any(|part| {
        let mut before = part.siblings[..part.index].iter().rev().map(|token| token.text.as_str());
        let opening =
            before.find(|text| ["let", "for", "|", "=", "in", ";", ":", "{"].contains(text));
        matches!(opening, Some("let" | "for" | "|"))
    });
    let labels = |next: &Token| ["loop", "while", "for", "{"].contains(&next.text.as_str());
    (in_pattern && is_variable(spot))
        || (spot.token().kind == Kind::Lifetime && spot.rest().get(2).is_some_and(labels))
}

fn may_be_field(spot: Spot) -> bool {
    let is_struct_body = |group: &Spot| {
        group.token().is("{") && group.back(1).is_some_and(|before| before.token().is_name())
    };
    spot.parent.is_some_and(is_struct_body)
        && (spot.index == 0 || spot.follows(&[","]) || spot.follows(&["mut"]))
}

fn may_be_bound(spot: Spot) -> bool {
    let follows_keyword = ["let", "mut", "for"].iter().any(|keyword| spot.follows(&[keyword]));
    let is_type = spot.rest().get(1).is_some_and(|next| !["=", ":", "in"].contains(&&*next.text));
    (is_declared(spot) || follows_keyword) && !is_type && !spot.token().is("_")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{apply, lex, spelled};

    fn output(rule: &str, input: &str) -> Vec<Token> {
        apply(&lex(rule).unwrap(), &lex(input).unwrap(), 1).unwrap()
    }

    /// The item as plain text, if that surely means the same.
    fn item(rule: &str, input: &str) -> Option<String> {
        let item = output(rule, input);
        let renaming = Renaming::of_item(&item);
        renaming.is_sure.then(|| spelled(&renaming.apply(&item)).trim().into())
    }

    #[test]
    fn the_declared_one_of_two_is_renamed() {
        let rule = "($v:ident) => { fn f() { let x = 1; $v() + x } }";
        assert_eq!(item(rule, "y").unwrap(), "fn f() { let x = 1; y() + x }");
        assert_eq!(item(rule, "x").unwrap(), "fn f() { let x_m0 = 1; x() + x_m0 }");
        assert_eq!(
            item("($n:ident) => { fn f() { let S { x } = s; let $n = x; } }", "x").unwrap(),
            "fn f() { let S { x } = s; let x_m0 = x; }"
        );
    }

    #[test]
    fn a_parameter_a_label_or_a_captured_name_is_not_sure() {
        assert_eq!(
            item("($l:lifetime) => { fn f() { $l: loop { 'a: loop { break $l } } } }", "'a"),
            None
        );
        assert_eq!(item("($n:ident) => { fn f() { let N = 1; let $n = 2; N } }", "N"), None);
        assert_eq!(item("($e:expr) => { fn f(x: u8) { $e + x } }", "x()"), None);
        assert_eq!(item("($e:expr) => { fn f() { let x = $e; print!(\"{x}\") } }", "x()"), None);
    }

    #[test]
    fn among_statements_the_callers_local_keeps_its_name() {
        let output = output("($n:ident) => {let $n = 1; let x = 2; let y = 3;}", "x");
        let renaming = Renaming::of_statements(&output, &HashSet::from(["y".into()]));
        assert_eq!(spelled(&renaming.apply(&output)), "let x = 1; let x_m0 = 2; let y_m1 = 3;");
    }
}
