//! A first solution for a problem that has files in place of the standard streams.

use crate::settings::FileName;
use crate::terminal;
use ninebit_syntax::{lex, names, span_of, starts_with, walk};
use toml_edit::Value;

const WITH_MACROS: &str = include_str!("../../templates/files_io_buffer.rs");
const WITHOUT_MACROS: &str = include_str!("../../templates/files_judge_io.rs");
const FOR_STD: &str = include_str!("../../templates/files_std.rs");

#[derive(Default, PartialEq)]
pub struct NamedFiles {
    pub input: Option<FileName>,
    pub output: Option<FileName>,
}

impl NamedFiles {
    pub fn keys(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let names = [("input-file", &self.input), ("output-file", &self.output)];
        names.into_iter().filter_map(|(key, name)| Some((key, name.as_ref()?.as_str().into())))
    }

    /// The template, changed to read and write the problem's files. That works only if it calls
    /// `Io::run`. Any other is replaced by a plain solution on std.
    pub fn opened_in(&self, mut template: String, id: &str) -> String {
        if *self == NamedFiles::default() {
            return template;
        }
        let tokens = lex(&template).unwrap_or_default();
        let mut call = None;
        walk(&tokens, |spot| {
            let paths: [&[&str]; 2] =
                [&["judge_io", "::", "Io", "::", "run"], &["Io", "::", "run"]];
            let path = paths.into_iter().find(|path| starts_with(spot.rest(), path));
            call = call.take().or(path.map(|path| span_of(&spot.rest()[..path.len()])));
        });
        let Some(call) = call else {
            terminal::note(format!("{id} has named files, so its solution is not the template"));
            return self.filled_into(FOR_STD);
        };
        // Only a template that prints to `IoBuffer` is known to have `Io::run_on` beside it.
        let has_macros = names(&tokens).any(|name| name == "IoBuffer");
        let runner = if has_macros { WITH_MACROS } else { WITHOUT_MACROS };
        template.replace_range(call, "run_on_files");
        format!("{}\n\n{}", template.trim_end(), self.filled_into(runner))
    }

    /// The `text` with each `stdin()` or `stdout()` replaced by the opening of the problem's file,
    /// if it has one for that stream.
    fn filled_into(&self, text: &str) -> String {
        let streams = [("stdin", "open", &self.input), ("stdout", "create", &self.output)];
        let mut text = text.to_owned();
        for (stream, opening, name) in streams {
            let Some(name) = name else { continue };
            let file = format!("std::fs::File::{opening}({:?}).unwrap()", name.as_str());
            text = text.replace(&format!("std::io::{stream}()"), &file);
        }
        text
    }
}
