//! Replaces calls of `macro_rules!` macros that make items with those items.
//!
//! Then each item can be pruned by itself, and a `mod` or a `cfg` that comes out of a macro is like
//! any other. A call stays wherever plain text might mean something else.

use ninebit_program::{CrateText, Program};
use ninebit_syntax::{
    Blank, Call, CrateId, Edits, Item, ItemKind, Kind, Macros, Predicate, Printer, Renaming,
    Source, Spot, Surroundings, Token, apply, flatten, needs_grouping, nested_items, only_items,
    shift, under_conditions, walk, with_parentheses,
};
use std::collections::HashSet;

/// rustc's own limit on macros within macros.
const DEPTH_LIMIT: usize = 128;
/// Past this many tokens in one crate, calls stay.
pub const TOKEN_LIMIT: usize = 1 << 20;
/// The distance between the spans of one crate's tokens and the next one's in [`ForeignTokens`]. It
/// is more than any crate's size.
const STRIDE: usize = 1 << 24;

/// The tokens of the other crates whose macros may be called. Their spans are moved past those of
/// the crate being loaded, so that a token of an expansion tells which crate wrote it.
pub struct ForeignTokens(Vec<(CrateId, Vec<Token>)>);

impl ForeignTokens {
    pub fn of(crates: &[(CrateId, &CrateText)]) -> ForeignTokens {
        let shifted = crates.iter().zip(1..).map(|(&(krate, text), place)| {
            let mut tokens = text.tokens();
            shift(&mut tokens, place * STRIDE);
            (krate, tokens)
        });
        ForeignTokens(shifted.collect())
    }

    pub fn crates(&self) -> impl Iterator<Item = (CrateId, &[Token])> {
        self.0.iter().map(|(krate, tokens)| (*krate, &tokens[..]))
    }

    fn author(&self, token: &Token) -> Option<CrateId> {
        Some(self.0[(token.span.start / STRIDE).checked_sub(1)?].0)
    }
}

pub struct Expander<'a> {
    pub program: &'a Program<'a>,
    /// The crate being loaded, and its text so far.
    pub krate: CrateId,
    pub source: &'a Source,
    pub foreign: &'a ForeignTokens,
    pub macros: Macros<'a>,
    /// Whether to expand all calls, or only those that cannot go into a bundle as they are.
    pub expands_all: bool,
    /// How many more tokens the expansions may make. The number falls with each expansion, so it
    /// also serves as that one's new [`Token::hygiene`].
    pub budget: &'a mut usize,
}

/// The macro calls among a crate's items, also in its modules, traits and impls.
pub fn calls(tokens: &[Token]) -> impl Iterator<Item = Item<'_>> {
    nested_items(tokens).into_iter().filter(|item| item.kind == ItemKind::MacroCall)
}

impl Expander<'_> {
    pub fn edits(&mut self, tokens: &[Token]) -> Edits {
        let mut edits = Edits::default();
        let splitting = self.macros.reaching(["tt"]).into_iter().map(String::from).collect();
        for call in calls(tokens) {
            let Some(output) = self.expand(&call, call.span().start, 0) else { continue };
            if (self.expands_all || self.needs_loading(&output))
                && let Some(output) = as_plain_text(&output, &splitting)
            {
                edits.replace(call.span(), self.print(&output));
            }
        }
        edits
    }

    /// The items that a macro call makes, with the calls among them expanded too. `site` is the
    /// offset of the outermost call, at which macro names are looked up.
    fn expand(&mut self, item: &Item, site: usize, depth: usize) -> Option<Vec<Token>> {
        if depth >= DEPTH_LIMIT {
            return None;
        }
        let call = Call::at(item.declaration)?;
        let definition =
            self.macros.meant_by(call, self.krate, site).filter(|it| !it.has_local_inner_macros)?;
        let output = apply(&definition.body.children, call.arguments(), *self.budget)?;
        *self.budget = self.budget.checked_sub(1 + flatten(&output).count())?;
        let output = under_conditions(item.attribute_tokens(), output);
        let made = only_items(&output)?;
        // If the output defines a macro, the calls in it stay for now. They may be of that macro,
        // which can only be looked up once it is in the crate's text.
        let defines_macro = made.iter().any(|item| item.kind == ItemKind::MacroRules);
        let mut expanded = Vec::new();
        for item in &made {
            let is_call = item.kind == ItemKind::MacroCall && !defines_macro;
            let inner = is_call.then(|| self.expand(item, site, depth + 1)).flatten();
            let mut tokens = inner.unwrap_or_else(|| item.tokens.to_vec());
            // An output may end in a call with no `;`, which got it from the outer call. Inside a
            // `const _: () = { .. }` that `;` is needed, so it is added.
            if let Some(last) = tokens.last().filter(|last| !last.is(";") && !last.is("{")) {
                tokens.push(Token {
                    blank: Blank::None,
                    ..Token::new(Kind::Punct, ";", last.span.clone())
                });
            }
            if let Some(first) = tokens.first_mut() {
                first.blank = Blank::Line;
            }
            expanded.extend(tokens);
        }
        Some(expanded)
    }

    /// Whether the output has a module's file to read, or a `cfg` that only cargo can decide.
    fn needs_loading(&self, output: &[Token]) -> bool {
        let mut found = false;
        walk(output, |spot| {
            found |= spot.token().is(";") && spot.back(2).is_some_and(|it| it.token().is("mod"));
            let mut words = Predicate::tokens_in(spot).into_iter().flat_map(flatten);
            found |= words.any(|word| {
                word.is("feature")
                    || self.program.crates[self.krate].cfg.iter().any(|atom| word.is(&atom.name))
            });
        });
        found
    }

    /// The output as text. A token that this crate wrote keeps its origin; one from another crate's
    /// macro gets that of the call.
    fn print(&self, output: &[Token]) -> Source {
        let alias = |krate: CrateId| self.program.crates[krate].fingerprint.alias();
        let printer = Printer {
            other_crate: &|token| self.foreign.author(token).map(alias),
            origin: &|token| self.source.origins.get(token.span.start).copied(),
        };
        printer.print(&with_parentheses(output, Surroundings::default())).trimmed()
    }
}

/// A macro's output in a form that means the same as text: variables that differ only in hygiene
/// get different names. It is `None` if there is no such form.
///
/// That is so if the output has `line!()`, or hands an `$e:expr` to one of the `splitting` macros.
/// Those match their input as `tt`s, and to them the `$e` is one token, but its text several.
fn as_plain_text(tokens: &[Token], splitting: &HashSet<String>) -> Option<Vec<Token>> {
    let mut plain = Vec::new();
    let mut rest = tokens;
    while !rest.is_empty() {
        let Some(item) = Item::at(rest) else {
            plain.extend(rest.split_off_first().cloned());
            continue;
        };
        rest = &rest[item.tokens.len()..];
        if let Some(body) = item.members() {
            let members = body.with_children(as_plain_text(&body.children, splitting)?);
            for token in item.tokens {
                plain.push(if std::ptr::eq(token, body) { members.clone() } else { token.clone() });
            }
            continue;
        }
        let mut would_change = false;
        walk(item.declaration, |spot| {
            would_change |= matches!(spot.callee(), Some("line" | "column" | "file"));
            if spot.token().is_fragment() {
                let mut callees = spot.ancestors().filter_map(Spot::callee);
                would_change |= callees.any(|name| splitting.contains(name))
                    || (spot.is_quoted() && needs_grouping(&spot.token().children));
            }
        });
        let renaming = Renaming::of_item(item.declaration);
        if would_change || !renaming.is_sure {
            return None;
        }
        plain.extend(renaming.apply(item.tokens));
    }
    Some(plain)
}
