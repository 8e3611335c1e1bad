//! Finds the `cfg`s in a text.

use crate::{Atom, Kind, Predicate, Spot, Token, attributes, flatten, walk};

/// The predicates of a text's `cfg`s.
#[derive(Default)]
pub struct Conditions {
    /// Each with its offset.
    pub predicates: Vec<(Predicate, usize)>,
    /// Where a macro is given a word such as `windows`, which the macro may put in a `cfg`. The
    /// word may also be a variable's name, so it cannot be [disguised](Conditions::disguise).
    pub loose_atoms: Vec<usize>,
    /// Where a macro fills in a system's value, as in `cfg(target_os = $name)`.
    pub open_values: Vec<usize>,
    /// Where the atoms are that rustc sets itself.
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
                found.open_values.extend(words.windows(3).any(is_open).then_some(token.span.start));
            }
            // A macro's pattern that matches `cfg(windows)` must be disguised like its input.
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

    fn note_loose(&mut self, word: &Token) {
        let (atom, offset) = (Atom::new(&word.text, None), word.span.start);
        if atom.name == Atom::DEBUG {
            self.built_in_atoms.push(offset);
        } else if atom.is_built_in() {
            return self.loose_atoms.push(offset);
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
        let mut starts =
            part.siblings[..part.index].rsplit(|it| it.is(";") || it.is("{") || it.is(","));
        let head = starts.next().unwrap_or_default();
        let cfgs =
            attributes(head).into_iter().filter(|it| it.is("cfg") && !it.arguments().is_empty());
        found.extend(cfgs.map(|it| Predicate::parse(it.arguments(), text)));
        if part.follows(&["if", "cfg", "!", "("]) {
            found.push(Predicate::parse(&part.siblings[part.index - 1].children, text));
        } else if part.follows(&["if", "!", "cfg", "!", "("])
            || part.follows(&["if", "cfg", "!", "(", "{", "else"])
        {
            let group = part.siblings[..part.index].iter().rfind(|it| it.is("("));
            found.extend(
                group.map(|it| Predicate::Not(Predicate::parse(&it.children, text).into())),
            );
        }
    }
    found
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
