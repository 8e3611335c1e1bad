//! The doubts about code that asks for a name or a place in the source, which is another in a bundle.
//! An answer that only goes into a message for people does no harm.

use ninebit_ir::{Position, Question, questions};
use ninebit_link::{Draft, PLACE_MACROS};
use ninebit_program::Diagnostic;
use ninebit_prune::{Role, Study, UnitId};
use ninebit_syntax::{Lines, Macros, Spot, Token, flatten, is_only_reported, walk, words};
use std::collections::HashSet;

const WAY_OUT: &str = "write the answer as a constant, or use it only in `panic!` or `eprintln!`";

/// A doubt for each call of a macro that leads to `line!`, `file!` or the like, if the value goes
/// anywhere but into a panic or to standard error. That value is another in the bundle.
pub fn doubts_on_macros(study: &Study, draft: &Draft) -> Vec<Diagnostic> {
    let tokens = &draft.text.tokens;
    let source = draft.source();
    let macros = Macros::of(tokens);
    let mut telling =
        HashSet::<&str>::from_iter(PLACE_MACROS.into_iter().filter(|it| !macros.is_defined(it)));
    loop {
        let known = telling.clone();
        let mut doubts = Vec::new();
        walk(tokens, |spot| {
            let is_call =
                spot.callee().is_some_and(|name| known.contains(name)) && !spot.is_quoted();
            if !is_call
                || is_only_reported(spot, tokens, &macros)
                || study.is_off(spot, &source.text)
            {
                return;
            }
            let cause =
                "this macro asks for its place in the source, which is another in the bundle";
            match spot.enclosing_definition() {
                Some(definition) => telling.extend(macros.aliases(definition.rest()[2].name())),
                None => doubts.push(draft.files.diagnostic(
                    source.origin(spot.token().span.start),
                    cause,
                    WAY_OUT,
                )),
            }
        });
        if telling == known {
            return doubts;
        }
    }
}

/// A doubt for each function that runs and calls `Location::caller`, or `type_name` of a type that
/// is in the bundle. The calls are found in the IR, so an import under another name does not hide
/// them.
pub fn doubts_on_functions(study: &Study, draft: &Draft) -> Vec<Diagnostic> {
    let inlined = || study.texts.keys().map(|&krate| &study.program.crates[krate]);
    if !inlined().any(|krate| krate.may_ask_for_names()) {
        return Vec::new();
    }
    let worlds = study.worlds.iter().filter(|it| it.world.is_likely);
    let mut doubts = Vec::new();
    for (place, question) in worlds.flat_map(|world| questions(&world.listings)) {
        let (asking, cause) = match &question {
            Question::Caller => (&["caller"][..], "this asks for a place in the source"),
            Question::TypeName(name)
                if inlined().any(|it| words(name).any(|word| word == it.name())) =>
            {
                (
                    &["type_name", "type_name_of_val"][..],
                    "this asks `type_name` for the name of a type",
                )
            }
            Question::TypeName(_) => continue,
        };
        let Some((krate, offset)) = study.locate(&place) else { continue };
        let id = UnitId { krate, unit: study.outline(krate).unit_at(offset) };
        let origin = study.source(krate).origin(study.unit(id).anchor);
        let doubt = draft.files.diagnostic(
            origin,
            format!("{cause}, which is another in the bundle"),
            WAY_OUT,
        );
        if !doubts.contains(&doubt)
            && draft.source().origins.contains(&origin)
            && !only_reports(study, id, asking)
        {
            doubts.push(doubt);
        }
    }
    doubts
}

/// Whether the function `id`, or a macro that it calls, has a call of one of the functions in
/// `asking`, and each such call's result only goes into a panic or to standard error.
fn only_reports(study: &Study, id: UnitId, asking: &[&str]) -> bool {
    let uses = study.facts(id.krate).into_iter().flat_map(|facts| &facts.units[id.unit].uses);
    let called = uses.map(|it| it.target).filter(|&it| study.unit(it).role == Role::Macro);
    let mut verdicts = Vec::new();
    for id in HashSet::<UnitId>::from_iter(called.chain([id])) {
        let tokens: Vec<Token> = study.texts[&id.krate].tokens();
        let macros = Macros::of(&tokens);
        let names = HashSet::<&str>::from_iter(asking.iter().flat_map(|name| macros.aliases(name)));
        walk(&tokens, |spot: Spot| {
            let is_asking = names.contains(spot.token().name())
                && spot.rest().get(1).is_some_and(|next| next.is("::") || next.is("("));
            if is_asking && study.unit(id).span.contains(&spot.token().span.start) {
                verdicts.push(is_only_reported(spot, &tokens, &macros));
            }
        });
    }
    !verdicts.is_empty() && verdicts.into_iter().all(|it| it)
}

/// The code of a draft that puts its own position into the program. The comparison lets those
/// constants differ.
#[derive(Default)]
pub struct PositionCalls {
    /// Each macro call that leads to a `line!`, a `dbg!` or the like, and each line of a statement in which
    /// the bundler has filled in a `line!`.
    pub calls: Vec<Position>,
    /// The line and column numbers that those may put into the program.
    pub numbers: Vec<usize>,
}

pub fn position_calls(draft: &Draft, lines: &Lines) -> PositionCalls {
    let tokens = &draft.text.tokens;
    let macros = Macros::of(tokens);
    let debugging = &macros.reaching(["stringify"]) - &macros.stringifying();
    let asking = &macros.reaching(PLACE_MACROS.into_iter().chain(["dbg"])) | &debugging;
    let is_filled = |it: &Token| draft.positions.contains(&draft.source().origin(it.span.start));
    let asks = |it: &Token| asking.contains(it.name()) || is_filled(it);
    let line_of = |spot: Spot| lines.number_at(spot.token().span.start);
    let mut found = PositionCalls::default();
    walk(tokens, |spot| {
        if spot.call().is_some_and(|call| flatten(call.tokens).any(asks)) {
            let line = line_of(spot);
            let column = lines.span(line).map(|span| spot.token().span.start - span.start + 1);
            found.calls.push(Position { line, column });
            found.numbers.push(line);
            found.numbers.extend(column);
        } else if is_filled(spot.token()) {
            let statement =
                spot.ancestors().take_while(|it| !it.token().is("{")).last().unwrap_or(spot);
            let its_lines = line_of(statement)..=line_of(spot);
            found.calls.extend(its_lines.map(|line| Position { line, column: None }));
            found.numbers.extend(spot.token().text.trim_end_matches("u32").parse::<usize>());
        }
    });
    found
}
