//! Does what rustc's migration lints leave to do in a crate of an older edition, and takes out of a
//! crate of 2024 the `unsafe` that an older compiler does not know.

use cargo_metadata::Edition;
use ninebit_program::{Crate, Files, Result, Severity};
use ninebit_syntax::{Edits, Macros, Source, Spot, Token, span_of, walk};

pub fn finish_migration(
    krate: &Crate,
    file: Edition,
    source: Source,
    files: &mut Files,
) -> Result<Source> {
    let crosses = |edition| krate.crosses_into(edition, file);
    let widens_pat = crosses(Edition::E2021);
    let reserves_gen = crosses(Edition::E2024);
    let leaves_2024 = krate.edition() == Edition::E2024 && file < Edition::E2024;
    if !widens_pat && !reserves_gen && !leaves_2024 {
        return Ok(source);
    }
    let tokens = files.lex(&source)?;
    let mut edits = Edits::default();
    let macros = Macros::of(&tokens);
    let stringifying = macros.stringifying();
    walk(&tokens, |spot| {
        let token = spot.token();
        if leaves_2024 && token.is("unsafe") && !spot.is_quoted() {
            drop_new_unsafe(spot, &source, &mut edits);
        }
        // From edition 2021 on, `$p:pat` also matches `a | b`. `pat_param` keeps the old meaning.
        if widens_pat
            && token.is("pat")
            && spot.follows(&[":"])
            && spot.back(3).is_some_and(|it| it.token().is("$"))
        {
            edits.replace(token.span.clone(), "pat_param");
        }
        let is_fixed =
            reserves_gen && token.is("r#gen") && !source.is_untouched(token.span.clone());
        if is_fixed
            && spot.ancestors().filter_map(Spot::callee).any(|name| stringifying.contains(name))
        {
            let cause = "`gen` is a keyword in edition 2024, and this macro would print `r#gen`";
            files.add_pending(
                Severity::Doubt,
                source.origin(token.span.start),
                cause,
                "use another name",
            );
        }
    });
    Ok(source.edited(edits))
}

/// Deletes the `unsafe` at `spot` if it is one that only edition 2024 demands, and older compilers
/// reject: in `#[unsafe(no_mangle)]`, in `unsafe extern { .. }`, or on an item in such a block.
fn drop_new_unsafe(spot: Spot, source: &Source, edits: &mut Edits) {
    let is_in_attribute = spot.parent.is_some_and(|it| it.follows(&["#"]));
    if let [_, inner] = spot.rest()
        && is_in_attribute
        && !inner.children.is_empty()
    {
        edits.replace(span_of(spot.rest()), source.slice(span_of(&inner.children)));
        return;
    }
    // The keyword is one token before the block, or two in `extern "C" { .. }`.
    let mut before_block = [1, 2].into_iter().filter_map(|steps| spot.parent?.back(steps));
    let is_in_block = before_block.any(|it| is_plain_extern_block(it.rest()));
    let is_in_type = spot.follows(&[":"]) || spot.follows(&["->"]);
    if is_plain_extern_block(&spot.rest()[1..]) || (is_in_block && !is_in_type) {
        edits.delete(source.with_space(spot.token().span.clone()));
    }
}

/// Whether the tokens start an `extern` block that can do without `unsafe`. One with a `safe` item
/// cannot.
fn is_plain_extern_block(tokens: &[Token]) -> bool {
    let [keyword, rest @ ..] = tokens else { return false };
    let block = rest.iter().take(2).find(|it| it.is("{"));
    keyword.is("extern")
        && block.is_some_and(|block| !block.children.iter().any(|it| it.is("safe")))
}
