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
    /// For `include!`.
    pub file: PathBuf,
    /// For `#[path]`.
    explicit: PathBuf,
    /// For a plain `mod name;`.
    children: PathBuf,
}

impl Dirs {
    /// For a crate root, a `mod.rs`, or a file named by its path.
    pub fn of_file(path: &Path) -> Dirs {
        let dir = path.parent().unwrap_or(path);
        Dirs { file: dir.into(), explicit: dir.into(), children: dir.into() }
    }

    /// The folders that hold for a token, in the modules around it. For a module that was read from
    /// a file, `known` gives them by the module's name.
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

/// The path that an attribute gives, and the predicate under which it does.
fn chosen_path(attribute: Attribute<'_>) -> Option<(String, Option<Span>)> {
    if !attribute.is("cfg_attr") {
        return Some((path_value(attribute.content())?, None));
    }
    let mut parts = split_commas(attribute.arguments());
    let predicate = span_of(parts.next()?);
    Some((parts.find_map(path_value)?, Some(predicate)))
}

impl Loader<'_> {
    /// The inline form of the module declared here: one for each file that the judge may choose.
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
            let Some((path, predicate)) = chosen_path(attribute) else { continue };
            let path = dirs.explicit.join(path);
            let span = source.with_space(attribute.span());
            choices.push((Dirs::of_file(&path), path, predicate.map(|span| &source.text[span])));
            header.delete(span.start - start..span.end - start);
        }
        let header = source.slice(start..name.span.end).edited(header);
        let children = dirs.children.join(name.name());
        let path = Some(dirs.children.join(format!("{}.rs", name.name())))
            .filter(|path| self.files.exists(path));
        let path = path.unwrap_or(children.join("mod.rs"));
        if self.files.exists(&path) || choices.is_empty() {
            choices.push((Dirs { children, ..Dirs::of_file(&path) }, path, None));
        }

        let newline = format!("\n{}", source.indentation(start));
        let mut modules = Source::default();
        let mut earlier = Vec::new();
        for (dirs, path, predicate) in choices {
            let body = match self.files.exists(&path) {
                true => self.file(&path, &dirs)?,
                false if spot.is_macro_argument() => return Ok(None),
                // Cargo did not miss it, so it is under a `cfg` that is off here.
                false => Some("compile_error!(\"this module has no file\");".into()),
            };
            self.module_dirs.insert(source.origin(name.span.start), dirs);
            let ruled_out = earlier.iter().map(|other| format!("not({other})"));
            let conditions = ruled_out.chain(predicate.map(String::from));
            let cfgs = String::from_iter(conditions.map(|it| format!("#[cfg({it})]{newline}")));
            if let Some(mut body) = body {
                // A library is indented later, as a whole.
                if is_program(self.krate.target) {
                    let indentation = source.indentation(start).to_owned() + "    ";
                    body = Source::join([
                        indentation.as_str().into(),
                        self.files.indented(&body, &indentation)?,
                    ]);
                }
                modules.push(if modules.text.is_empty() { cfgs } else { newline.clone() + &cfgs });
                modules.push(Source::join([header.clone(), " {\n".into(), body]));
                modules.push(newline.clone() + "}");
            }
            let Some(predicate) = predicate else { break };
            earlier.push(predicate);
        }
        Ok(Some((item.span(), modules)))
    }
}
