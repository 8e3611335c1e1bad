//! Finds the `cfg`s in a text.

use super::{Atom, Predicate};
use crate::syntax::{Kind, Token, flatten, walk};

/// The atom that stands for a variable which `option_env!` finds set.
pub const VARIABLE: &str = "option_env!";

/// The predicates of a text's `cfg`s.
#[derive(Default)]
pub struct Conditions {
    /// Each with its offset.
    pub predicates: Vec<(Predicate, usize)>,
    /// Where a macro is given a word such as `windows`, which it may put in a `cfg`.
    pub loose_atoms: Vec<usize>,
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
            }
            // A macro's rule that looks for a `cfg` must still find it in disguise.
            if spot.follows(&["cfg"])
                && spot.is_quoted()
                && spot.ancestors().all(|it| it.callee() != Some("stringify"))
            {
                found.note_built_in(&token.children);
            }
            if spot.callee() == Some("option_env")
                && let Some(name) = token.children.first().and_then(Token::string_value)
            {
                let atom = Atom::new(VARIABLE, Some(&name));
                found.predicates.push((Predicate::Atom(atom), token.span.start));
            }
            let next = spot.rest().get(1).map_or("", |next| &next.text);
            if token.kind == Kind::Ident
                && Atom::is_judges_name(&token.text)
                && !(spot.follows(&["."])
                    || spot.follows(&["::"])
                    || ["!", "::", "("].contains(&next))
                && spot.is_macro_argument()
                && !found.built_in_atoms.contains(&token.span.start)
            {
                found.loose_atoms.push(token.span.start);
            }
        });
        found
    }

    fn note_built_in(&mut self, predicate: &[Token]) {
        let words = flatten(predicate).filter(|word| word.kind == Kind::Ident);
        let built_in = words.filter(|word| Atom::new(&word.text, None).is_built_in());
        self.built_in_atoms.extend(built_in.map(|word| word.span.start));
    }

    /// Capitalises the atoms that rustc sets itself. No flag sets `windows`, but one can set `Windows`.
    pub fn disguise(&self, text: &mut str) {
        for &offset in &self.built_in_atoms {
            text[offset..=offset].make_ascii_uppercase();
        }
    }
}
