//! The crates of a program, and what compiling them takes.

use crate::bundler::Step;
use crate::cfg::Atom;
use crate::compiler::{Cache, Flags, Product, Runner, Rustc, digest};
use crate::error::{Result, at_path};
use crate::source::Origin;
use crate::target::Target as Judge;
use crate::workspace::Workspace;
use cargo_metadata::{DependencyKind, Edition, Package, Target};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

const MARKER_PREFIX: &str = "__ninebit_";

/// Libraries to compile against in place of those that cargo built, by crate.
pub type Substitutes = BTreeMap<usize, PathBuf>;

pub struct Program<'w> {
    /// Each crate comes after those it depends on, so the binary is last.
    pub crates: Vec<Crate<'w>>,
    pub workspace: &'w Workspace,
    pub judge: Option<&'w Judge>,
    /// The bundle's edition.
    pub edition: Edition,
    /// Where cargo put what it built.
    pub library_dirs: BTreeSet<PathBuf>,
    pub cache: &'w Cache,
    pub scratch: &'w Path,
    pub runner: Runner,
    pub progress: &'w (dyn Fn(Step) + Sync),
}

pub struct Crate<'w> {
    pub package: &'w Package,
    pub target: &'w Target,
    pub tag: Tag,
    pub fate: Fate,
    /// The features that are on, and the `cfg`s that a build script set.
    pub cfg: BTreeSet<Atom>,
    /// What `env!` sees.
    pub env: BTreeMap<String, String>,
    /// Those of its names that neither cargo nor a build script sets.
    pub users_variables: BTreeSet<String>,
    /// Where cargo runs rustc. `file!()` is relative to it.
    pub working_dir: PathBuf,
    /// Every file that rustc read, or may read under the judge's `cfg`s, and what is in them.
    pub files: Vec<PathBuf>,
    pub texts: Vec<String>,
    /// Whether other crates may call a macro of its.
    pub has_macros: bool,
    /// A digest of all of its own that goes into compiling it.
    pub content: u64,
    pub dependencies: Vec<Dependency>,
    /// The crates that it depends on, directly or not.
    pub below: BTreeSet<usize>,
    /// What cargo built: metadata, or a proc macro's library.
    pub artifact: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It goes into the bundle. For a proc macro, its output does.
    Bundled,
    /// The judge has it.
    Provided,
    /// Only crates that the judge has depend on it.
    Hidden,
}

/// Identifies a crate in what is cached, where its index in one program would not.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Tag(u64);

impl Tag {
    /// The name by which expanded code reaches the crate that `$crate` meant.
    pub fn marker(self) -> String {
        format!("{MARKER_PREFIX}{:x}", self.0)
    }

    pub fn is_marker(name: &str) -> bool {
        name.starts_with(MARKER_PREFIX)
    }

    /// The name of the crate as one file.
    pub fn file_name(self) -> String {
        self.marker() + ".rs"
    }
}

/// The crates in which each macro is expanded, by the origin of its name.
#[derive(Default)]
pub struct Callers(pub HashMap<Origin, BTreeSet<usize>>);

impl Callers {
    /// The crates that plain `crate`, `cfg` and `env!` may mean in the body of a macro of `owner`.
    pub fn of(&self, name: Origin, owner: usize) -> Vec<usize> {
        self.0.get(&name).map_or(vec![owner], |callers| callers.iter().copied().collect())
    }
}

pub struct Dependency {
    pub name: String,
    pub artifact: PathBuf,
    /// Its index. What a proc macro depends on is no part of the program, and has none.
    pub krate: Option<usize>,
}

impl<'w> Crate<'w> {
    /// The crate as far as it is known before cargo has built it.
    pub fn unbuilt(workspace: &Workspace, package: &'w Package, target: &'w Target) -> Crate<'w> {
        let (version, root) = (&package.version, &workspace.metadata.workspace_root);
        let dir = package.manifest_path.parent().unwrap_or(root);
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let env = [
            ("CARGO_MANIFEST_DIR", dir.to_string()),
            ("CARGO_MANIFEST_PATH", package.manifest_path.to_string()),
            ("CARGO_CRATE_NAME", target.name.replace('-', "_")),
            ("CARGO_PKG_NAME", package.name.to_string()),
            ("CARGO_PKG_VERSION", version.to_string()),
            ("CARGO_PKG_VERSION_MAJOR", version.major.to_string()),
            ("CARGO_PKG_VERSION_MINOR", version.minor.to_string()),
            ("CARGO_PKG_VERSION_PATCH", version.patch.to_string()),
            ("CARGO_PKG_VERSION_PRE", version.pre.to_string()),
            ("CARGO_PKG_AUTHORS", package.authors.join(":")),
            ("CARGO_PKG_DESCRIPTION", text(&package.description)),
            ("CARGO_PKG_HOMEPAGE", text(&package.homepage)),
            ("CARGO_PKG_REPOSITORY", text(&package.repository)),
            ("CARGO_PKG_LICENSE", text(&package.license)),
        ];
        let mut env = BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value)));
        env.extend(is_program(target).then(|| ("CARGO_BIN_NAME".into(), target.name.clone())));
        let working_dir =
            if package.source.is_none() && dir.starts_with(root) { root } else { dir };
        Crate {
            package,
            target,
            cfg: BTreeSet::new(),
            env,
            users_variables: BTreeSet::new(),
            working_dir: working_dir.into(),
            files: Vec::new(),
            dependencies: Vec::new(),
            artifact: PathBuf::new(),
            tag: Tag(digest((&package.id.repr, &target.name, is_program(target)))),
            below: BTreeSet::new(),
            content: 0,
            has_macros: false,
            texts: Vec::new(),
            fate: Fate::Bundled,
        }
    }

    pub fn name(&self) -> String {
        self.target.name.replace('-', "_")
    }

    pub fn edition(&self) -> Edition {
        self.target.edition
    }

    /// Whether it comes from a registry or a repository, and so is not the user's to edit.
    pub fn is_published(&self) -> bool {
        self.package.source.is_some()
    }

    pub fn is_proc_macro(&self) -> bool {
        self.target.is_proc_macro()
    }

    /// Whether it is a library or a binary whose text goes into the bundle.
    pub fn is_inlined(&self) -> bool {
        self.fate == Fate::Bundled && !self.is_proc_macro()
    }

    /// Whether it can name its package's dependencies of this kind.
    pub fn may_use(&self, kind: DependencyKind) -> bool {
        kind == DependencyKind::Normal
            || (kind == DependencyKind::Development && self.target.is_example())
    }

    /// Whether it has a macro of its own with the name of a standard one.
    pub fn redefines(&self, name: &str) -> bool {
        let definitions = self.texts.iter().flat_map(|text| text.split("macro_rules!").skip(1));
        let mut rests = definitions.filter_map(|rest| rest.trim_start().strip_prefix(name));
        rests.any(|rest| rest.trim_start().starts_with(['{', '(', '[']))
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|file| file.contains(text))
    }

    /// The crates of the program that this one names, by index.
    pub fn named_crates(&self) -> impl Iterator<Item = (&str, usize)> {
        self.dependencies
            .iter()
            .filter_map(|dependency| Some((dependency.name.as_str(), dependency.krate?)))
    }
}

/// Whether it is a binary or an example, as against a library.
pub fn is_program(target: &Target) -> bool {
    target.is_bin() || target.is_example()
}

impl Program<'_> {
    pub fn binary(&self) -> usize {
        self.crates.len() - 1
    }

    pub fn rustc(&self) -> &Rustc {
        &self.workspace.rustc
    }

    /// Whether anything but the binary goes into the bundle.
    pub fn has_libraries(&self) -> bool {
        self.crates[..self.binary()].iter().any(|krate| krate.fate == Fate::Bundled)
    }

    /// Whether the word may be in a crate's code: in its own files, or in a macro from below.
    pub fn may_have_word(&self, index: usize, word: &str) -> bool {
        let below = self.crates[index].below.iter().map(|&other| &self.crates[other]);
        self.crates[index].has_text(word)
            || below.filter(|other| other.has_macros).any(|other| other.has_text(word))
    }

    /// A new folder that lasts as long as the bundle.
    pub fn scratch_dir(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(self.scratch).map_err(at_path(self.scratch))?.keep())
    }

    /// The command that compiles a crate as cargo did, but against `substitutes` where there is one.
    pub fn replay(
        &self,
        index: usize,
        product: Product,
        flags: &Flags,
        substitutes: &Substitutes,
        dir: &Path,
    ) -> Command {
        let krate = &self.crates[index];
        let mut command = self.rustc().command(krate.edition(), product, flags, dir);
        let kind = match (is_program(krate.target), krate.is_proc_macro()) {
            (true, _) => "bin",
            (_, true) => "proc-macro",
            _ => "lib",
        };
        let unset = krate.env.iter().filter(|(name, _)| !flags.variables.contains(name));
        command.current_dir(&krate.working_dir).envs(unset);
        command.args(["--cap-lints=allow", "--crate-type", kind, "--crate-name", &krate.name()]);
        command.args(krate.cfg.iter().map(|atom| format!("--cfg={atom}")));
        for Dependency { name, artifact, krate } in &krate.dependencies {
            let path = krate.and_then(|index| substitutes.get(&index)).unwrap_or(artifact);
            // Cargo may keep a library's metadata apart from its code.
            let metadata =
                Some(path.with_extension("rmeta")).filter(|it| it != path && it.exists());
            for file in [path].into_iter().chain(&metadata) {
                command.arg(format!("--extern={name}={}", file.display()));
            }
        }
        self.add_libraries(&mut command, self.markers(index), substitutes);
        command
    }

    /// The crates that expanded macros may name in a crate, with their [`Tag::marker`]s.
    pub fn markers(&self, index: usize) -> impl Iterator<Item = (String, usize)> {
        let below = self.crates[index].below.iter().filter(|&&other| self.crates[other].has_macros);
        below.map(|&other| (self.crates[other].tag.marker(), other))
    }

    /// Lets the command name these crates, and find those that they depend on.
    pub fn add_libraries(
        &self,
        command: &mut Command,
        named: impl Iterator<Item = (String, usize)>,
        substitutes: &Substitutes,
    ) {
        for (name, index) in named {
            let path = substitutes.get(&index).unwrap_or(&self.crates[index].artifact);
            command.arg(format!("--extern={name}={}", path.display()));
        }
        let substitute_dirs = substitutes.values().filter_map(|path| path.parent());
        for dir in substitute_dirs.chain(self.library_dirs.iter().map(PathBuf::as_path)) {
            command.arg(format!("-Ldependency={}", dir.display()));
        }
    }

    /// Whether the judge provides the crate, or one that depends on it.
    pub fn is_judges(&self, index: usize) -> bool {
        self.provided().any(|(_, it)| it == index || self.crates[it].below.contains(&index))
    }

    /// The crates that the judge provides, under the names that it gives them.
    pub fn provided(&self) -> impl Iterator<Item = (String, usize)> {
        let provided = self.crates.iter().enumerate().filter(|(_, it)| it.fate == Fate::Provided);
        provided.map(|(index, krate)| (krate.name(), index))
    }
}
