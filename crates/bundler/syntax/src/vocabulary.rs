//! Which words some code has. That answers many questions without parsing the code again.

use crate::{Kind, Spot, Token, names, walk};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The words of some code, but not those of its comments and docs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    identifiers: HashSet<String>,
    in_literals: HashSet<String>,
    in_attributes: HashSet<String>,
    /// The identifiers that only ever start a path in an attribute.
    attribute_roots: HashSet<String>,
    /// The identifiers that stand before a `=`, as a `cfg`'s key does.
    keys: HashSet<String>,
    called_macros: HashSet<String>,
    defined_macros: HashSet<String>,
}

impl Vocabulary {
    pub fn of(tokens: &[Token]) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add_code(tokens);
        vocabulary
    }

    pub fn add_code(&mut self, tokens: &[Token]) {
        walk(tokens, |spot| {
            let token = spot.token();
            if token.kind == Kind::Ident {
                self.add_identifier(spot);
                if spot.rest().get(1).is_some_and(|next| next.is("=")) {
                    add(&mut self.keys, token.name());
                }
                if spot.follows(&["macro_rules", "!"]) {
                    add(&mut self.defined_macros, token.name());
                }
            } else if token.kind == Kind::Literal && !spot.follows(&["doc", "="]) {
                self.add_literal(&token.text);
            } else if let Some(name) = spot.callee() {
                add(&mut self.called_macros, name);
            } else if spot.follows(&["#"]) {
                names(&token.children).for_each(|name| add(&mut self.in_attributes, name));
            }
        });
    }

    fn add_identifier(&mut self, spot: Spot) {
        let name = spot.token().name();
        let is_root = || {
            spot.rest().get(1).is_some_and(|next| next.is("::"))
                && spot.ancestors().any(|group| group.follows(&["#"]))
        };
        if !self.identifiers.contains(name) {
            self.identifiers.insert(name.into());
            if is_root() {
                self.attribute_roots.insert(name.into());
            }
        } else if self.attribute_roots.contains(name) && !is_root() {
            self.attribute_roots.remove(name);
        }
    }

    /// Adds the words of a literal, or of a file that `include_str!` turns into one.
    pub fn add_literal(&mut self, text: &str) {
        words(text).for_each(|word| add(&mut self.in_literals, word));
    }

    pub fn has_identifier(&self, name: &str) -> bool {
        self.identifiers.contains(name)
    }

    /// Whether the word is an identifier or stands in a literal. Literals count because
    /// `option_env!` reads one, and a proc macro may make code of one.
    pub fn mentions(&self, word: &str) -> bool {
        self.has_identifier(word) || words(word).all(|part| self.in_literals.contains(part))
    }

    /// Whether an outer attribute has this identifier, at any depth.
    pub fn has_in_attribute(&self, name: &str) -> bool {
        self.in_attributes.contains(name)
    }

    /// Whether each use of the identifier starts a path inside an attribute, as in
    /// `#[name::marker]`.
    pub fn is_only_attribute_root(&self, name: &str) -> bool {
        self.attribute_roots.contains(name)
    }

    pub fn has_key(&self, name: &str) -> bool {
        self.keys.contains(name)
    }

    pub fn calls_macro(&self, name: &str) -> bool {
        self.called_macros.contains(name)
    }

    pub fn defines_macro(&self, name: &str) -> bool {
        self.defined_macros.contains(name)
    }
}

/// Adds a word to a set. Most words recur, so the string is only allocated for a new one.
fn add(set: &mut HashSet<String>, word: &str) {
    if !set.contains(word) {
        set.insert(word.into());
    }
}

/// The identifiers and numbers in any text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_use_outside_an_attribute_counts_wherever_it_stands() {
        let code = "b::f(); #[a::m] #[b::m] #[cfg_attr(x, c::m, a::n)] #[d] #[e::m] e::f();";
        let vocabulary = Vocabulary::of(&crate::lex(code).unwrap());
        let found = ["a", "b", "c", "d", "e"].map(|it| vocabulary.is_only_attribute_root(it));
        assert_eq!(found, [true, false, true, false, false]);
    }

    #[test]
    fn only_whole_words_of_code_count() {
        let code = "/// doc_word\n#[unsafe(no_mangle)] fn unix_time() { env!(\"A-B\") } // comment\nmacro_rules! m {}";
        let vocabulary = Vocabulary::of(&crate::lex(code).unwrap());
        let mentioned = ["unix_time", "A-B", "unix", "doc_word", "comment"];
        assert_eq!(mentioned.map(|it| vocabulary.mentions(it)), [true, true, false, false, false]);
        assert!(!vocabulary.has_identifier("A"));
        assert!(vocabulary.has_in_attribute("no_mangle") && !vocabulary.has_in_attribute("env"));
        assert!(vocabulary.calls_macro("env") && !vocabulary.calls_macro("m"));
        assert!(vocabulary.defines_macro("m") && !vocabulary.defines_macro("env"));
    }
}
