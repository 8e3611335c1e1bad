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
        // `$p:pat` takes `a | b` from 2021 on.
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

/// For an `unsafe` in an attribute, before an `extern` block, or within one. A block with a `safe`
/// item cannot do without it.
fn drop_new_unsafe(spot: Spot, source: &Source, edits: &mut Edits) {
    let is_plain_block = |rest: &[Token]| {
        let block =
            rest.iter().skip(1).take(2).find(|it| it.is("{")).filter(|_| rest[0].is("extern"));
        block.is_some_and(|block| !block.children.iter().any(|it| it.is("safe")))
    };
    let is_in_block = spot
        .parent
        .into_iter()
        .flat_map(|it| [1, 2].map(|steps| it.back(steps)))
        .flatten()
        .any(|it| is_plain_block(it.rest()));
    match spot.rest() {
        [_, inner]
            if spot.parent.is_some_and(|it| it.follows(&["#"])) && !inner.children.is_empty() =>
        {
            edits.replace(span_of(spot.rest()), source.slice(span_of(&inner.children)));
        }
        [keyword, rest @ ..]
            if is_plain_block(rest)
                || (is_in_block && !spot.follows(&[":"]) && !spot.follows(&["->"])) =>
        {
            edits.delete(source.with_space(keyword.span.clone()));
        }
        _ => {}
    }
}
