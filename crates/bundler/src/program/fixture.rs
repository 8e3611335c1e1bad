//! Programs that no cargo has seen, for unit tests.

use super::Program;
use super::krate::{Crate, Dependency};
use super::text::CrateText;
use crate::files::Files;
use cargo_metadata::Package;
use ninebit_syntax::{CrateId, Origin, Source};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use typed_index_collections::TiVec;

impl Program<'static> {
    /// Crates of edition 2021, each of which depends on all before it. The last is the binary.
    pub fn of_names(names: &[&str]) -> Program<'static> {
        let mut crates = TiVec::<CrateId, Crate>::new();
        for name in names {
            let kind = if Some(name) == names.last() { "bin" } else { "lib" };
            let package = json!({
                "name": name, "version": "0.1.0", "id": name, "manifest_path": "Cargo.toml",
                "dependencies": [], "features": {},
                "targets": [{ "name": name, "kind": [kind], "src_path": "", "edition": "2021" }],
            });
            let package: &Package = Box::leak(serde_json::from_value(package).unwrap());
            let mut krate = Crate::unbuilt(Path::new(""), package, &package.targets[0]);
            for (id, other) in crates.iter_enumerated() {
                krate.below.insert(id);
                krate.dependencies.push(Dependency {
                    name: other.name(),
                    artifact: PathBuf::new(),
                    krate: Some(id),
                });
            }
            crates.push(krate);
        }
        Program { crates, judge: None, library_dirs: BTreeSet::new(), missed_pairs: Vec::new() }
    }
}

impl CrateText {
    /// Each byte's origin is its offset.
    pub fn of(code: &str) -> CrateText {
        CrateText::new(Source::placed(code.into(), Origin(0)), &Files::default()).unwrap()
    }
}
