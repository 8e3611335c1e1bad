//! Stage 3: moves older libraries to the binary's edition, as `cargo fix --edition` would.
//!
//! rustc's migration lints name each place where two editions differ. Where they offer no sure
//! fix, and for libraries of a newer edition, a difference in meaning is a refusal.

use crate::error::Result;
use crate::files::Files;
use crate::resolve::{Crate, Program};
use crate::rustc::{Report, compile, in_parallel, lint, write};
use crate::source::{Edits, Source};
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
    for (krate, source) in program.crates.iter().zip(sources) {
        if krate.edition() >= edition || krate.is_proc_macro() {
            continue;
        }
        let file = scratch.join("migrated.rs");
        write(&file, &source.text)?;
        let worlds =
            World::by_flags([Conditions::find(&files.lex(source)?, &source.text)], program.rustc());
        let reports = in_parallel(&worlds, |world| {
            let mut command = program.replay(krate, &BTreeMap::new());
            let out_dir = tempfile::tempdir_in(scratch).map_err(crate::error::at_path(scratch))?;
            world.configure(command.args(["--emit=metadata", "--out-dir"]).arg(out_dir.path()));
            compile(ask_for_differences(&mut command, krate.edition(), edition), &file)
        });
        let reports: Vec<Report> = reports.into_iter().collect::<Result<_>>()?;
        files.require_success(&reports[0], source, "the library does not compile as one file")?;
        *source = fixed(source, &reports, krate, edition, files);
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

fn fixed(
    source: &Source,
    reports: &[Report],
    krate: &Crate,
    edition: Edition,
    files: &mut Files,
) -> Source {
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
    source.edited(edits)
}
