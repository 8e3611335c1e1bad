//! Whether a value only goes into a message for people: a panic's, an error's, or one on standard error.

use crate::{Macros, Spot, Token, names, walk};

const MESSAGE_MACROS: [&str; 7] =
    ["dbg", "eprint", "eprintln", "panic", "todo", "unimplemented", "unreachable"];
const ERROR_MAKERS: [&str; 6] = ["Err", "expect", "expect_err", "map_err", "ok_or", "ok_or_else"];

/// A value is followed through so many names, which also ends a recursion.
const STEPS: usize = 4;

/// For the value at `spot` in a `file`. It is followed through `let`, and into the file's functions.
pub fn is_only_reported(spot: Spot, file: &[Token], macros: &Macros) -> bool {
    Follower { file, macros, steps_left: STEPS }.is_reported(spot)
}

#[derive(Clone, Copy)]
struct Follower<'a> {
    file: &'a [Token],
    macros: &'a Macros<'a>,
    steps_left: usize,
}

impl Follower<'_> {
    fn is_reported(self, spot: Spot) -> bool {
        [spot].into_iter().chain(spot.ancestors()).any(|part| {
            self.is_in_message(part)
                || self.is_named_for_reports(part)
                || self.is_passed_for_reports(part)
        })
    }

    /// Whether the group around `part` makes a message of it.
    fn is_in_message(self, part: Spot) -> bool {
        let Some(group) = part.parent else { return false };
        let before = |steps| group.back(steps).map_or("", |it| it.token().name());
        match group.callee() {
            Some("assert" | "debug_assert") => commas_before(part) >= 1,
            Some("assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne") => {
                commas_before(part) >= 2
            }
            Some("write" | "writeln") => names(part.siblings).any(|name| name == "stderr"),
            Some(name) if MESSAGE_MACROS.contains(&name) => true,
            Some(name) => {
                self.macros.reaching(["eprint", "eprintln"]).contains(name)
                    && !self.macros.reaching(["print", "println"]).contains(name)
            }
            None => {
                ERROR_MAKERS.contains(&before(1))
                    || [1, 3].iter().any(|&it| before(it).ends_with("Error"))
            }
        }
    }

    /// Whether `part` is in a `let` whose name only feeds messages.
    fn is_named_for_reports(self, part: Spot) -> bool {
        let statement =
            part.siblings[..part.index].rsplit(|token| token.is(";")).next().unwrap_or_default();
        let after_let =
            statement.iter().rposition(|token| token.is("let")).map(|at| &statement[at + 1..]);
        let name = match after_let.unwrap_or_default() {
            [keyword, name, ..] if keyword.is("mut") => name,
            [name, next, ..] if next.is("=") || next.is(":") => name,
            _ => return false,
        };
        let end = part.rest().iter().position(|token| token.is(";"));
        end.is_some_and(|end| self.are_uses_reported(name.name(), &part.rest()[end..]))
    }

    /// Whether `part` is an argument, and that parameter of each function of that name only feeds messages.
    fn is_passed_for_reports(self, part: Spot) -> bool {
        let callee = part.parent.filter(|it| it.token().is("(")).and_then(|it| it.back(1));
        let Some(callee) = callee.filter(|it| it.token().is_name()) else { return false };
        let position = commas_before(part) + usize::from(callee.follows(&["."]));
        let mut verdicts = Vec::new();
        walk(self.file, |spot| {
            if spot.follows(&["fn"]) && spot.token().is(callee.token().name()) {
                let group = |bracket| {
                    spot.rest().iter().find(|it| it.is(bracket)).map(|it| &it.children[..])
                };
                let parameter = group("(").and_then(|all| all.split(|it| it.is(",")).nth(position));
                verdicts.push(match (parameter, group("{")) {
                    (Some([name, colon, ..]), Some(body)) if colon.is(":") => {
                        self.are_uses_reported(name.name(), body)
                    }
                    _ => false,
                });
            }
        });
        !verdicts.is_empty() && !verdicts.contains(&false)
    }

    fn are_uses_reported(self, name: &str, scope: &[Token]) -> bool {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return false };
        let mut is_reported = true;
        walk(scope, |spot| {
            if spot.token().is(name) || spot.token().captured_names().any(|it| it == name) {
                is_reported &= Follower { steps_left, ..self }.is_reported(spot);
            }
        });
        is_reported
    }
}

fn commas_before(part: Spot) -> usize {
    part.siblings[..part.index].iter().filter(|token| token.is(",")).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_followed_into_messages_and_through_names() {
        for (code, expected) in [
            ("panic!(\"{}\", IT)", true),
            ("x.unwrap_or_else(|_| { let n = IT.len(); let m = n; eprintln!(\"{m}\") })", true),
            ("return Err(format!(\"{}\", IT))", true),
            ("ParseError { at: IT }", true),
            ("macro_rules! log { ($e:expr) => { eprintln!(\"{}\", $e) } } log!(IT)", true),
            ("assert!(x, \"{}\", IT)", true),
            ("fn log(a: u8, b: u8) { a; eprintln!(\"{b}\") } m::log(1, IT)", true),
            ("fn log(&self, a: u8, b: u8) { a; eprintln!(\"{b}\") } x.log(IT, 1)", false),
            ("fn again(a: u8) { again(a) } again(IT)", false),
            ("assert!(IT)", false),
            ("assert_eq!(x, IT)", false),
            ("println!(\"{}\", IT)", false),
            ("let n = IT; eprintln!(\"{n}\"); n", false),
            ("let n = 1; f(IT);", false),
            ("if let Some(n) = IT { g(n) }; 1", false),
            ("fn f() -> Result<u8, Error> { IT }", false),
        ] {
            let (tokens, mut found) = (crate::lex(code).unwrap(), Vec::new());
            walk(&tokens, |it| {
                found.extend(
                    it.token()
                        .is("IT")
                        .then(|| is_only_reported(it, &tokens, &Macros::of(&tokens))),
                )
            });
            assert_eq!(found, [expected], "{code}");
        }
    }
}
