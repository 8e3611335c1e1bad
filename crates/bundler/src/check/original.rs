//! The program as its authors wrote it, which each bundle is compared with.

use crate::cfg::World;
use crate::compare::{Behaviour, Lens};
use crate::compiler::{Chain, Listing, Product, Recipe};
use crate::error::{Error, Problem, Result};
use crate::program::{Program, Substitutes};
use crate::threads::guarded;
use std::sync::OnceLock;

/// It is compiled when it is first asked for, by whichever thread does so.
pub struct Original<'a> {
    program: &'a Program<'a>,
    built: OnceLock<Result<Built>>,
}

pub struct Built {
    pub listings: Vec<Listing>,
    pub behaviour: Behaviour,
}

impl<'a> Original<'a> {
    pub fn of(program: &'a Program) -> Original<'a> {
        Original { program, built: OnceLock::new() }
    }

    pub fn get(&self) -> Result<&Built> {
        self.built
            .get_or_init(|| guarded(|| build(self.program)))
            .as_ref()
            .map_err(Error::duplicate)
    }
}

/// Compiles each crate from its own files, in the first world.
fn build(program: &Program) -> Result<Built> {
    let world = World::first(program);
    let flags = |krate| world.plain_flags(|word| program.may_have_word(krate, word));
    let chain = Chain::compile(program, &Substitutes::new(), |krate| {
        (!program.crates[krate].is_proc_macro()).then(|| Recipe::plain(Product::Ir, flags(krate)))
    })?;
    if let Some((krate, [error, ..])) = chain.failure() {
        let dir = &program.crates[krate].working_dir;
        let place = error.place.as_ref().map(|(file, line)| (dir.join(file), *line));
        let (how, way_out) = match flags(krate).cfgs.first() {
            Some(cfg) => (format!("the judge's `--cfg {cfg}`"), "mend the code under that `cfg`"),
            None => (
                "bare rustc, though it passes `cargo check`".into(),
                "see what `cargo build` says; a judge has none of your RUSTFLAGS or profiles",
            ),
        };
        let cause = format!("this does not compile with {how}: {}", error.message);
        return Err(Error::Refused(Problem { place, cause, way_out: way_out.into() }));
    }
    let linked = chain.linked(program)?;
    let listings = chain.listings(|krate| linked.contains(&krate))?;
    Ok(Built { behaviour: Behaviour::of(&listings, Lens::of(program)), listings })
}
