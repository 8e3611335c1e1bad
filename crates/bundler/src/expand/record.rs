//! The recorded proc macro calls, and the one range of offsets that all crates share here.

use crate::error::{Result, at_path};
use crate::program::Program;
use crate::source::{Source, Span, line_starts};
use crate::syntax::{Kind, Token, TokenBuilder, flatten, lex, names, needs_grouping, shift};
use serde::Deserialize;
use std::path::Path;

/// Lays the crates' texts end to end, so that a token's span also tells its crate.
pub struct Layout {
    /// The name of each crate as one file.
    names: Vec<String>,
    pub text: String,
    starts: Vec<usize>,
    lines: Vec<usize>,
}

impl Layout {
    pub fn new(program: &Program, sources: &[&Source]) -> Layout {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for source in sources {
            starts.push(text.len());
            text.extend([&source.text, "\n"]);
        }
        let names = program.crates.iter().map(|krate| krate.tag.file_name()).collect();
        Layout { names, lines: line_starts(&text), text, starts }
    }

    pub fn relocate(&self, crates: &mut [Vec<Token>]) {
        crates.iter_mut().zip(&self.starts).for_each(|(tokens, &start)| shift(tokens, start));
    }

    /// The crate that an offset is in, and the offset in that crate's text.
    pub fn locate(&self, offset: usize) -> Option<(usize, usize)> {
        let krate = self
            .starts
            .iter()
            .rposition(|&start| start <= offset)
            .filter(|_| offset < self.text.len())?;
        Some((krate, self.local(krate, offset)))
    }

    pub fn local(&self, krate: usize, offset: usize) -> usize {
        offset.saturating_sub(self.starts[krate])
    }

    /// A place in no file of ours lies past them all.
    fn offset(&self, Place(file, line, column): &Place) -> usize {
        let find = || {
            let krate = self.names.iter().position(|name| file.ends_with(name))?;
            let start = *self.lines.get(
                self.lines.binary_search(self.starts.get(krate)?).ok()? + line.checked_sub(1)?,
            )?;
            Some(start + self.text[start..].char_indices().nth(column.checked_sub(1)?)?.0)
        };
        find().unwrap_or(self.text.len())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    Function,
    Derive,
    Attribute,
}

pub struct Record {
    /// The proc macro's crate.
    pub krate: usize,
    pub name: String,
    pub kind: MacroKind,
    /// A derive's own attributes.
    pub helpers: Vec<String>,
    pub call: Span,
    /// For an attribute, its arguments and then the item.
    pub input: Vec<Token>,
    /// Hygiene 0 is the call's.
    pub output: Vec<Token>,
}

impl Record {
    pub fn has_output_of(&self, other: &Record) -> bool {
        let [own, others] = [self, other].map(|it| flatten(&it.output).map(|token| &token.text));
        own.eq(others)
    }
}

#[derive(Deserialize)]
struct Line(String, String, String, Place, Place, Vec<Vec<Entry>>);

#[derive(Deserialize)]
struct Place(String, usize, usize);

#[derive(Deserialize)]
struct Entry(EntryKind, String, Place, usize);

#[derive(Deserialize, PartialEq)]
enum EntryKind {
    Ident,
    Literal,
    Punct,
    Joint,
    Open,
    Close,
}

pub fn read(log: &Path, layout: &Layout, program: &Program) -> Result<Vec<Record>> {
    let text = std::fs::read_to_string(log).map_err(at_path(log))?;
    let parse = |line| {
        let Line(krate, declaration, function, start, end, streams) =
            serde_json::from_str(line).map_err(std::io::Error::other).map_err(at_path(log))?;
        let krate = program
            .crates
            .iter()
            .position(|known| known.is_proc_macro() && known.name() == krate)
            .unwrap_or_default();
        let declaration = lex(&declaration).unwrap_or_default();
        // `#[proc_macro_derive(Name, attributes(helper, ..))]`
        let words: Vec<&str> = names(&declaration).collect();
        let (kind, name) = match words[..] {
            ["proc_macro_derive", name, ..] => (MacroKind::Derive, name),
            ["proc_macro_attribute"] => (MacroKind::Attribute, function.trim_start_matches("r#")),
            _ => (MacroKind::Function, function.trim_start_matches("r#")),
        };
        let mut streams: Vec<_> =
            streams.into_iter().map(|entries| tokens(&mut entries.into_iter(), layout)).collect();
        let output = streams.pop().unwrap_or_default();
        let helpers = words.iter().skip(3).map(|&helper| helper.into()).collect();
        let call = layout.offset(&start)..layout.offset(&end);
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

fn tokens(entries: &mut impl Iterator<Item = Entry>, layout: &Layout) -> Vec<Token> {
    let mut builder = TokenBuilder::default();
    while let Some(Entry(kind, text, place, hygiene)) = entries.next() {
        let at = layout.offset(&place);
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
            EntryKind::Open => match tokens(entries, layout) {
                children if text.is_empty() && !needs_grouping(&children) => {
                    children.into_iter().for_each(|child| builder.push(child, false))
                }
                children => builder.push(Token { children, ..token(Kind::Group, &text) }, false),
            },
        }
    }
    builder.tokens
}
