//! The program as its authors wrote it, which each bundle is compared with.

use crate::cfg::World;
use crate::compare::name_of;
use crate::compiler::{Chain, Ir, Listing, Product, Recipe};
use crate::error::{Error, Problem, Result};
use crate::program::{Program, Substitutes};
use crate::threads::guarded;
use std::sync::OnceLock;

/// It is compiled when it is first asked for, by whichever thread does so.
#[derive(Default)]
pub struct Original(OnceLock<Result<Built>>);

pub struct Built {
    pub listings: Vec<Listing>,
    /// The names of its own functions that it reaches.
    functions: Vec<String>,
}

impl Original {
    pub fn get(&self, program: &Program) -> Result<&Built> {
        self.0.get_or_init(|| guarded(|| build(program))).as_ref().map_err(Error::duplicate)
    }
}

impl Built {
    /// Whether one of its functions has something of this crate in its name.
    pub fn involves(&self, krate: &str) -> bool {
        let path = format!("{krate}::");
        self.functions.iter().any(|name| name.contains(&path))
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
                "`rustc -O`, though it passes `cargo check`".into(),
                "see what `cargo build --release` says; a judge has none of your RUSTFLAGS or profiles",
            ),
        };
        let cause = format!("this does not compile with {how}: {}", error.message);
        return Err(Error::Refused(Problem { place, cause, way_out: way_out.into() }));
    }
    let linked = chain.linked(program)?;
    let listings = chain.listings(|krate| linked.contains(&krate))?;
    let own = Ir::read(&listings).nodes.into_iter().filter(|node| node.place.is_some());
    let functions = own.map(|node| name_of(node.symbol, &[])).collect();
    Ok(Built { listings, functions })
}
