//! Local names that only hygiene tells apart. In plain text, one of them needs another name.

use super::{Kind, Spot, Token, flatten, walk};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A local's name and its hygiene.
pub type Local<'t> = (&'t str, usize);

/// Between a renamed local's name and its number.
pub const RENAME_INFIX: &str = "_m";

const PRIMITIVES: &str =
    "_ self bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize true false";

/// The tokens, with a new name for each of the locals.
pub fn renamed(tokens: &[Token], locals: &[Local]) -> Vec<Token> {
    fn within(siblings: &[Token], parent: Option<&Spot>, locals: &[Local]) -> Vec<Token> {
        let rename = |(index, token): (usize, &Token)| {
            let spot = Spot { siblings, index, parent };
            let mut new = token.with_children(within(&token.children, Some(&spot), locals));
            let number = locals.iter().position(|&local| local == (token.name(), token.hygiene));
            if let Some(number) = number.filter(|_| is_local(spot)) {
                new.text += &format!("{RENAME_INFIX}{number}");
            }
            new
        };
        siblings.iter().enumerate().map(rename).collect()
    }
    within(tokens, None, locals)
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

/// The locals that a macro declares for itself, and whose name others use too, here or `nearby`.
/// This is for output that cannot stay a call, so the result of renaming them must be checked.
pub fn clashing_locals<'t>(tokens: &'t [Token], nearby: &HashSet<String>) -> Vec<Local<'t>> {
    let mut declared = BTreeSet::new();
    walk(tokens, |spot| {
        let token = spot.token();
        if token.hygiene != 0 && is_declared(spot) {
            declared.insert((token.name(), token.hygiene));
        }
    });
    let clashes = |&(name, hygiene): &Local| {
        nearby.contains(name)
            || flatten(tokens).any(|it| it.name() == name && it.hygiene != hygiene)
    };
    declared.into_iter().filter(clashes).collect()
}

/// The variables of an item to rename. `None` if that would not be safe.
pub fn sure_renames(item: &[Token]) -> Option<Vec<Local<'_>>> {
    // For each, whether it is declared, and whether it may be a field's name too.
    let mut variables: BTreeMap<&str, BTreeMap<usize, (bool, bool)>> = BTreeMap::new();
    // Labels, and variables with a capital, are rare and hard to tell from lifetimes and types.
    let mut others: BTreeMap<&str, (BTreeSet<usize>, bool)> = BTreeMap::new();
    let mut literals = String::new();
    walk(item, |spot| {
        let token = spot.token();
        if is_variable(spot) {
            let in_braces = spot.parent.is_some_and(|group| {
                group.token().is("{") && group.back(1).is_some_and(|it| it.token().is_name())
            });
            let (declared, is_field) =
                variables.entry(token.name()).or_default().entry(token.hygiene).or_default();
            *declared |= is_declared(spot);
            *is_field |=
                in_braces && (spot.index == 0 || spot.follows(&[","]) || spot.follows(&["mut"]));
        } else if token.is_name() || token.kind == Kind::Lifetime {
            let is_bound =
                is_declared(spot) || ["let", "mut", "for"].iter().any(|it| spot.follows(&[it]));
            let is_type =
                spot.rest().get(1).is_some_and(|it| !["=", ":", "in"].contains(&&*it.text));
            let (hygienes, declared) = others.entry(token.name()).or_default();
            hygienes.insert(token.hygiene);
            *declared |= is_bound && !is_type && !token.is("_");
        } else if token.kind == Kind::Literal {
            literals += &token.text;
        }
    });
    if others.values().any(|(hygienes, is_declared)| *is_declared && hygienes.len() > 1) {
        return None;
    }
    let mut renames = Vec::new();
    for (name, hygienes) in variables.into_iter().filter(|(_, hygienes)| hygienes.len() > 1) {
        let free =
            hygienes.iter().filter(|(_, uses)| **uses == (true, false)).take(hygienes.len() - 1);
        let free = Vec::from_iter(free.map(|(&hygiene, _)| (name, hygiene)));
        if free.len() + 1 < hygienes.len()
            || literals.contains(&format!("{{{name}"))
            || literals.contains(&format!("{name}$"))
        {
            return None;
        }
        renames.extend(free);
    }
    Some(renames)
}

#[cfg(test)]
mod tests {
    use super::super::{apply, lex};

    fn renames(rule: &str, input: &str) -> Option<Vec<(String, usize)>> {
        let [rule, input] = [rule, input].map(|text| lex(text).ok().unwrap());
        let item = apply(&rule, &input, 1).unwrap();
        Some(super::sure_renames(&item)?.iter().map(|&(name, it)| (name.into(), it)).collect())
    }

    #[test]
    fn the_declared_one_of_two_is_renamed() {
        assert_eq!(renames("($e:expr) => { fn f() { let y = 1; $e + y } }", "x()"), Some(vec![]));
        assert_eq!(
            renames("($e:expr) => { fn f() { let x = 1; $e + x } }", "x()"),
            Some(vec![("x".into(), 1)])
        );
        assert_eq!(
            renames("($n:ident) => { fn f() { let S { x } = s; let $n = x; } }", "x"),
            Some(vec![("x".into(), 0)])
        );
    }

    #[test]
    fn a_parameter_a_label_or_a_captured_name_is_not() {
        assert_eq!(
            renames("($l:lifetime) => { fn f() { $l: loop { 'a: loop { break $l } } } }", "'a"),
            None
        );
        assert_eq!(renames("($n:ident) => { fn f() { let N = 1; let $n = 2; N } }", "N"), None);
        assert_eq!(renames("($e:expr) => { fn f(x: u8) { $e + x } }", "x()"), None);
        assert_eq!(renames("($e:expr) => { fn f() { let x = $e; print!(\"{x}\") } }", "x()"), None);
    }
}
