//! The items that do not compile here when another system is imitated, such as a call of a Windows
//! API.
//!
//! They are left out of that world, so that all the rest can still be checked in it.

use ninebit_program::{Files, Result};
use ninebit_syntax::{Item, ItemKind, Origin, Source, Token, nested_items};
use ninebit_toolchain::Finding;
use std::collections::BTreeMap;

/// The items of one world that do not compile, by the origin of each one's keyword, such as its
/// `fn`.
#[derive(Default)]
pub struct UncheckableItems(BTreeMap<Origin, Uncheckable>);

/// The errors of a name that is not found.
const NOT_FOUND: [&str; 7] = ["E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0599"];

#[derive(Hash)]
pub struct Uncheckable {
    /// The first error that rustc reported in the item.
    pub error: String,
    /// Where that error is, if it is of a name that is not found and that no macro has written.
    pub missing_name: Option<Origin>,
    /// Whether the whole item must be left out. Otherwise it is a function, and only its body must.
    is_whole: bool,
}

impl UncheckableItems {
    /// Adds each item of `source` that has one of the `errors`. Returns whether more code is now
    /// left out than before.
    pub fn add(&mut self, source: &Source, errors: &[Finding], files: &Files) -> Result<bool> {
        let tokens = files.lex(source)?;
        let mut is_wider = false;
        let all = nested_items(&tokens);
        for (error, offset) in errors.iter().filter_map(|error| Some((error, error.site?))) {
            let Some(item) = all.iter().rfind(|item| item.span().contains(&offset)) else {
                continue;
            };
            let is_whole = body(item).is_none_or(|body| !body.span.contains(&offset));
            let known = self.0.entry(keyword(item, source)).or_insert_with(|| {
                is_wider = true;
                let is_written_out = error
                    .spans
                    .first()
                    .is_some_and(|it| it.start == offset && !source.text[it.clone()].contains('!'));
                let is_missing = is_written_out && NOT_FOUND.contains(&&*error.code);
                Uncheckable {
                    error: error.message.clone(),
                    missing_name: is_missing.then(|| source.origin(offset)),
                    is_whole,
                }
            });
            is_wider |= is_whole && !known.is_whole;
            known.is_whole |= is_whole;
        }
        Ok(is_wider)
    }

    /// The items that are in a text, with their offsets.
    pub fn found_in<'a>(
        &'a self,
        source: &'a Source,
    ) -> impl Iterator<Item = (usize, &'a Uncheckable)> {
        let origins = if self.0.is_empty() { &[][..] } else { &source.origins };
        origins
            .iter()
            .enumerate()
            .filter_map(|(offset, origin)| Some((offset, self.0.get(origin)?)))
    }

    /// The text with spaces in place of these items, so that no offset or line moves. A function
    /// whose signature compiles keeps that, and gets a `panic!()` for its body.
    pub fn leave_out(&self, source: &Source, files: &Files) -> Result<String> {
        let mut result = source.clone();
        let tokens = if self.0.is_empty() { Vec::new() } else { files.lex(source)? };
        for item in nested_items(&tokens).into_iter().rev() {
            let Some(Uncheckable { is_whole, .. }) = self.0.get(&keyword(&item, source)) else {
                continue;
            };
            let inside = match body(&item) {
                Some(body) if !is_whole => body.span.start + 1..body.span.end - 1,
                _ => {
                    result.blank(item.span());
                    continue;
                }
            };
            result.blank(inside.clone());
            match result.text[inside.clone()].find(&" ".repeat(NEVER.len())) {
                Some(room) => {
                    let start = inside.start + room;
                    result.text.replace_range(start..start + NEVER.len(), NEVER);
                }
                None => result.blank(item.span()),
            }
        }
        Ok(result.text)
    }
}

/// What replaces a body that does not compile. `loop {}` would not do, as a constant that calls the
/// function would never finish compiling.
const NEVER: &str = "panic!()";

fn keyword(item: &Item, source: &Source) -> Origin {
    source.origin(item.declaration[0].span.start)
}

fn body<'t>(item: &Item<'t>) -> Option<&'t Token> {
    if item.kind == ItemKind::Function { item.body() } else { None }
}
