//! A draft: one selection of the program, made into one file.

use crate::edition::{Rewrites, finish_migration};
use crate::format::{comment, format};
use crate::link::{Linked, LinkedText, PLACE_MACROS, link};
use cargo_metadata::Edition;
use ninebit_load::{Expansion, load_exported};
use ninebit_program::{Callers, Crate, Files, PendingDiagnostic, Program, Result, Severity};
use ninebit_prune::{Selection, Stubs, Study, UnitId, cut};
use ninebit_syntax::{Item, ItemKind, Origin, Source, attributes, items};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

pub struct Draft {
    pub text: LinkedText,
    pub edition: Edition,
    /// The origins of the calls, such as `line!()`, that were replaced by what they gave.
    pub positions: HashSet<Origin>,
    pub stubs: Stubs,
    /// The files that were read, with the pending refusals and doubts of all stages so far.
    pub files: Files,
}

/// The room that a library or a module takes in a bundle.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Share {
    /// Its name.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// Its modules, largest first.
    pub modules: Vec<Share>,
}

impl Draft {
    /// Cuts each crate down to the selection, moves it to the bundle's edition, and links them.
    pub fn of(
        selection: &Selection,
        edition: Edition,
        rewrites: &Rewrites,
        header: &[String],
    ) -> Result<Draft> {
        let Study { program, texts, files, expansion, .. } = selection.study;
        let mut files = files.clone();
        let callers = selection.callers();
        let mut sources = BTreeMap::new();
        let mut stubs = Stubs::default();
        for &krate in texts.keys().filter(|&&krate| selection.keeps(UnitId::root(krate))) {
            let source = cut(selection, krate, edition, &mut stubs)?;
            let source = load_exported(program, krate, source, &callers, &mut files)?;
            let source = finish_migration(&program.crates[krate], edition, source, &mut files)?;
            sources.insert(krate, rewrites.apply(source, &files)?);
        }
        let linked = link(program, edition, &sources, &callers, expansion, &mut files)?;
        Draft::finished(program, edition, linked, stubs, header, files)
    }

    /// The solution as its own draft, if it needs no change: it is one file of this `edition`, with
    /// no library, no `cfg` and no tests.
    pub fn alone(program: &Program, edition: Edition, header: &[String]) -> Result<Option<Draft>> {
        let binary = &program.crates[program.binary()];
        if program.has_libraries() || binary.edition() != edition || !is_plain(binary) {
            return Ok(None);
        }
        let mut files = Files::default();
        let sources = BTreeMap::from([(program.binary(), files.read_source(&binary.files[0])?)]);
        let callers = Callers::default();
        let expansion = Expansion::default();
        let linked = link(program, edition, &sources, &callers, &expansion, &mut files)?;
        Draft::finished(program, edition, linked, Stubs::default(), header, files).map(Some)
    }

    fn finished(
        program: &Program,
        edition: Edition,
        linked: Linked,
        stubs: Stubs,
        header: &[String],
        files: Files,
    ) -> Result<Draft> {
        let source = Source::join([comment(header), stubs.define(linked.source, &files)?]);
        let text = format(program, &LinkedText::new(source, linked.modules, &files)?, &files)?;
        Ok(Draft { text, edition, positions: linked.positions, stubs, files })
    }

    /// A draft that has only the libraries, and an empty `main`. It is the same after any edit of
    /// the solution that uses the same library code, so its check can be cached.
    pub fn without_solution(&self) -> Result<Draft> {
        let LinkedText { source, tokens, .. } = &self.text;
        let is_needed = |item: &Item| {
            let start = item.declaration[0].span.start;
            let is_glue = source.origin(start) == Origin::GLUE && item.kind != ItemKind::Use;
            is_glue || self.text.library_at(start).is_some()
        };
        let settings = attributes(tokens).into_iter().filter(|it| it.is_inner() && !it.is("doc"));
        let code = items(tokens).into_iter().filter(is_needed);
        let spans = settings.map(|it| it.span()).chain(code.map(|it| it.span()));
        let parts = spans.flat_map(|span| [source.slice(span), Source::glue("\n")]);
        let source = Source::join(parts.chain([Source::glue("fn main() {}\n")]));
        let text = self.text.with_source(source, &self.files)?;
        Ok(Draft {
            text,
            edition: self.edition,
            positions: HashSet::new(),
            stubs: Stubs::default(),
            files: self.files.clone(),
        })
    }

    pub fn source(&self) -> &Source {
        &self.text.source
    }

    /// The pending refusals, or the pending doubts, whose code is in the draft.
    pub fn pending(&self, severity: Severity) -> impl Iterator<Item = &PendingDiagnostic> {
        self.files.pending_in(self.source()).into_iter().filter(move |it| it.severity == severity)
    }

    /// The room that each library takes.
    pub fn shares(&self) -> Vec<Share> {
        shares_of(self.text.libraries().map(|(module, _)| module).collect())
    }

    /// The room that each of the solution's own modules takes.
    pub fn own_shares(&self) -> Vec<Share> {
        let mut members = items(&self.text.tokens);
        members.retain(|item| self.text.library_at(item.span().start).is_none());
        shares_of(members)
    }
}

/// The shares of the modules among the items, largest first.
fn shares_of(members: Vec<Item>) -> Vec<Share> {
    let modules = members.iter().filter(|item| item.kind == ItemKind::Module);
    let mut shares = Vec::from_iter(modules.map(|module| Share {
        name: module.declaration[1].name().into(),
        bytes: module.span().len(),
        modules: module.body().map_or(Vec::new(), |body| shares_of(items(&body.children))),
    }));
    shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
    shares
}

/// Whether a crate is one file that can go to a judge as it is: it has no `cfg` and no tests, reads
/// no other file or variable, and never asks for its own lines or names.
fn is_plain(krate: &Crate) -> bool {
    let words = &krate.vocabulary;
    let has_cfg = ["cfg", "cfg_attr", "cfg_select"].iter().any(|it| words.has_identifier(it));
    let has_tests = ["test", "bench"].iter().any(|it| words.has_in_attribute(it));
    let reading = ["env", "option_env", "include", "include_str", "include_bytes"];
    let mut asking = PLACE_MACROS.iter().chain(&reading);
    let asks = asking.any(|it| words.calls_macro(it)) || krate.may_ask_for_names();
    krate.files.len() == 1 && !has_cfg && !has_tests && !asks
}
