//! The doubts about code that asks for a name or a place in the source, which is another in a bundle.
//! An answer that only goes into a message for people does no harm.

use ninebit_ir::{Question, questions};
use ninebit_link::{Draft, PLACE_MACROS};
use ninebit_program::Diagnostic;
use ninebit_prune::{Role, Study, UnitId};
use ninebit_syntax::{Lines, Macros, Spot, Token, flatten, is_only_reported, walk, words};
use std::collections::HashSet;

const WAY_OUT: &str = "write the answer as a constant, or use it only in `panic!` or `eprintln!`";

/// The calls of macros that give out what `line!` or its like has told them.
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

/// The functions that run, and ask for their caller's place or for the name of one of the bundle's
/// own types. The IR tells of those under any alias.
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

/// Whether the unit or its macros have one of these words, and each such word only feeds a message.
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

/// The lines and columns of the code whose own constants the comparison lets off, and the numbers among
/// those constants. It is each macro call that has one such as `line!` or `dbg!` in it, and each line of a
/// statement in which linking has filled one in.
pub fn placed_calls(draft: &Draft, lines: &Lines) -> (Vec<(usize, Option<usize>)>, Vec<usize>) {
    let tokens = &draft.text.tokens;
    let macros = Macros::of(&draft.text.tokens);
    let debugging = &macros.reaching(["stringify"]) - &macros.stringifying();
    let asking = &macros.reaching(PLACE_MACROS.into_iter().chain(["dbg"])) | &debugging;
    let is_filled = |it: &Token| draft.positions.contains(&draft.source().origin(it.span.start));
    let asks = |it: &Token| asking.contains(it.name()) || is_filled(it);
    let line_of = |spot: Spot| lines.number_at(spot.token().span.start);
    let mut calls = Vec::new();
    let mut numbers = Vec::new();
    walk(tokens, |spot| {
        if spot.call().is_some_and(|call| flatten(call.tokens).any(asks)) {
            let line = line_of(spot);
            let column = lines.span(line).map(|span| spot.token().span.start - span.start + 1);
            calls.push((line, column));
            numbers.extend([line].into_iter().chain(column));
        } else if is_filled(spot.token()) {
            let statement =
                spot.ancestors().take_while(|it| !it.token().is("{")).last().unwrap_or(spot);
            calls.extend((line_of(statement)..=line_of(spot)).map(|line| (line, None)));
            numbers.extend(spot.token().text.trim_end_matches("u32").parse::<usize>());
        }
    });
    (calls, numbers)
}
