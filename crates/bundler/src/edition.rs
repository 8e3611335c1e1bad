//! Crates of another edition than the bundle's.
//!
//! An older one gets the fixes of rustc's migration lints. Whether any then means something else is
//! for the comparison of the compiled programs to tell: the lints miss some changes, and report
//! many that no program could see.

use crate::error::Result;
use crate::files::Files;
use crate::program::Program;
use crate::source::{Edits, Source};
use crate::syntax::{Macros, Spot, walk};
use cargo_metadata::Edition;

/// Does what the lints leave to do in an older crate.
pub fn finish_migration(
    program: &Program,
    krate: usize,
    source: Source,
    files: &mut Files,
) -> Result<Source> {
    let crosses =
        |edition| program.crates[krate].edition() < edition && edition <= program.edition();
    let (widens_pat, reserves_gen) = (crosses(Edition::E2021), crosses(Edition::E2024));
    if !(widens_pat && source.text.contains("pat") || reserves_gen && source.text.contains("r#gen"))
    {
        return Ok(source);
    }
    let (tokens, mut edits) = ([files.lex(&source)?], Edits::default());
    let macros = Macros::index(&tokens);
    let stringifying = macros.stringifying();
    walk(&tokens[0], |spot| {
        let token = spot.token();
        // `$p:pat` takes `a | b` from 2021 on.
        if widens_pat
            && token.is("pat")
            && spot.follows(&[":"])
            && spot.back(3).is_some_and(|it| it.token().is("$"))
        {
            edits.replace(token.span.clone(), "pat_param");
        }
        let is_fixed = token.is("r#gen") && !source.is_untouched(token.span.clone());
        if is_fixed
            && spot.ancestors().filter_map(Spot::callee).any(|name| stringifying.contains(name))
        {
            let cause = "`gen` is a keyword in edition 2024, and this macro would print `r#gen`";
            files.refuse_if_kept(source.origin(token.span.start), cause, &way_out(program, krate));
        }
    });
    Ok(source.edited(edits))
}

/// What the user can do about code of `krate` that needs its own edition.
pub fn way_out(program: &Program, krate: usize) -> String {
    let (own, is_published) =
        (program.crates[krate].edition(), program.crates[krate].is_published());
    let is_accepted =
        own >= Edition::E2018 && program.judge.is_none_or(|judge| judge.edition_for(own) == own);
    let place = if is_published { ", in a copy that [patch.crates-io] names" } else { "" };
    let rewrite =
        format!("rewrite this so that it means the same in edition {}{place}", program.edition());
    if is_accepted {
        format!("set `edition = \"{own}\"` in the solution's manifest; or {rewrite}")
    } else {
        rewrite
    }
}
