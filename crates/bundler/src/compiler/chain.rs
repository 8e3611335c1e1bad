//! Compiles the program's crates one by one, each against the results for its dependencies.
//!
//! A library's result is cached, so after an edit only the binary is compiled again.

use super::cache::digest;
use super::ir::Listing;
use super::report::Finding;
use super::rustc::{Flags, Product, read, write};
use crate::error::{Result, at_path};
use crate::program::{Program, Substitutes};
use crate::threads::try_in_parallel;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Names the file that recorded proc macro calls are appended to.
pub const LOG_VARIABLE: &str = "NINEBIT_MACRO_LOG";

pub const UNUSED_CRATE: &str = "unused_crate_dependencies";

/// How to compile one crate.
pub struct Recipe<'a> {
    pub product: Product,
    pub flags: Flags,
    pub lints: Vec<String>,
    /// A digest of the text to compile in place of the crate's own files, and how to make it.
    pub text: Option<(u64, MakeText<'a>)>,
}

pub type MakeText<'a> = Box<dyn Fn() -> Result<String> + 'a>;

impl Recipe<'_> {
    /// For a crate's own files.
    pub fn plain<'a>(product: Product, flags: Flags) -> Recipe<'a> {
        Recipe { product, flags, lints: Vec::new(), text: None }
    }
}

#[derive(Clone)]
pub struct Compiled {
    dir: PathBuf,
    /// What other crates are compiled against. The other outputs are named after it.
    library: PathBuf,
    pub errors: Vec<Finding>,
}

impl Compiled {
    /// The warnings of a lint that the recipe names, or else those of all other lints.
    pub fn warnings(&self, lint: Option<&str>) -> Result<Vec<Finding>> {
        let file = self.dir.join(lint.unwrap_or("warnings"));
        if file.exists() { findings(&file) } else { Ok(Vec::new()) }
    }

    pub fn macro_log(&self) -> PathBuf {
        self.dir.join("calls")
    }

    fn listing(&self) -> Result<Listing> {
        let name = self.library.file_name().unwrap_or_default().to_string_lossy();
        Listing::read(&self.dir.join(&name["lib".len()..]).with_extension("ll"))
    }
}

/// The results by crate. One that was not asked for, or whose dependency failed, has none.
#[derive(Default)]
pub struct Chain {
    pub crates: Vec<Option<Compiled>>,
}

impl Chain {
    /// Compiles the crates that have a recipe. For any other, cargo's own library serves, or the
    /// one in `substitutes`.
    pub fn compile<'a>(
        program: &Program,
        substitutes: &Substitutes,
        recipe: impl Fn(usize) -> Option<Recipe<'a>> + Sync,
    ) -> Result<Chain> {
        type Slot = OnceLock<std::result::Result<Option<Compiled>, ()>>;
        let slots: Vec<Slot> = program.crates.iter().map(|_| OnceLock::new()).collect();
        let compile = |index: usize| {
            let Some(recipe) = recipe(index) else { return Ok(Ok(None)) };
            let mut substitutes = substitutes.clone();
            for &other in &program.crates[index].below {
                match slots[other].wait() {
                    Ok(Some(compiled)) if compiled.errors.is_empty() => {
                        substitutes.insert(other, compiled.library.clone());
                    }
                    Ok(None) => {}
                    _ => return Ok(Err(())),
                }
            }
            compile_one(program, index, &recipe, &substitutes).map(|done| Ok(Some(done)))
        };
        try_in_parallel(&Vec::from_iter(0..slots.len()), |&index| {
            // Others wait for the slot, so it is filled whatever happens.
            let outcome = crate::threads::guarded(|| compile(index));
            slots[index].get_or_init(|| outcome.as_ref().map_or(Err(()), Clone::clone));
            outcome
        })?;
        Ok(Chain { crates: slots.into_iter().map(|slot| slot.into_inner()?.ok()?).collect() })
    }

    /// The first crate that does not compile, with its errors.
    pub fn failure(&self) -> Option<(usize, &[Finding])> {
        self.results().map(|(index, done)| (index, &done.errors[..])).find(|(_, e)| !e.is_empty())
    }

    pub fn libraries(&self) -> Substitutes {
        self.results().map(|(index, compiled)| (index, compiled.library.clone())).collect()
    }

    /// The crates that end up in the executable: rustc links none that no code names.
    pub fn linked(&self, program: &Program) -> Result<BTreeSet<usize>> {
        let mut linked = BTreeSet::from([program.binary()]);
        for (index, compiled) in self.results().rev() {
            if linked.contains(&index) {
                let unused = compiled.warnings(Some(UNUSED_CRATE))?;
                let unused = Vec::from_iter(unused.iter().filter_map(|it| it.quoted().next()));
                let named =
                    program.crates[index].named_crates().map(|(name, it)| (name.into(), it));
                let all = named.chain(program.markers(index));
                linked.extend(all.filter(|(name, _)| !unused.contains(&&**name)).map(|(_, it)| it));
            }
        }
        Ok(linked)
    }

    /// The IR of the chosen crates.
    pub fn listings(&self, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<Listing>> {
        let chosen = self.results().filter(|&(index, _)| is_chosen(index));
        chosen.map(|(_, compiled)| compiled.listing()).collect()
    }

    pub fn results(&self) -> impl DoubleEndedIterator<Item = (usize, &Compiled)> {
        self.crates.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }
}

fn compile_one(
    program: &Program,
    index: usize,
    recipe: &Recipe,
    substitutes: &Substitutes,
) -> Result<Compiled> {
    let krate = &program.crates[index];
    let text = recipe.text.as_ref().map(|(digest, _)| digest);
    let command =
        program.rustc().command(krate.edition(), recipe.product, &recipe.flags, Path::new(""));
    let how = (format!("{command:?}"), &recipe.lints, &program.rustc().release);
    // rustc takes only the very build of a dependency that it saw, and not another of the same text.
    let builds = krate.below.iter().map(|other| {
        let library = substitutes.get(other).unwrap_or(&program.crates[*other].artifact);
        (library, library.metadata().and_then(|file| file.modified()).ok())
    });
    let key = digest((krate.content, text, how, Vec::from_iter(builds)));
    let make = |dir: &Path| {
        let mut file = PathBuf::from(&krate.target.src_path);
        if let Some((_, text)) = &recipe.text {
            file = dir.join(krate.tag.file_name());
            write(&file, &text()?)?;
        }
        let log = dir.join("calls");
        write(&log, "")?;
        let mut command = program.replay(index, recipe.product, &recipe.flags, substitutes, dir);
        command.args([format!("-Cmetadata={key:x}"), format!("-Cextra-filename=-{key:x}")]);
        let lints = Vec::from_iter(recipe.lints.iter().map(String::as_str).chain([UNUSED_CRATE]));
        command.args(lints.iter().map(|lint| format!("--force-warn={lint}")));
        let report = program.runner.compile(command.env(LOG_VARIABLE, log), &file)?;
        // An error with no place may be a full disk, or Ctrl-C: not a result to keep.
        if let Some(error) = report.errors.first().filter(|error| error.is_about_machine()) {
            return Err(at_path(&program.rustc().program)(std::io::Error::other(&*error.message)));
        }
        let mut sorted = BTreeMap::from([("errors", Vec::from_iter(&report.errors))]);
        for warning in &report.warnings {
            let is_named = lints.contains(&&*warning.code);
            sorted
                .entry(if is_named { &warning.code } else { "warnings" })
                .or_default()
                .push(warning);
        }
        sorted.into_iter().try_for_each(|(name, findings)| {
            let json = serde_json::to_string(&findings).map_err(std::io::Error::other);
            write(&dir.join(name), &json.map_err(at_path(dir))?)
        })
    };
    let dir = if index == program.binary() {
        let dir = program.scratch_dir()?;
        make(&dir).map(|()| dir)?
    } else {
        program.cache.entry(key, |dir| {
            (program.progress)(crate::Step::Studying(&krate.package.name));
            make(dir)
        })?
    };
    let extension = if recipe.product == Product::Optimised { "rlib" } else { "rmeta" };
    let library = dir.join(format!("lib{}-{key:x}.{extension}", krate.name()));
    Ok(Compiled { errors: findings(&dir.join("errors"))?, library, dir })
}

fn findings(path: &Path) -> Result<Vec<Finding>> {
    serde_json::from_str(&read(path)?).map_err(std::io::Error::other).map_err(at_path(path))
}
