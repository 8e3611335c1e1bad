//! Builds a copy of a proc macro crate whose entry points record each call.

use ninebit_program::{
    CrateText, Files, LOG_VARIABLE, Program, Result, Step, Substitutes, Tools, World, crate_command,
};
use ninebit_syntax::{
    Atom, Attribute, Conditions, CrateId, Edits, Predicate, Source, Token, Vocabulary, starts_with,
    walk,
};
use ninebit_toolchain::{Product, digest, write};
use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

const RUNTIME: &str = include_str!("recorder_runtime.rs");
const ENTRY_POINTS: [&str; 3] = ["proc_macro", "proc_macro_derive", "proc_macro_attribute"];

/// A proc macro crate whose entry points record each call.
pub struct Recorder {
    pub krate: CrateId,
    source: Source,
    /// The words and the `cfg`s of the crate's own code.
    vocabulary: Vocabulary,
    pub predicates: Vec<(Predicate, usize)>,
    /// The macros that it offers.
    pub names: BTreeSet<String>,
    /// Whether `names` is complete. It is not if a `macro_rules!` makes some of the proc macros,
    /// whose names then show only when they run.
    pub knows_all_names: bool,
}

impl Recorder {
    pub fn of(krate: CrateId, text: &CrateText) -> Recorder {
        let source = &text.source;
        let tokens = text.tokens();
        let mut edits = Edits::default();
        let mut names = BTreeSet::new();
        walk(&tokens, |spot| {
            let Some(attribute) = Attribute::at(spot.rest()) else { return };
            if is_doc_from_file(attribute) && !spot.is_macro_argument() {
                edits.delete(attribute.span());
            } else if ENTRY_POINTS.contains(&attribute.name()) {
                names.extend(wrap_entry_point(attribute, spot.rest(), source, &mut edits));
            }
        });
        let runtime = format!(
            "\nmod ninebit_recorder {{\nconst LOG_VARIABLE: &str = {LOG_VARIABLE:?};\n{RUNTIME}}}\n"
        );
        Recorder {
            krate,
            source: Source::join([source.edited(edits), Source::glue(runtime)]),
            vocabulary: text.vocabulary.clone(),
            predicates: Conditions::find(&tokens, &source.text).predicates,
            knows_all_names: !names.remove("$"),
            names,
        }
    }

    /// Compiles the proc macro's recording copy with the `cfg`s of `world`, and returns the path of
    /// its library. Only the `cfg`s that the macro's code mentions are passed, so most macros are
    /// built once for all worlds.
    pub fn build(
        &self,
        program: &Program,
        tools: &Tools,
        world: &World,
        files: &Files,
    ) -> Result<PathBuf> {
        let krate = &program.crates[self.krate];
        let source = &self.source;
        let mut flags = world.plain_flags(|word| self.vocabulary.mentions(word));
        flags.is_release &= self.vocabulary.mentions(Atom::DEBUG);
        let key = digest((&source.text, &flags, krate.content, &tools.rustc.release));
        let dir = tools.cache.entry(key, |dir| {
            tools.progress.announce(Step::Studying(&krate.package.name));
            let file = dir.join("recorder.rs");
            write(&file, &source.text)?;
            let command = tools.rustc.command(krate.edition(), Product::ProcMacro, &flags, dir);
            let mut command = crate_command(command, program, self.krate, &Substitutes::new());
            command.args([format!("-Cmetadata={key:x}"), format!("-Cextra-filename=-{key:x}")]);
            let purpose = format!("`{}` as a copy that records its calls", krate.name());
            let report = tools.runner.compile(purpose, &mut command, &file)?;
            let Some(error) = report.errors.first() else { return Ok(()) };
            let what = "the proc macro does not compile as one file";
            Err(files.refuse_for(error, source, what, "paste its output yourself"))
        })?;
        Ok(dir.join(format!("{DLL_PREFIX}{}-{key:x}{DLL_SUFFIX}", krate.name())))
    }
}

/// Whether this is a `#[doc = include_str!(..)]`. Loading has filled in those whose path it could
/// work out. Any other must go, as the copy is in another folder and would not find the file.
fn is_doc_from_file(attribute: Attribute) -> bool {
    attribute.is("doc") && starts_with(&attribute.content()[1..], &["=", "include_str"])
}

/// Wraps the proc macro's function, which starts `tokens`, in one of the same name that records
/// each call. Returns the macro's name. That is `$` if a `macro_rules!` fills the name in.
fn wrap_entry_point(
    attribute: Attribute,
    tokens: &[Token],
    source: &Source,
    edits: &mut Edits,
) -> Option<String> {
    let function = &tokens[tokens.iter().position(|token| token.is("fn"))? + 1..];
    let find = |bracket| function.iter().find(|token: &&Token| token.is(bracket));
    let parameters = find("(")?;
    let body = find("{")?;

    let stream = "crate::ninebit_recorder::TokenStream";
    let takes_two = attribute.is("proc_macro_attribute");
    let inputs = if takes_two { "a.clone(), b.clone()" } else { "a.clone()" };
    let signature =
        if takes_two { format!("(a: {stream}, b: {stream})") } else { format!("(a: {stream})") };
    let declaration = &source.text[attribute.span()];
    let function_name = &source.text[function[0].span.start..parameters.span.start];
    let about = format!("stringify!({declaration}), stringify!({function_name})");
    let record = format!("crate::ninebit_recorder::record({about}, &[{inputs}]");
    edits.insert(parameters.span.start, format!("{signature} -> {stream} {{ fn original"));
    edits.insert(body.span.end, format!(" {record}, || original({inputs})) }}"));
    Some(attribute.arguments().first().map_or(function[0].name(), Token::name).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recorder(code: &str) -> Recorder {
        Recorder::of(CrateId::from(0), &ninebit_fixtures::text_of(code))
    }

    #[test]
    fn each_entry_point_is_named_and_still_parses() {
        let recorder = recorder(
            "#[proc_macro] pub fn f(t: T) -> T { t } fn helper() {} \
            #[proc_macro_derive(D, attributes(d))] pub fn derive(t: T) -> T { t }",
        );
        assert_eq!(Vec::from_iter(&recorder.names), ["D", "f"]);
        assert!(recorder.knows_all_names && syn::parse_file(&recorder.source.text).is_ok());
    }

    #[test]
    fn a_name_that_a_macro_fills_in_is_not_known() {
        let recorder = recorder(
            "macro_rules! m { ($n:ident) => { #[proc_macro] pub fn $n(t: T) -> T { t } } }",
        );
        assert!(recorder.names.is_empty() && !recorder.knows_all_names);
    }
}
