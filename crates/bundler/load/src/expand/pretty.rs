//! Turns a proc macro's output into readable text.

use super::joined::JoinedText;
use super::splice::Splice;
use ninebit_program::{Files, Program, Result};
use ninebit_syntax::{
    Blank, CrateId, Edits, Kind, Macros, Printer, Renaming, Source, Spot, Token, flatten, lex,
    spelled, walk,
};

const PLACEHOLDER: &str = "__ninebit_block_";

pub struct PrettyPrinter<'a> {
    pub program: &'a Program<'a>,
    /// The crate that the text goes into.
    pub krate: CrateId,
    pub joined: &'a JoinedText,
    pub macros: &'a Macros<'a>,
    pub files: &'a Files,
}

impl PrettyPrinter<'_> {
    /// The text that replaces `original`: the macro's output, laid out by prettyplease. A `{ .. }`
    /// block that the macro passed on unchanged keeps the user's layout and comments. For that, a
    /// placeholder stands in for it while the rest is laid out.
    pub fn print(&self, splice: &Splice, original: &Source, indentation: &str) -> Result<Source> {
        let tokens = self.files.lex(original)?;
        let blocks = flatten(&tokens).filter(|it| it.is("{") && is_worth_keeping(it, original));
        let (blocks, spellings): (Vec<_>, Vec<_>) = blocks.map(|it| (it, spelling(it))).unzip();

        let output =
            Renaming::of_statements(&splice.tokens, &splice.nearby_names).apply(&splice.tokens);
        let line = |spellings: &[String]| self.line(&on_one_line(&output, None, spellings));
        let text = self.laid_out(&line(&spellings)).unwrap_or_else(|| {
            let without_placeholders = line(&[]);
            self.laid_out(&without_placeholders).unwrap_or(without_placeholders)
        });
        let text = self.files.indented(&text.into(), indentation)?;

        let mut edits = Edits::default();
        for group in flatten(&self.files.lex(&text)?) {
            let Some(block) = placeholder_number(group).map(|it| blocks[it].span.clone()) else {
                continue;
            };
            let old = original.indentation(block.end - 1);
            let new = text.indentation(group.span.end - 1);
            let deeper = new.get(old.len()..).unwrap_or("");
            edits.replace(group.span.clone(), self.files.indented(&original.slice(block), deeper)?);
        }
        Ok(text.edited(edits))
    }

    fn line(&self, tokens: &[Token]) -> String {
        let other_crate = &|token: &Token| {
            let (author, _) = self.joined.locate(token.span.start)?;
            (author != self.krate).then(|| self.program.crates[author].fingerprint.alias())
        };
        Printer { other_crate, origin: &|_| None }.print(tokens).text
    }

    /// The text as prettyplease lays it out, provided that it still has the same tokens.
    fn laid_out(&self, text: &str) -> Option<String> {
        // prettyplease takes only whole files. So the text is tried as items, then as the
        // statements of a function, and then as a type.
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

    /// The tokens of a text that must be the same after it is laid out. Punctuation is not among
    /// them, as prettyplease adds commas and braces. But in the arguments of `stringify!` or of one
    /// of the program's macros, every token is.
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

/// Whether a block should keep its own text. That is so if prettyplease would lose its line breaks
/// or comments, or respace a macro's arguments in it.
fn is_worth_keeping(block: &Token, source: &Source) -> bool {
    let inside = || flatten(&block.children);
    let characters = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
    let written = &source.text[block.span.clone()];
    let has_comment = || characters(written) != characters(&spelled(std::slice::from_ref(block)));
    written.lines().count() > 1 || inside().any(|token| token.is("!")) || has_comment()
}

/// A text that is equal for two token trees that differ only in spacing. Operators count by their
/// characters, since a macro that uses syn may give a `>>` back as two `>`.
fn spelling(token: &Token) -> String {
    match token.kind {
        Kind::Punct => token.text.clone(),
        _ => format!(" {}{}\0", token.text, String::from_iter(token.children.iter().map(spelling))),
    }
}

/// The tokens with single spaces, and with a placeholder in each block that has one of the `spellings`.
fn on_one_line(siblings: &[Token], parent: Option<&Spot>, spellings: &[String]) -> Vec<Token> {
    let respaced = |(index, token): (usize, &Token)| {
        let spot = Spot { siblings, index, parent };
        let children = placeholder_for(spot, spellings)
            .unwrap_or_else(|| on_one_line(&token.children, Some(&spot), spellings));
        let is_tight = index == 0 && parent.is_none_or(|group| !group.token().is("{"));
        Token {
            blank: if is_tight { Blank::None } else { Blank::Space },
            ..token.with_children(children)
        }
    };
    siblings.iter().enumerate().map(respaced).collect()
}

/// If the block at `spot` has one of the `spellings`, the tokens that stand in for its content
/// during layout. They are a field, a variant or a macro call, whichever is valid there.
fn placeholder_for(spot: Spot, spellings: &[String]) -> Option<Vec<Token>> {
    let own = (spot.token().is("{") && !spellings.is_empty()).then(|| spelling(spot.token()))?;
    let number = spellings.iter().position(|kept| *kept == own)?;
    // A `macro_rules!` definition gets no placeholder, as prettyplease would panic at it.
    if spot.definition().or(spot.enclosing_definition()).is_some() {
        return None;
    }
    let rest = match (spot.is_headed_by(&["struct", "union"]), spot.is_headed_by(&["enum"])) {
        (true, _) => ": ()",
        (_, true) => "",
        _ => "!();",
    };
    lex(&format!(" {PLACEHOLDER}{number}{rest}")).ok()
}

fn placeholder_number(block: &Token) -> Option<usize> {
    block.children.first()?.text.strip_prefix(PLACEHOLDER)?.parse().ok()
}
