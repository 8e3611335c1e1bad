//! Turns `mod name;` into `mod name { .. }`.

use super::loader::Loader;
use ninebit_program::{Result, is_program};
use ninebit_syntax::{
    Attribute, Edits, ItemKind, Source, Span, Spot, Token, span_of, split_commas,
};
use std::path::{Path, PathBuf};

/// The folders that a file's paths start from.
#[derive(Clone)]
pub struct Dirs {
    /// Where the path of an `include!` starts.
    pub file: PathBuf,
    /// Where that of a `#[path]` starts.
    explicit: PathBuf,
    /// Where the file of a plain `mod name;` is.
    children: PathBuf,
}

impl Dirs {
    /// The folders for a crate's root, a `mod.rs`, or a file that a `#[path]` or an `include!`
    /// names. All are the file's own.
    pub fn of_file(path: &Path) -> Dirs {
        let dir = path.parent().unwrap_or(path);
        Dirs { file: dir.into(), explicit: dir.into(), children: dir.into() }
    }

    /// The folders that paths at `spot` start from, given that these are its file's. Each
    /// `mod name { .. }` around it adds a folder. But if that module was itself put in from a file,
    /// `known` has its folders.
    fn at(&self, spot: Spot, known: &dyn Fn(&Token) -> Option<Dirs>) -> Dirs {
        let Some((group, name)) =
            spot.ancestors().find_map(|group| Some((group, group.module_name()?)))
        else {
            return self.clone();
        };
        if let Some(dirs) = known(name) {
            return dirs;
        }
        let outer = self.at(group, known);
        let path = group.module_attributes().find_map(|attribute| path_value(attribute.content()));
        let dir =
            path.map_or_else(|| outer.children.join(name.name()), |path| outer.explicit.join(path));
        Dirs { explicit: dir.clone(), children: dir, ..outer }
    }
}

fn path_value(content: &[Token]) -> Option<String> {
    match content {
        [name, _, value] if name.is("path") => value.string_value(),
        _ => None,
    }
}

/// A file that a module may be read from.
struct Choice<'a> {
    path: PathBuf,
    dirs: Dirs,
    /// The predicate of its `#[cfg_attr(.., path = "..")]`, if it has one.
    predicate: Option<&'a str>,
}

/// The file that a `#[path = ".."]` names, which may be inside a `cfg_attr`.
fn choice_by<'a>(attribute: Attribute, dirs: &Dirs, source: &'a Source) -> Option<Choice<'a>> {
    let mut parts = split_commas(attribute.arguments());
    let (predicate, path) = if attribute.is("cfg_attr") {
        (Some(&source.text[span_of(parts.next()?)]), parts.find_map(path_value)?)
    } else {
        (None, path_value(attribute.content())?)
    };
    let path = dirs.explicit.join(path);
    Some(Choice { dirs: Dirs::of_file(&path), path, predicate })
}

impl Loader<'_> {
    /// If a `mod name;` starts at `spot`: its span, and the `mod name { .. }` that replaces it. If
    /// a `cfg_attr` that is left to the judge picks the file, there is one module for each file,
    /// under its `cfg`.
    pub(super) fn module(
        &mut self,
        spot: Spot,
        source: &Source,
        dirs: &Dirs,
    ) -> Result<Option<(Span, Source)>> {
        let Some(item) = spot.item().filter(|item| item.kind == ItemKind::Module) else {
            return Ok(None);
        };
        let [_, name, end] = item.declaration else { return Ok(None) };
        let waits = self.defers_modules && spot.is_macro_argument();
        if !end.is(";") || waits || spot.enclosing_definition().is_some() {
            return Ok(None);
        }
        let known = |name: &Token| self.module_dirs.get(&source.origin(name.span.start)).cloned();
        let dirs = dirs.at(spot, &known);
        let start = item.span().start;
        let mut header = Edits::default();
        let mut choices = Vec::new();
        for &attribute in &item.attributes {
            let Some(choice) = choice_by(attribute, &dirs, source) else { continue };
            choices.push(choice);
            let span = source.with_space(attribute.span());
            header.delete(span.start - start..span.end - start);
        }
        let header = source.slice(start..name.span.end).edited(header);
        let children = dirs.children.join(name.name());
        let beside = dirs.children.join(format!("{}.rs", name.name()));
        let path = if self.files.exists(&beside) { beside } else { children.join("mod.rs") };
        if self.files.exists(&path) || choices.is_empty() {
            let dirs = Dirs { children, ..Dirs::of_file(&path) };
            choices.push(Choice { path, dirs, predicate: None });
        }

        let newline = format!("\n{}", source.indentation(start));
        let mut modules = Source::default();
        let mut earlier = Vec::new();
        for Choice { path, dirs, predicate } in choices {
            let body = if self.files.exists(&path) {
                self.file(&path, &dirs)?
            } else if spot.is_macro_argument() {
                return Ok(None);
            } else {
                // Cargo has built the program without this file, so the module is under a `cfg`
                // that is off on this machine.
                Some("compile_error!(\"this module has no file\");".into())
            };
            self.module_dirs.insert(source.origin(name.span.start), dirs);
            let ruled_out = earlier.iter().map(|other| format!("not({other})"));
            let conditions = ruled_out.chain(predicate.map(String::from));
            let cfgs = String::from_iter(conditions.map(|it| format!("#[cfg({it})]{newline}")));
            if let Some(mut body) = body {
                // Only the solution's modules are indented here. A library is indented later, as a
                // whole.
                if is_program(self.krate.target) {
                    let indentation = source.indentation(start).to_owned() + "    ";
                    body = Source::join([
                        indentation.as_str().into(),
                        self.files.indented(&body, &indentation)?,
                    ]);
                }
                if !modules.text.is_empty() {
                    modules.push(newline.as_str());
                }
                modules.push(cfgs);
                modules.push(Source::join([header.clone(), " {\n".into(), body]));
                modules.push(newline.clone() + "}");
            }
            let Some(predicate) = predicate else { break };
            earlier.push(predicate);
        }
        Ok(Some((item.span(), modules)))
    }
}
