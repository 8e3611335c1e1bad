//! Advice for code that does something else in the file's edition, and that no rewrite has mended:
//! which expression to change, and what to write.

use super::forms::{IfLet, closure_body, tail};
use super::sites::{HIDDEN_LIFETIME, Sites};
use cargo_metadata::Edition;
use ninebit_ir::{Change, Difference, is_drop_glue};
use ninebit_syntax::{Span, Spot, span_of, starts_with};
use ninebit_toolchain::Finding;

/// A longer expression is not quoted.
const QUOTE_LIMIT: usize = 60;

pub struct Advice {
    /// Where the expression is in the draft.
    pub offset: usize,
    pub text: String,
}

impl Sites<'_> {
    pub fn advice(&self, difference: &Difference) -> Option<Advice> {
        let mut candidates = Vec::new();
        self.walk_foreign(&self.code_of(difference), |spot, own| {
            let text = match difference.change {
                Change::Order if is_drop_glue(&difference.function) => for_closure(spot),
                Change::Order => self.for_temporary(spot, own),
                Change::Calls => self.for_into_iter(spot, own),
                _ => self.for_pattern_fragment(spot, own),
            };
            let end = span_of(spot.rest()).end;
            if let Some(text) = text {
                candidates.push((end, Advice { offset: spot.token().span.start, text }));
            }
        });
        // The candidate that ends last is taken. So a function's own last expression wins over
        // those of the blocks inside it.
        candidates.into_iter().max_by_key(|&(end, _)| end).map(|(_, advice)| advice)
    }

    /// What to write in place of code of the edition `own` that has this `error` in the file's
    /// edition.
    pub fn advice_on_error(&self, error: &Finding, own: Edition) -> Option<String> {
        if error.code == HIDDEN_LIFETIME {
            let advice = "give all that the result borrows one lifetime, as in \
                          `fn f<'a>(x: &'a X, y: &'a Y) -> impl Trait + 'a`; \
                          or return a `Box<dyn Trait + 'a>`";
            return Some(advice.into());
        }
        let line = self.line_at(error.offset()?);
        let mut advice = None;
        self.walk_foreign(&[line], |spot, _| {
            if advice.is_none() {
                advice = self.for_into_iter(spot, own);
            }
        });
        advice.or(error.help.clone())
    }

    fn for_temporary(&self, spot: Spot, own: Edition) -> Option<String> {
        if own < self.edition {
            let tail = self.quote(span_of(tail(spot)?));
            return Some(format!(
                "write `let value = {tail}; value`, so that its temporaries go before the locals \
                 in every edition"
            ));
        }
        let found = IfLet::at(spot.rest()).filter(|found| !found.otherwise.is_empty())?;
        let value = self.quote(span_of(found.sides()?.1));
        Some(format!(
            "write `let value = {value};` before the `if`, with a copy of whatever that borrows, \
             and test `value`"
        ))
    }

    fn for_into_iter(&self, spot: Spot, own: Edition) -> Option<String> {
        let instead = if own < self.edition {
            "`.iter()`, which is what it means on an array or a boxed slice here"
        } else {
            "`IntoIterator::into_iter(..)` around the array or the boxed slice"
        };
        let is_call = starts_with(spot.rest(), &[".", "into_iter", "("]);
        is_call.then(|| format!("in place of `.into_iter()`, write {instead}"))
    }

    fn for_pattern_fragment(&self, spot: Spot, own: Edition) -> Option<String> {
        let [dollar, name, colon, kind, ..] = spot.rest() else { return None };
        let is_narrowed = own > self.edition && self.edition < Edition::E2021;
        (is_narrowed && dollar.is("$") && colon.is(":") && kind.is("pat")).then(|| {
            format!("write `$(${}:pat_param)|+`, and repeat it so where it is used", name.text)
        })
    }

    /// The text of the expression at `span` for a message. If it is long, or no longer as the user
    /// wrote it, this is a placeholder.
    fn quote(&self, span: Span) -> &str {
        let source = &self.text.source;
        let is_quotable = span.len() <= QUOTE_LIMIT && source.is_untouched(span.clone());
        if is_quotable { &source.text[span] } else { "<this expression>" }
    }
}

fn for_closure(spot: Spot) -> Option<String> {
    let advice = "start this closure with `let _ = (&first, &second);`, naming each whole variable \
                  that it captures, in the order in which it first uses them";
    closure_body(spot).map(|_| advice.into())
}
