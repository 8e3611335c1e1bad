//! Stage 6: makes each library a module of the binary, with every name meaning what it did.

mod attributes;
mod exports;
mod imports;
mod paths;
mod positions;

use crate::error::Result;
use crate::expand::Expansion;
use crate::files::Files;
use crate::program::{Callers, Crate, Fate, Program};
use crate::source::{Edits, Origin, Source};
use crate::syntax::{
    Def, Item, ItemKind, Macros, STANDARD_MACROS, Scopes, Token, attributes, items, names, walk,
};
use std::collections::{BTreeMap, HashSet};

/// The whole program as one crate.
pub struct Linked {
    pub source: Source,
    pub libraries: Libraries,
    /// The origins of the calls, such as `line!()`, that were replaced by what they gave.
    pub positions: HashSet<Origin>,
}

/// For each library's module, the crate that it was.
pub struct Libraries(pub BTreeMap<String, usize>);

impl Libraries {
    /// The one that has this offset of a bundle.
    pub fn owner(&self, bundle: &[Token], offset: usize) -> Option<usize> {
        self.find(bundle)
            .find(|(module, _)| module.span().contains(&offset))
            .map(|(_, krate)| krate)
    }

    /// Their modules in a bundle.
    pub fn find<'t>(&self, bundle: &'t [Token]) -> impl Iterator<Item = (Item<'t>, usize)> {
        let modules = items(bundle).into_iter().filter(|item| item.kind == ItemKind::Module);
        modules.filter_map(|module| self.0.get(&module.name()?.text).map(|&krate| (module, krate)))
    }
}

struct Linker<'a> {
    program: &'a Program<'a>,
    sources: &'a [Source],
    tokens: &'a [Vec<Token>],
    scopes: Scopes<'a>,
    macros: Macros<'a>,
    /// The module that each library becomes.
    modules: BTreeMap<usize, String>,
    callers: &'a Callers,
    /// Every identifier of the program. A name that is made up is none of them.
    taken: HashSet<&'a str>,
}

/// A library with no text is left out.
pub fn link(
    program: &Program,
    texts: Vec<Option<Source>>,
    callers: &Callers,
    expansion: &Expansion,
    files: &mut Files,
) -> Result<Linked> {
    let is_present: Vec<bool> = texts.iter().map(Option::is_some).collect();
    let sources = &Vec::from_iter(texts.into_iter().map(Option::unwrap_or_default));
    let tokens = files.lex_all(sources)?;
    let markers = (0..program.binary()).map(|index| (program.crates[index].tag.marker(), index));
    let externs = |krate: &Crate| {
        let named = krate.named_crates().map(|(name, index)| (name.to_owned(), index));
        named.chain(markers.clone()).map(|(name, index)| (name, Def::Module(index))).collect()
    };
    let mut scopes =
        Scopes::new(tokens.iter().map(Vec::as_slice).zip(program.crates.iter().map(externs)));
    for (&krate, names) in &expansion.offered {
        names.iter().for_each(|name| scopes.define(krate, name, Def::ProcMacro, None));
    }
    let modules = name_modules(program, &scopes, &is_present);
    let linker = Linker {
        program,
        sources,
        tokens: &tokens,
        scopes,
        macros: Macros::index(&tokens),
        modules,
        callers,
        taken: tokens.iter().flat_map(|tokens| names(tokens)).collect(),
    };

    let lowers_imports = linker.re_exports_crate_or_macro();
    let mut positions = HashSet::new();
    let mut rewrite = |krate: usize| {
        let mut edits = Edits::default();
        linker.import_crates(krate, &mut edits);
        walk(&tokens[krate], |spot| {
            linker.rewrite_path(krate, spot, &mut edits, files);
            linker.rewrite_import(krate, spot, lowers_imports, &mut edits);
            linker.export_macro(krate, spot, &mut edits);
            linker.drop_attribute(krate, spot, &mut edits);
            positions.extend(linker.fix_position(krate, spot, &mut edits, files));
        });
        edits
    };
    let mut libraries = Vec::new();
    // The libraries that the solution uses come before those that they use.
    for (&krate, module) in linker.modules.iter().rev() {
        let body = sources[krate].edited(rewrite(krate)).trimmed();
        let opening = format!("\n\n{}mod {module} {{\n", credit(&program.crates[krate]));
        libraries.extend([Source::glue(opening), body, Source::glue("\n}")]);
    }
    libraries.push(Source::glue(format!("\n\n{}", linker.provided_macros())));
    libraries.push(Source::glue(macro_credits(program, expansion, sources)));

    let solution = &sources[program.binary()];
    let mut edits = rewrite(program.binary());
    edits.insert(linker.place_of_libraries(), Source::join(libraries));
    let source = Source::join([Source::glue(linker.recursion_limit()), solution.edited(edits)]);
    let modules = linker.modules.into_iter().map(|(krate, module)| (module, krate));
    Ok(Linked { source, libraries: Libraries(modules.collect()), positions })
}

/// A library's module has the name that the solution knows it by, unless that is taken.
fn name_modules(
    program: &Program,
    scopes: &Scopes,
    is_present: &[bool],
) -> BTreeMap<usize, String> {
    let binary = program.binary();
    let root = &scopes.modules[binary];
    let direct =
        program.crates[binary].named_crates().map(|(name, index)| (index, name.to_owned()));
    let mut modules = BTreeMap::new();
    for (index, mut name) in
        direct.chain((0..binary).map(|index| (index, program.crates[index].name())))
    {
        if modules.contains_key(&index) || !is_present[index] {
            continue;
        }
        let is_free = |name: &str| match root.externs.get(name) {
            _ if modules.values().any(|taken| taken == name) => false,
            _ if program.provided().any(|(taken, _)| taken == name) => false,
            Some(&def) => {
                def == Def::Module(index)
                    && scopes.lookup(binary, name).iter().all(|&other| other == def)
            }
            None => {
                scopes.lookup(binary, name).is_empty()
                    && names(root.tokens).all(|used| used != name)
            }
        };
        while !is_free(&name) {
            name += "_crate";
        }
        modules.insert(index, name);
    }
    modules
}

/// The lines for the published proc macros whose output is in the bundle.
fn macro_credits(program: &Program, expansion: &Expansion, sources: &[Source]) -> String {
    let origins = || sources.iter().flat_map(|source| source.origins.chunk_by(|a, b| a == b));
    let used = expansion.outputs.iter().filter(|(index, outputs)| {
        program.crates[**index].is_published() && origins().any(|run| outputs.contains(&run[0]))
    });
    let published = used.map(|(&index, _)| &program.crates[index]);
    published.map(|krate| credit(krate).replacen("//", "// Expanded macros:", 1)).collect()
}

/// The comment line that names a crate which is someone else's or has a licence.
fn credit(krate: &Crate) -> String {
    let package = krate.package;
    let licence = match (&package.license, &package.license_file, &package.source) {
        (Some(licence), ..) => licence.replace(|c: char| !c.is_ascii_graphic(), " "),
        (None, Some(_), _) => "see its licence file".into(),
        (None, None, Some(_)) => "no licence stated".into(),
        (None, None, None) => return String::new(),
    };
    format!("// {} {} ({licence})\n", package.name, package.version)
}

impl Linker<'_> {
    fn is_library(&self, krate: usize) -> bool {
        self.modules.contains_key(&krate)
    }

    /// The path of a crate's root in the bundle.
    fn root_path(&self, krate: usize) -> String {
        match self.modules.get(&krate) {
            Some(module) => format!("crate::{module}"),
            None if self.is_provided(krate) => format!("::{}", self.program.crates[krate].name()),
            None => "crate".into(),
        }
    }

    fn is_provided(&self, krate: usize) -> bool {
        self.program.crates.get(krate).is_some_and(|krate| krate.fate == Fate::Provided)
    }

    /// After the solution, unless one of its macros would there hide one that a library calls.
    fn place_of_libraries(&self) -> usize {
        let binary = self.program.binary();
        let mut own =
            self.macros.definitions.iter().filter(|definition| definition.krate == binary);
        // A standard macro's name may also reach its call as an argument.
        let is_mentioned = |name| {
            self.tokens[..binary].iter().any(|tokens| names(tokens).any(|other| other == name))
        };
        let is_called = |name| self.macros.callers(name).iter().any(|&caller| caller != binary);
        if own.any(|own| {
            is_called(own.name) || (STANDARD_MACROS.contains(&own.name) && is_mentioned(own.name))
        }) {
            after_inner_attributes(&self.tokens[binary]).unwrap_or(0)
        } else {
            self.sources[binary].text.len()
        }
    }
}

fn after_inner_attributes(tokens: &[Token]) -> Option<usize> {
    attributes(tokens)
        .iter()
        .take_while(|attribute| attribute.is_inner())
        .last()
        .map(|last| last.span().end)
}
