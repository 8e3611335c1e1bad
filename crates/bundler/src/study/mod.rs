//! Stage 4: asks rustc what uses what, and which functions the program instantiates.
//!
//! Each crate is compiled by itself and in its own edition, from a copy with [`marks`] in it. So
//! nothing has to fit into one file until it is known to be needed.

mod facts;
mod gaps;
mod marks;
mod outline;
mod probes;

pub use facts::{Facts, Id, Part, UnitFacts};
pub use outline::{Header, Import, LINKER_ATTRIBUTES, Outline, Role, Unit, shapes};

use crate::cfg::World;
use crate::compiler::{Chain, Finding, Ir, Listing, Place, Product, Recipe, digest, own_identity};
use crate::error::{Attempt, Result, Setback};
use crate::files::Files;
use crate::program::{Program, Substitutes};
use crate::source::Source;
use cargo_metadata::Edition;
use gaps::Gaps;
use marks::Marked;
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// How often a world is compiled again without the items that do not compile in it.
const GAP_ROUNDS: usize = 6;

pub struct Study<'a> {
    pub program: &'a Program<'a>,
    pub sources: &'a [Source],
    pub files: &'a Files,
    /// What is known in each world so far, starting with the first.
    pub views: Vec<View>,
    /// A crate is only looked into once the solution is known to reach it.
    outlines: Vec<OnceLock<(Outline, Marked)>>,
    facts: Vec<OnceLock<Facts>>,
}

/// The program as compiled in one world.
pub struct View {
    pub world: World,
    pub gaps: Gaps,
    pub chain: Chain,
    /// The crates that end up in the executable: those that some code names.
    pub linked: BTreeSet<usize>,
    pub listings: Vec<Listing>,
    /// The program's own that are instantiated.
    pub functions: Vec<Function>,
}

pub struct Function {
    pub symbol: String,
    pub unit: Id,
}

impl<'a> Study<'a> {
    /// Studies the first world, in which everything must compile.
    pub fn start(
        program: &'a Program,
        sources: &'a [Source],
        files: &'a Files,
    ) -> Attempt<Study<'a>> {
        let outlines = sources.iter().map(|_| OnceLock::new()).collect();
        let mut study =
            Study { program, sources, files, views: Vec::new(), outlines, facts: Vec::new() };
        let (world, gaps) = (World::first(program), Gaps::default());
        let chain = study.compile(&world, &gaps, &BTreeSet::new())?;
        if let Some((krate, errors)) = chain.failure() {
            let source = &study.open(krate)?.1.source;
            return Err(Setback::uncompilable(krate, &errors[0], source, files));
        }
        let view = study.view(world, gaps, chain)?;
        study.add(view);
        Ok(study)
    }

    /// Studies another world, in the crates that are `reached`. The error tells why it cannot be.
    pub fn look_at(
        &self,
        world: World,
        reached: &BTreeSet<usize>,
    ) -> Result<std::result::Result<View, Finding>> {
        let mut gaps = Gaps::default();
        for round in 0.. {
            let chain = self.compile(&world, &gaps, reached)?;
            let Some((krate, errors)) = chain.failure() else {
                return self.view(world, gaps, chain).map(Ok);
            };
            if round == GAP_ROUNDS
                || !gaps.widen(&self.open(krate)?.1.source, errors, self.files)?
            {
                return Ok(Err(errors[0].clone()));
            }
        }
        unreachable!("the last round returns")
    }

    pub fn add(&mut self, view: View) {
        self.views.push(view);
        self.forget_facts();
    }

    pub fn forget_other_worlds(&mut self) {
        self.views.truncate(1);
        self.forget_facts();
    }

    fn forget_facts(&mut self) {
        self.facts = self.sources.iter().map(|_| OnceLock::new()).collect();
    }

    pub fn outline(&self, krate: usize) -> Result<&Outline> {
        Ok(&self.open(krate)?.0)
    }

    pub fn facts(&self, krate: usize) -> Result<&Facts> {
        once(&self.facts[krate], || Facts::gather(self, krate))
    }

    pub fn is_linked(&self, krate: usize) -> bool {
        self.views.iter().any(|view| view.linked.contains(&krate))
    }

    fn open(&self, krate: usize) -> Result<&(Outline, Marked)> {
        once(&self.outlines[krate], || {
            let source = &self.sources[krate];
            let outline = Outline::of(source, &self.files.lex(source)?);
            let marked = Marked::of(source, &outline, self.program.crates[krate].tag);
            Ok((outline, marked))
        })
    }

    fn compile(&self, world: &World, gaps: &Gaps, reached: &BTreeSet<usize>) -> Result<Chain> {
        let (program, first) = (self.program, World::first(self.program));
        let outlines = reached.iter().map(|&krate| Ok((krate, self.outline(krate)?)));
        let outlines: Vec<(usize, &Outline)> = outlines.collect::<Result<_>>()?;
        // A crate that this world does not change keeps its build of the first.
        let differs = |index: usize, has_word: &dyn Fn(&str) -> bool| {
            let gives_macros = |it: usize| {
                program.crates[index].below.contains(&it) && program.crates[it].has_macros
            };
            let seen = outlines.iter().filter(|&&(krate, _)| krate == index || gives_macros(krate));
            let predicates = seen.flat_map(|(_, outline)| &outline.conditions.predicates);
            let predicates = Vec::from_iter(predicates.map(|(predicate, _)| predicate));
            reached.contains(&index) && !world.is_same_for(&first, &predicates, has_word)
        };
        Chain::compile(program, &Substitutes::new(), |index| {
            let (krate, source) = (&program.crates[index], &self.sources[index]);
            let has_word =
                |word: &str| source.text.contains(word) || program.may_have_word(index, word);
            if krate.is_proc_macro() {
                return None;
            } else if source.text.is_empty() {
                return Some(Recipe::plain(Product::Ir, first.plain_flags(has_word)));
            }
            let world = if differs(index, &has_word) { world } else { &first };
            let mut recipe = Recipe::plain(Product::Ir, world.flags(has_word));
            recipe.lints = vec!["deprecated".into()];
            let editions = [Edition::E2018, Edition::E2021, Edition::E2024].into_iter();
            let crossed = editions.filter(|&it| krate.edition() < it && it <= program.edition);
            recipe.lints.extend(crossed.map(|edition| format!("rust-{edition}-compatibility")));
            let key = digest((&source.text, Vec::from_iter(gaps.found_in(source)), own_identity()));
            let text = move || gaps.leave_out(&self.open(index)?.1.source, self.files);
            Some(Recipe { text: Some((key, Box::new(text))), ..recipe })
        })
    }

    fn view(&self, world: World, gaps: Gaps, chain: Chain) -> Result<View> {
        let linked = chain.linked(self.program)?;
        let listings = chain.listings(|krate| linked.contains(&krate))?;
        let names = Vec::from_iter(self.program.crates.iter().map(|krate| krate.tag.file_name()));
        let mut functions = Vec::new();
        for node in Ir::read(&listings).nodes {
            let Some(Place { file, line }) = node.place else { continue };
            let Some(krate) = names.iter().position(|name| file.ends_with(name)) else { continue };
            let (outline, marked) = self.open(krate)?;
            let Some(offset) = marked.line_start(line) else { continue };
            let unit = Id { krate, unit: outline.unit_at(offset) };
            functions.push(Function { symbol: node.symbol.into(), unit });
        }
        Ok(View { world, gaps, chain, linked, listings, functions })
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
