//! A draft: one selection of the program, made into one file.

use crate::bundler::Share;
use crate::edition::{Rewrites, finish_migration};
use crate::error::{Problem, Result};
use crate::expand::Expansion;
use crate::files::{Files, Severity};
use crate::format;
use crate::link::{Libraries, link};
use crate::load::load_exported;
use crate::program::{Callers, Program};
use crate::prune::{Selection, cut};
use crate::source::{Origin, Source};
use crate::stubs::Stubs;
use crate::study::{Id, Study};
use crate::syntax::{Item, ItemKind, items};
use std::collections::HashSet;

pub struct Draft {
    pub source: Source,
    pub libraries: Libraries,
    pub positions: HashSet<Origin>,
    pub stubs: Stubs,
    /// They also have the remarks that linking made.
    pub files: Files,
}

impl Draft {
    pub fn of(
        study: &Study,
        selection: &Selection,
        expansion: &Expansion,
        rewrites: &Rewrites,
        header: &[String],
    ) -> Result<Draft> {
        let (program, mut files) = (study.program, study.files.clone());
        let callers = selection.callers(study)?;
        let (mut texts, mut stubs) = (Vec::new(), Stubs::default());
        for (krate, source) in study.sources.iter().enumerate() {
            if !selection.has(Id { krate, unit: 0 }) {
                texts.push(None);
                continue;
            }
            let mut edits = cut(selection, krate, source, &mut stubs, &files)?;
            if krate != program.binary()
                && selection.kept().any(|id| id.krate == krate && !selection.keeps_body(id))
            {
                edits.insert(0, Source::glue("#![allow(unused_variables, unused_mut)]\n"));
            }
            let text = load_exported(program, krate, source.edited(edits), &callers, &mut files)?;
            let text = finish_migration(program, krate, text, &mut files)?;
            texts.push(Some(rewrites.apply(text, &files)?));
        }
        Draft::linked(program, texts, stubs, &callers, expansion, header, files)
    }

    /// A library with no text is left out.
    pub fn linked(
        program: &Program,
        texts: Vec<Option<Source>>,
        stubs: Stubs,
        callers: &Callers,
        expansion: &Expansion,
        header: &[String],
        mut files: Files,
    ) -> Result<Draft> {
        let linked = link(program, texts, callers, expansion, &mut files)?;
        let source = Source::join([format::comment(header), stubs.define(linked.source, &files)?]);
        let source = format::format(program, &source, &linked.libraries, &files)?;
        Ok(Draft { source, libraries: linked.libraries, positions: linked.positions, stubs, files })
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let remarks = self.files.remarks_on(&self.source).into_iter();
        remarks
            .filter(|remark| remark.severity == Severity::Warning)
            .map(|remark| self.files.problem(remark.at, &remark.cause, &remark.way_out))
            .collect()
    }

    /// The crate that has the code at an offset.
    pub fn owner(&self, offset: usize, program: &Program) -> Result<usize> {
        Ok(self.libraries.owner(&self.files.lex(&self.source)?, offset).unwrap_or(program.binary()))
    }

    pub fn has_library(&self, krate: usize) -> Result<bool> {
        Ok(self.libraries.find(&self.files.lex(&self.source)?).any(|(_, it)| it == krate))
    }

    /// The room that each library takes.
    pub fn shares(&self) -> Result<Vec<Share>> {
        let tokens = self.files.lex(&self.source)?;
        Ok(shares_of(self.libraries.find(&tokens).map(|(module, _)| module).collect()))
    }
}

/// Those of the modules among the items, largest first.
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
