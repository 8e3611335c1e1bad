//! In the body of an exported macro, `cfg` and `env!` ask about the crate that calls it.

use super::loader::Loader;
use super::modules::Dirs;
use ninebit_program::{Callers, Files, Program, Result, Severity};
use ninebit_syntax::{CrateId, Edits, Macros, Source};
use std::path::Path;

/// Fills in the `cfg`s and `env!`s in the bodies of a crate's exported macros. Their values are
/// those of the crates that call each macro, which are known only now.
pub fn load_exported(
    program: &Program,
    krate: CrateId,
    source: Source,
    callers: &Callers,
    files: &mut Files,
) -> Result<Source> {
    let tokens = files.lex(&source)?;
    let mut edits = Edits::default();
    for definition in Macros::of(&tokens).definitions.iter().filter(|it| it.is_exported) {
        let span = definition.body.span.clone();
        let origin = source.origin(definition.name_at);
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
            let cause = format!(
                "`{name}!` reads the features or environment of its caller, and its callers differ"
            );
            let way_out = "move the `cfg` or `env!` out of the macro, into a function or constant";
            files.add_pending(Severity::Doubt, origin, cause, way_out);
        }
        edits.replace(span, versions.swap_remove(0));
    }
    Ok(source.edited(edits))
}
