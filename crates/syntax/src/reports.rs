//! Whether a value only goes into a message for people: a panic's, an error's, or one on standard error.

use crate::{Macros, Spot, names, walk};

const MESSAGE_MACROS: [&str; 7] =
    ["dbg", "eprint", "eprintln", "panic", "todo", "unimplemented", "unreachable"];
const ERROR_MAKERS: [&str; 6] = ["Err", "expect", "expect_err", "map_err", "ok_or", "ok_or_else"];

/// For the value at `spot`. It is followed through `let`, but not into a function.
pub fn is_only_reported(spot: Spot, macros: &Macros) -> bool {
    let mut outwards = [spot].into_iter().chain(spot.ancestors());
    outwards.any(|part| is_in_message(part, macros) || is_named_only_for_reports(part, macros))
}

/// Whether the group around `part` makes a message of it.
fn is_in_message(part: Spot, macros: &Macros) -> bool {
    let Some(group) = part.parent else { return false };
    let commas = part.siblings[..part.index].iter().filter(|token| token.is(",")).count();
    let before = |steps| group.back(steps).map_or("", |it| it.token().name());
    match group.callee() {
        Some("assert" | "debug_assert") => commas >= 1,
        Some("assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne") => commas >= 2,
        Some("write" | "writeln") => names(part.siblings).any(|name| name == "stderr"),
        Some(name) if MESSAGE_MACROS.contains(&name) => true,
        Some(name) => {
            macros.reaching(["eprint", "eprintln"]).contains(name)
                && !macros.reaching(["print", "println"]).contains(name)
        }
        None => {
            ERROR_MAKERS.contains(&before(1))
                || [1, 3].iter().any(|&it| before(it).ends_with("Error"))
        }
    }
}

/// Whether `part` is in a `let`, and each later use of that name only feeds a message.
fn is_named_only_for_reports(part: Spot, macros: &Macros) -> bool {
    let statement =
        part.siblings[..part.index].rsplit(|token| token.is(";")).next().unwrap_or_default();
    let after_let =
        statement.iter().rposition(|token| token.is("let")).map(|at| &statement[at + 1..]);
    let name = match after_let.unwrap_or_default() {
        [keyword, name, ..] if keyword.is("mut") => name.name(),
        [name, next, ..] if next.is("=") || next.is(":") => name.name(),
        _ => return false,
    };
    let Some(end) = part.rest().iter().position(|token| token.is(";")) else { return false };
    let mut is_reported = true;
    walk(&part.rest()[end..], |later| {
        if later.token().is(name) || later.token().captured_names().any(|it| it == name) {
            is_reported &= is_only_reported(later, macros);
        }
    });
    is_reported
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
                found
                    .extend(it.token().is("IT").then(|| is_only_reported(it, &Macros::of(&tokens))))
            });
            assert_eq!(found, [expected], "{code}");
        }
    }
}
