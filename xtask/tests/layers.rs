//! No circle of imports runs through the top-level modules of a crate, and none of the bundler's crates
//! reaches past its layer.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use toml_edit::DocumentMut;
use walkdir::WalkDir;

/// Each crate below the driver, with those that it may depend on.
const BUNDLERS_PARTS: [(&str, &[&str]); 8] = [
    ("syntax", &[]),
    ("ir", &[]),
    ("toolchain", &[]),
    ("program", &["syntax", "ir", "toolchain"]),
    ("load", &["syntax", "toolchain", "program"]),
    ("prune", &["syntax", "ir", "toolchain", "program", "load"]),
    ("link", &["syntax", "ir", "toolchain", "program", "load", "prune"]),
    ("check", &["syntax", "ir", "toolchain", "program", "load", "prune", "link"]),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// For each top-level module, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The names that follow `crate::`, alone or in a list.
fn names_after_crate(code: TokenStream, found: &mut BTreeSet<String>) {
    let trees = Vec::from_iter(code);
    let words = Vec::from_iter(trees.iter().map(TokenTree::to_string));
    for (index, tree) in trees.iter().enumerate() {
        let follows_crate = words[index.saturating_sub(3)..index] == ["crate", ":", ":"];
        match tree {
            TokenTree::Group(list) if follows_crate => {
                let list = Vec::from_iter(list.stream().into_iter().map(|it| it.to_string()));
                found.extend(list.split(|it| it == ",").filter_map(|it| it.first().cloned()));
            }
            TokenTree::Group(group) => names_after_crate(group.stream(), found),
            name if follows_crate => _ = found.insert(name.to_string()),
            _ => {}
        }
    }
}

fn imports_in(src: &Path) -> Imports {
    let mut imports = Imports::new();
    for file in WalkDir::new(src).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
        let top = Path::new(file.path().strip_prefix(src).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        let named = imports.entry(module.into()).or_default();
        names_after_crate(std::fs::read_to_string(file.path()).unwrap().parse().unwrap(), named);
        named.remove(module);
    }
    imports
}

/// What is left once the modules that import nothing are taken away, layer by layer. That is each
/// module in a circle or above one, and each that goes through a re-export of the crate's root.
fn tangled(mut imports: Imports) -> Imports {
    while let Some((lowest, _)) = imports.iter().find(|(_, named)| named.is_empty()) {
        let lowest = lowest.clone();
        imports.remove(&lowest);
        imports.values_mut().for_each(|named| _ = named.remove(&lowest));
    }
    imports
}

#[test]
fn the_modules_of_each_crate_are_layers() {
    // In syntax, a token and its views know each other.
    let parts = BUNDLERS_PARTS.iter().map(|(name, _)| name).filter(|&&name| name != "syntax");
    let others =
        ["xtask", "xtask/workspace", "crates/bundler", "crates/local-judge"].map(String::from);
    for folder in parts.map(|name| format!("crates/bundler/{name}")).chain(others) {
        assert_eq!(
            tangled(imports_in(&root().join(&folder).join("src"))),
            Imports::new(),
            "in {folder}"
        );
    }
}

#[test]
fn each_part_of_the_bundler_knows_only_its_own_share_of_the_others() {
    for (name, allowed) in BUNDLERS_PARTS {
        let manifest = root().join("crates/bundler").join(name).join("Cargo.toml");
        let manifest: DocumentMut = std::fs::read_to_string(manifest).unwrap().parse().unwrap();
        let dependencies = manifest["dependencies"].as_table().unwrap().iter();
        for part in dependencies.filter_map(|(key, _)| key.strip_prefix("ninebit-")) {
            assert!(allowed.contains(&part), "{name} depends on {part}");
        }
    }
}

#[test]
fn a_circle_is_found() {
    let src = tempfile::tempdir().unwrap();
    std::fs::create_dir(src.path().join("b")).unwrap();
    let files = [("a.rs", "use crate::{c, b::X};"), ("b/x.rs", "fn f() { crate::a::g() }")];
    for (name, code) in files.into_iter().chain([("c.rs", "pub(crate) fn h() {}")]) {
        std::fs::write(src.path().join(name), code).unwrap();
    }
    assert_eq!(Vec::from_iter(tangled(imports_in(src.path())).into_keys()), ["a", "b"]);
}
