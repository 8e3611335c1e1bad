//! In the body of an exported macro, `cfg` and `env!` ask about the crate that calls it.

use super::{Dirs, Loader};
use crate::error::Result;
use crate::files::{Files, Severity};
use crate::program::{Callers, Program};
use crate::source::{Edits, Source};
use crate::syntax::Macros;
use std::path::Path;

/// Loads the bodies of a crate's exported macros, now that their callers are known.
pub fn load_exported(
    program: &Program,
    krate: usize,
    source: Source,
    callers: &Callers,
    files: &mut Files,
) -> Result<Source> {
    if !source.text.contains("macro_export") {
        return Ok(source);
    }
    let (tokens, mut edits) = ([files.lex(&source)?], Edits::default());
    for definition in Macros::index(&tokens).definitions.iter().filter(|it| it.is_exported) {
        let (span, origin) = (definition.body.span.clone(), source.origin(definition.name_at));
        let header = Source::from("macro_rules! exported ");
        let text = Source::join([header.clone(), source.slice(span.clone())]);
        let mut versions = Vec::new();
        for caller in callers.of(origin, krate) {
            let mut loader = Loader::new(&program.crates[caller], files);
            let whole = loader.text(text.clone(), &Dirs::of_file(Path::new("")))?;
            versions.push(whole.slice(header.text.len()..whole.text.len()));
        }
        if versions.iter().any(|version| version.text != versions[0].text) {
            let name = definition.name;
            files.remark(Severity::Doubt,
                origin,
                format!("`{name}!` reads the features or environment of its caller, and its callers differ"),
                "move the `cfg` or `env!` out of the macro, into a function or constant",
            );
        }
        edits.replace(span, versions.swap_remove(0));
    }
    Ok(source.edited(edits))
}
