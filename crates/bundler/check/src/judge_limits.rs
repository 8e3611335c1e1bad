//! Checks that a bundle uses nothing that this machine has and the judge lacks: a newer Rust, or
//! another system's API. This is the stand-in for when the judge's own compiler is not installed.

use crate::compile::Compilation;
use cargo_metadata::semver::Version;
use ninebit_link::{Draft, LinkedText};
use ninebit_program::{Result, World, Worlds};
use ninebit_prune::{Selection, Study, UnitId, UnitIndex, WorldId};
use ninebit_syntax::{Conditions, Vocabulary, walk};
use ninebit_toolchain::{Product, write};
use std::process::Command;

const MSRV_LINT: &str = "clippy::incompatible_msrv";

/// Refuses a draft that needs a newer Rust or another system than the judge's. `is_compiled` tells
/// that the judge's own compiler checks the file too, and what that covers is skipped here.
pub fn check(compilation: Compilation, draft: &Draft, is_compiled: bool) -> Result<()> {
    let Some(judge) = compilation.program.judge else { return Ok(()) };
    let is_compiled_for_system = is_compiled && compilation.tools.judges_rust.system.is_some();
    if let Some(system) = &judge.system
        && !is_compiled_for_system
    {
        check_system(compilation, draft, system)?;
    }
    if let Some(older) = judge.rust_before(compilation.rustc.version())
        && !is_compiled
    {
        check_version(compilation, draft, older)?;
    }
    Ok(())
}

fn without_lints(command: &mut Command) -> &mut Command {
    command.arg("--cap-lints=allow")
}

/// Refuses a draft that uses a part of `std::os` which the judge's `system` lacks. Setting that
/// system's `cfg`s does not hide `std::os::unix` here. So its name is misspelled in a copy of the
/// text, and an error at that name shows that the judge would compile the code around it.
fn check_system(compilation: Compilation, draft: &Draft, system: &str) -> Result<()> {
    let LinkedText { source, tokens, .. } = &draft.text;
    let files = &draft.files;
    let vocabulary = Vocabulary::of(tokens);
    if !vocabulary.has_identifier("os") {
        return Ok(());
    }
    let world = Worlds::of(compilation.program, compilation.tools).of_judge(system)?;
    let absent: &[&str] = if world.is_windows() { &["unix", "linux", "fd"] } else { &["windows"] };
    let mut text = source.text.clone();
    let mut offsets = Vec::new();
    Conditions::find(tokens, &source.text).disguise(&mut text);
    walk(tokens, |spot| {
        let is_in_os = spot.parent.into_iter().chain([&spot]).any(|it| it.follows(&["os", "::"]));
        if is_in_os && absent.contains(&spot.token().name()) {
            offsets.push(spot.token().span.start);
        }
    });
    offsets.iter().for_each(|&offset| text[offset..=offset].make_ascii_uppercase());

    let flags = &world.flags(|word| vocabulary.mentions(word));
    let compilation = Compilation { flags, ..compilation };
    let (report, _) = compilation.run(
        "the draft, without the parts of `std::os` that the judge lacks",
        &text,
        Product::OptimisedCheck,
        without_lints,
    )?;
    let spans = Vec::from_iter(report.errors.iter().flat_map(|error| &error.spans));
    let mut failing = offsets.iter().filter(|offset| spans.iter().any(|it| it.contains(offset)));
    let Some(&offset) = failing.next() else { return Ok(()) };
    let cause = format!("the judge's system, {system}, does not have this part of `std::os`");
    Err(files.refuse(source.origin(offset), cause, "use `std::io`, or put this under a `cfg`"))
}

/// Refuses a draft that uses an item of std which is newer than the judge's `version`. This asks
/// clippy, which knows the age of each item, but not that of syntax.
fn check_version(compilation: Compilation, draft: &Draft, version: &Version) -> Result<()> {
    let Some(rustc) = &compilation.rustc.clippy() else { return Ok(()) };
    let source = draft.source();
    let name = format!("{}.{}", version.major, version.minor);
    let settings = compilation.tools.scratch_dir()?;
    write(&settings.join("clippy.toml"), &format!("msrv = \"{name}\"\n"))?;
    let (report, _) = Compilation { rustc, ..compilation }.run(
        "the draft, with clippy, for what is too new",
        &source.text,
        Product::OptimisedCheck,
        |command| {
            let lints = ["-Aclippy::all", "--force-warn", MSRV_LINT];
            without_lints(command).args(lints).env("CLIPPY_CONF_DIR", &settings)
        },
    )?;
    let what = format!("this needs a newer compiler than the judge's Rust {name}");
    let way_out = "write it the older way, or correct the judge's version";
    draft.files.refuse_for_all(report.lint(MSRV_LINT), source, &what, way_out)
}

/// Refuses a selection that surely does not compile on the judge's system, as when code for all systems
/// calls a `#[cfg(unix)]` function and the judge has Windows.
///
/// That is sure only if every item that fails there fails in this way. Any other may fail only because this
/// machine lacks that system's std, and the names that it would have defined are then missing too.
pub fn refuse_missing_names(selection: &Selection) -> Result<()> {
    let study = selection.study;
    let Some(system) = study.program.judge.and_then(|judge| judge.system.as_ref()) else {
        return Ok(());
    };
    for studied in study.worlds.iter().filter(|it| it.world.is_likely) {
        let mut failing = Vec::new();
        for root in selection.kept().filter(|id| id.unit == UnitIndex::ROOT) {
            for (offset, item) in studied.uncheckable.found_in(study.source(root.krate)) {
                let id = UnitId { unit: study.outline(root.krate).unit_at(offset), ..root };
                if selection.keeps(id) {
                    failing.push((id, item));
                }
            }
        }
        let are_all_sure = failing.iter().all(|&(id, item)| {
            item.missing_name.is_some() && is_same_on_this_machine(study, id, &studied.world)
        });
        if are_all_sure
            && let Some((_, first)) = failing.first()
            && let Some(origin) = first.missing_name
        {
            let cause =
                format!("this does not compile on the judge's system, {system}: {}", first.error);
            let way_out = "do without it, or put this under the same `cfg`";
            return Err(study.files.refuse(origin, cause, way_out));
        }
    }
    Ok(())
}

/// Whether each `cfg` in and around a unit has the same value in `world` as on this machine's system.
fn is_same_on_this_machine(study: &Study, id: UnitId, world: &World) -> bool {
    let outline = study.outline(id.krate);
    let span = &study.unit(id).span;
    let within = outline.conditions.predicates.iter().filter(|(_, at)| span.contains(at));
    let around = outline.ancestry(id.unit).flat_map(|it| &outline.units[it].cfgs);
    let predicates = Vec::from_iter(within.map(|(predicate, _)| predicate).chain(around));
    world.is_like(&study.worlds[WorldId::FIRST].world, &predicates)
}
