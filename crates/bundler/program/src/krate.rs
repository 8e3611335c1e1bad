//! One crate of a program.

use crate::error::Diagnostic;
use cargo_metadata::{DependencyKind, Edition, Package, Target};
use ninebit_syntax::{Atom, CrateId, Vocabulary};
use ninebit_toolchain::digest;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const ALIAS_PREFIX: &str = "__ninebit_";

/// An item with one of these is in the executable even if no code names it.
pub const LINKER_ATTRIBUTES: [&str; 5] =
    ["no_mangle", "export_name", "used", "link_section", "global_allocator"];
/// What this macro makes is also in the executable even if no code names it.
pub const LINKER_MACRO: &str = "global_asm";

pub fn has_linker_item(code: &Vocabulary) -> bool {
    LINKER_ATTRIBUTES.iter().any(|name| code.has_in_attribute(name))
        || code.calls_macro(LINKER_MACRO)
}

#[derive(Clone)]
pub struct Crate<'w> {
    pub package: &'w Package,
    pub target: &'w Target,
    pub fingerprint: Fingerprint,
    pub placement: Placement,
    /// Set if the crate goes into the bundle although the judge has one of its name: the note that
    /// tells why.
    pub not_provided: Option<Diagnostic>,
    pub mode: LoadMode,
    /// The features that are on, and the `cfg`s that a build script set.
    pub cfg: BTreeSet<Atom>,
    /// What `env!` sees.
    pub env: BTreeMap<String, String>,
    /// The names in `env` that neither cargo nor a build script sets.
    pub users_variables: BTreeSet<String>,
    /// Where cargo runs rustc. `file!()` is relative to it.
    pub working_dir: PathBuf,
    /// Every file that rustc read, or may read under the judge's `cfg`s.
    pub files: Vec<PathBuf>,
    /// The words in those files.
    pub vocabulary: Vocabulary,
    /// The size of those files in bytes.
    pub size: usize,
    /// A digest of its files, its settings, and the time at which cargo last built it.
    pub content: u64,
    pub dependencies: Vec<Dependency>,
    /// The crates that it depends on, directly or not. They are *below* it, and it is *above* them.
    pub below: BTreeSet<CrateId>,
    /// What cargo built: metadata, or a proc macro's library.
    pub artifact: PathBuf,
}

/// Where the judge gets a crate from.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// It goes into the bundle. For a proc macro, its output does.
    Bundled,
    /// The judge has it.
    Provided,
    /// Only crates that the judge has depend on it.
    BehindProvided,
    /// The crate only re-exports attribute macros, or only such a crate depends on it. Once the
    /// macros' outputs are pasted, nothing of it is needed, so it is neither loaded nor bundled.
    BesideMacro,
}

/// How a crate that goes into the bundle is loaded.
#[derive(Clone, PartialEq)]
pub enum LoadMode {
    /// Each macro call that makes items is replaced by those items, so that each can be pruned by
    /// itself.
    WrittenOut,
    /// Its macro calls stay as they are. If replacing them was tried first, this tells why that
    /// failed.
    AsWritten(Option<Diagnostic>),
    /// It cannot be loaded. That is a refusal only if the solution turns out to need the crate.
    Failed(Diagnostic),
}

/// Identifies a crate across programs, and so in the cache. A [`CrateId`] holds only within one
/// program.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// A name for the crate that no user's code has. A macro's `$crate` becomes this when the
    /// macro's output is pasted into another crate.
    pub fn alias(self) -> String {
        format!("{ALIAS_PREFIX}{:x}", self.0)
    }

    pub fn is_alias(name: &str) -> bool {
        name.starts_with(ALIAS_PREFIX)
    }

    /// The name of the file into which the crate's loaded text is written for rustc.
    pub fn file_name(self) -> String {
        self.alias() + ".rs"
    }

    /// The fingerprint in a path that ends in a [`Fingerprint::file_name`].
    pub fn of_file(path: &str) -> Option<Fingerprint> {
        let (_, digits) = path.strip_suffix(".rs")?.rsplit_once(ALIAS_PREFIX)?;
        u64::from_str_radix(digits, 16).ok().map(Fingerprint)
    }
}

#[derive(Clone)]
pub struct Dependency {
    pub name: String,
    pub artifact: PathBuf,
    /// The dependency's id. It is `None` for a dependency of a proc macro, which is no part of the
    /// program.
    pub krate: Option<CrateId>,
}

impl<'w> Crate<'w> {
    /// The crate as far as it is known before cargo has built it.
    pub fn unbuilt(workspace_root: &Path, package: &'w Package, target: &'w Target) -> Crate<'w> {
        let version = &package.version;
        let root = workspace_root;
        let dir = package.manifest_path.as_std_path().parent().unwrap_or(root);
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let env = [
            ("CARGO_MANIFEST_DIR", dir.display().to_string()),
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
        if is_program(target) {
            env.insert("CARGO_BIN_NAME".into(), target.name.clone());
        }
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
            fingerprint: Fingerprint(digest((&package.id.repr, &target.name, is_program(target)))),
            below: BTreeSet::new(),
            content: 0,
            vocabulary: Vocabulary::default(),
            size: 0,
            placement: Placement::Bundled,
            not_provided: None,
            mode: LoadMode::AsWritten(None),
        }
    }

    pub fn name(&self) -> String {
        self.target.name.replace('-', "_")
    }

    pub fn edition(&self) -> Edition {
        self.target.edition
    }

    /// Whether the changes that came with `edition` affect this crate in a bundle of edition
    /// `file`: the crate is older than `edition`, and the file is not.
    pub fn crosses_into(&self, edition: Edition, file: Edition) -> bool {
        self.edition() < edition && edition <= file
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
        self.placement == Placement::Bundled && !self.is_proc_macro()
    }

    /// Whether its code may be a part of the program that runs.
    pub fn is_compiled_to_code(&self) -> bool {
        self.placement != Placement::BesideMacro && !self.is_proc_macro()
    }

    /// Whether it may call `type_name` or `Location::caller`.
    pub fn may_ask_for_names(&self) -> bool {
        ["type_name", "type_name_of_val", "caller"]
            .iter()
            .any(|it| self.vocabulary.has_identifier(it))
    }

    /// Whether it can name its package's dependencies of this kind.
    pub fn may_use(&self, kind: DependencyKind) -> bool {
        kind == DependencyKind::Normal
            || (kind == DependencyKind::Development && self.target.is_example())
    }

    /// Whether other crates may call a macro of this one.
    pub fn has_macros(&self) -> bool {
        self.is_proc_macro() || self.vocabulary.has_identifier("macro_export")
    }

    /// Whether it depends on that crate directly.
    pub fn names(&self, other: CrateId) -> bool {
        self.named_crates().any(|(_, named)| named == other)
    }

    /// The crates of the program that this one depends on directly, with its names for them.
    pub fn named_crates(&self) -> impl Iterator<Item = (&str, CrateId)> {
        self.dependencies
            .iter()
            .filter_map(|dependency| Some((dependency.name.as_str(), dependency.krate?)))
    }
}

/// Whether a target is a binary or an example, as against a library.
pub fn is_program(target: &Target) -> bool {
    target.is_bin() || target.is_example()
}
