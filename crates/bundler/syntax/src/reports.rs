//! Whether a value only goes into a message for people: a panic's, or one on standard error. An error
//! value is no such message, as the program can print it or act on it.

use crate::{Macros, STDERR_MACROS, Spot, Token, names, starts_with, walk};

const MESSAGE_MACROS: [&str; 6] =
    ["eprint", "eprintln", "panic", "todo", "unimplemented", "unreachable"];
/// The methods that panic with their argument.
const MESSAGE_METHODS: [&str; 2] = ["expect", "expect_err"];
/// The methods that make an error of their argument.
const ERROR_METHODS: [&str; 3] = ["map_err", "ok_or", "ok_or_else"];

/// A value is followed through at most this many variables, parameters and macros. That also ends
/// the search in a recursive function.
const STEPS: usize = 4;

/// Whether the value at `spot` only ends up in a panic's message or on standard error. It is
/// followed through `let`s, and into the functions of the same `file`.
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

    /// Whether `part` is an argument of a call that turns it into a panic's message, or writes it
    /// to standard error.
    fn is_in_message(self, part: Spot) -> bool {
        let Some(&group) = part.parent else { return false };
        match group.callee() {
            Some("assert" | "debug_assert") => commas_before(part) >= 1,
            Some("assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne") => {
                commas_before(part) >= 2
            }
            Some("write" | "writeln") => {
                let destination = part.siblings.split(|it| it.is(",")).next().unwrap_or_default();
                self.is_standard_error(destination, group)
            }
            Some("dbg") => self.is_dropped(group),
            Some(name) if MESSAGE_MACROS.contains(&name) => true,
            Some(name) if self.is_logging(name) => {
                self.is_dropped(group) || self.are_arguments_reported(name)
            }
            Some(_) => false,
            None => {
                let is_one_of =
                    |methods: &[&str]| methods.iter().any(|it| group.follows(&[".", it]));
                let goes_on_with = |method| starts_with(&group.rest()[1..], &[".", method]);
                let is_unwrapped = goes_on_with("unwrap") || goes_on_with("expect");
                is_one_of(&MESSAGE_METHODS) || (is_one_of(&ERROR_METHODS) && is_unwrapped)
            }
        }
    }

    /// Whether a macro writes to standard error, and not to standard output.
    fn is_logging(self, name: &str) -> bool {
        self.macros.reaching(STDERR_MACROS.into_iter().chain(["stderr"])).contains(name)
            && !self.macros.reaching(["print", "println", "stdout"]).contains(name)
    }

    /// Whether nothing takes the value of the macro call that has these `arguments`.
    fn is_dropped(self, arguments: Spot) -> bool {
        let before = &arguments.siblings[..arguments.index];
        let is_in_path = |it: &&Token| it.is_name() || ["::", "!", "$"].contains(&&*it.text);
        let path = Vec::from_iter(before.iter().rev().take_while(is_in_path));
        let is_returned = path.iter().any(|it| it.is("return") || it.is("break"));
        if is_returned || !arguments.back(path.len()).is_some_and(Spot::starts_statement) {
            return false;
        } else if let Some(next) = arguments.rest().get(1) {
            return next.is(";");
        }
        // The call is the last expression of another macro's rule, perhaps inside blocks. So its
        // value is dropped if that of each call of the other macro is.
        let is_last_block = |it: &Spot| it.rest().len() == 1 && it.starts_statement();
        let rule = arguments.ancestors().find(|it| !(it.token().is("{") && is_last_block(it)));
        let definition = rule.and_then(|it| it.parent?.definition());
        let (Some(definition), Some(next)) = (definition, self.step()) else { return false };
        let aliases = self.macros.aliases(definition.rest()[2].name());
        let mut is_dropped = true;
        walk(self.file, |call| {
            if call.callee().is_some_and(|name| aliases.contains(name)) {
                is_dropped &= next.is_dropped(call);
            }
        });
        is_dropped
    }

    /// Whether each macro of this name uses its arguments only in panics and on standard error.
    fn are_arguments_reported(self, name: &str) -> bool {
        let Some(next) = self.step() else { return false };
        let mut verdicts = Vec::new();
        walk(self.file, |spot| {
            let is_inside = || {
                let definition = spot.enclosing_definition();
                definition.is_some_and(|it| self.macros.aliases(it.rest()[2].name()).contains(name))
            };
            let is_argument =
                spot.follows(&["$"]) && spot.token().is_name() && !spot.token().is("crate");
            if is_argument && !spot.is_quoted() && is_inside() {
                verdicts.push(next.is_reported(spot));
            }
        });
        !verdicts.is_empty() && !verdicts.contains(&false)
    }

    /// Whether the expression `writer` is standard error. A variable in it is looked up in the
    /// `let`s before `spot`.
    fn is_standard_error(self, writer: &[Token], spot: Spot) -> bool {
        let has = |word: &str| names(writer).any(|name| name == word);
        if has("stdout") || has("stderr") {
            return !has("stdout");
        }
        let Some(next) = self.step() else { return false };
        let is_binding = |it: &Spot| {
            let follows_let = it.follows(&["let"]) || it.follows(&["let", "mut"]);
            follows_let && !it.token().is("mut") && has(it.token().name())
        };
        let binding = [spot].into_iter().chain(spot.ancestors()).find_map(|part| {
            (1..=part.index).filter_map(|steps| part.back(steps)).find(is_binding)
        });
        binding.is_some_and(|binding| {
            let value = binding.rest()[1..].split(|it| it.is(";")).next().unwrap_or_default();
            next.is_standard_error(value, binding)
        })
    }

    /// The follower for one more variable, parameter or macro, unless the steps are used up.
    fn step(self) -> Option<Self> {
        Some(Follower { steps_left: self.steps_left.checked_sub(1)?, ..self })
    }

    /// Whether `part` is in the value of a `let` whose variable is used only in panics and on
    /// standard error.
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

    /// Whether `part` is an argument of a function that uses that parameter only in panics and on
    /// standard error. If the file has several functions of that name, all must.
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
        let Some(next) = self.step() else { return false };
        let mut is_reported = true;
        walk(scope, |spot| {
            if spot.token().is(name) || spot.token().captured_names().any(|it| it == name) {
                is_reported &= next.is_reported(spot);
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
            ("return Err(format!(\"{}\", IT))", false),
            ("ParseError { at: IT }", false),
            ("x.map_err(|_| IT)", false),
            ("x.map_err(|_| IT).unwrap()", true),
            ("x.expect(IT)", true),
            ("f(); std::dbg!(IT);", true),
            ("dbg!(IT)", false),
            ("return dbg!(IT);", false),
            ("x = dbg!(IT);", false),
            ("f(dbg!(IT));", false),
            ("macro_rules! d { () => {{ dbg!(IT) }}; } d!();", true),
            ("macro_rules! d { () => { dbg!(IT) } } d!(); f(d!());", false),
            ("macro_rules! d { ($e:expr) => {{ eprintln!(\"!\"); $e }} } d!(IT);", true),
            ("macro_rules! d { ($e:expr) => {{ eprintln!(\"!\"); $e }} } f(d!(IT));", false),
            ("let e = stderr(); let mut w = e.lock(); { writeln!(w, \"{}\", IT) }", true),
            ("let w = stderr(); { let w = file(); writeln!(w, \"{}\", IT) }", false),
            ("writeln!(out, \"{}{}\", IT, stderr)", false),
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
            let tokens = crate::lex(code).unwrap();
            let mut found = Vec::new();
            walk(&tokens, |it| {
                if it.token().is("IT") {
                    found.push(is_only_reported(it, &tokens, &Macros::of(&tokens)));
                }
            });
            assert_eq!(found, [expected], "{code}");
        }
    }
}
