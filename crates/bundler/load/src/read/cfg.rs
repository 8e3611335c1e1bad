//! Decides every `cfg` that is not the judge's to decide.

use super::dead_code::{delete_dead_code, is_turned_off};
use super::loader::Loader;
use ninebit_program::{Program, Result};
use ninebit_syntax::{
    Atom, Attribute, Call, CrateId, Edits, Predicate, Source, Spot, Token, span_of, split_commas,
    walk,
};
use std::collections::BTreeMap;

/// The `cfg`s that are filled in for a library because the judge is known, such as
/// `debug_assertions`. The library then does under any flags what it does on the judge, and need
/// not be checked under others.
#[derive(Default, Hash)]
pub struct JudgesFlags {
    atoms: BTreeMap<Atom, bool>,
    /// Whether a published crate may take the processor to have only its system's usual features.
    has_usual_processor: bool,
}

impl JudgesFlags {
    /// The `cfg`s that can be filled in for the crate `id`. One that the solution mentions is not
    /// among them: the solution's code under `cfg(debug_assertions)` may call the library's code
    /// under the same `cfg`.
    pub fn for_crate(program: &Program, id: CrateId) -> JudgesFlags {
        let Some(judge) = program.judge else { return JudgesFlags::default() };
        if !program.is_inlined_library(id) {
            return JudgesFlags::default();
        }
        let set = judge.cfgs.iter().map(|cfg| (Atom::parse(cfg), true));
        let mut atoms = BTreeMap::from_iter(set.chain([(Atom::new(Atom::DEBUG, None), false)]));
        let solution = &program.crates[program.binary()].vocabulary;
        atoms.retain(|atom, _| !solution.has_identifier(&atom.name));
        let mut users = program.crates.iter().filter(|krate| !krate.is_published());
        JudgesFlags { atoms, has_usual_processor: !users.any(|it| it.vocabulary.has_key(FEATURE)) }
    }
}

const FEATURE: &str = "target_feature";

/// The value of a `cfg` such as `target_os = "none"`, if it is the same for every crate and on
/// every judge that the bundle is for.
fn decide_for_all(
    atom: &Atom,
    Loader { judges_flags, possible_atoms, .. }: &Loader,
) -> Option<bool> {
    let names_system = atom.name.starts_with("target_")
        && (atom.name != FEATURE || judges_flags.has_usual_processor);
    let is_impossible = names_system && possible_atoms.is_some_and(|atoms| !atoms.contains(atom));
    if is_impossible { Some(false) } else { judges_flags.atoms.get(atom).copied() }
}

/// An atom's value in the crate, or `None` if that is left to the judge.
fn decide(atom: &Atom, loader @ Loader { krate, .. }: &Loader) -> Option<bool> {
    if krate.cfg.contains(atom) {
        return Some(true);
    } else if let Some(value) = decide_for_all(atom, loader) {
        return Some(value);
    }
    // In the user's own crate, an unknown name may be one that their judge sets, so it stays open.
    // In a crate from crates.io, or one with a build script, it is taken to be off.
    let is_users = !krate.env.contains_key("OUT_DIR")
        && !krate.package.source.as_ref().is_some_and(|source| source.is_crates_io());
    let is_open = Atom::is_judges_name(&atom.name) || (is_users && !atom.is_set_by_tools());
    (!is_open).then_some(false)
}

/// Fills in each `cfg` that is not left to the judge, such as `test` or a feature, and deletes the
/// code that is then off, and a library's docs. Returns the new text and its tokens.
pub fn settle(mut source: Source, loader: &Loader) -> Result<(Source, Vec<Token>)> {
    loop {
        let tokens = loader.files.lex(&source)?;
        let mut edits = Edits::default();
        walk(&tokens, |spot| {
            for predicate in Predicate::tokens_in(spot) {
                simplify(spot, predicate, &source, loader, &mut edits);
            }
            // A library's docs go now. They are most of a published crate, and each later stage
            // would have to read them.
            if loader.expands_all
                && let Some(doc) = Attribute::at(spot.rest())
                && doc.is("doc")
                && !spot.is_in_macro()
            {
                edits.delete(source.with_space(doc.span()));
            }
        });
        if edits.is_empty() && !is_turned_off(&tokens) {
            delete_dead_code(&source, &tokens, &mut edits);
        }
        if edits.is_empty() {
            return Ok((source, tokens));
        }
        source = source.edited(edits);
    }
}

/// Fills in what is decided of the predicate in `tokens`, which are in the group at `spot`.
fn simplify(spot: Spot, tokens: &[Token], source: &Source, loader: &Loader, edits: &mut Edits) {
    if spot.callee().is_some_and(|name| loader.krate.vocabulary.defines_macro(name)) {
        return;
    }
    let written = Predicate::parse(tokens, &source.text);
    // In an exported macro, a `cfg` is decided by the crate that calls the macro. So only what
    // holds for all crates can be filled in.
    let is_exported = spot.enclosing_definition().is_some_and(Spot::is_exported_definition);
    let decide = if is_exported { decide_for_all } else { decide };
    let predicate = written.simplify(&|atom| decide(atom, loader));
    if is_exported && predicate.atoms() == written.atoms() {
        return;
    }
    // The attribute, if the `cfg(..)` or `cfg_attr(..)` is all that it has.
    let brackets = spot.parent.filter(|group| spot.index == 1 && group.token().is("["));
    let attribute = brackets.and_then(|group| {
        [1, 2].into_iter().find_map(|steps| Attribute::at(group.back(steps)?.rest()))
    });
    let is_from_macro =
        !source.is_untouched(span_of(tokens)) && !predicate.has_template() && !spot.is_in_macro();
    match (predicate.value(), attribute) {
        (Some(value), None) if spot.callee() == Some("cfg") => {
            let mut calls = (0..spot.index).filter_map(|index| Spot { index, ..spot }.call());
            let call = calls.find(|call| call.group().span == spot.token().span);
            let without_path = span_of(&spot.siblings[spot.index - 2..=spot.index]);
            edits.replace(call.map_or(without_path, Call::span), value.to_string());
        }
        (Some(true), Some(attribute)) if attribute.is("cfg") && !spot.is_macro_argument() => {
            edits.delete(source.with_space(attribute.span()));
        }
        (Some(value), Some(attribute)) if attribute.is("cfg_attr") && !attribute.is_template() => {
            let opening = if attribute.is_inner() { "#![" } else { "#[" };
            let line_break = format!("]\n{}", source.indentation(attribute.span().start));
            let mut applied = Source::default();
            if value {
                for inner in split_commas(attribute.arguments()).skip(1) {
                    applied.push(opening);
                    applied.push(source.slice(span_of(inner)));
                    applied.push(line_break.as_str());
                }
            }
            edits.replace(source.with_space(attribute.span()), applied);
        }
        _ => {
            let has_fewer_atoms = predicate.atoms() != written.atoms();
            let wants_standard_form = predicate.value().is_some() || is_from_macro;
            let text = predicate.to_string();
            if has_fewer_atoms || (wants_standard_form && source.text[span_of(tokens)] != text) {
                edits.replace(span_of(tokens), text);
            }
        }
    }
}
