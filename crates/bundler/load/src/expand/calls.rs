//! What replaces a function-like call: of a proc macro, or of a `macro_rules!` that leads to one.

use super::outputs::{CALL_IT_DIRECTLY, Spliced, Unpastable};
use super::record::{MacroKind, Record};
use super::splice::{Replacement, Splicer};
use ninebit_syntax::{
    Call, Spot, Token, apply, attributes, starts_with, stream, under_conditions, with_empty_braces,
};
use syn::parse::Parser;

/// What some tokens are, read as the statements of a block.
#[derive(PartialEq)]
enum Form {
    Expression,
    /// Statements of which the last still lacks its `;`.
    OpenStatements,
    ClosedStatements,
}

impl Splicer<'_> {
    /// What replaces the macro call that starts at `spot`, together with the attributes before it
    /// and the `;` after it. It is `None` unless the call is of a proc macro, or leads to one.
    pub fn call(&mut self, spot: Spot, depth: usize) -> Spliced<Option<Replacement>> {
        let attributes = outer_attributes(spot);
        let start = Spot { index: spot.index + attributes.len(), ..spot };
        let Some(call) = spot.siblings.get(start.index).and_then(|_| start.call()) else {
            return Ok(None);
        };
        let recorded =
            self.output_of(MacroKind::Function, call.name(), call.tokens, call.arguments())?;
        let output = match recorded {
            Some((_, output)) => output,
            None if self.must_be_expanded(call) && spot.enclosing_definition().is_none() => {
                self.expand_rules(call)?
            }
            None => return Ok(None),
        };
        let output = self.expand(&output, None, depth + 1)?;

        let length = attributes.len() + call.tokens.len();
        let after = &start.rest()[call.tokens.len()..];
        let has_semicolon = starts_with(after, &[";"]);
        let is_statement =
            spot.starts_statement() && (has_semicolon || after.is_empty() || call.group().is("{"));
        let form = form_of(&output, spot);
        if is_statement && form != Form::Expression {
            let takes_semicolon = has_semicolon && form == Form::ClosedStatements;
            let length = length + usize::from(takes_semicolon);
            Ok(Some(Replacement { length, tokens: under_conditions(attributes, output) }))
        } else {
            let tokens = [attributes, &[Token::fragment(output)]].concat();
            Ok(Some(Replacement { length, tokens }))
        }
    }

    /// Whether a call of a `macro_rules!` macro must be expanded here, to get at the proc macro
    /// calls behind it or among its arguments.
    fn must_be_expanded(&self, call: Call) -> bool {
        // A proc macro call among the arguments can often be replaced where it stands. That fails
        // if it is a derive or an attribute, or if the outer macro prints its input, which it must
        // then see unchanged.
        let needs_plain_input = |record: &Record| {
            record.kind != MacroKind::Function || self.stringifying.contains(call.name())
        };
        // The opening bracket does not count as inside. A call in a proc macro's output has the
        // span of that proc macro's own call, which may start there.
        let inside_brackets = call.group().span.start + 1..call.group().span.end;
        let holds_record = || {
            let mut records = self.outputs.records.iter();
            records.any(|it| inside_brackets.contains(&it.call.start) && needs_plain_input(it))
        };
        self.forwarding.contains(call.name())
            || (self.macros.is_defined(call.name()) && holds_record())
    }

    fn expand_rules(&mut self, call: Call) -> Spliced<Vec<Token>> {
        let name = call.name();
        let unpastable = |cause| Unpastable {
            at: call.span().start,
            cause: format!("`{name}!` leads to a proc macro, and {cause}"),
            way_out: CALL_IT_DIRECTLY,
        };
        let definition = self.macros.meant_by(call, self.krate, self.site);
        let definition = definition.ok_or_else(|| unpastable("several macros have that name"))?;
        self.is_unsure = true;
        apply(&definition.body.children, call.arguments(), self.new_hygiene())
            .ok_or_else(|| unpastable("none of its rules was found to match"))
    }
}

/// The tokens of the attributes on a statement that starts here.
fn outer_attributes<'t>(spot: Spot<'_, 't>) -> &'t [Token] {
    let found = if spot.starts_statement() { attributes(spot.rest()) } else { Vec::new() };
    let are_outer = found.iter().all(|attribute| !attribute.is_inner());
    let length = if are_outer { found.iter().map(|it| it.tokens.len()).sum() } else { 0 };
    &spot.rest()[..length]
}

fn form_of(output: &[Token], call: Spot) -> Form {
    let statements = syn::Block::parse_within.parse2(stream(&with_empty_braces(output)));
    match &statements.unwrap_or_default()[..] {
        [syn::Stmt::Expr(_, None)] => Form::Expression,
        [.., syn::Stmt::Expr(_, None)] => Form::OpenStatements,
        [.., syn::Stmt::Macro(last)] if last.semi_token.is_none() && !call.is_at_module_level() => {
            Form::OpenStatements
        }
        _ => Form::ClosedStatements,
    }
}
