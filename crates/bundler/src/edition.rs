//! Stage 3: moves older libraries to the binary's edition, as `cargo fix --edition` would.
//!
//! rustc's migration lints name each place where two editions differ. Where they offer no sure
//! fix, and for libraries of a newer edition, a difference in meaning is a refusal.

use crate::error::Result;
use crate::files::Files;
use crate::resolve::{Crate, Program};
use crate::rustc::{Report, compile, lint, write};
use crate::source::{Edits, Source};
use crate::syntax::{Macros, Spot, Token, split_commas, starts_with, walk};
use crate::threads::try_in_parallel;
use crate::world::{Conditions, World};
use cargo_metadata::Edition;
use cargo_metadata::diagnostic::{Applicability, Diagnostic};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

/// The lints about code that compiles in both editions, and does something else.
const CHANGES_OF_MEANING: [&str; 10] = [
    "array_into_iter",
    "boxed_slice_into_iter",
    "dependency_on_unit_never_type_fallback",
    "if_let_rescope",
    "never_type_fallback_flowing_into_unsafe",
    "non_fmt_panics",
    "rust_2021_incompatible_closure_captures",
    "rust_2021_incompatible_or_patterns",
    "rust_2021_prelude_collisions",
    "tail_expr_drop_order",
];

pub const WAY_OUT: &str = "give the library and the binary the same edition";

pub fn migrate(
    program: &Program,
    sources: &mut [Source],
    files: &mut Files,
    scratch: &Path,
) -> Result<()> {
    let edition = program.crates[program.binary()].edition();
    if edition < Edition::E2018 {
        let origin = sources[program.binary()].origin(0);
        return Err(files.refuse(
            origin,
            "the binary has edition 2015",
            "set `edition = \"2021\"` in its manifest",
        ));
    }
    note_newer_fragments(program, sources, files)?;
    for (krate, source) in program.crates.iter().zip(sources) {
        if krate.edition() >= edition || krate.is_proc_macro() {
            continue;
        }
        let file = scratch.join("migrated.rs");
        write(&file, &source.text)?;
        let tokens = files.lex(source)?;
        let worlds = World::by_flags(&Conditions::find(&tokens, &source.text), program.rustc());
        let reports = try_in_parallel(&worlds, |world| {
            let mut command = program.replay(krate, &BTreeMap::new());
            let out_dir = tempfile::tempdir_in(scratch).map_err(crate::error::at_path(scratch))?;
            world.configure(command.args(["--emit=metadata", "--out-dir"]).arg(out_dir.path()));
            compile(ask_for_differences(&mut command, krate.edition(), edition), &file)
        })?;
        files.require_success(&reports[0], source, "the library does not compile as one file")?;
        let mut edits = fixes(source, &reports, krate, edition, files);
        let macros = Macros::index(std::slice::from_ref(&tokens));
        let stringifying = macros.stringifying();
        // No lint reports that `$p:pat` takes `a | b` from 2021 on.
        walk(&tokens, |spot| {
            if krate.edition() < Edition::E2021
                && edition >= Edition::E2021
                && is_fragment(spot, "pat")
            {
                edits.replace(spot.token().span.clone(), "pat_param");
            }
            let is_new_keyword = edition >= Edition::E2024 && spot.token().is("gen");
            if is_new_keyword
                && spot.ancestors().filter_map(Spot::callee).any(|name| stringifying.contains(name))
            {
                let cause =
                    "`gen` is a keyword in edition 2024, and this macro would print `r#gen`";
                files.hazard(source.origin(spot.token().span.start), cause, WAY_OUT);
            }
        });
        *source = source.edited(edits);
    }
    Ok(())
}

/// Whether this is the `kind` of a `$name:kind` in a macro's pattern.
fn is_fragment(spot: Spot, kind: &str) -> bool {
    spot.token().is(kind)
        && spot.follows(&[":"])
        && spot.back(3).is_some_and(|dollar| dollar.token().is("$"))
}

/// In an older edition, a newer library's `$p:pat` and `$e:expr` take less, and another rule may match.
fn note_newer_fragments(program: &Program, sources: &[Source], files: &mut Files) -> Result<()> {
    let edition = program.crates[program.binary()].edition();
    if program.crates.iter().all(|krate| krate.edition() <= edition || krate.is_proc_macro()) {
        return Ok(());
    }
    let tokens = files.lex_all(sources)?;
    let macros = Macros::index(&tokens);
    for (kind, widened_in) in [("pat", Edition::E2021), ("expr", Edition::E2024)] {
        let affected = macros.definitions.iter().filter(|definition| {
            let mut has_one = false;
            walk(&definition.body.children, |spot| has_one |= is_fragment(spot, kind));
            has_one
                && edition < widened_in
                && program.crates[definition.krate].edition() >= widened_in
        });
        let affected = macros.reaching(affected.map(|definition| definition.name));
        let is_new_form = |part: &[Token]| match kind {
            "pat" => part[1..].iter().any(|token| token.is("|")),
            _ => starts_with(part, &["const", "{"]) || matches!(part, [only] if only.is("_")),
        };
        for (tokens, source) in tokens.iter().zip(sources) {
            walk(tokens, |spot| {
                let callee = spot.callee().filter(|name| affected.contains(name));
                if let Some(name) =
                    callee.filter(|_| split_commas(&spot.token().children).any(is_new_form))
                {
                    let cause = format!(
                        "`{name}!` is from edition {widened_in} or later, and in edition {edition} its `:{kind}` would not take this"
                    );
                    files.hazard(source.origin(spot.token().span.start), cause, WAY_OUT);
                }
            });
        }
    }
    Ok(())
}

/// Turns on the migration lints of the editions after `older`, up to `newer`.
pub fn ask_for_differences(command: &mut Command, older: Edition, newer: Edition) -> &mut Command {
    let editions = [Edition::E2018, Edition::E2021, Edition::E2024].into_iter();
    let crossed = editions.filter(|&edition| older < edition && edition <= newer);
    command.args(crossed.map(|edition| format!("--force-warn=rust-{edition}-compatibility")))
}

pub fn changes_meaning(diagnostic: &Diagnostic) -> bool {
    lint(diagnostic).is_some_and(|lint| CHANGES_OF_MEANING.contains(&lint))
}

pub fn difference(diagnostic: &Diagnostic, krate: &Crate, edition: Edition) -> String {
    let (name, own) = (&krate.package.name, krate.edition());
    format!(
        "`{name}` has edition {own}, and means something else here in the binary's edition {edition}: {}",
        diagnostic.message
    )
}

fn fixes(
    source: &Source,
    reports: &[Report],
    krate: &Crate,
    edition: Edition,
    files: &mut Files,
) -> Edits {
    let mut fixes = BTreeSet::new();
    for (report, diagnostic) in
        reports.iter().flat_map(|report| report.diagnostics.iter().map(move |d| (report, d)))
    {
        let sure_fix =
            diagnostic.children.iter().filter(|help| !help.spans.is_empty()).find_map(|help| {
                let parts = help.spans.iter().map(|part| {
                    let is_sure =
                        part.suggestion_applicability == Some(Applicability::MachineApplicable);
                    // A fix in a macro's body would also change its other expansions.
                    let is_shared = part.expansion.is_some() && changes_meaning(diagnostic);
                    let span = report.own_span(part).filter(|_| is_sure && !is_shared)?;
                    Some((span.start, span.end, part.suggested_replacement.as_deref()?))
                });
                parts.collect::<Option<Vec<_>>>()
            });
        match (sure_fix, report.offset(diagnostic)) {
            (Some(parts), _) => fixes.extend(parts),
            (None, Some(offset)) if changes_meaning(diagnostic) => {
                files.hazard(
                    source.origin(offset),
                    difference(diagnostic, krate, edition),
                    WAY_OUT,
                );
            }
            _ => {}
        }
    }
    let mut edits = Edits::default();
    for (start, end, replacement) in fixes {
        edits.replace(start..end, replacement);
    }
    edits
}
