//! Stage 5: makes each library a module of the binary, with every name meaning what it did.

mod attributes;
mod exports;
mod imports;
mod paths;
mod positions;

use crate::error::Result;
use crate::expand::{Expansion, crate_marker};
use crate::files::Files;
use crate::resolve::{Crate, Program};
use crate::source::{Edits, Source};
use crate::syntax::{Def, Macros, STANDARD_MACROS, Scopes, Token, attributes, names, walk};
use std::collections::BTreeMap;

/// The whole program as one crate.
pub struct Linked {
    pub source: Source,
    /// For each library's module, the crate that it was.
    pub libraries: BTreeMap<String, usize>,
}

struct Linker<'a> {
    program: &'a Program<'a>,
    sources: &'a [Source],
    tokens: &'a [Vec<Token>],
    scopes: Scopes<'a>,
    macros: Macros<'a>,
    /// The module that each library becomes.
    modules: BTreeMap<usize, String>,
}

pub fn link(
    program: &Program,
    sources: &[Source],
    expansion: &Expansion,
    files: &mut Files,
) -> Result<Linked> {
    let tokens = files.lex_all(sources)?;
    let markers = (0..program.binary()).map(|index| (crate_marker(index), index));
    let externs = |krate: &Crate| {
        let named = krate.named_crates().map(|(name, index)| (name.to_owned(), index));
        named.chain(markers.clone()).map(|(name, index)| (name, Def::Module(index))).collect()
    };
    let mut scopes =
        Scopes::new(tokens.iter().map(Vec::as_slice).zip(program.crates.iter().map(externs)));
    for (&krate, names) in &expansion.offered {
        names.iter().for_each(|name| scopes.define(krate, name, Def::ProcMacro, None));
    }
    let modules = name_modules(program, &scopes);
    let linker = Linker {
        program,
        sources,
        tokens: &tokens,
        scopes,
        macros: Macros::index(&tokens),
        modules,
    };

    let lowers_imports = linker.re_exports_crate_or_macro();
    let mut rewrite = |krate: usize| {
        let mut edits = Edits::default();
        linker.import_crates(krate, &mut edits);
        walk(&tokens[krate], |spot| {
            linker.rewrite_path(krate, spot, &mut edits, files);
            linker.rewrite_import(krate, spot, lowers_imports, &mut edits);
            linker.export_macro(krate, spot, &mut edits);
            linker.drop_attribute(krate, spot, &mut edits);
            linker.fix_position(krate, spot, &mut edits, files);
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
    let third_party = program
        .crates
        .iter()
        .filter(|krate| krate.is_proc_macro() && krate.package.source.is_some());
    libraries.push(Source::glue("\n\n"));
    libraries.extend(
        third_party
            .map(|krate| Source::glue(credit(krate).replacen("//", "// Expanded macros:", 1))),
    );

    let solution = &sources[program.binary()];
    let mut edits = rewrite(program.binary());
    edits.insert(linker.place_of_libraries(), Source::join(libraries));
    let source = Source::join([Source::glue(linker.recursion_limit()), solution.edited(edits)]);
    Ok(Linked {
        source,
        libraries: linker.modules.into_iter().map(|(krate, module)| (module, krate)).collect(),
    })
}

/// A library's module has the name that the solution knows it by, unless that is taken.
fn name_modules(program: &Program, scopes: &Scopes) -> BTreeMap<usize, String> {
    let binary = program.binary();
    let root = &scopes.modules[binary];
    let direct =
        program.crates[binary].named_crates().map(|(name, index)| (index, name.to_owned()));
    let mut modules = BTreeMap::new();
    for (index, mut name) in
        direct.chain((0..binary).map(|index| (index, program.crates[index].name())))
    {
        if modules.contains_key(&index) || program.crates[index].is_proc_macro() {
            continue;
        }
        let is_free = |name: &str| match root.externs.get(name) {
            _ if modules.values().any(|taken| taken == name) => false,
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
        self.modules.get(&krate).map_or("crate".into(), |module| format!("crate::{module}"))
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
