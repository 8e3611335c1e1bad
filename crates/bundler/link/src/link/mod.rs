//! Makes each library a module of the binary, with every name meaning what it did.
//!
//! The [`Linker`] walks each crate's tokens once. It edits [`paths`] that start at a crate's root,
//! adds [`imports`] of crates and edits the [`declarations`] that name one, and moves the [`exports`]
//! of macros. It also drops [`attributes`](mod@attributes) that a module cannot have, and fills in
//! [`positions`] such as `line!()`.

mod attributes;
mod credits;
mod declarations;
mod exports;
mod imports;
mod paths;
mod positions;
#[cfg(test)]
mod tests;
mod text;

pub use positions::PLACE_MACROS;
pub use text::{LinkedText, Modules};

use cargo_metadata::Edition;
use credits::{library_credit, macro_credits};
use ninebit_load::Expansion;
use ninebit_program::{Callers, Crate, Files, Placement, Program, Result};
use ninebit_syntax::{
    CrateId, Edits, Macros, Origin, STANDARD_MACROS, Scopes, Source, Token, attributes, names, walk,
};
use std::collections::{BTreeMap, HashSet};
use typed_index_collections::TiVec;

/// The whole program as one crate.
pub struct Linked {
    pub source: Source,
    pub modules: Modules,
    /// The origins of the calls, such as `line!()`, that were replaced by what they gave.
    pub positions: HashSet<Origin>,
}

struct Linker<'a> {
    program: &'a Program<'a>,
    edition: Edition,
    sources: &'a BTreeMap<CrateId, Source>,
    /// Each crate's tokens. They are empty for a crate that is not in the bundle.
    tokens: &'a TiVec<CrateId, Vec<Token>>,
    scopes: Scopes<'a>,
    macros: Macros<'a>,
    /// The module that each library becomes.
    modules: BTreeMap<CrateId, String>,
    callers: &'a Callers,
    /// Every identifier of the program. A name that is made up is none of them.
    taken: HashSet<&'a str>,
}

/// Joins the crates into one, in which each library is a module. `sources` has the texts of the
/// binary and of the libraries that go into the bundle.
pub fn link(
    program: &Program,
    edition: Edition,
    sources: &BTreeMap<CrateId, Source>,
    callers: &Callers,
    expansion: &Expansion,
    files: &mut Files,
) -> Result<Linked> {
    let tokens_of = |krate| sources.get(&krate).map_or(Ok(Vec::new()), |source| files.lex(source));
    let tokens = &program.crates.keys().map(tokens_of).collect::<Result<TiVec<CrateId, _>>>()?;
    let scopes = scopes_of(program, tokens, expansion);
    let linker = Linker {
        program,
        edition,
        sources,
        tokens,
        modules: name_modules(program, &scopes, sources),
        scopes,
        macros: Macros::index(tokens.iter_enumerated().map(|(krate, it)| (krate, &it[..]))),
        callers,
        taken: tokens.iter().flat_map(|tokens| names(tokens)).collect(),
    };

    let lowers_imports = linker.re_exports_crate_or_macro();
    let mut positions = HashSet::new();
    let mut rewrite = |krate: CrateId| {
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
        let body = sources[&krate].edited(rewrite(krate)).trimmed();
        let opening = format!("\n\n{}mod {module} {{\n", library_credit(&program.crates[krate]));
        libraries.extend([Source::glue(opening), body, Source::glue("\n}")]);
    }
    libraries.push(Source::glue(format!("\n\n{}", linker.provided_macros())));
    libraries.push(Source::glue(macro_credits(program, expansion, sources)));

    let binary = program.binary();
    let mut edits = rewrite(binary);
    edits.insert(linker.place_of_libraries(), Source::join(libraries));
    let source =
        Source::join([Source::glue(linker.recursion_limit()), sources[&binary].edited(edits)]);
    let libraries = linker.modules.into_iter().map(|(krate, module)| (module, krate)).collect();
    Ok(Linked { source, modules: Modules { libraries, binary }, positions })
}

fn scopes_of<'a>(
    program: &Program,
    tokens: &'a TiVec<CrateId, Vec<Token>>,
    expansion: &'a Expansion,
) -> Scopes<'a> {
    let externs = |krate: &Crate| {
        let aliases = program.libraries().map(|it| (program.crates[it].fingerprint.alias(), it));
        krate.named_crates().map(|(name, it)| (name.to_owned(), it)).chain(aliases).collect()
    };
    let mut scopes =
        Scopes::new(tokens.iter().map(Vec::as_slice).zip(program.crates.iter().map(externs)));
    for (&krate, names) in &expansion.offered {
        names.iter().for_each(|name| scopes.define_proc_macro(krate, name));
    }
    scopes
}

/// Chooses the name of each library's module. It is the name that the solution knows the library
/// by, with `_crate` added for as long as that clashes with another.
fn name_modules(
    program: &Program,
    scopes: &Scopes,
    sources: &BTreeMap<CrateId, Source>,
) -> BTreeMap<CrateId, String> {
    let binary = program.binary();
    let root = scopes.root(program.binary());
    let direct = program.crates[binary].named_crates().map(|(name, it)| (it, name.to_owned()));
    let all = program.libraries().map(|it| (it, program.crates[it].name()));
    let mut modules = BTreeMap::new();
    for (library, mut name) in direct.chain(all) {
        if modules.contains_key(&library) || !sources.contains_key(&library) {
            continue;
        }
        let is_another_crates = |name: &str| {
            modules.values().any(|taken| taken == name)
                || program.provided().any(|(taken, _)| taken == name)
        };
        let suits_solution = |name: &str| match scopes.externs(binary).get(name) {
            Some(&def) => {
                scopes.as_crate(def) == Some(library)
                    && scopes.lookup(root, name).iter().all(|&other| other == def)
            }
            None => {
                scopes.lookup(root, name).is_empty()
                    && names(scopes.modules[root].tokens).all(|used| used != name)
            }
        };
        while is_another_crates(&name) || !suits_solution(&name) {
            name += "_crate";
        }
        modules.insert(library, name);
    }
    modules
}

impl Linker<'_> {
    fn is_library(&self, krate: CrateId) -> bool {
        self.modules.contains_key(&krate)
    }

    /// The path of a crate's root in the bundle.
    fn root_path(&self, krate: CrateId) -> String {
        match self.modules.get(&krate) {
            Some(module) => format!("crate::{module}"),
            None if self.is_provided(krate) => format!("::{}", self.program.crates[krate].name()),
            None => "crate".into(),
        }
    }

    fn is_provided(&self, krate: CrateId) -> bool {
        self.program.crates[krate].placement == Placement::Provided
    }

    /// The offset in the solution at which the libraries are put. That is its end, unless a macro
    /// that the solution defines would then hide one that a library calls, such as `println!`. In
    /// that case it is its start.
    fn place_of_libraries(&self) -> usize {
        let binary = self.program.binary();
        let mut own =
            self.macros.definitions.iter().filter(|definition| definition.krate == binary);
        // A library may also call a standard macro by passing its name to another, as in
        // `apply!(vec)`. So any mention of such a name counts, except as a function or a field.
        let mut bare_names = HashSet::new();
        for library in self.program.libraries() {
            walk(&self.tokens[library], |spot| {
                if !["fn", ".", "::"].iter().any(|&before| spot.follows(&[before])) {
                    bare_names.insert(spot.token().name());
                }
            });
        }
        let is_mentioned = |name| bare_names.contains(name);
        let is_called = |name| self.macros.callers(name).iter().any(|&caller| caller != binary);
        if own.any(|own| {
            is_called(own.name) || (STANDARD_MACROS.contains(&own.name) && is_mentioned(own.name))
        }) {
            after_inner_attributes(&self.tokens[binary]).unwrap_or(0)
        } else {
            self.sources[&binary].text.len()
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
