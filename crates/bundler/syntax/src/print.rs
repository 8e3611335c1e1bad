//! Turns a macro's output into text.

use crate::{Blank, Kind, Origin, Source, Spot, Token};

/// Prints tokens with the white space that they had. Their fragments must be gone already, by
/// [`with_parentheses`](crate::with_parentheses).
pub struct Printer<'a> {
    /// For a `$crate` that means another crate than the one which gets the text: that crate's name.
    pub other_crate: &'a dyn Fn(&Token) -> Option<String>,
    /// Where a token came from. With `None`, it gets the origin of the place where the text is put.
    pub origin: &'a dyn Fn(&Token) -> Option<Origin>,
}

impl Printer<'_> {
    pub fn print(&self, tokens: &[Token]) -> Source {
        let mut text = Source::default();
        self.append(tokens, None, &mut text);
        text
    }

    fn append(&self, siblings: &[Token], parent: Option<&Spot>, text: &mut Source) {
        for (index, token) in siblings.iter().enumerate() {
            let spot = Spot { siblings, index, parent };
            let would_join = || spot.back(1).is_some_and(|last| last.token().would_join(token));
            text.push(match token.blank {
                Blank::Line => "\n",
                Blank::None if !would_join() => "",
                _ => " ",
            });
            match (self.origin)(token) {
                Some(origin) => text.push(Source::placed(self.word(spot), origin)),
                None => text.push(self.word(spot)),
            }
            if token.kind == Kind::Group {
                self.append(&token.children, Some(&spot), text);
                text.push(closing(token));
            }
        }
    }

    fn word(&self, spot: Spot) -> String {
        if !spot.token().is("$crate") {
            return spot.token().text.clone();
        }
        match (self.other_crate)(spot.token()) {
            Some(name) => format!("::{name}"),
            None if spot.enclosing_definition().is_some() => "$crate".into(),
            None => "crate".into(),
        }
    }
}

/// A group's closing bracket. A `}` gets the same white space as the first token after the `{`.
fn closing(group: &Token) -> &'static str {
    match (group.text.as_str(), group.children.first().map(|first| first.blank)) {
        ("(", _) => ")",
        ("[", _) => "]",
        (_, Some(Blank::Line)) => "\n}",
        (_, Some(Blank::Space)) => " }",
        _ => "}",
    }
}

/// The text of some tokens, without the comments between them.
pub fn spelled(tokens: &[Token]) -> String {
    Printer { other_crate: &|_| None, origin: &|_| None }.print(tokens).text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{apply, lex};

    fn printed(rule: &str, input: &str, other_crate: Option<&str>) -> String {
        let output = apply(&lex(rule).unwrap(), &lex(input).unwrap(), 1).unwrap();
        let other_crate = &|_: &Token| other_crate.map(String::from);
        Printer { other_crate, origin: &|_| None }.print(&output).text
    }

    #[test]
    fn tokens_that_meet_do_not_join() {
        assert_eq!(printed("($a:tt $b:tt) => {$a$b}", "< -", None), "< -");
        assert_eq!(printed("($a:tt $b:tt) => {$a$b}", "- x", None), "-x");
    }

    #[test]
    fn dollar_crate_becomes_a_path_that_works_in_its_new_place() {
        assert_eq!(printed("() => {$crate::f()}", "", None), "crate::f()");
        assert_eq!(printed("() => {$crate::f()}", "", Some("kit")), "::kit::f()");
        let inner = "macro_rules! m { () => { $crate::f() } }";
        assert_eq!(printed(&format!("() => {{{inner}}}"), "", None), inner);
    }
}
