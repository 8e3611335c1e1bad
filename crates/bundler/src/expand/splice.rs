//! Finds each recorded call in the tokens, and works out what replaces it.
//!
//! A call in a `macro_rules!` body that uses the macro's arguments has no single output. Such a
//! macro is expanded where it is called, which leaves plain calls.

use super::record::{MacroKind, Record};
use crate::source::{Span, overlap};
use crate::syntax::{
    Call, Kind, Macros, Spot, Surroundings, Token, apply, derive_attribute, flatten, names,
    span_of, split_commas, starts_with, stream, under_conditions, with_parentheses,
    without_attributes,
};
use std::collections::{HashMap, HashSet};
use syn::parse::Parser;

pub const CALL_IT_DIRECTLY: &str =
    "call the proc macro directly, outside `macro_rules!`, or paste its output";
const DEPTH_LIMIT: usize = 1024;
const BUILT_IN_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// New tokens for a span of source text.
pub struct Splice {
    pub span: Span,
    pub tokens: Vec<Token>,
    /// The names in the block around it, which a local of the macro's own must not hide.
    pub nearby_names: HashSet<String>,
    /// Whether hygiene, grouping or a `macro_rules!` step went into it.
    pub is_doubtful: bool,
    /// Whether it starts with an attribute or a doc comment, and so may be an item of the user's.
    pub is_attributed: bool,
}

/// What to do with fragments in a proc macro's output.
#[derive(Clone, Copy, PartialEq)]
pub enum Fragments {
    Grouped,
    Flattened,
}

pub struct Fault {
    pub at: usize,
    pub cause: String,
    pub way_out: &'static str,
}

/// How many tokens are replaced, and by what.
type Replacement = Result<Option<(usize, Vec<Token>)>, Fault>;

pub struct Splicer<'a> {
    records: &'a [Record],
    by_input: HashMap<String, Vec<usize>>,
    is_used: Vec<bool>,
    macros: &'a Macros<'a>,
    proc_macro_names: HashSet<&'a str>,
    /// The `macro_rules!` macros that are expanded where they are called.
    inlined: HashSet<&'a str>,
    stringifying: HashSet<&'a str>,
    /// The crate and the offset of the source text that is being expanded.
    site: (usize, usize),
    fragments: Fragments,
    hygienes: usize,
    is_doubtful: bool,
    splices: Vec<Splice>,
    /// The spans of all splices so far.
    replaced: Vec<Span>,
    /// Where a proc macro is named but never ran.
    pub unexpanded: Vec<usize>,
    /// The offsets of the tokens of the items that a derive has read.
    pub derived: HashSet<usize>,
}

impl<'a> Splicer<'a> {
    pub fn new(
        records: &'a [Record],
        macros: &'a Macros<'a>,
        names: impl Iterator<Item = &'a String>,
    ) -> Splicer<'a> {
        let names = names.flat_map(|name| macros.aliases(name));
        let mut splicer = Splicer {
            records,
            by_input: HashMap::new(),
            is_used: vec![false; records.len()],
            macros,
            proc_macro_names: names
                .filter(|name| !macros.is_defined(name) && !BUILT_IN_DERIVES.contains(name))
                .collect(),
            inlined: HashSet::new(),
            stringifying: macros.stringifying(),
            site: (0, 0),
            fragments: Fragments::Grouped,
            hygienes: 0,
            is_doubtful: false,
            splices: Vec::new(),
            replaced: Vec::new(),
            unexpanded: Vec::new(),
            derived: HashSet::new(),
        };
        for (index, record) in records.iter().enumerate() {
            splicer.by_input.entry(key(&record.input)).or_default().push(index);
        }
        let forwarding = macros.definitions.iter().filter(|definition| {
            let mut inside = (0..records.len())
                .filter(|&i| overlap(&records[i].call, &definition.body.span))
                .peekable();
            inside.peek().is_some()
                && (splicer.expand(&definition.body.children, None, 1).is_err()
                    || inside.any(|i| !splicer.is_used[i]))
        });
        splicer.inlined =
            macros.reaching(Vec::from_iter(forwarding.map(|definition| definition.name)));
        splicer.is_used.fill(false);
        splicer.unexpanded.clear();
        splicer
    }

    pub fn run(
        &mut self,
        krate: usize,
        tokens: &[Token],
        fragments: Fragments,
    ) -> Result<Vec<Splice>, Fault> {
        (self.fragments, self.hygienes, self.is_doubtful) = (fragments, 0, false);
        self.site.0 = krate;
        self.expand(tokens, None, 0)?;
        self.replaced.extend(self.splices.iter().map(|splice| splice.span.clone()));
        Ok(std::mem::take(&mut self.splices))
    }

    /// Those whose output was not pasted, nor the same one from another world.
    pub fn unused_records(&self) -> Vec<&'a Record> {
        let (used, unused): (Vec<_>, Vec<_>) =
            (0..self.records.len()).partition(|&i| self.is_used[i]);
        let is_pasted = |record: &Record| {
            let mut used = used.iter().map(|&i| &self.records[i]);
            used.any(|it| it.call == record.call && it.has_output_of(record))
        };
        unused.into_iter().map(|i| &self.records[i]).filter(|it| !is_pasted(it)).collect()
    }

    /// The offset whose origin stands for this one once the outputs are pasted.
    pub fn survivor(&self, offset: usize) -> usize {
        let around = self.replaced.iter().filter(|span| span.contains(&offset));
        around.map(|span| span.start).min().unwrap_or(offset)
    }

    /// The tokens with every call replaced. `depth` is 0 for source text, which gets splices instead.
    fn expand(
        &mut self,
        siblings: &[Token],
        parent: Option<&Spot>,
        depth: usize,
    ) -> Result<Vec<Token>, Fault> {
        let (mut output, mut index) = (Vec::new(), 0);
        while let Some(token) = siblings.get(index) {
            let spot = Spot { siblings, index, parent };
            if depth == 0 {
                self.site.1 = token.span.start;
            } else if depth > DEPTH_LIMIT {
                return Err(Fault {
                    at: token.span.start,
                    cause: format!("macros nest more than {DEPTH_LIMIT} deep here"),
                    way_out: CALL_IT_DIRECTLY,
                });
            }
            let replacement = match self.attributed_item(spot, depth)? {
                None => self.call(spot, depth)?,
                item => item,
            };
            let (length, tokens) = match replacement {
                Some((length, tokens)) if depth == 0 => {
                    (length, self.note_splice(spot, length, &tokens))
                }
                Some(replacement) => replacement,
                None => (1, vec![token.with_children(self.children(spot, depth)?)]),
            };
            output.extend(tokens.into_iter().filter(|_| depth > 0));
            index += length;
        }
        Ok(output)
    }

    fn children(&mut self, spot: Spot, depth: usize) -> Result<Vec<Token>, Fault> {
        let token = spot.token();
        let defined = spot.definition().map(|start| start.rest()[2].name());
        let is_unused = |name| self.inlined.contains(name) || self.macros.callers(name).is_empty();
        if token.children.is_empty()
            || spot.callee() == Some("stringify")
            || defined.is_some_and(is_unused)
        {
            return Ok(token.children.clone());
        }
        self.expand(&token.children, Some(&spot), depth)
    }

    fn note_splice(&mut self, spot: Spot, length: usize, tokens: &[Token]) -> Vec<Token> {
        let is_doubtful = std::mem::take(&mut self.is_doubtful);
        // Splices for the calls inside let a block that an attribute passes on keep its own text.
        if spot.token().is("#") {
            let (unexpanded, is_used) = (self.unexpanded.clone(), self.is_used.clone());
            let _ = self.children(Spot { index: spot.index + length - 1, ..spot }, 0);
            (self.unexpanded, self.is_used) = (unexpanded, is_used);
        }
        let (before, after) = (spot.back(1).map(Spot::token), spot.rest().get(length));
        self.splices.push(Splice {
            span: span_of(&spot.rest()[..length]),
            tokens: with_parentheses(
                tokens,
                Surroundings { before, after, in_macro_call: spot.is_macro_argument() },
            ),
            nearby_names: names(if is_doubtful { spot.siblings } else { &[] })
                .map(String::from)
                .collect(),
            is_doubtful,
            is_attributed: spot.token().is("#"),
        });
        Vec::new()
    }

    /// A function-like call, with the attributes before it and the `;` after it.
    fn call(&mut self, spot: Spot, depth: usize) -> Replacement {
        let attributes = if spot.starts_statement() {
            crate::syntax::attributes(spot.rest())
        } else {
            Vec::new()
        };
        let prefix = if attributes.iter().any(|attribute| attribute.is_inner()) {
            0
        } else {
            attributes.len() * 2
        };
        let start = Spot { index: spot.index + prefix, ..spot };
        let Some(call) = spot.siblings.get(start.index).and_then(|_| start.call()) else {
            return Ok(None);
        };
        let output = match self.output_of(
            MacroKind::Function,
            call.name(),
            call.tokens,
            call.arguments(),
        )? {
            Some((_, output)) => output,
            None if self.is_inlined(call) && spot.enclosing_definition().is_none() => {
                self.inline(call)?
            }
            None => return Ok(None),
        };
        let output = self.expand(&output, None, depth + 1)?;
        let (length, after) = (prefix + call.tokens.len(), &start.rest()[call.tokens.len()..]);
        let has_semicolon = starts_with(after, &[";"]);
        let stands_alone =
            spot.starts_statement() && (has_semicolon || after.is_empty() || call.group().is("{"));
        let last = syn::Block::parse_within
            .parse2(stream(&output))
            .ok()
            .map(|mut statements| (statements.pop(), statements.is_empty()));
        let (is_expression, ends_open) = match &last {
            Some((Some(syn::Stmt::Expr(_, None)), is_only)) => (*is_only, true),
            Some((Some(syn::Stmt::Macro(call)), _)) => {
                (false, call.semi_token.is_none() && !spot.is_at_module_level())
            }
            _ => (false, false),
        };
        let attributes = &spot.rest()[..prefix];
        Ok(Some(match stands_alone && !is_expression {
            true => (
                length + usize::from(has_semicolon && !ends_open),
                under_conditions(attributes, output),
            ),
            false => (length, [attributes, &[Token::fragment(output)]].concat()),
        }))
    }

    fn is_inlined(&self, call: Call) -> bool {
        // A macro that takes an item apart, or prints its input, must see that input unchanged.
        let is_touchy = |record: &Record| {
            record.kind != MacroKind::Function || self.stringifying.contains(call.name())
        };
        let holds_record = || {
            self.records
                .iter()
                .any(|record| call.group().span.contains(&record.call.start) && is_touchy(record))
        };
        self.inlined.contains(call.name())
            || (self.macros.is_defined(call.name()) && holds_record())
    }

    fn inline(&mut self, call: Call) -> Result<Vec<Token>, Fault> {
        let name = call.name();
        let fault = |cause| Fault {
            at: call.span().start,
            cause: format!("`{name}!` leads to a proc macro, and {cause}"),
            way_out: CALL_IT_DIRECTLY,
        };
        let definition = self.macros.meant_by(call, self.site.0, self.site.1);
        let definition = definition.ok_or_else(|| fault("several macros have that name"))?;
        self.hygienes += 1;
        self.is_doubtful = true;
        apply(&definition.body.children, call.arguments(), self.hygienes)
            .ok_or_else(|| fault("none of its rules was found to match"))
    }

    /// An item with an attribute macro or with derives that are proc macros.
    fn attributed_item(&mut self, spot: Spot, depth: usize) -> Replacement {
        let Some(item) = spot.token().is("#").then(|| spot.item()).flatten() else {
            return Ok(None);
        };
        let bare = &item.tokens[item.attributes.len() * 2..];
        let conditions = &item.tokens[..item.attributes.len() * 2];
        let (mut kept, mut derived, mut helpers) = (Vec::new(), Vec::new(), None::<Vec<&String>>);
        for (position, attribute) in item.attributes.iter().enumerate() {
            if attribute.is("derive") {
                let mut built_in = Vec::new();
                for path in split_commas(attribute.arguments()) {
                    match self.output_of(
                        MacroKind::Derive,
                        path[path.len() - 1].name(),
                        path,
                        item.tokens,
                    )? {
                        Some((record, output)) => {
                            helpers.get_or_insert_default().extend(&record.helpers);
                            derived.extend(output);
                        }
                        None => built_in.push(path),
                    }
                }
                kept.extend(derive_attribute(*attribute, &built_in));
                continue;
            }
            let name =
                attribute.content().iter().rfind(|token| token.is_name()).map_or("", Token::name);
            let input = [attribute.arguments(), item.tokens].concat();
            if helpers.is_none()
                && let Some((_, output)) =
                    self.output_of(MacroKind::Attribute, name, attribute.tokens, &input)?
            {
                // Derives before it have already run, and so are not in its output.
                let derives =
                    item.attributes[..position].iter().filter(|earlier| earlier.is("derive"));
                let output =
                    [Vec::from_iter(derives.flat_map(|derive| derive.tokens).cloned()), output]
                        .concat();
                return Ok(Some((
                    item.tokens.len(),
                    under_conditions(conditions, self.expand(&output, None, depth + 1)?),
                )));
            }
            kept.extend_from_slice(attribute.tokens);
        }
        let Some(helpers) = helpers else { return Ok(None) };
        self.derived.extend(flatten(bare).map(|token| token.span.start));
        let plain = without_attributes(&[&kept, bare].concat(), &|attribute| {
            helpers.iter().any(|helper| attribute.is(helper))
        });
        let output = [plain, under_conditions(conditions, derived)].concat();
        Ok(Some((item.tokens.len(), self.expand(&output, None, depth + 1)?)))
    }

    /// The recorded output for the call written as `call`, in the hygiene of these tokens.
    fn output_of(
        &mut self,
        kind: MacroKind,
        name: &str,
        call: &[Token],
        input: &[Token],
    ) -> Result<Option<(&'a Record, Vec<Token>)>, Fault> {
        let records = self.records;
        let is_here =
            |record: &Record| call.iter().any(|token| record.call.contains(&token.span.start));
        let fits = |record: &Record| {
            record.kind == kind
                && is_here(record)
                && self.macros.aliases(&record.name).contains(name)
        };
        let candidates = records.iter().any(fits).then(|| self.by_input.get(&key(input))).flatten();
        let found: Vec<usize> =
            candidates.into_iter().flatten().copied().filter(|&i| fits(&records[i])).collect();
        let Some(record) = found.first().map(|&i| &records[i]) else {
            self.unexpanded
                .extend(self.proc_macro_names.contains(name).then_some(call[0].span.start));
            return Ok(None);
        };
        if found.iter().any(|&i| !records[i].has_output_of(record)) {
            return Err(Fault {
                at: call[0].span.start,
                cause: format!("the proc macro `{name}` gives different outputs for this one call"),
                way_out: "if it asks for a `cfg`, have it write the `cfg` into its output; \
                          or paste its output",
            });
        }
        found.iter().for_each(|&i| self.is_used[i] = true);

        let (recorded, own) =
            (without_attributes(&record.input, &|_| true), without_attributes(input, &|_| true));
        let idents = |tokens| {
            flatten(tokens).filter(|token| token.kind == Kind::Ident).map(|token| token.hygiene)
        };
        let mut hygienes: HashMap<usize, usize> = idents(&recorded).zip(idents(&own)).collect();
        hygienes.insert(
            0,
            call.iter().rfind(|token| token.kind != Kind::Group).map_or(0, |token| token.hygiene),
        );
        Ok(Some((record, self.adopt(&record.output, &mut hygienes))))
    }

    fn adopt(&mut self, tokens: &[Token], hygienes: &mut HashMap<usize, usize>) -> Vec<Token> {
        let mut adopted = Vec::new();
        for token in tokens {
            let children = self.adopt(&token.children, hygienes);
            let hygiene = *hygienes.entry(token.hygiene).or_insert_with(|| {
                self.hygienes += 1;
                self.hygienes
            });
            self.is_doubtful |= token.is_fragment()
                || (hygiene != 0 && matches!(token.kind, Kind::Ident | Kind::Lifetime));
            match token.is_fragment() && self.fragments == Fragments::Flattened {
                true => adopted.extend(children),
                false => adopted.push(Token { hygiene, ..token.with_children(children) }),
            }
        }
        adopted
    }
}

/// What identifies an input. Attributes are left out, since rustc takes some off before a macro runs.
fn key(input: &[Token]) -> String {
    flatten(&without_attributes(input, &|_| true)).map(|token| token.text.as_str()).collect()
}
