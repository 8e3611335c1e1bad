//! Builds a copy of a proc macro crate whose entry points record each call.

use crate::error::{Result, at_path};
use crate::files::Files;
use crate::resolve::Program;
use crate::rustc::{compile, write};
use crate::source::{Edits, Source};
use crate::syntax::{Attribute, Token, starts_with, walk};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// Names the file that the calls are appended to.
pub const LOG_VARIABLE: &str = "NINEBIT_MACRO_LOG";

const RUNTIME: &str = include_str!("recorder_runtime.rs");

pub struct Recorder {
    pub library: PathBuf,
    pub names: BTreeSet<String>,
    /// False if a `macro_rules!` makes some entry points, whose names only a record can tell.
    pub names_all: bool,
}

pub fn build(program: &Program, index: usize, source: &Source, files: &Files) -> Result<Recorder> {
    let krate = &program.crates[index];
    let (mut edits, mut names, mut names_all) = (Edits::default(), BTreeSet::new(), true);
    walk(&files.lex(source)?, |spot| {
        // A `doc` that a macro builds from a file's name would not find the file from here.
        let builds_doc = |attribute: &Attribute| {
            attribute.is("doc") && starts_with(&attribute.content()[1..], &["=", "include_str"])
        };
        if let Some(doc) =
            Attribute::at(spot.rest()).filter(|doc| builds_doc(doc) && !spot.is_macro_argument())
        {
            edits.delete(doc.span());
        }
        let kinds = ["proc_macro", "proc_macro_derive", "proc_macro_attribute"];
        let attribute =
            Attribute::at(spot.rest()).filter(|attribute| kinds.contains(&attribute.name()));
        let Some(attribute) = attribute else { return };
        let function = spot
            .rest()
            .iter()
            .position(|token| token.is("fn"))
            .map_or(&[][..], |i| &spot.rest()[i + 1..]);
        let find = |bracket| function.iter().find(|token: &&Token| token.is(bracket));
        let (Some(parameters), Some(body)) = (find("("), find("{")) else { return };
        let function_name = &source.text[function[0].span.start..parameters.span.start];
        let name = attribute.arguments().first().map_or(function[0].name(), Token::name);
        names_all &= name != "$";
        names.extend((name != "$").then(|| name.to_owned()));

        let stream = "crate::ninebit_recorder::TokenStream";
        let (inputs, signature) = match attribute.is("proc_macro_attribute") {
            true => ("a.clone(), b.clone()", format!("(a: {stream}, b: {stream})")),
            false => ("a.clone()", format!("(a: {stream})")),
        };
        let declaration = &source.text[attribute.span()];
        edits.insert(parameters.span.start, format!("{signature} -> {stream} {{ fn original"));
        let record = format!(
            "crate::ninebit_recorder::record(stringify!({declaration}), stringify!({function_name}), &[{inputs}]"
        );
        edits.insert(body.span.end, format!(" {record}, || original({inputs})) }}"));
    });
    let runtime = format!(
        "\nmod ninebit_recorder {{\nconst LOG_VARIABLE: &str = {LOG_VARIABLE:?};\n{RUNTIME}}}\n"
    );
    let source = Source::join([source.edited(edits), Source::glue(runtime)]);

    // Cargo rebuilds the original whenever anything that goes into it changes, so its time stamp
    // stands for the macro's dependencies and the compiler.
    let built = std::fs::metadata(&krate.artifact)
        .and_then(|file| file.modified())
        .map_err(at_path(&krate.artifact))?;
    let mut hasher = DefaultHasher::new();
    (&source.text, &krate.artifact, built).hash(&mut hasher);
    let (prefix, suffix) = (std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    let key = format!("{:016x}", hasher.finish());
    let library = program.workspace.cache().join(format!("{prefix}{}-{key}{suffix}", krate.name()));
    if !library.exists() {
        let scratch = program.workspace.scratch()?;
        let (file, output) = (
            scratch.path().join("recorder.rs"),
            scratch.path().join(library.file_name().unwrap_or_default()),
        );
        write(&file, &source.text)?;
        let mut command = program.replay(krate, &BTreeMap::new());
        command
            .args(["--extern=proc_macro", "-Cprefer-dynamic", &format!("-Cmetadata={key}"), "-o"])
            .arg(&output);
        files.require_success(
            &compile(&mut command, &file)?,
            &source,
            "the proc macro does not compile as one file",
        )?;
        // Another bundler may have got there first, with the same content.
        std::fs::rename(&output, &library)
            .or_else(|error| if library.exists() { Ok(()) } else { Err(error) })
            .map_err(at_path(&library))?;
    }
    Ok(Recorder { library, names, names_all })
}
