//! Builds a copy of a proc macro crate whose entry points record each call.

use crate::cfg::World;
use crate::compiler::{LOG_VARIABLE, Product, digest, write};
use crate::error::Result;
use crate::files::Files;
use crate::program::{Program, Substitutes};
use crate::source::{Edits, Source};
use crate::syntax::{Attribute, Token, starts_with, walk};
use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

const RUNTIME: &str = include_str!("recorder_runtime.rs");

pub struct Recorder {
    pub krate: usize,
    source: Source,
    pub names: BTreeSet<String>,
    /// False if a `macro_rules!` makes some entry points, whose names only a record can tell.
    pub names_all: bool,
}

pub fn write_recorder(krate: usize, source: &Source, files: &Files) -> Result<Recorder> {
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
        let about = format!("stringify!({declaration}), stringify!({function_name})");
        let record = format!("crate::ninebit_recorder::record({about}, &[{inputs}]");
        edits.insert(body.span.end, format!(" {record}, || original({inputs})) }}"));
    });
    let runtime = format!(
        "\nmod ninebit_recorder {{\nconst LOG_VARIABLE: &str = {LOG_VARIABLE:?};\n{RUNTIME}}}\n"
    );
    let source = Source::join([source.edited(edits), Source::glue(runtime)]);
    Ok(Recorder { krate, source, names, names_all })
}

impl Recorder {
    /// A macro may ask for a `cfg` in its own code. One that names none is the same in all worlds.
    pub fn build(&self, program: &Program, world: &World, files: &Files) -> Result<PathBuf> {
        let (krate, source) = (&program.crates[self.krate], &self.source);
        let mut flags = world.plain_flags(|word| source.text.contains(word));
        flags.is_release &= source.text.contains("debug_assertions");
        let key = digest((&source.text, &flags, krate.content, &program.rustc().release));
        let dir = program.cache.entry(key, |dir| {
            (program.progress)(crate::Step::Studying(&krate.package.name));
            let file = dir.join("recorder.rs");
            write(&file, &source.text)?;
            let mut command =
                program.replay(self.krate, Product::ProcMacro, &flags, &Substitutes::new(), dir);
            command.args([format!("-Cmetadata={key:x}"), format!("-Cextra-filename=-{key:x}")]);
            let report = program.runner.compile(&mut command, &file)?;
            let what = "the proc macro does not compile as one file";
            let refusal = |error| files.failed(error, source, what, "paste its output yourself");
            report.errors.first().map(refusal).map_or(Ok(()), Err)
        })?;
        Ok(dir.join(format!("{DLL_PREFIX}{}-{key:x}{DLL_SUFFIX}", krate.name())))
    }
}
