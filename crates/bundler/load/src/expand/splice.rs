//! Finds each recorded call in the tokens, and works out what replaces it.
//!
//! A call in a `macro_rules!` body that uses the macro's arguments has no single output. Such a
//! macro is expanded where it is called, which leaves plain calls.

use super::outputs::{CALL_IT_DIRECTLY, Outputs, Spliced, Unpastable, Usage};
use super::record::{MacroKind, Record};
use ninebit_syntax::{
    CrateId, Kind, Macros, Span, Spot, Surroundings, Token, flatten, names, overlap, span_of,
    with_parentheses, without_attributes,
};
use std::collections::{HashMap, HashSet};

const DEPTH_LIMIT: usize = 1024;

/// New tokens for a span of source text.
pub struct Splice {
    pub span: Span,
    pub tokens: Vec<Token>,
    /// The names in the block around it, which a local of the macro's own must not hide.
    pub nearby_names: HashSet<String>,
    /// Whether the tokens may mean something else once they are text. That is so if they have a
    /// macro's own variables or an invisible group, or if a `macro_rules!` was expanded to get
    /// them.
    pub is_unsure: bool,
    /// Whether it starts with an attribute or a doc comment, and so may be an item of the user's.
    pub is_attributed: bool,
}

/// How to paste an invisible group, such as an `$e:expr`, that is in a proc macro's output. rustc
/// keeps such a group together only if the macro did not take it apart, and the record does not
/// show whether it did. So `Grouped` is tried first, and `Flattened` if the code then differs.
#[derive(Clone, Copy, PartialEq)]
pub enum Fragments {
    Grouped,
    Flattened,
}

/// What takes the place of a call.
pub struct Replacement {
    /// How many tokens are replaced.
    pub length: usize,
    pub tokens: Vec<Token>,
}

pub struct Splicer<'a> {
    pub outputs: Outputs<'a>,
    pub macros: &'a Macros<'a>,
    /// The `macro_rules!` macros that pass their arguments on to a proc macro, directly or not. They
    /// are expanded where they are called.
    pub forwarding: HashSet<&'a str>,
    pub stringifying: HashSet<&'a str>,
    /// The crate whose text is being expanded.
    pub krate: CrateId,
    /// The offset of the outermost call that is being expanded.
    pub site: usize,
    fragments: Fragments,
    /// The last number that was given out for a [`Token::hygiene`].
    hygienes: usize,
    /// [`Splice::is_unsure`] for the splice that is being made.
    pub is_unsure: bool,
    splices: Vec<Splice>,
    /// The spans of the splices in all crates so far.
    replaced: Vec<Span>,
    /// The offsets of the tokens of the items that a derive has read.
    pub derived: HashSet<usize>,
}

impl<'a> Splicer<'a> {
    /// `offered` has the names of the proc macros.
    pub fn new(
        records: &'a [Record],
        macros: &'a Macros<'a>,
        offered: impl Iterator<Item = &'a String>,
    ) -> Splicer<'a> {
        let mut splicer = Splicer {
            outputs: Outputs::new(records, macros, offered),
            macros,
            forwarding: HashSet::new(),
            stringifying: macros.stringifying(),
            krate: CrateId::from(0),
            site: 0,
            fragments: Fragments::Grouped,
            hygienes: 0,
            is_unsure: false,
            splices: Vec::new(),
            replaced: Vec::new(),
            derived: HashSet::new(),
        };
        let forwarding = macros.definitions.iter().filter(|it| splicer.forwards_arguments(it.body));
        splicer.forwarding = macros.reaching(Vec::from_iter(forwarding.map(|it| it.name)));
        splicer.outputs.usage = Usage::default();
        splicer
    }

    /// Whether a `macro_rules!` body passes its own arguments on to a proc macro, whose output then
    /// differs from call to call. The test is to expand the body with its `$x` left in: a run that
    /// was recorded from inside the body then matches no call.
    fn forwards_arguments(&mut self, body: &Token) -> bool {
        let records = self.outputs.records.iter().enumerate();
        let inside = Vec::from_iter(records.filter(|(_, it)| overlap(&it.call, &body.span)));
        !inside.is_empty()
            && (self.expand(&body.children, None, 1).is_err()
                || inside.iter().any(|(index, _)| !self.outputs.usage.used_records.contains(index)))
    }

    pub fn run(
        &mut self,
        krate: CrateId,
        tokens: &[Token],
        fragments: Fragments,
    ) -> Spliced<Vec<Splice>> {
        self.fragments = fragments;
        self.hygienes = 0;
        self.is_unsure = false;
        self.krate = krate;
        self.expand(tokens, None, 0)?;
        self.replaced.extend(self.splices.iter().map(|splice| splice.span.clone()));
        Ok(std::mem::take(&mut self.splices))
    }

    /// An offset that is still there after pasting: the start of the outermost replaced call around
    /// `offset`, or else `offset` itself.
    pub fn survivor(&self, offset: usize) -> usize {
        let around = self.replaced.iter().filter(|span| span.contains(&offset));
        around.map(|span| span.start).min().unwrap_or(offset)
    }

    /// Replaces each proc macro call among the tokens. For a macro's output (`depth` above 0), the
    /// new tokens are returned. For source text (`depth` 0), nothing is returned, and each
    /// replacement is added to `self.splices`, so that the text around it can stay as written.
    pub fn expand(
        &mut self,
        siblings: &[Token],
        parent: Option<&Spot>,
        depth: usize,
    ) -> Spliced<Vec<Token>> {
        let mut output = Vec::new();
        let mut index = 0;
        while let Some(token) = siblings.get(index) {
            let spot = Spot { siblings, index, parent };
            if depth == 0 {
                self.site = token.span.start;
            } else if depth > DEPTH_LIMIT {
                return Err(Unpastable {
                    at: token.span.start,
                    cause: format!("macros nest more than {DEPTH_LIMIT} deep here"),
                    way_out: CALL_IT_DIRECTLY,
                });
            }
            let replacement = match self.attributed_item(spot, depth)? {
                None => self.call(spot, depth)?,
                item => item,
            };
            if let Some(Replacement { length, tokens }) = replacement {
                if depth == 0 {
                    self.note_splice(spot, length, &tokens);
                } else {
                    output.extend(tokens);
                }
                index += length;
            } else {
                let children = self.children(spot, depth)?;
                if depth > 0 {
                    output.push(token.with_children(children));
                }
                index += 1;
            }
        }
        Ok(output)
    }

    fn children(&mut self, spot: Spot, depth: usize) -> Spliced<Vec<Token>> {
        let token = spot.token();
        let defined = spot.definition().map(|start| start.rest()[2].name());
        let is_unused =
            |name| self.forwarding.contains(name) || self.macros.callers(name).is_empty();
        if token.children.is_empty()
            || spot.callee() == Some("stringify")
            || defined.is_some_and(is_unused)
        {
            return Ok(token.children.clone());
        }
        self.expand(&token.children, Some(&spot), depth)
    }

    fn note_splice(&mut self, spot: Spot, length: usize, tokens: &[Token]) {
        let is_unsure = std::mem::take(&mut self.is_unsure);
        // An attribute macro may pass its item's body on unchanged. That body then keeps the user's
        // text, so the proc macro calls inside it need splices of their own.
        if spot.token().is("#") {
            let usage = self.outputs.usage.clone();
            let _ = self.children(Spot { index: spot.index + length - 1, ..spot }, 0);
            self.outputs.usage = usage;
        }
        let before = spot.back(1).map(Spot::token);
        let after = spot.rest().get(length);
        let around = Surroundings { before, after, in_macro_call: spot.is_macro_argument() };
        let nearby = if is_unsure { spot.siblings } else { &[] };
        self.splices.push(Splice {
            span: span_of(&spot.rest()[..length]),
            tokens: with_parentheses(tokens, around),
            nearby_names: names(nearby).map(String::from).collect(),
            is_unsure,
            is_attributed: spot.token().is("#"),
        });
    }

    /// The recorded run of the proc macro call that has the tokens `call`, and its output. The
    /// output's hygiene numbers are changed to those that `input` uses.
    pub fn output_of(
        &mut self,
        kind: MacroKind,
        name: &str,
        call: &[Token],
        input: &[Token],
    ) -> Spliced<Option<(&'a Record, Vec<Token>)>> {
        let Some(record) = self.outputs.find(kind, name, call, input)? else { return Ok(None) };
        // The record has other numbers for hygienes than our tokens. Both have the macro's input,
        // so pairing the identifiers in that translates the numbers.
        let of_identifiers = |tokens: &[Token]| {
            let plain = without_attributes(tokens, &|_| true);
            Vec::from_iter(flatten(&plain).filter(|it| it.kind == Kind::Ident).map(|it| it.hygiene))
        };
        let mut hygienes = HashMap::from_iter(
            of_identifiers(&record.input).into_iter().zip(of_identifiers(input)),
        );
        let call_site = call.iter().rfind(|token| token.kind != Kind::Group);
        hygienes.insert(0, call_site.map_or(0, |token| token.hygiene));
        Ok(Some((record, self.adopt(&record.output, &mut hygienes))))
    }

    pub fn new_hygiene(&mut self) -> usize {
        self.hygienes += 1;
        self.hygienes
    }

    /// A copy of recorded tokens in which `hygienes` has translated each hygiene number. One that
    /// it lacks gets a new number.
    fn adopt(&mut self, tokens: &[Token], hygienes: &mut HashMap<usize, usize>) -> Vec<Token> {
        let mut adopted = Vec::new();
        for token in tokens {
            let children = self.adopt(&token.children, hygienes);
            let hygiene = *hygienes.entry(token.hygiene).or_insert_with(|| self.new_hygiene());
            self.is_unsure |= token.is_fragment()
                || (hygiene != 0 && matches!(token.kind, Kind::Ident | Kind::Lifetime));
            if token.is_fragment() && self.fragments == Fragments::Flattened {
                adopted.extend(children);
            } else {
                adopted.push(Token { hygiene, ..token.with_children(children) });
            }
        }
        adopted
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Recorded, pasted};
    use super::*;

    #[test]
    fn an_output_is_grouped_where_its_place_needs_that() {
        let sum = |call| Recorded {
            kind: MacroKind::Function,
            name: "sum",
            call,
            input: "1, 2",
            output: "1 + 2",
        };
        let code = "const A: u8 = sum!(1, 2) * 3; const B: u8 = sum![1, 2];";
        let (text, is_sure) = pasted(code, &[sum("sum!("), sum("sum![")]);
        assert_eq!((&*text, is_sure), ("const A: u8 = (1 + 2) * 3; const B: u8 = 1 + 2;", true));
    }

    #[test]
    fn a_derive_follows_its_item_under_the_same_cfg() {
        let derive = Recorded {
            kind: MacroKind::Derive,
            name: "D",
            call: "D)",
            input: "struct S;",
            output: "impl T for S {}",
        };
        assert_eq!(
            pasted("#[cfg(a)] #[derive(Clone, D)] struct S;", &[derive]).0,
            "#[cfg(a)]\n#[derive(Clone)]\nstruct S;\n#[cfg(a)]\nimpl T for S {}"
        );
    }

    #[test]
    fn a_block_that_an_attribute_passes_on_keeps_its_comments() {
        let input = "fn f() { g() }";
        let output = "fn f() { let _t = T; { g() } }";
        let timed =
            Recorded { kind: MacroKind::Attribute, name: "timed", call: "#[", input, output };
        assert_eq!(
            pasted("#[timed] fn f() { g() /* why */ }", &[timed]).0,
            "fn f() {\n    let _t = T;\n    { g() /* why */ }\n}"
        );
    }

    #[test]
    fn a_macro_that_forwards_its_arguments_is_expanded_and_unsure() {
        let definition = "macro_rules! m { ($e:tt) => { double!($e) } }";
        let double = Recorded {
            kind: MacroKind::Function,
            name: "double",
            call: "double!",
            input: "4",
            output: "8",
        };
        let (text, is_sure) = pasted(&format!("{definition} const A: u8 = m!(4);"), &[double]);
        assert_eq!((text, is_sure), (format!("{definition} const A: u8 = 8;"), false));
    }
}
