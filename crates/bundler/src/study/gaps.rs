//! Gaps: items that do not compile in an imitated world, such as a call of a Windows API.
//!
//! They are left out of that world, so that all the rest can still be checked in it.

use crate::error::Result;
use crate::files::Files;
use crate::report::Finding;
use crate::source::{Origin, Source};
use crate::syntax::{Item, ItemKind, Token, items};
use std::collections::BTreeMap;

/// By the origin of an item's keyword: its first error, and whether more than its body must go.
#[derive(Default)]
pub struct Gaps(BTreeMap<Origin, (String, bool)>);

impl Gaps {
    /// Adds the items that have the errors. Returns whether that leaves out anything more.
    pub fn widen(&mut self, source: &Source, errors: &[Finding], files: &Files) -> Result<bool> {
        let (tokens, mut is_wider) = (files.lex(source)?, false);
        let all = all_items(&tokens);
        for (error, offset) in errors.iter().filter_map(|error| Some((error, error.call?))) {
            let Some(item) = all.iter().rfind(|item| item.span().contains(&offset)) else {
                continue;
            };
            let is_whole = body(item).is_none_or(|body| !body.span.contains(&offset));
            let (_, was_whole) = self.0.entry(keyword(item, source)).or_insert_with(|| {
                is_wider = true;
                (error.message.clone(), is_whole)
            });
            is_wider |= is_whole && !*was_whole;
            *was_whole |= is_whole;
        }
        Ok(is_wider)
    }

    /// The offsets of the gaps in a text, with their errors.
    pub fn found_in<'a>(
        &'a self,
        source: &'a Source,
    ) -> impl Iterator<Item = (usize, &'a (String, bool))> {
        let origins = source.origins.iter().take_while(|_| !self.0.is_empty());
        origins.enumerate().filter_map(|(offset, origin)| Some((offset, self.0.get(origin)?)))
    }

    /// The text without its gaps. No offset or line moves.
    pub fn leave_out(&self, source: &Source, files: &Files) -> Result<String> {
        let mut result = source.clone();
        let tokens = if self.0.is_empty() { Vec::new() } else { files.lex(source)? };
        for item in all_items(&tokens).into_iter().rev() {
            let Some((_, is_whole)) = self.0.get(&keyword(&item, source)) else { continue };
            let inside = body(&item)
                .filter(|_| !is_whole)
                .map(|body| body.span.start + 1..body.span.end - 1);
            result.blank(inside.clone().unwrap_or(item.span()));
            let Some(inside) = inside else { continue };
            match result.text[inside.clone()].find(&" ".repeat(NEVER.len())) {
                Some(at) => result
                    .text
                    .replace_range(inside.start + at..inside.start + at + NEVER.len(), NEVER),
                None => result.blank(item.span()),
            }
        }
        Ok(result.text)
    }
}

/// Not a loop, which would never end if a constant calls it.
const NEVER: &str = "panic!()";

/// Each item before its members.
fn all_items(tokens: &[Token]) -> Vec<Item<'_>> {
    let mut all = Vec::new();
    for (_, item) in items(tokens) {
        let members = item.members();
        all.push(item);
        all.extend(members.into_iter().flat_map(|body| all_items(&body.children)));
    }
    all
}

fn keyword(item: &Item, source: &Source) -> Origin {
    source.origin(item.declaration[0].span.start)
}

fn body<'t>(item: &Item<'t>) -> Option<&'t Token> {
    item.body().filter(|_| item.kind == ItemKind::Function)
}
