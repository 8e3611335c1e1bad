//! A linked program's text, which knows the crate that each part of it was.

use ninebit_program::{Files, Result};
use ninebit_syntax::{CrateId, Item, ItemKind, Source, Span, Token, items};
use std::collections::BTreeMap;

/// Which module of the bundle each crate has become.
#[derive(Clone)]
pub struct Modules {
    /// By the module's name.
    pub libraries: BTreeMap<String, CrateId>,
    /// The crate of all other code.
    pub binary: CrateId,
}

pub struct LinkedText {
    pub source: Source,
    pub tokens: Vec<Token>,
    pub modules: Modules,
    library_spans: Vec<(Span, CrateId)>,
}

impl LinkedText {
    pub fn new(source: Source, modules: Modules, files: &Files) -> Result<LinkedText> {
        let mut text =
            LinkedText { tokens: files.lex(&source)?, source, modules, library_spans: Vec::new() };
        text.library_spans =
            text.libraries().map(|(module, krate)| (module.span(), krate)).collect();
        Ok(text)
    }

    /// The same program after an edit.
    pub fn with_source(&self, source: Source, files: &Files) -> Result<LinkedText> {
        LinkedText::new(source, self.modules.clone(), files)
    }

    /// The module of each library that is still in the text.
    pub fn libraries(&self) -> impl Iterator<Item = (Item<'_>, CrateId)> {
        let modules = items(&self.tokens).into_iter().filter(|item| item.kind == ItemKind::Module);
        modules.filter_map(|module| {
            self.modules.libraries.get(&module.name()?.text).map(|&krate| (module, krate))
        })
    }

    pub fn library_at(&self, offset: usize) -> Option<CrateId> {
        self.library_spans.iter().find(|(span, _)| span.contains(&offset)).map(|&(_, krate)| krate)
    }

    /// The crate that has the code at an offset.
    pub fn owner(&self, offset: usize) -> CrateId {
        self.library_at(offset).unwrap_or(self.modules.binary)
    }
}
