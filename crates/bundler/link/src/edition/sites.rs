//! Finds the places in a draft where an edition may have caused a failure, and their rewrites.

use super::forms::{IfLet, bare_jumps, loop_keyword, tail};
use super::rewrite::{Rewrite, Rewrites};
use crate::link::LinkedText;
use cargo_metadata::Edition;
use cargo_metadata::semver::Version;
use ninebit_ir::{Change, Difference};
use ninebit_program::Program;
use ninebit_syntax::{
    CrateId, Edits, Item, ItemKind, Lines, Macros, Origin, Span, Spot, Token, flatten, names,
    overlap, span_of, walk,
};
use ninebit_toolchain::Finding;

/// The error of an `impl Trait` result that borrows without saying so, as it may from 2024 on.
pub const HIDDEN_LIFETIME: &str = "E0700";
/// The errors of a temporary that outlives what it borrows.
const OUTLIVING: [&str; 2] = ["E0597", "E0716"];
const FIRST_WITH_USE_BOUNDS: Version = Version::new(1, 82, 0);

pub struct Sites<'a> {
    pub program: &'a Program<'a>,
    pub text: &'a LinkedText,
    /// The edition of the file.
    pub edition: Edition,
}

/// A rewrite, where it starts, and the crate that has the code there.
pub struct Site {
    pub origin: Origin,
    pub rewrite: Rewrite,
    pub krate: CrateId,
}

impl Sites<'_> {
    /// The rewrites that may end these `differences` between the draft and the program. They are
    /// all of one kind: the first for which there is a place that the rewrites already `made` have
    /// not covered.
    pub fn for_differences(&self, differences: &[Difference], made: &Rewrites) -> Vec<Site> {
        let of_kind = |change| differences.iter().filter(move |it| it.change == change);
        let closures = of_kind(Change::ResultType).filter_map(|closure| {
            let line = [self.line(closure.line?)?];
            let results = [Rewrite::ClosureGivesUnit, Rewrite::ClosureGivesNever];
            results.iter().find_map(|it| {
                self.within(&line, it, made).into_iter().nth(closure.closures_before)
            })
        });
        let code = Vec::from_iter(of_kind(Change::Order).flat_map(|it| self.code_of(it)));
        let drops = [Rewrite::IfLetAsMatch, Rewrite::IfLetAsStatement, Rewrite::TailAsLet];
        let drops = drops.iter().map(|rewrite| self.within(&code, rewrite, made));
        let mut kinds = [closures.collect()].into_iter().chain(drops);
        kinds.find(|sites: &Vec<Site>| !sites.is_empty()).unwrap_or_default()
    }

    /// The rewrites for those `errors` that can only be due to the edition: a let chain, a block's
    /// last expression whose temporary borrows a variable of the block, and an `impl Trait` result
    /// that borrows without saying so.
    pub fn for_errors(&self, errors: &[Finding], made: &Rewrites) -> Vec<Site> {
        let mut chains = Vec::new();
        let mut tails = Vec::new();
        let mut functions = Vec::new();
        let mut sites = Vec::new();
        let errors_in = |tokens: &[Token]| {
            let span = span_of(tokens);
            errors.iter().filter(move |error| error.offset().is_some_and(|it| span.contains(&it)))
        };
        walk(&self.text.tokens, |spot| {
            let chain = IfLet::at(spot.rest()).filter(|it| it.sides().is_none());
            if chain.is_some_and(|chain| errors_in(chain.condition).next().is_some()) {
                chains.push(spot.token().span.clone());
            }
            if tail(spot)
                .is_some_and(|it| errors_in(it).any(|error| OUTLIVING.contains(&&*error.code)))
            {
                tails.push(spot.token().span.start..spot.token().span.start + 1);
            }
            if !spot.token().is("fn") {
                return;
            }
            let Some(function) = Item::at(spot.rest()) else { return };
            let Some(error) =
                errors_in(function.tokens).find(|error| error.code == HIDDEN_LIFETIME)
            else {
                return;
            };
            // rustc's suggestion covers only one borrow. With more parameters that are references,
            // our own rewrite is used.
            let parameters = function.tokens.iter().find(|token| token.is("("));
            let borrows =
                parameters.iter().flat_map(|it| &it.children).filter(|token| token.is("&"));
            match &error.suggestion[..] {
                [(span, bound)] if self.has_use_bounds() && borrows.count() < 2 => {
                    sites.extend(self.replacement(span.clone(), bound, made));
                }
                _ => functions.push(spot.token().span.clone()),
            }
        });
        sites.extend(self.within(&chains, &Rewrite::IfLetAsStatement, made));
        sites.extend(self.within(&tails, &Rewrite::TailAsLet, made));
        sites.extend(self.within(&functions, &Rewrite::CaptureBorrows, made));
        sites
    }

    fn has_use_bounds(&self) -> bool {
        let version = self.program.judge.and_then(|judge| judge.rust.as_ref());
        version.is_none_or(|version| *version >= FIRST_WITH_USE_BOUNDS)
    }

    /// The rewrites for `errors` that a test has shown to be due to the edition. Mostly these are
    /// rustc's own suggestions.
    pub fn for_edition_errors(&self, errors: &[Finding], made: &Rewrites) -> Vec<Site> {
        let lines =
            Vec::from_iter(errors.iter().filter_map(|error| Some(self.line_at(error.offset()?))));
        let iterators = self.borrowing_iterators(&lines, made);
        // Only fixes that rustc is sure of are taken, except for a syntax error, which has no error
        // number. That may be inside a macro, where rustc is never sure.
        let parts =
            errors.iter().flat_map(|it| if it.code.is_empty() { &it.suggestion } else { &it.fix });
        let fixes = parts.filter_map(|(span, new)| self.replacement(span.clone(), new, made));
        if iterators.is_empty() { fixes.collect() } else { iterators }
    }

    /// The rewrites for a `difference` that a test has shown to be due to the edition.
    pub fn for_edition_difference(&self, difference: &Difference, made: &Rewrites) -> Vec<Site> {
        let code =
            if difference.change == Change::Calls { self.code_of(difference) } else { Vec::new() };
        self.borrowing_iterators(&code, made)
    }

    /// A rewrite to `.iter()` for each `.into_iter()` within the `spans` that is in a macro of an
    /// older edition. On an array it used to borrow, and rustc's lint does not see a macro that its
    /// own crate never calls.
    fn borrowing_iterators(&self, spans: &[Span], made: &Rewrites) -> Vec<Site> {
        let mut sites = Vec::new();
        self.walk_foreign(spans, |spot, own| {
            let is_older_macro = own < self.edition && spot.enclosing_definition().is_some();
            if is_older_macro && spot.token().is("into_iter") {
                sites.extend(self.replacement(spot.token().span.clone(), "iter", made));
            }
        });
        sites
    }

    /// The code of a function that differs, and then the bodies of the macros that it may call.
    pub(super) fn code_of(&self, difference: &Difference) -> Vec<Span> {
        let Some(line) = difference.line.and_then(|line| self.line(line)) else {
            return Vec::new();
        };
        let mut spans = Vec::new();
        let mut words = Vec::new();
        walk(&self.text.tokens, |spot| {
            let function = spot.item().filter(|item| item.kind == ItemKind::Function);
            if let Some(function) = function.filter(|it| overlap(&it.span(), &line)) {
                spans.push(function.span());
                words.extend(names(function.tokens));
            }
        });
        let macros = Macros::of(&self.text.tokens);
        let is_called = |name| macros.reaching([name]).iter().any(|outer| words.contains(outer));
        let called = macros.definitions.iter().filter(|definition| is_called(definition.name));
        spans.extend(called.map(|definition| definition.body.span.clone()));
        spans
    }

    /// Visits each token in the spans whose crate has another edition than the file.
    pub(super) fn walk_foreign(&self, spans: &[Span], mut visit: impl FnMut(Spot, Edition)) {
        walk(&self.text.tokens, |spot| {
            let offset = spot.token().span.start;
            if !spans.iter().any(|it| it.contains(&offset)) {
                return;
            }
            let edition = self.edition_at(offset);
            if edition != self.edition {
                visit(spot, edition);
            }
        });
    }

    /// Each place in the `spans` where the `rewrite` can be made and is not `made` yet. Only code
    /// counts that moves into edition 2024 or out of it, whichever the rewrite is for.
    fn within(&self, spans: &[Span], rewrite: &Rewrite, made: &Rewrites) -> Vec<Site> {
        let is_for_older = matches!(rewrite, Rewrite::IfLetAsMatch | Rewrite::ClosureGivesUnit);
        let source = &self.text.source;
        let mut sites = Vec::new();
        self.walk_foreign(spans, |spot, edition| {
            let newer = if is_for_older { self.edition } else { edition };
            let origin = source.origin(spot.token().span.start);
            if newer == Edition::E2024
                && rewrite.make(spot, source, &mut Edits::default()).is_some()
                && !made.0.contains(&(origin, rewrite.clone()))
            {
                let krate = self.text.owner(spot.token().span.start);
                let with_else = IfLet::at(spot.rest()).filter(|it| !it.otherwise.is_empty());
                if *rewrite == Rewrite::IfLetAsStatement
                    && with_else.is_some_and(|it| !bare_jumps(it.tokens).is_empty())
                {
                    // A `break` in the `if` needs the label of its loop. In a macro's body, that
                    // loop may be at the call, where it cannot be labelled, so there is no rewrite.
                    let Some(body) = spot.ancestors().find(|&it| loop_keyword(it).is_some()) else {
                        return;
                    };
                    let origin = source.origin(body.token().span.start);
                    sites.push(Site { origin, rewrite: Rewrite::LabelLoop, krate });
                }
                sites.push(Site { origin, rewrite: rewrite.clone(), krate });
            }
        });
        sites
    }

    /// A rewrite that replaces a span. The span is widened to start at a token, since white space need
    /// not have an origin of its own.
    fn replacement(&self, span: Span, new: &str, made: &Rewrites) -> Option<Site> {
        let source = &self.text.source;
        let starts = flatten(&self.text.tokens).map(|token| token.span.start);
        let start = starts.take_while(|&start| start <= span.start).last()?;
        let old = &source.text[start..span.end];
        let new = source.text[start..span.start].to_owned() + new;
        let key = (source.origin(start), Rewrite::Replace { old: old.into(), new });
        let is_new = !made.0.contains(&key);
        is_new.then(|| Site { origin: key.0, rewrite: key.1, krate: self.text.owner(start) })
    }

    pub(super) fn line_at(&self, offset: usize) -> Span {
        let (before, after) = self.text.source.text.split_at(offset);
        before.rfind('\n').unwrap_or(0)..offset + after.find('\n').unwrap_or(after.len())
    }

    fn line(&self, number: usize) -> Option<Span> {
        Lines::of(&self.text.source.text).span(number)
    }

    fn edition_at(&self, offset: usize) -> Edition {
        self.program.crates[self.text.owner(offset)].edition()
    }
}
