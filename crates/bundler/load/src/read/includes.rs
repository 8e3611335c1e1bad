//! Fills in `include!`, `include_str!`, `include_bytes!`, `env!` and `option_env!`.

use super::loader::Loader;
use super::modules::Dirs;
use ninebit_program::{Result, Severity};
use ninebit_syntax::{
    Atom, Call, Edits, Item, ItemKind, Source, Span, Spot, Token, items, only_items, split_commas,
    starts_with,
};
use proc_macro2::Literal;
use std::path::{Path, PathBuf};

const FILLED_IN: [&str; 5] = ["include", "include_str", "include_bytes", "env", "option_env"];

impl Loader<'_> {
    /// If an `include!`, an `env!` or the like starts at `spot`: its span, and the text that
    /// replaces it. A call that cannot be worked out stays, and is refused later unless it is
    /// pruned.
    pub(super) fn built_in(
        &mut self,
        spot: Spot,
        source: &Source,
        dirs: &Dirs,
    ) -> Result<Option<(Span, Source)>> {
        let Some(call) = spot.call() else { return Ok(None) };
        let is_shadowed = !call.has_path() && self.krate.vocabulary.defines_macro(call.name());
        if !FILLED_IN.contains(&call.name()) || !call.may_be_standard() || is_shadowed {
            return Ok(None);
        }
        let definition = spot.enclosing_definition();
        if spot.is_quoted() || definition.is_some_and(Spot::is_exported_definition) {
            return Ok(None);
        }
        let first_argument = split_commas(call.arguments()).next();
        let Some(argument) = first_argument.and_then(|tokens| self.string(tokens)) else {
            return Ok(None);
        };
        if matches!(call.name(), "env" | "option_env") {
            let value = self.variable(call, &argument, source);
            return Ok(value.map(|value| (call.span(), value.into())));
        }
        let path = if definition.is_some() {
            self.file_read_by_cargo(&argument)
        } else {
            Some(dirs.file.join(argument))
        };
        let Some(path) = path.filter(|path| self.files.exists(path)) else { return Ok(None) };
        let literal = match call.name() {
            "include_str" => Literal::string(&self.files.read_text(&path)?),
            "include_bytes" => Literal::byte_string(&self.files.read_bytes(&path)?),
            _ => return self.include(spot, call, &path, source).map(Some),
        };
        Ok(Some((call.span(), literal.to_string().into())))
    }

    /// The expression that replaces an `env!` or `option_env!` of the variable `name`, unless that
    /// is left to the judge.
    fn variable(&mut self, call: Call, name: &str, source: &Source) -> Option<String> {
        if name == Atom::ONLINE_JUDGE {
            return None;
        }
        let mut value = self.krate.env.get(name).map(String::as_str);
        if value.is_some()
            && ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "OUT_DIR"].contains(&name)
        {
            let cause =
                format!("`{name}` is a path on this machine, which the judge does not have");
            self.files.add_pending(
                Severity::Doubt,
                source.origin(call.span().start),
                cause,
                "bring the file in with `include_str!`",
            );
            // The doubt may not stop the bundle, as this code may be off on the judge, or the user
            // may force it. So the real path is replaced, to keep it out of the file.
            value = Some(if name == "CARGO_MANIFEST_PATH" { "Cargo.toml" } else { "." });
        }
        match (call.name(), value.map(Literal::string)) {
            ("env", value) => value.map(|value| value.to_string()),
            (_, Some(value)) => {
                if self.krate.users_variables.contains(name) && !name.starts_with("CARGO") {
                    let cause =
                        format!("`{name}` is set here, so the bundle would have its value too");
                    let way_out =
                        "name a judge, or unset it; or write `env!` if the value is meant";
                    self.files.add_pending(
                        Severity::Doubt,
                        source.origin(call.span().start),
                        cause,
                        way_out,
                    );
                }
                Some(format!("::std::option::Option::Some({value})"))
            }
            // Any other variable that is not set here is the judge's to set.
            (_, None) => {
                name.starts_with("CARGO").then(|| "::std::option::Option::None::<&str>".into())
            }
        }
    }

    /// The file that a `path` inside a macro's definition means. rustc resolves it from the file
    /// that calls the macro, which is not known here. So it is the one file that rustc has read and
    /// that ends in `path`.
    fn file_read_by_cargo(&self, path: &str) -> Option<PathBuf> {
        let ending = path.trim_start_matches("./");
        let candidates = self.krate.files.iter().filter(|file| file.ends_with(ending));
        let [only] = Vec::from_iter(candidates)[..] else { return None };
        Some(only.clone())
    }

    fn include(
        &mut self,
        spot: Spot,
        call: Call,
        path: &Path,
        source: &Source,
    ) -> Result<(Span, Source)> {
        let mut content = self.file(path, &Dirs::of_file(path))?.unwrap_or_default();
        let tokens = self.files.lex(&content)?;
        let mut span = call.span();
        let after = &spot.rest()[call.tokens.len()..];
        let ends_in_comment = tokens.last().is_none_or(|last| last.span.end < content.text.len());
        if ends_in_comment {
            content.push("\n");
        }
        // The file has items if the call stands in a module. Inside a function or a macro's definition,
        // only the file's content tells whether it has items or an expression.
        let is_no_expression = |all: Vec<Item>| all.iter().any(|it| it.kind != ItemKind::MacroCall);
        let has_items =
            spot.is_at_module_level() || only_items(&tokens).is_some_and(is_no_expression);
        let ends_statement = starts_with(after, &[";"]) || call.group().is("{");
        if spot.starts_statement() && has_items && ends_statement {
            // A `cfg` on the call holds for each of the items.
            let start = spot.attributes_start().token().span.start;
            let mut edits = Edits::default();
            for item in items(&tokens) {
                edits.insert(item.span().start, &source.text[start..span.start]);
            }
            let semicolon = after.first().filter(|next| next.is(";"));
            span = start..semicolon.map_or(span.end, |it| it.span.end);
            content = content.edited(edits);
        } else if tokens.len() != 1 {
            content = Source::join(["(".into(), content, ")".into()]);
        }
        let content = self.files.indented(&content, source.indentation(span.start))?;
        Ok((span, content))
    }

    /// The value of a literal, or of `concat!` and `env!` over literals.
    fn string(&self, tokens: &[Token]) -> Option<String> {
        if let [literal] = tokens {
            return literal
                .string_value()
                .or_else(|| literal.text.parse::<u64>().ok().map(|number| number.to_string()));
        }
        let call = Call::at(tokens)?;
        let mut arguments = split_commas(call.arguments()).map(|argument| self.string(argument));
        match call.name() {
            "concat" => arguments.collect(),
            "env" => self.krate.env.get(&arguments.next()??).cloned(),
            _ => None,
        }
    }
}
