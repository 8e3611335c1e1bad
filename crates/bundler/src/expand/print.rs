//! Turns a macro's output into readable text.

use super::record::Layout;
use super::splice::Splice;
use crate::error::Result;
use crate::files::Files;
use crate::program::Program;
use crate::source::{Edits, Source};
use crate::syntax::{Kind, Macros, Spot, Token, clashing_locals, flatten, lex, renamed, walk};

const PLACEHOLDER: &str = "__ninebit_block_";

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub program: &'a Program<'a>,
    /// The crate that the text goes into.
    pub krate: usize,
    pub layout: &'a Layout,
    pub macros: &'a Macros<'a>,
    pub files: &'a Files,
}

impl Printer<'_> {
    /// The text that replaces `original`. A block that went through unchanged keeps its own.
    pub fn print(&self, splice: &Splice, original: &Source, indentation: &str) -> Result<Source> {
        let tokens = self.files.lex(original)?;
        let is_worth_keeping = |block: &&Token| {
            ["\n", "/*", "!"].iter().any(|mark| original.text[block.span.clone()].contains(mark))
        };
        let blocks: Vec<&Token> =
            flatten(&tokens).filter(|token| token.is("{")).filter(is_worth_keeping).collect();

        let output =
            renamed(&splice.tokens, &clashing_locals(&splice.tokens, &splice.nearby_names));
        let spell = |blocks| self.spell(&output, None, blocks);
        let text = self
            .pretty(&spell(&blocks))
            .or_else(|| self.pretty(&spell(&[])))
            .unwrap_or_else(|| spell(&[]));
        let text = self.files.indented(&text.into(), indentation)?;

        let mut edits = Edits::default();
        for group in flatten(&self.files.lex(&text)?) {
            let number =
                |first: &Token| first.text.strip_prefix(PLACEHOLDER)?.parse::<usize>().ok();
            let Some(block) =
                group.children.first().and_then(number).map(|number| blocks[number].span.clone())
            else {
                continue;
            };
            let deeper = text
                .indentation(group.span.end - 1)
                .get(original.indentation(block.end - 1).len()..);
            edits.replace(
                group.span.clone(),
                self.files.indented(&original.slice(block), deeper.unwrap_or(""))?,
            );
        }
        Ok(text.edited(edits))
    }

    /// The tokens on one line, with a placeholder for each of `blocks`.
    fn spell(&self, siblings: &[Token], parent: Option<&Spot>, blocks: &[&Token]) -> String {
        let spell_one = |(index, token): (usize, &Token)| {
            let spot = Spot { siblings, index, parent };
            // prettyplease panics at a definition with a placeholder in it.
            let is_in_definition = || spot.definition().or(spot.enclosing_definition()).is_some();
            if let Some(number) = blocks.iter().position(|block| is_unchanged(token, block))
                && !is_in_definition()
            {
                let kinds = [(&["struct", "union"][..], ": ()"), (&["enum"], "")];
                let filler = kinds
                    .iter()
                    .find(|(words, _)| spot.is_headed_by(words))
                    .map_or("!();", |(_, filler)| filler);
                return format!("{{ {PLACEHOLDER}{number}{filler} }}");
            }
            let inner = || self.spell(&token.children, Some(&spot), blocks);
            match token.text.as_str() {
                "(" => format!("({})", inner()),
                "[" => format!("[{}]", inner()),
                "{" => format!("{{ {} }}", inner()),
                "$crate" => match self.layout.locate(token.span.start) {
                    Some((krate, _)) if krate != self.krate => {
                        format!("::{}", self.program.crates[krate].tag.marker())
                    }
                    _ if spot.enclosing_definition().is_some() => "$crate".into(),
                    _ => "crate".into(),
                },
                text => text.into(),
            }
        };
        siblings.iter().enumerate().map(spell_one).collect::<Vec<_>>().join(" ")
    }

    /// The text as prettyplease lays it out, provided that it still has the same tokens.
    fn pretty(&self, text: &str) -> Option<String> {
        let wrappers = [("", ""), ("fn wrapper() {\n", "}\n"), ("type Wrapper = ", ";\n")];
        wrappers.into_iter().find_map(|(before, after)| {
            let printed =
                prettyplease::unparse(&syn::parse_str(&format!("{before}{text}{after}")).ok()?);
            let inner = printed.strip_prefix(before)?.strip_suffix(after)?.trim();
            let inner =
                if before.starts_with("fn") { inner.replace("\n    ", "\n") } else { inner.into() };
            (self.essentials(&inner)? == self.essentials(text)?).then_some(inner)
        })
    }

    /// The tokens that layout may not change. Outside the program's macros, it may add punctuation.
    fn essentials(&self, text: &str) -> Option<Vec<String>> {
        let mut essentials = Vec::new();
        walk(&lex(text).ok()?, |spot| {
            let token = spot.token();
            let is_exact = || {
                spot.ancestors().any(|group| {
                    group
                        .callee()
                        .is_some_and(|name| name == "stringify" || self.macros.is_defined(name))
                })
            };
            match token.kind {
                Kind::Literal => {
                    essentials.push(token.string_value().unwrap_or_else(|| token.text.clone()))
                }
                Kind::Punct | Kind::Group if !is_exact() => {}
                _ => essentials.push(token.text.clone()),
            }
        });
        Some(essentials)
    }
}

/// syn gives `>>` back as two tokens, so operators are compared by their characters.
fn is_unchanged(token: &Token, block: &Token) -> bool {
    fn spelling(token: &Token) -> String {
        let inner = String::from_iter(token.children.iter().map(spelling));
        if token.kind == Kind::Punct {
            token.text.clone()
        } else {
            format!(" {}{inner}\0", token.text)
        }
    }
    token.is("{") && spelling(token) == spelling(block)
}
