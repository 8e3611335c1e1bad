//! What a macro call may make, judged by its arguments and the bodies that it leads to.

use super::unit::{Names, Role};
use crate::syntax::{Item, Macros, Spot, Token, names, walk};

const DECLARING: [&[&str]; 12] = [
    &["struct"],
    &["enum"],
    &["union"],
    &["trait"],
    &["type"],
    &["const"],
    &["static"],
    &["fn"],
    &["mod"],
    &["static", "ref"],
    &["static", "mut"],
    &["macro_rules", "!"],
];

/// Words among a macro's arguments that are not the name of what it makes.
const NEVER_DECLARED: &str = "_ as bool char const crate enum f32 f64 fn for i8 i16 i32 i64 i128 impl in \
    isize mut pub ref self Self static str struct type u8 u16 u32 u64 u128 use usize";

pub fn look_into<'t>(item: &Item<'t>, macros: &Macros<'t>) -> Role<'t> {
    let [mut declares, mut implements, mut words, mut followed]: [Names; 4] = Default::default();
    // A metavariable could be any of the arguments.
    let candidates = |token: &'t Token| {
        if token.is("$") {
            names(&item.declaration[1..]).collect::<Vec<_>>()
        } else {
            vec![token.name()]
        }
    };
    let mut pending = vec![item.declaration];
    while let Some(tokens) = pending.pop() {
        words.extend(names(tokens));
        walk(tokens, |spot| {
            if let Some(name) = spot.callee().filter(|&name| followed.insert(name)) {
                let mut definitions: Vec<_> = macros
                    .definitions
                    .iter()
                    .filter(|definition| definition.name == name)
                    .collect();
                let any_in_scope = definitions
                    .iter()
                    .any(|definition| definition.scope.contains(&item.span().start));
                definitions.retain(|definition| {
                    !any_in_scope || definition.scope.contains(&item.span().start)
                });
                pending.extend(definitions.iter().map(|definition| &definition.body.children[..]));
            }
            let is_local = || spot.ancestors().any(|group| group.is_headed_by(&["impl", "fn"]));
            if DECLARING.iter().any(|words| spot.follows(words)) && !is_local() {
                // Types and constants have capitals, so a lower-case argument is hardly one's name.
                let has_capital =
                    !spot.follows(&["fn"]) && !spot.follows(&["mod"]) && !spot.follows(&["!"]);
                let mut names = candidates(spot.token());
                if names.iter().any(|name| name.starts_with(char::is_uppercase) == has_capital) {
                    names.retain(|name| name.starts_with(char::is_uppercase) == has_capital);
                }
                declares.extend(names);
            } else if spot.follows(&["pub", "use"]) {
                declares.extend(spot.rest().split(|token| token.is(";")).take(1).flat_map(names));
            } else if spot.token().is("for") && spot.is_headed_by(&["impl"]) {
                implements.extend(trait_before(spot).flat_map(candidates));
            }
        });
    }
    declares.retain(|name| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && !NEVER_DECLARED.split(' ').any(|word| word == *name)
    });
    Role::Opaque { declares, implements, words }
}

/// The tokens that may name the trait of `impl<..> Trait<..> for`.
fn trait_before<'t>(keyword_for: Spot<'_, 't>) -> impl Iterator<Item = &'t Token> + use<'t> {
    let header = keyword_for.siblings[..keyword_for.index]
        .rsplit(|token| token.is("impl"))
        .next()
        .unwrap_or(&[]);
    let starts_segment = |pair: &&[Token]| [">", ">>", "::"].contains(&pair[0].text.as_str());
    header.first().into_iter().chain(header.windows(2).filter(starts_segment).map(|pair| &pair[1]))
}
