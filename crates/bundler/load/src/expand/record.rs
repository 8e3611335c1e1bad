//! The recorded proc macro calls. Their spans are in the [`JoinedText`].

use super::joined::JoinedText;
use ninebit_program::{Program, Result, at_path};
use ninebit_syntax::{
    CrateId, Kind, Span, Token, TokenBuilder, flatten, lex, names, needs_grouping,
};
use serde::Deserialize;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    Function,
    Derive,
    Attribute,
}

pub struct Record {
    /// The proc macro's crate.
    pub krate: CrateId,
    pub name: String,
    pub kind: MacroKind,
    /// A derive's own attributes.
    pub helpers: Vec<String>,
    pub call: Span,
    /// For an attribute, its arguments and then the item.
    pub input: Vec<Token>,
    /// What the macro returned. Its tokens of hygiene 0 mean what they would mean at the call.
    pub output: Vec<Token>,
}

impl Record {
    pub fn has_output_of(&self, other: &Record) -> bool {
        let [own, others] = [self, other].map(|it| flatten(&it.output).map(|token| &token.text));
        own.eq(others)
    }
}

/// One line of the log that `recorder_runtime.rs` writes. In JSON, this and its parts are arrays.
#[derive(Deserialize)]
struct Line {
    /// The name of the macro's crate.
    krate: String,
    /// The attribute on the macro's function, such as `#[proc_macro]`.
    declaration: String,
    function: String,
    call_start: Place,
    call_end: Place,
    /// The macro's inputs, and last its output.
    streams: Vec<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Place {
    file: String,
    line: usize,
    column: usize,
}

/// A token, or a group's bracket.
#[derive(Deserialize)]
struct Entry {
    kind: EntryKind,
    text: String,
    place: Place,
    hygiene: usize,
}

#[derive(Deserialize, PartialEq)]
enum EntryKind {
    Ident,
    Literal,
    Punct,
    Joint,
    Open,
    Close,
}

pub fn read_records(log: &Path, joined: &JoinedText, program: &Program) -> Result<Vec<Record>> {
    let text = std::fs::read_to_string(log).map_err(at_path(log))?;
    // A place that is in none of the crates gets the offset after the end of all their text.
    let offset = |Place { file, line, column }: &Place| {
        let found = program.crate_of_file(file).and_then(|it| joined.offset(it, *line, *column));
        found.unwrap_or(joined.text.len())
    };
    let parse = |line| {
        let Line { krate, declaration, function, call_start, call_end, streams } =
            serde_json::from_str(line).map_err(std::io::Error::other).map_err(at_path(log))?;
        let krate = program.crates.position(|known| known.is_proc_macro() && known.name() == krate);
        let krate = krate.expect("only the program's proc macros have recorders");
        let declaration = lex(&declaration).unwrap_or_default();
        // A derive is declared as `#[proc_macro_derive(Name, attributes(helper, ..))]`, so its name
        // is the second word, and its helpers start at the fourth.
        let words: Vec<&str> = names(&declaration).collect();
        let (kind, name) = match words[..] {
            ["proc_macro_derive", name, ..] => (MacroKind::Derive, name),
            ["proc_macro_attribute"] => (MacroKind::Attribute, function.trim_start_matches("r#")),
            _ => (MacroKind::Function, function.trim_start_matches("r#")),
        };
        let mut streams: Vec<_> =
            streams.into_iter().map(|entries| tokens(&mut entries.into_iter(), &offset)).collect();
        let output = streams.pop().unwrap_or_default();
        let helpers = words.iter().skip(3).map(|&helper| helper.into()).collect();
        let call = offset(&call_start)..offset(&call_end);
        Ok(Record {
            krate,
            name: name.into(),
            kind,
            helpers,
            call,
            input: streams.concat(),
            output,
        })
    };
    text.lines().map(parse).collect()
}

fn tokens(
    entries: &mut impl Iterator<Item = Entry>,
    offset: &dyn Fn(&Place) -> usize,
) -> Vec<Token> {
    let mut builder = TokenBuilder::default();
    while let Some(Entry { kind, text, place, hygiene }) = entries.next() {
        let at = offset(&place);
        let token = |kind, text: &str| Token { hygiene, ..Token::new(kind, text, at..at + 1) };
        match kind {
            EntryKind::Close => break,
            EntryKind::Ident => builder.push(token(Kind::Ident, &text), false),
            EntryKind::Punct | EntryKind::Joint => {
                builder.push(token(Kind::Punct, &text), kind == EntryKind::Joint)
            }
            EntryKind::Literal => {
                if text.starts_with('-') {
                    builder.push(token(Kind::Punct, "-"), false);
                }
                builder.push(token(Kind::Literal, text.trim_start_matches('-')), false);
            }
            EntryKind::Open => match tokens(entries, offset) {
                children if text.is_empty() && !needs_grouping(&children) => {
                    children.into_iter().for_each(|child| builder.push(child, false))
                }
                children => builder.push(Token { children, ..token(Kind::Group, &text) }, false),
            },
        }
    }
    builder.tokens
}
