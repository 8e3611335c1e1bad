//! Holds a bundle against what this machine has and the judge lacks, a newer Rust and its system, as far
//! as that can be done without the judge's compiler.

use crate::compile::Compilation;
use cargo_metadata::semver::Version;
use ninebit_link::{Draft, LinkedText};
use ninebit_program::{Result, Worlds};
use ninebit_prune::{Selection, UnitId, UnitIndex, WorldId};
use ninebit_syntax::{Conditions, Predicate, Vocabulary, walk};
use ninebit_toolchain::{Product, write};
use std::process::Command;

const MSRV_LINT: &str = "clippy::incompatible_msrv";

/// `is_compiled` tells whether the judge's own compiler has the file, which makes most of this needless.
pub fn check(compilation: Compilation, draft: &Draft, is_compiled: bool) -> Result<()> {
    let Some(judge) = compilation.program.judge else { return Ok(()) };
    if let Some(system) = judge
        .system
        .as_ref()
        .filter(|_| !is_compiled || compilation.tools.judges_rust.system.is_none())
    {
        check_system(compilation, draft, system)?;
    }
    let older = judge.rust_before(compilation.rustc.version()).filter(|_| !is_compiled);
    older.map_or(Ok(()), |version| check_version(compilation, draft, version))
}

fn without_lints(command: &mut Command) -> &mut Command {
    command.arg("--cap-lints=allow")
}

/// An imitated world still has this machine's `std::os`. So the modules of it that the judge lacks are
/// misspelled here, and an error at one of them shows that the judge would compile that code.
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

/// clippy knows which items of std are too new, but not which syntax is.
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

/// Refuses a draft that lacks something of its own on the judge's system. Any other gap may be only for
/// lack of that system's std, and may cause further ones.
pub fn refuse_missing_names(selection: &Selection) -> Result<()> {
    let study = selection.study;
    let Some(system) = study.program.judge.and_then(|judge| judge.system.as_ref()) else {
        return Ok(());
    };
    for studied in study.worlds.iter().filter(|it| it.world.is_likely) {
        let is_same_here =
            |it: &Predicate| studied.world.is_like(&study.worlds[WorldId::FIRST].world, &[it]);
        let mut certain = Vec::new();
        for root in selection.kept().filter(|id| id.unit == UnitIndex::ROOT) {
            let outline = study.outline(root.krate);
            for (offset, uncheckable_item) in studied.uncheckable.found_in(study.source(root.krate))
            {
                let id = UnitId { unit: outline.unit_at(offset), ..root };
                let within = outline
                    .conditions
                    .predicates
                    .iter()
                    .filter(|(_, at)| study.unit(id).span.contains(at));
                let around = outline.ancestry(id.unit).flat_map(|it| &outline.units[it].cfgs);
                let is_common = within.map(|(it, _)| it).chain(around).all(is_same_here);
                certain.extend(selection.keeps(id).then(|| {
                    uncheckable_item
                        .missing_name
                        .filter(|_| is_common)
                        .map(|at| (at, uncheckable_item))
                }));
            }
        }
        if let Some(&(origin, uncheckable_item)) =
            Option::<Vec<_>>::from_iter(certain).iter().flatten().next()
        {
            let cause = format!(
                "this does not compile on the judge's system, {system}: {}",
                uncheckable_item.error
            );
            return Err(study.files.refuse(
                origin,
                cause,
                "do without it, or put this under the same `cfg`",
            ));
        }
    }
    Ok(())
}
