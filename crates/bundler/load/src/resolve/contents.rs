//! What a crate's files hold: a digest of them, and their words.

use crate::read::files_of;
use ninebit_program::{Crate, Result, at_path, is_program};
use ninebit_syntax::{Vocabulary, lex};
use ninebit_toolchain::{Cache, digest};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Sets the crate's `content`, `vocabulary` and `size`, and completes its `files`.
pub fn read_contents(krate: &mut Crate, cache: &Cache) -> Result<()> {
    if !krate.is_published() {
        let mut seen = BTreeSet::new();
        krate.files.extend(files_of(krate, cache)?);
        krate.files.retain(|path| seen.insert(path.canonicalize().ok()));
    }
    let read = |path: &PathBuf| std::fs::read(path).map_err(at_path(path));
    let contents: Vec<Vec<u8>> = krate.files.iter().map(read).collect::<Result<_>>()?;
    // The digest has the time of cargo's build, which changes with the inputs that are not listed
    // here: a proc macro's own dependencies, and the files and variables that a build script
    // watches.
    let built = krate.artifact.metadata().and_then(|file| file.modified());
    let built = built.map_err(at_path(&krate.artifact))?;
    let names = Vec::from_iter(krate.dependencies.iter().map(|dependency| &dependency.name));
    let settings = (krate.fingerprint, krate.edition().as_str(), &krate.cfg, &krate.env, names);
    krate.content = digest((settings, &krate.files, &contents, built));

    let texts = Vec::from_iter(contents.iter().filter_map(|bytes| str::from_utf8(bytes).ok()));
    krate.size = texts.iter().map(|text| text.len()).sum();
    krate.vocabulary = if is_program(krate.target) {
        vocabulary_of(&texts)
    } else {
        let make = |_: &_| Result::<_>::Ok(vocabulary_of(&texts));
        cache.value(("vocabulary", krate.content), make)?
    };
    Ok(())
}

fn vocabulary_of(texts: &[&str]) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    for text in texts {
        match lex(text) {
            Ok(tokens) => vocabulary.add_code(&tokens),
            Err(_) => vocabulary.add_literal(text),
        }
    }
    vocabulary
}
