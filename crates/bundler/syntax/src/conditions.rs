//! Finds the `cfg`s in a text.

use crate::{Atom, Kind, Predicate, Spot, Token, attributes, flatten, starts_with, walk};

/// The predicates of a text's `cfg`s.
#[derive(Default)]
pub struct Conditions {
    /// Each predicate, with its offset in the text.
    pub predicates: Vec<(Predicate, usize)>,
    /// Where a macro is given a word such as `windows`, which the macro may put in a `cfg`. The
    /// word may also be a variable's name, so it cannot be [disguised](Conditions::disguise).
    pub loose_atoms: Vec<usize>,
    /// Where a macro fills in a system's value, as in `cfg(target_os = $name)`.
    pub open_values: Vec<usize>,
    /// The offsets of the names that rustc sets itself, such as `unix` or `target_os`.
    built_in_atoms: Vec<usize>,
}

impl Conditions {
    pub fn find(tokens: &[Token], text: &str) -> Conditions {
        let mut found = Conditions::default();
        walk(tokens, |spot| {
            let token = spot.token();
            for tokens in Predicate::tokens_in(spot) {
                found.predicates.push((Predicate::parse(tokens, text), tokens[0].span.start));
                found.note_built_in(tokens);
                let words = Vec::from_iter(flatten(tokens));
                let is_open = |it: &[&Token]| {
                    Atom::is_judges_name(&it[0].text) && it[1].is("=") && it[2].is("$")
                };
                if words.windows(3).any(is_open) {
                    found.open_values.push(token.span.start);
                }
            }
            // `disguise` will turn `cfg(windows)` into `cfg(Windows)`. A macro's pattern that
            // matches the one must then match the other, so it is changed too.
            if spot.follows(&["cfg"])
                && spot.is_quoted()
                && spot.ancestors().all(|it| it.callee() != Some("stringify"))
            {
                found.note_built_in(&token.children);
            }
            if spot.callee() == Some("option_env")
                && let Some(name) = token.children.first().and_then(Token::string_value)
            {
                let atom = Atom::new(Atom::VARIABLE, Some(&name));
                found.predicates.push((Predicate::Atom(atom), token.span.start));
            }
            if may_become_atom(spot) && !found.built_in_atoms.contains(&token.span.start) {
                found.note_loose(token);
            }
        });
        found
    }

    /// Notes a word such as `windows` that a macro is given, and may put in a `cfg`.
    fn note_loose(&mut self, word: &Token) {
        let atom = Atom::new(&word.text, None);
        let offset = word.span.start;
        if atom.name == Atom::DEBUG {
            self.built_in_atoms.push(offset);
        } else if atom.is_built_in() {
            self.loose_atoms.push(offset);
            return;
        }
        self.predicates.push((Predicate::Atom(atom), offset));
    }

    /// Whether a macro here builds a predicate from its arguments.
    pub fn has_template(&self) -> bool {
        self.predicates.iter().any(|(predicate, _)| predicate.has_template())
    }

    fn note_built_in(&mut self, predicate: &[Token]) {
        let words = flatten(predicate).filter(|word| word.kind == Kind::Ident);
        let built_in = words.filter(|word| Atom::new(&word.text, None).is_built_in());
        self.built_in_atoms.extend(built_in.map(|word| word.span.start));
    }

    /// Capitalises the atoms that rustc sets itself. No flag sets `windows`, but one can set `Windows`.
    pub fn disguise(&self, text: &mut str) {
        for &offset in &self.built_in_atoms {
            Atom::disguise_at(text, offset);
        }
    }
}

/// The predicates that must hold for the code at `spot` to run: of each `#[cfg(..)]` on it or around
/// it, and of each `if cfg!(..)` around it.
pub fn conditions_around(spot: Spot, text: &str) -> Vec<Predicate> {
    let mut found = Vec::new();
    for part in [spot].into_iter().chain(spot.ancestors()) {
        let before = &part.siblings[..part.index];
        let ends_element = |it: &Token| it.is(";") || it.is("{") || it.is(",");
        let head = before.rsplit(ends_element).next().unwrap_or_default();
        for attribute in attributes(head) {
            if attribute.is("cfg") && !attribute.arguments().is_empty() {
                found.push(Predicate::parse(attribute.arguments(), text));
            }
        }
        if part.token().is("{") {
            found.extend(branch_conditions(before, text));
        }
    }
    found
}

/// The `cfg` predicates that hold in the block after the tokens `before`, if that block is a branch
/// of an `if`. After `if cfg!(a) {} else`, that is `not(a)`.
fn branch_conditions(before: &[Token], text: &str) -> Vec<Predicate> {
    let (before, is_else) = match before {
        [before @ .., block, word] if block.is("{") && word.is("else") => (before, true),
        _ => (before, false),
    };
    let head = before.rsplit(|it| it.is(";") || it.is("{")).next().unwrap_or_default();
    let Some(keyword) = head.iter().rposition(|it| it.is("if")) else { return Vec::new() };
    let condition = &head[keyword + 1..];
    if is_else {
        return Vec::from_iter(test_of(condition, text).map(|it| Predicate::Not(it.into())));
    }
    // With a `||`, the block can run although a `cfg!` is false. With a `=>`, the `if` was a match
    // arm's guard, and the block is not its branch.
    if condition.iter().any(|it| it.text.starts_with('|') || it.is("=>")) {
        return Vec::new();
    }
    condition.split(|it| it.is("&&")).filter_map(|part| test_of(part, text)).collect()
}

/// The predicate that an expression such as `!cfg!(a)` or `option_env!("A").is_some()` tests.
/// `true` and `false` count too, as they replace a `cfg!(..)` whose value is known.
fn test_of(expression: &[Token], text: &str) -> Option<Predicate> {
    match expression {
        [not, rest @ ..] if not.is("!") => Some(Predicate::Not(test_of(rest, text)?.into())),
        [word] if word.is("true") || word.is("false") => Some(Predicate::parse(expression, text)),
        [_, _, group] if starts_with(expression, &["cfg", "!", "("]) => {
            Some(Predicate::parse(&group.children, text))
        }
        [_, _, group, _, method, _] if starts_with(expression, &["option_env", "!", "(", "."]) => {
            let name = group.children.first()?.string_value()?;
            let is_set = Predicate::Atom(Atom::new(Atom::VARIABLE, Some(&name)));
            match method.name() {
                "is_some" => Some(is_set),
                "is_none" => Some(Predicate::Not(is_set.into())),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether this is a word such as `windows` among a macro's arguments, and no part of a path or a call.
fn may_become_atom(spot: Spot) -> bool {
    let next = spot.rest().get(1).map_or("", |next| &next.text);
    let is_in_path =
        || spot.follows(&["."]) || spot.follows(&["::"]) || ["!", "::", "("].contains(&next);
    spot.token().kind == Kind::Ident
        && Atom::is_judges_name(&spot.token().text)
        && !is_in_path()
        && spot.is_macro_argument()
        && !spot.is_quoted()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_has_the_conditions_that_are_settled_when_it_is_compiled() {
        for (code, expected) in [
            ("if cfg!(a) { IT }", "a"),
            ("if x && cfg!(a) && !cfg!(b) { for _ in y { IT } }", "a not(b)"),
            ("if cfg!(a) { } else { IT }", "not(a)"),
            ("if false { IT }", "any()"),
            ("if option_env!(\"A\").is_none() { IT }", "not(option_env! = \"A\")"),
            ("if cfg!(a) && x { } else { IT }", ""),
            ("if cfg!(a) && x || y { IT }", ""),
            ("if cfg!(a) == x { IT }", ""),
            ("if cfg!(a) { } { IT }", ""),
        ] {
            let mut found = Vec::new();
            walk(&crate::lex(code).unwrap(), |spot| {
                if spot.token().is("IT") {
                    found.extend(conditions_around(spot, code).iter().map(Predicate::to_string));
                }
            });
            assert_eq!(found.join(" "), expected, "{code}");
        }
    }

    #[test]
    fn only_built_in_atoms_of_real_predicates_are_disguised() {
        let code =
            "#[cfg(all(unix, mine))] fn windows() { cfg!(windows); stringify!(cfg!(unix)); }";
        let conditions = Conditions::find(&crate::lex(code).unwrap(), code);
        let found = Vec::from_iter(conditions.predicates.iter().map(|(it, _)| it.to_string()));
        assert_eq!(found, ["all(unix, mine)", "windows"]);
        let mut text = code.to_owned();
        conditions.disguise(&mut text);
        assert_eq!(text, code.replacen("unix", "Unix", 1).replace("(windows)", "(Windows)"));
    }
}
