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

impl Loader<'_> {
    /// The value of the call that starts here. A call that cannot be worked out stays, and is refused
    /// later unless it is pruned.
    pub(super) fn built_in(
        &mut self,
        spot: Spot,
        source: &Source,
        dirs: &Dirs,
    ) -> Result<Option<(Span, Source)>> {
        let is_ours = |call: &Call| {
            ["include", "include_str", "include_bytes", "env", "option_env"].contains(&call.name())
        };
        let Some(call) = spot.call().filter(|call| {
            is_ours(call)
                && call.may_be_standard()
                && (call.has_path() || !self.krate.vocabulary.defines_macro(call.name()))
        }) else {
            return Ok(None);
        };
        let definition = spot.enclosing_definition();
        let argument =
            split_commas(call.arguments()).next().and_then(|argument| self.string(argument));
        let Some(argument) = argument
            .filter(|_| !spot.is_quoted() && !definition.is_some_and(Spot::is_exported_definition))
        else {
            return Ok(None);
        };
        if matches!(call.name(), "env" | "option_env") {
            return Ok(self
                .variable(call, &argument, source)
                .map(|value| (call.span(), value.into())));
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

    fn variable(&mut self, call: Call, name: &str, source: &Source) -> Option<String> {
        let mut value =
            self.krate.env.get(name).map(String::as_str).filter(|_| name != Atom::ONLINE_JUDGE);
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
            // The code may be off on the judge, or be forced. This machine's path stays out even so.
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

    /// A path in a macro's body is relative to the caller's file, so go by what rustc read.
    fn file_read_by_cargo(&self, path: &str) -> Option<PathBuf> {
        let mut candidates =
            self.krate.files.iter().filter(|file| file.ends_with(path.trim_start_matches("./")));
        candidates.next().filter(|_| candidates.next().is_none()).cloned()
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
        content = Source::join([content, if ends_in_comment { "\n" } else { "" }.into()]);
        // A macro's body can be called anywhere, so there only the content tells what it is.
        let is_no_expression = |all: Vec<Item>| all.iter().any(|it| it.kind != ItemKind::MacroCall);
        if spot.starts_statement()
            && (spot.is_at_module_level() || only_items(&tokens).is_some_and(is_no_expression))
            && (starts_with(after, &[";"]) || call.group().is("{"))
        {
            // A `cfg` on the call holds for each of the items.
            let start = spot.attributes_start().token().span.start;
            let mut edits = Edits::default();
            for item in items(&tokens) {
                edits.insert(item.span().start, &source.text[start..span.start]);
            }
            span =
                start..after.first().filter(|end| end.is(";")).map_or(span.end, |end| end.span.end);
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
