//! Compiles the program's crates, each against the results for its dependencies.
//!
//! A library's result is cached, so after an edit only the binary is compiled again.

use super::command::{Substitutes, crate_command};
use crate::error::Result;
use crate::program::Program;
use crate::threads::{catching_bugs, try_in_parallel};
use crate::tools::{Step, Tools};
use ninebit_ir::Listing;
use ninebit_syntax::CrateId;
use ninebit_toolchain::{
    Finding, Flags, Product, Report, digest, read, read_json, time_of, write, write_json,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use typed_index_collections::TiVec;

/// Names the file that recorded proc macro calls are appended to.
pub const LOG_VARIABLE: &str = "NINEBIT_MACRO_LOG";

pub const UNUSED_CRATE: &str = "unused_crate_dependencies";

/// The names of the files that are written beside rustc's outputs. There is also one for each lint
/// that the recipe names.
const ERRORS: &str = "errors";
const OTHER_WARNINGS: &str = "warnings";
const MACRO_CALLS: &str = "calls";

/// How to compile one crate.
pub struct Recipe<'a> {
    pub product: Product,
    pub flags: Flags,
    /// The lints to turn on.
    pub lints: Vec<String>,
    /// What to compile in place of the crate's own files.
    pub text: Option<LazyText<'a>>,
}

/// A text that is only made if the cache has no result for it.
pub struct LazyText<'a> {
    /// A digest of all that the text depends on.
    pub digest: u64,
    pub make: Box<dyn Fn() -> Result<String> + 'a>,
}

impl Recipe<'_> {
    /// The recipe that compiles a crate's own files, with no extra lints.
    pub fn plain<'a>(product: Product, flags: Flags) -> Recipe<'a> {
        Recipe { product, flags, lints: Vec::new(), text: None }
    }

    fn all_lints(&self) -> impl Iterator<Item = &str> {
        self.lints.iter().map(String::as_str).chain([UNUSED_CRATE])
    }
}

#[derive(Clone)]
pub struct CompiledCrate {
    dir: PathBuf,
    /// What other crates are compiled against. The other outputs are named after it.
    library: PathBuf,
    errors: Vec<Finding>,
}

impl CompiledCrate {
    /// The warnings of a lint that the recipe names, or else those of all other lints.
    pub fn warnings(&self, lint: Option<&str>) -> Result<Vec<Finding>> {
        let file = self.dir.join(lint.unwrap_or(OTHER_WARNINGS));
        if file.exists() { Ok(read_json(&file)?) } else { Ok(Vec::new()) }
    }

    pub fn macro_log(&self) -> PathBuf {
        self.dir.join(MACRO_CALLS)
    }

    fn listing(&self) -> Result<Listing> {
        let name = self.library.file_name().unwrap_or_default().to_string_lossy();
        Ok(Listing::new(read(&self.dir.join(&name["lib".len()..]).with_extension("ll"))?))
    }
}

/// The result for each crate that was compiled. A crate that had no recipe, or whose dependency has
/// errors, is left out.
#[derive(Default)]
pub struct CompiledCrates(pub BTreeMap<CrateId, CompiledCrate>);

/// How the compilation of one crate ended. The threads of the crates that depend on it wait for
/// this.
#[derive(Clone)]
enum Outcome {
    NoRecipe,
    Compiled(CompiledCrate),
    NotCompiled,
}

impl CompiledCrates {
    /// Compiles each crate for which `recipe` gives one, after those that it depends on. A crate
    /// with no recipe is taken from `substitutes`, or else as cargo built it. The `purpose` is for
    /// the log.
    pub fn compile<'a>(
        program: &Program,
        tools: &Tools,
        purpose: &str,
        substitutes: &Substitutes,
        recipe: impl Fn(CrateId) -> Option<Recipe<'a>> + Sync,
    ) -> Result<CompiledCrates> {
        let outcomes: TiVec<CrateId, _> = program.crates.iter().map(|_| OnceLock::new()).collect();
        let compile = |krate: CrateId| {
            let Some(recipe) = recipe(krate) else { return Ok(Outcome::NoRecipe) };
            let mut substitutes = substitutes.clone();
            for &other in &program.crates[krate].below {
                match outcomes[other].wait() {
                    Outcome::NoRecipe => {}
                    Outcome::Compiled(compiled) if compiled.errors.is_empty() => {
                        substitutes.insert(other, compiled.library.clone());
                    }
                    _ => return Ok(Outcome::NotCompiled),
                }
            }
            Job { program, tools, purpose, krate, recipe, substitutes }.run().map(Outcome::Compiled)
        };
        let finished = try_in_parallel(&Vec::from_iter(outcomes.keys()), |&krate| {
            // Other threads wait for the outcome, so it is set whatever happens.
            let outcome = catching_bugs(|| compile(krate));
            outcomes[krate]
                .get_or_init(|| outcome.as_ref().map_or(Outcome::NotCompiled, Clone::clone));
            match outcome? {
                Outcome::Compiled(compiled) => Ok(Some((krate, compiled))),
                Outcome::NoRecipe | Outcome::NotCompiled => Ok(None),
            }
        })?;
        Ok(CompiledCrates(finished.into_iter().flatten().collect()))
    }

    /// The first crate that does not compile, with its errors.
    pub fn failure(&self) -> Option<(CrateId, &[Finding])> {
        let (&krate, failed) = self.0.iter().find(|(_, compiled)| !compiled.errors.is_empty())?;
        Some((krate, &failed.errors))
    }

    pub fn libraries(&self) -> Substitutes {
        self.0.iter().map(|(&krate, compiled)| (krate, compiled.library.clone())).collect()
    }

    /// The crates that end up in the executable: rustc links none that no code names.
    pub fn linked(&self, program: &Program) -> Result<BTreeSet<CrateId>> {
        let mut linked = BTreeSet::from([program.binary()]);
        for (&krate, compiled) in self.0.iter().rev() {
            if linked.contains(&krate) {
                let unused = compiled.warnings(Some(UNUSED_CRATE))?;
                let unused = Vec::from_iter(unused.iter().filter_map(|it| it.quoted().next()));
                let named =
                    program.crates[krate].named_crates().map(|(name, it)| (name.into(), it));
                let all = named.chain(program.aliases(krate));
                linked.extend(all.filter(|(name, _)| !unused.contains(&&**name)).map(|(_, it)| it));
            }
        }
        Ok(linked)
    }

    /// The IR of the chosen crates.
    pub fn listings(&self, is_chosen: impl Fn(CrateId) -> bool) -> Result<Vec<Listing>> {
        let chosen = self.0.iter().filter(|&(&krate, _)| is_chosen(krate));
        chosen.map(|(_, compiled)| compiled.listing()).collect()
    }
}

/// The compilation of one crate.
struct Job<'a> {
    program: &'a Program<'a>,
    tools: &'a Tools<'a>,
    purpose: &'a str,
    krate: CrateId,
    recipe: Recipe<'a>,
    substitutes: Substitutes,
}

impl Job<'_> {
    fn run(&self) -> Result<CompiledCrate> {
        let krate = &self.program.crates[self.krate];
        let tools = self.tools;
        let key = self.key();
        let dir = if self.krate == self.program.binary() {
            let dir = tools.scratch_dir()?;
            self.compile_into(&dir, key).map(|()| dir)?
        } else {
            tools.cache.entry(key, |dir| {
                tools.progress.announce(Step::Studying(&krate.package.name));
                self.compile_into(dir, key)
            })?
        };
        let extension = if self.recipe.product == Product::Optimised { "rlib" } else { "rmeta" };
        let library = dir.join(format!("lib{}-{key:x}.{extension}", krate.name()));
        Ok(CompiledCrate { errors: read_json(&dir.join(ERRORS))?, library, dir })
    }

    /// The key of this compilation in the cache: a digest of all that goes into it. Beside texts
    /// and flags, that includes three file times: of cargo's build of this crate, of each
    /// dependency's library, and, through the text's digest, of ninebit's executable. If a library
    /// is compiled needlessly, look at those first.
    fn key(&self) -> u64 {
        let krate = &self.program.crates[self.krate];
        let recipe = &self.recipe;
        let text = recipe.text.as_ref().map(|text| text.digest);
        let command = format!("{:?}", self.rustc_command(Path::new("")));
        // The time of each dependency's library is in the key, because rustc accepts only the very
        // build that a crate was compiled against, and not another of the same text.
        let builds = krate.below.iter().map(|&other| {
            let library =
                self.substitutes.get(&other).unwrap_or(&self.program.crates[other].artifact);
            (library, time_of(library))
        });
        let how = (command, &recipe.lints, &self.tools.rustc.release);
        digest((krate.content, text, how, Vec::from_iter(builds)))
    }

    fn rustc_command(&self, dir: &Path) -> Command {
        let edition = self.program.crates[self.krate].edition();
        self.tools.rustc.command(edition, self.recipe.product, &self.recipe.flags, dir)
    }

    fn compile_into(&self, dir: &Path, key: u64) -> Result<()> {
        let Job { program, tools, purpose, recipe, substitutes, .. } = self;
        let krate = &program.crates[self.krate];
        let mut file = PathBuf::from(&krate.target.src_path);
        if let Some(text) = &recipe.text {
            file = dir.join(krate.fingerprint.file_name());
            let text = (text.make)()?;
            write(&file, &text)?;
            tools.log.keep(format_args!("{}-{key:x}.rs", krate.name()), text);
        }
        write(&dir.join(MACRO_CALLS), "")?;
        let mut command = crate_command(self.rustc_command(dir), program, self.krate, substitutes);
        command.args([format!("-Cmetadata={key:x}"), format!("-Cextra-filename=-{key:x}")]);
        command.args(recipe.all_lints().map(|lint| format!("--force-warn={lint}")));
        command.env(LOG_VARIABLE, dir.join(MACRO_CALLS));
        let report =
            tools.runner.compile(format!("`{}` {purpose}", krate.name()), &mut command, &file)?;
        report.require_working_machine(&tools.rustc)?;
        self.write_findings(&report, dir)
    }

    /// Writes the errors to one file, and each lint's warnings to another. One lint can have
    /// thousands, which then need not be read for a question about another.
    fn write_findings(&self, report: &Report, dir: &Path) -> Result<()> {
        let mut files = BTreeMap::from([(ERRORS, Vec::from_iter(&report.errors))]);
        for warning in &report.warnings {
            let lint = self.recipe.all_lints().find(|&lint| lint == warning.code);
            files.entry(lint.unwrap_or(OTHER_WARNINGS)).or_default().push(warning);
        }
        for (name, findings) in files {
            write_json(&dir.join(name), &findings)?;
        }
        Ok(())
    }
}
